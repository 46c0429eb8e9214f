"""Draws rows as a chart. Matplotlib lays it out as SVG, which is then drawn with the fonts of documents."""

import io
import logging
import re
import textwrap
import warnings
from datetime import datetime, timedelta
from itertools import pairwise
from math import isnan, nan
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib.style
from matplotlib import font_manager
from matplotlib.figure import Figure

from builder.files.dates import possible_dates
from builder.files.notes import note
from builder.files.numbers import MARKS, Number, is_identifier, parse_number, plain_number
from builder.files.values import as_text, quoted
from builder.files.writers import svg
from builder.files.writers.layout import text_width
from builder.files.writers.typesetting import FOLDERS
from contract.errors import BadInput
from contract.limits import CHART_BARS, CHART_COLOURS
from contract.shape import Json
from contract.workflow.data_steps import ChartStep

Series: TypeAlias = dict[str, list[tuple[Any, float]]]  # the points of each; NaN is a gap
Places: TypeAlias = dict[str, Any]  # the date or number of each label

_BLANK = "(blank)"
_NO_VALUE = ("", "-", "–", "—", "n/a", "na", "null", "none", "nan")
_OWN_FONTS = matplotlib.get_data_path()  # Those of the machine would change the layout.
font_manager.fontManager.ttflist = [f for f in font_manager.fontManager.ttflist if f.fname.startswith(_OWN_FONTS)]
logging.getLogger("matplotlib").setLevel(logging.ERROR)  # It reports each weight that it lacks.
_BUILT_IN_FONTS = len(font_manager.fontManager.ttflist)
for font in (*sorted(Path(FOLDERS[0]).glob("Noto*.ttf")), Path(FOLDERS[1], "NotoSansCJK-VF.otf.ttc")):
    font_manager.fontManager.addfont(font)
_FAMILIES = sorted({font.name for font in font_manager.fontManager.ttflist[_BUILT_IN_FONTS:]})
_JOINED = re.compile("[\u0600-\u109f\u1780-\u17ff]")  # Arabic, and the scripts of India and Southeast Asia
_COLOURS = matplotlib.colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])
_STYLE = {
    "font.family": ["Noto Sans", "Noto Sans CJK SC"],
    "svg.fonttype": "none",
    "text.parse_math": False,
    "figure.constrained_layout.h_pad": 0.12,
    "figure.constrained_layout.w_pad": 0.12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.ymargin": 0.08,
    "grid.color": "#e3e7ed",
    "legend.frameon": False,
    "date.converter": "concise",
}


def draw(step: ChartStep, columns: dict[str, list[Json]], heading: str) -> bytes:
    labels = [as_text(cell).strip() for cell in columns[step.x]]
    places = _places(labels, step.type)
    numbers = {column: _numbers(column, columns[column]) for column in step.y_columns()}
    series, summed = _series(step, columns, numbers, labels, places)
    names = [name + " (%)" * any(as_text(cell).endswith("%") for cell in columns[name]) for name in numbers]
    measure = "Sum of " * summed + (", ".join(names) if summed or len(names) == 1 else "")
    # Matplotlib joins letters better than SVG text does, but has each font in one weight only.
    is_joined = _JOINED.search(f"{heading}{step.x}{measure}{list(series)}{set(labels)}")
    outlines = {"svg.fonttype": "path", "font.family": ["Noto Sans", *_FAMILIES]} if is_joined else {}
    # It warns of glyphs that it lacks, also when it only measures them.
    with matplotlib.style.context(["default", _STYLE, outlines]), warnings.catch_warnings(action="ignore"):
        figure = Figure((8, 4.5), layout="constrained")
        axes = figure.add_subplot()
        if step.type == "pie":
            _pie(axes, series, measure)
        else:
            _plot(axes, step, series, places, [label or _BLANK for label in labels], measure)
        figure.suptitle(_label(heading, 48, 3), fontsize=14, fontweight="bold", color="#1f3a5f")
        figure.savefig(file := io.StringIO(), format="svg", dpi=144)
    return svg.draw(file.getvalue())


