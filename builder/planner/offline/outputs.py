"""Finishes a reading: its outputs take their names and shape from the examples, or else from the goal."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Literal

from builder.files.contents import read_table
from builder.files.tables.settings import TableSettings
from builder.planner.offline.sketch import Sketch, Term, member
from builder.planner.offline.words import identifier, likeness
from builder.planner.offline.world import csv_rows
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import ApprovalStep, OutputStep, WaitStep
from contract.workflow.data_steps import FormatStep
from contract.workflow.matching import compare, is_matcher
from contract.workflow.references import references
from contract.workflow.steps import Step, walk
from contract.workflow.table import Columns

MOST_SHAPES = 12


@dataclass(frozen=True)
class Output:
    """One output: a single value, or the table's columns in some form."""

    form: Literal["value", "rows", "csv", "json", "list", "lookup", "row", "cell"]
    terms: dict[str, Term]
    ending: str = ""


def finished(sketch: Sketch) -> Iterator[Sketch]:
    """The sketch with an output step, in each way that the examples allow."""
    expected = sketch.world.expected
    if not expected:
        yield _with_outputs(sketch, _usual_outputs(sketch))
        return
    seen = _Seen(sketch)
    options = {name: found for name, value in expected.items() if (found := seen.outputs(name, value))}
    for chosen in islice(product(*options.values()), MOST_SHAPES):
        outputs = dict(zip(options, chosen, strict=True))
        yield _with_outputs(sketch, outputs or _usual_outputs(sketch))


def loose_ends(sketch: Sketch) -> list[str]:
    """What a finished sketch works out, or was asked for, and then leaves unused."""
    steps = list(walk(sketch.steps))
    read = {reference.path[0] for step in steps for reference in references(step)}
    acts = [step for step in steps if any(s.writes() or isinstance(s, OutputStep | WaitStep) for s in walk([step]))]
    idle = [step.title for step in steps if step.id not in read and step not in acts and not _decides(step, steps)]
    if sketch.asks_first and not any(isinstance(step, ApprovalStep) for step in steps):
        return ["your approval, as nothing is sent"]
    given = list(sketch.steps[-1].values.values()) if isinstance(sketch.steps[-1], OutputStep) else []
    return idle or [term.name for term in sketch.wanted if term in sketch.results and term.value not in given]


def _decides(step: Step, steps: list[Step]) -> bool:
    return any(edge.startswith(f"{step.id}.") for other in steps for edge in other.after)


def _is_read(sketch: Sketch, expression: str) -> bool:
    root = re.split(r"\W", expression)[0]
    return any(reference.path[0] == root for step in walk(sketch.steps) for reference in references(step))


def _columns(sketch: Sketch) -> list[Term]:
    """The columns that the output may show; none unless the table is in use."""
    table = sketch.table
    if table is None or table.reader or not (sketch.steps or table.shown or sketch.written_as):
        return []
    by_name = {term.name: term for term in table.columns}
    return [by_name[name] for name in table.shown if name in by_name] or list(table.columns)


def _usual_outputs(sketch: Sketch) -> dict[str, Output]:
    last = [r for r in sketch.results if r in sketch.wanted or not _is_read(sketch, r.expression)]
    outputs = {identifier(term.name): Output("value", {"": term}) for term in (sketch.results if last else [])}
    table = sketch.table
    if (
        table
        and not table.reader
        and (
            table.shown
            or sketch.written_as
            or not (outputs or sketch.reply)
            or (table.expression.endswith(".rows") and not _is_read(sketch, table.expression))
        )
    ):
        shown = {term.name: term for term in _columns(sketch)} if table.shown else {}
        as_csv = sketch.written_as == "csv"
        name = "csv" if as_csv else "spreadsheet" if sketch.written_as == "xlsx" else "rows"
        outputs[name] = Output("csv" if as_csv else "rows", shown)
    if not outputs and sketch.reply:
        term = sketch.reply if sketch.reply.name == "sent" or not sketch.steps[-1].writes() else sketch.values[-1]
        outputs[identifier(term.name)] = Output("value", {"": term})
    return outputs


class _Seen:
    """What each result and column really is on each example, to tell which one an expected value means."""

    def __init__(self, sketch: Sketch) -> None:
        self.sketch, self.columns, self.examples = sketch, _columns(sketch), sketch.world.examples
        named = [
            term for term in sketch.values if any(likeness(name, term.name) == 2 for name in sketch.world.expected)
        ]
        self.values = [*sketch.results, *(term for term in named if term not in sketch.results and sketch.reply)]
        looks: JsonObject = {term.expression: f"{{{{ ({term.expression}) | default(none) }}}}" for term in self.values}
        if self.columns:
            cells: JsonObject = {t.expression: f"{{{{ ({t.expression}) | default(none) }}}}" for t in self.columns}
            sketch = sketch.on_rows("cells", "", Columns(set=cells, only=True))
            looks[""] = f"{{{{ {sketch.rows.expression} }}}}"
        self.actual = [result.actual for result in sketch.world.observe(sketch, looks or {"": None})]

    def outputs(self, name: str, value: Json) -> list[Output]:
        pairs = [
            (e.expect[name], seen)
            for e, seen in zip(self.examples, self.actual, strict=True)
            if e.expect and name in e.expect
        ]
        equal = [t for t in self.values if all(not compare(want, seen.get(t.expression)) for want, seen in pairs)]
        shaped = self._tables(name, value, pairs) if self.columns and not equal else []
        guess = _best(name, self.values, unnamed=False) or self.sketch.results[-1:]
        unseen = _by_model(name, [value], self.values, self.sketch.world.expected)
        return shaped or [
            Output("value", {"": term}) for term in _best(name, equal) or unseen or _comparable(guess)[:1]
        ]

    def _tables(self, name: str, value: Json, pairs: list[tuple[Json, JsonObject]]) -> list[Output]:
        if is_matcher(value) or value == []:
            return [output for output in _usual_outputs(self.sketch).values() if output.form != "value"]
        form = _form(value, self.sketch, self.columns)
        if form == "cell" and not all(len(_rows(seen.get(""))) == 1 for _, seen in pairs):
            return []
        wanted = [row for want, _ in pairs for row in _as_rows(form, want, name)]
        actual = [row for _, seen in pairs for row in _rows(seen.get(""))]
        keys = list(dict.fromkeys(key for row in wanted for key in row))
        options, checked = {}, _comparable(self.columns) == self.columns
        for place, key in enumerate(keys):
            cells = [row.get(key) for row in wanted]
            equal = [t for t in self.columns if not compare(cells, [row.get(t.expression) for row in actual])]
            by_place = self.columns[place : place + 1] if len(keys) == len(self.columns) and checked else []
            unseen = _by_model(key, cells, self.columns, keys)
            if (
                found := _best(key, equal)
                or unseen
                or _comparable(_best(key, self.columns, unnamed=False))[:1]
                or by_place
            ):
                options[key] = found
        ending = value[len(value.rstrip("\r\n")) :] if isinstance(value, str) else ""
        shapes = [dict(zip(options, terms, strict=True)) for terms in islice(product(*options.values()), MOST_SHAPES)]
        if form == "csv":
            shapes = [{key: _as_written(term, key, str(value)) for key, term in shape.items()} for shape in shapes]
        whole = [shape for shape in shapes if len(shape) == len(keys) or (checked and form in ("rows", "csv", "json"))]
        return [Output(form, shape, ending) for shape in whole]


def _best(name: str, terms: Sequence[Term], unnamed: bool = True) -> list[Term]:
    def closeness(term: Term) -> int:
        others = max(max(likeness(name, other), likeness(other, name)) for other in (term.name, *term.aliases))
        return 3 if likeness(name, term.name) == 2 else others

    best = max(map(closeness, terms), default=0)
    return [term for term in terms if closeness(term) == best and (best or unnamed)]


def _comparable(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if not term.by_model]


def _by_model(name: str, wanted: list[Json], terms: list[Term], names: Iterable[str]) -> list[Term]:
    """What a model gives cannot be compared. It is told by its name, its classes, or being the one left over."""
    fitting = [t for t in terms if t.by_model and all(not t.samples or is_matcher(w) or w in t.samples for w in wanted)]
    if named := _best(name, terms, unnamed=False):
        return [term for term in named if term.by_model] if any(t in fitting for t in named) else []
    claimed = [term for other in names for term in _best(other, terms, unnamed=False)]
    free = [term for term in fitting if term not in claimed]
    nameless = [other for other in names if not _best(other, terms, unnamed=False)]
    if len(nameless) > sum(term not in claimed for term in terms):
        return []
    return [term for term in free if term.samples and not any(map(is_matcher, wanted))] or free


def _rows(value: Json) -> list[JsonObject]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