def _places(labels: list[str], type: str) -> Places:
    """Returns each label's date or number, or nothing if the labels are categories."""
    given = [label for label in dict.fromkeys(labels) if label]
    numbers = {label: plain_number(label) for label in given}
    if type == "pie" or None not in numbers.values():
        has_codes = any(is_identifier(each) for each in given if len(each) > 2)
        return numbers if type in ("line", "scatter") and not has_codes else {}
    readings = [possible_dates(f"{label}-01" if re.fullmatch(r"\d{4}-\d\d", label) else label) for label in given]
    orders = {tuple(each[order].at for each in readings) for order in readings[0] if all(order in r for r in readings)}
    if len(orders) != 1:
        return {}
    (times,) = orders
    zone = times[0].tzinfo
    times = tuple(at.astimezone(zone).replace(tzinfo=None) if at.tzinfo else at for at in times)
    return {} if type == "bar" and _slots(times) > 400 else dict(zip(given, times, strict=True))  # too thin to see


def _least_gap(places: Any) -> Any:
    return min((b - a for a, b in pairwise(sorted(set(places)))), default=timedelta(1))


def _slots(places: Any) -> float:
    """Returns how many of the closest spacing the axis holds."""
    return (max(places) - min(places)) / _least_gap(places) + 1 if len(set(places)) > 1 else 1


def _numbers(column: str, cells: list[Json]) -> list[Number]:
    """Reads a column as people write it, such as `$1,200` or `12%`, with one decimal mark and one unit."""
    texts = [as_text(cell).strip() for cell in cells]
    parsed = {text: parse_number(text.removesuffix("%")) for text in texts if text.lower() not in _NO_VALUE}
    marks = list(MARKS)
    for text, (readings, _) in parsed.items():
        if not (marks := [mark for mark in marks if mark in readings]):
            row = texts.index(text) + 1
            raise BadInput(f"Row {row} has {quoted(text)} in the column {quoted(column)}, which is not a number.")
    if len(units := {"%" if text.endswith("%") else each.currency for text, each in parsed.items()} - {None}) > 1:
        raise BadInput(f"The column {quoted(column)} mixes {' and '.join(sorted(map(str, units)))}.")
    return [parsed[text].readings[marks[0]] if text in parsed else nan for text in texts]


def _series(
    step: ChartStep, columns: dict[str, list[Json]], numbers: dict[str, list[Number]], labels: list[str], places: Places
) -> tuple[Series, bool]:
    """Returns the points of each series, and whether some with the same x were added up."""
    series: Series = {}
    for column in numbers:
        for row, (label, number) in enumerate(zip(labels, numbers[column], strict=True)):
            group = [as_text(columns[step.series][row]) or _BLANK] if step.series else []
            name = ": ".join(group if group and len(numbers) == 1 else [*group, column])
            if isnan(number) or (places and not label):
                note(f"Rows with nothing in {quoted(column if isnan(number) else step.x)} are not drawn.")
            if label or not places:
                series.setdefault(name, []).append((places.get(label, label or _BLANK), float(number)))
    if all(isnan(y) for points in series.values() for _, y in points):
        raise BadInput("There are no rows with numbers to draw.")
    _check_count(len(series), "series", CHART_COLOURS)
    summed = False
    for name, points in series.items() if step.type != "scatter" else ():
        sums: dict[Any, float] = {}
        for x, y in points:
            if isnan(sums.get(x, nan)):
                sums[x] = y
            elif not isnan(y):
                sums[x], summed = sums[x] + y, True
        series[name] = list(sums.items())
    return series, summed


def _check_count(count: int, noun: str, limit: int) -> None:
    if count > limit:
        raise BadInput(f"There are {count:,} {noun}, past the limit of {limit}. Group or filter the rows.")


def _pie(axes: Any, series: Series, measure: str) -> None:
    points, *others = series.values()
    slices = {name: size for name, size in points if not isnan(size)}
    if others:
        raise BadInput("A pie shows one column of numbers, with no series. Use a bar chart.")
    if min(slices.values()) < 0 or not (total := sum(slices.values())):
        raise BadInput("A pie cannot show negative numbers, or only zeros. Use a bar chart.")
    _check_count(len(slices), "slices", CHART_COLOURS)
    axes.pie(list(slices.values()), colors=_COLOURS, startangle=90, counterclock=False, wedgeprops={"edgecolor": "w"})
    names = [f"{_label(name, 24)}: {_number(size)} ({size / total:.1%})" for name, size in slices.items()]
    axes.figure.set_figheight(max(4.5, 1.5 + 0.25 * len("\n".join(names).splitlines())))
    axes.legend(axes.patches, names, title=_label(measure, 24), loc="center left", bbox_to_anchor=(1, 0.5))


def _plot(axes: Any, step: ChartStep, series: Series, places: Places, labels: list[str], measure: str) -> None:
    names = list(dict.fromkeys(places.values() or labels))
    if step.type == "bar" and not places:
        _check_count(len(names), "bars", CHART_BARS)
    position = {name: name if places else at for at, name in enumerate(names)}
    crowded = not places and len(names) * (max(map(text_width, names)) + 1) > 50
    sideways = crowded and step.type == "bar"
    label_axis, value_axis = (axes.yaxis, axes.xaxis) if sideways else (axes.xaxis, axes.yaxis)
    drawn = []
    for index, (points, colour) in enumerate(zip(series.values(), _COLOURS, strict=False)):
        xs, ys = zip(*sorted((position[x], y) for x, y in points), strict=True)
        if step.type == "bar":
            width = (_least_gap(names) if places else 1) * 0.8 / len(series)
            xs = tuple(x + width * (index - (len(series) - 1) / 2) for x in xs)
            drawn.append((axes.barh if sideways else axes.bar)(xs, ys, width, color=colour))
            if len(names) * len(series) <= (CHART_BARS if sideways else 12):
                axes.bar_label(drawn[-1], ["" if isnan(y) else _number(y) for y in ys], padding=2, fontsize=9)
        else:
            line = "-" if step.type == "line" else ""
            dots = 5 if len(xs) < 60 else 1.5
            drawn += axes.plot(xs, ys, f"o{line}", color=colour, markersize=dots, rasterized=len(xs) > 1000)
    if places:
        _mark_places(label_axis, places, names, step.type)
    else:
        shown = names[:: 1 if sideways else len(names) // 25 + 1]
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded and not sideways else {}
        label_axis.set_ticks([position[name] for name in shown], [_label(name, 20) for name in shown], **slant)
    if step.type == "bar" and not (places or sideways):
        axes.set_xlim(-0.6, len(names) - 0.4)
    if sideways:
        axes.set_ylim(len(names) - 0.4, -0.6)
        rows = max(len(series) * 0.7, *(_label(name, 20).count("\n") + 1 for name in names))
        axes.figure.set_figheight(max(4.5, 1.2 + 0.22 * len(names) * rows))
    value_axis.set_major_formatter(lambda y, _: _number(y))
    value_axis.grid(True)
    value_axis.set_label_text(_label(measure, 30))
    label_axis.set_label_text(_label(step.x, 30))
    if len(series) > 1 or step.series:
        axes.figure.legend(drawn, [_label(name, 14) for name in series], loc="outside right center")


def _mark_places(axis: Any, places: Places, distinct: list[Any], type: str) -> None:
    """Shows each date or number as it was written, if there is room."""
    if type != "scatter" and _slots(distinct) * (max(map(text_width, places)) + 1) < 50:
        axis.set_ticks(list(places.values()), list(places))
    elif not isinstance(distinct[0], datetime):
        axis.set_major_formatter(lambda x, _: _number(x).replace(",", "" if x < 10_000 else ","))  # a year, perhaps


def _number(number: float) -> str:
    return f"{round(number, 2) if abs(number) >= 100 else float(f'{number:.8g}'):,.15g}"


def _label(text: str, ems: int, lines: int = 2) -> str:
    text = re.sub(r"[\x00-\x1f]", " ", text)
    width = int(ems * len(text) / text_width(text)) if text else 1
    return textwrap.fill(text, width, max_lines=lines, placeholder="…")