def _form(
    value: Json, sketch: Sketch, columns: list[Term]
) -> Literal["rows", "csv", "json", "list", "lookup", "row", "cell"]:
    if isinstance(value, list):
        return "rows" if _rows(value) else "list"
    if isinstance(value, dict):
        return (
            "lookup" if sketch.rows.grouped and not any(_best(key, columns, unnamed=False) for key in value) else "row"
        )
    if isinstance(value, str) and value.lstrip().startswith("["):
        return "json"
    return "csv" if isinstance(value, str) and csv_rows(value) else "cell"


def _as_rows(form: str, value: Json, name: str) -> list[JsonObject]:
    if form == "lookup" and isinstance(value, dict):
        return [{"key": int(key) if key.isdecimal() else key, "value": item} for key, item in value.items()]
    if form in ("list", "cell"):
        return [{name: item} for item in (value if isinstance(value, list) else [value])]
    if form == "json":
        try:
            return _rows(json.loads(str(value)))
        except ValueError:
            return []
    return csv_rows(str(value)) if form == "csv" else _rows([value] if form == "row" else value)


def _as_written(term: Term, key: str, text: str) -> Term:
    """With the decimals that the expected CSV shows, where it pads them, as in 300.00."""
    cells = [
        re.fullmatch(r"-?\d+\.(\d+)", str(row.get(key)))
        for row in read_table(text, settings=TableSettings(other_columns="text"))
    ]
    decimals = [cell[1] for cell in cells if cell]
    padded = len(decimals) == len(cells) and len({*map(len, decimals)}) == 1 and any(d[-1] == "0" for d in decimals)
    if padded and term.type == "number":
        return Term(term.name, f"({term.expression}) | fixed({len(decimals[0])})", "text", term.uses)
    return term


def _with_outputs(sketch: Sketch, outputs: dict[str, Output]) -> Sketch:
    values: JsonObject = {}
    table = sketch.table
    for name, output in outputs.items():
        if output.form == "value":
            sketch, values[name] = sketch.using(output.terms[""]), output.terms[""].value
        elif output.form in ("rows", "csv") and (file_name := _file_name(sketch, name)):
            sketch, rows = _shaped(sketch.but(table=table), replace(output, form="rows"))
            is_csv = not file_name.lower().endswith(".xlsx")
            id, title = sketch.new_id("write file"), f"Write the {'CSV file' if is_csv else 'spreadsheet'}"
            step = FormatStep(
                id=id,
                title=title,
                data=f"{{{{ {rows} }}}}",
                format="csv" if is_csv else "xlsx",
                file_name=file_name,
                columns=list(output.terms),
            )
            sketch, values[name] = sketch.then(step), f"{{{{ {id}.file }}}}"
        else:
            sketch, expression = _shaped(sketch.but(table=table), output)
            values[name] = f"{{{{ {expression} }}}}" + output.ending
    if not values:
        return sketch
    return sketch.then(OutputStep(id=sketch.new_id("output"), title="Give the result", values=values))


def _file_name(sketch: Sketch, output: str) -> str:
    """If the goal or an example wants these rows as a file."""
    name = f"{output}.xlsx" if sketch.written_as == "xlsx" else sketch.world.expected_files.get(output, "")
    return name.replace("{", "(").replace("}", ")")  # it is not to be read as a template


def _shaped(sketch: Sketch, output: Output) -> tuple[Sketch, str]:
    terms, table = output.terms, sketch.rows
    own = [term.expression for term in table.columns if term.expression == member("row", term.name)]
    as_it_is = [member("row", key) for key in terms] == [term.expression for term in terms.values()] == own
    if terms and not (as_it_is and not table.shown):
        picked = Columns(set={key: term.value for key, term in terms.items()}, only=True)
        sketch = sketch.on_rows("pick columns", f"Keep {', '.join(terms)}", picked, *terms.values())
    rows, keys = sketch.rows.expression, [json.dumps(key, ensure_ascii=False) for key in terms]
    if output.form == "csv" or output.form == "json":
        id, title = sketch.new_id(f"write {output.form}"), f"Write the {output.form.upper()}"
        header = list(terms) if output.form == "csv" and (table.shown or table.grouped or not as_it_is) else []
        step = FormatStep(id=id, title=title, data=f"{{{{ {rows} }}}}", format=output.form, columns=header)
        return sketch.then(step), f"{id}.text"
    forms = {
        "list": " | column({})",
        "lookup": " | to_object({}, {})",
        "row": " | first",
        "cell": " | column({}) | first",
    }
    return sketch, rows + forms.get(output.form, "").format(*keys)
