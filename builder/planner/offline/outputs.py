"""Adds the outputs to a partial plan. Their names and shapes come from the examples, or else from the goal."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Literal, TypeAlias

from builder.files.contents import read_table
from builder.files.tables import TableSettings
from builder.planner.offline.context import csv_rows
from builder.planner.offline.partial_plan import PartialPlan, Term, member
from builder.planner.offline.words import identifier, name_match
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import ApprovalStep, OutputStep, WaitStep
from contract.workflow.data_steps import FormatStep
from contract.workflow.matching import compare, is_matcher
from contract.workflow.references import references
from contract.workflow.steps import Step, walk
from contract.workflow.table import Columns

Form: TypeAlias = Literal["value", "rows", "csv", "json", "list", "lookup", "row", "cell"]
MAX_SHAPES = 12


@dataclass(frozen=True)
class OutputShape:
    """One output: a single value, or the table's columns in some form."""

    form: Form
    terms: dict[str, Term]
    ending: str = ""


def finished(plan: PartialPlan) -> Iterator[PartialPlan]:
    """Yields the plan with an output step, in each way that the examples allow."""
    expected = plan.context.expected
    if not expected:
        yield _with_outputs(plan, _usual_outputs(plan))
        return
    seen = _ObservedValues(plan)
    options = {name: found for name, value in expected.items() if (found := seen.outputs(name, value))}
    for chosen in islice(product(*options.values()), MAX_SHAPES):
        outputs = dict(zip(options, chosen, strict=True))
        yield _with_outputs(plan, outputs or _usual_outputs(plan))


def unused_results(plan: PartialPlan) -> list[str]:
    """Lists what a finished plan computes, or was asked for, but does not use."""
    steps = list(walk(plan.steps))
    read = {reference.path[0] for step in steps for reference in references(step)}
    acts = [step for step in steps if any(s.writes() or isinstance(s, OutputStep | WaitStep) for s in walk([step]))]
    idle = [step.title for step in steps if step.id not in read and step not in acts and not _decides(step, steps)]
    if plan.asks_first and not any(isinstance(step, ApprovalStep) for step in steps):
        return ["your approval, as nothing is sent"]
    given = list(plan.steps[-1].values.values()) if isinstance(plan.steps[-1], OutputStep) else []
    return idle or [term.name for term in plan.wanted if term in plan.results and term.value not in given]


def _decides(step: Step, steps: list[Step]) -> bool:
    return any(edge.startswith(f"{step.id}.") for other in steps for edge in other.after)


def _is_read(plan: PartialPlan, expression: str) -> bool:
    root = re.split(r"\W", expression)[0]
    return any(reference.path[0] == root for step in walk(plan.steps) for reference in references(step))


def _columns(plan: PartialPlan) -> list[Term]:
    """Returns the columns that the output may show. There are none unless the table is in use."""
    table = plan.table
    if table is None or table.reader or not (plan.steps or table.shown or plan.written_as):
        return []
    by_name = {term.name: term for term in table.columns}
    return [by_name[name] for name in table.shown if name in by_name] or list(table.columns)


def _usual_outputs(plan: PartialPlan) -> dict[str, OutputShape]:
    last = [r for r in plan.results if r in plan.wanted or not _is_read(plan, r.expression)]
    outputs = {identifier(term.name): OutputShape("value", {"": term}) for term in (plan.results if last else [])}
    table = plan.table
    is_unread = table and table.expression.endswith(".rows") and not _is_read(plan, table.expression)
    if table and not table.reader and (table.shown or plan.written_as or is_unread or not (outputs or plan.reply)):
        shown = {term.name: term for term in _columns(plan)} if table.shown else {}
        as_csv = plan.written_as == "csv"
        name = "csv" if as_csv else "spreadsheet" if plan.written_as == "xlsx" else "rows"
        outputs[name] = OutputShape("csv" if as_csv else "rows", shown)
    if not outputs and plan.reply:
        term = plan.reply if plan.reply.name == "sent" or not plan.steps[-1].writes() else plan.values[-1]
        outputs[identifier(term.name)] = OutputShape("value", {"": term})
    return outputs


class _ObservedValues:
    """Evaluates each result and column on the examples, to find which one an expected value refers to."""

    def __init__(self, plan: PartialPlan) -> None:
        self.plan, self.columns = plan, _columns(plan)
        named = [
            term for term in plan.values if any(name_match(name, term.name) == 2 for name in plan.context.expected)
        ]
        self.values = [*plan.results, *(term for term in named if term not in plan.results and plan.reply)]
        looks: JsonObject = {term.expression: f"{{{{ ({term.expression}) | default(none) }}}}" for term in self.values}
        if self.columns:
            cells: JsonObject = {t.expression: f"{{{{ ({t.expression}) | default(none) }}}}" for t in self.columns}
            plan = plan.on_rows("cells", "", Columns(set=cells, only=True))
            looks[""] = f"{{{{ {plan.rows.expression} }}}}"
        results = zip(plan.context.examples, plan.context.observe(plan, looks), strict=True)
        self.observed = [(example.expect or {}, result.actual) for example, result in results]

    def outputs(self, name: str, value: Json) -> list[OutputShape]:
        pairs = [(expect[name], seen) for expect, seen in self.observed if name in expect]
        equal = [t for t in self.values if all(not compare(want, seen.get(t.expression)) for want, seen in pairs)]
        shaped = self._tables(name, value, pairs) if self.columns and not equal else []
        guess = _best(name, self.values, unnamed=False) or self.plan.results[-1:]
        unseen = _by_model(name, [value], self.values, self.plan.context.expected)
        return shaped or [
            OutputShape("value", {"": term}) for term in _best(name, equal) or unseen or _comparable(guess)[:1]
        ]

    def _tables(self, name: str, value: Json, pairs: list[tuple[Json, JsonObject]]) -> list[OutputShape]:
        if is_matcher(value) or value == []:
            return [output for output in _usual_outputs(self.plan).values() if output.form != "value"]
        form = _form(value, self.plan, self.columns)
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
            by_name = _comparable(_best(key, self.columns, unnamed=False))[:1]
            if found := _best(key, equal) or unseen or by_name or by_place:
                options[key] = found
        ending = value[len(value.rstrip("\r\n")) :] if isinstance(value, str) else ""
        shapes = [dict(zip(options, terms, strict=True)) for terms in islice(product(*options.values()), MAX_SHAPES)]
        if form == "csv":
            shapes = [{key: _as_written(term, key, str(value)) for key, term in shape.items()} for shape in shapes]
        whole = [shape for shape in shapes if len(shape) == len(keys) or (checked and form in ("rows", "csv", "json"))]
        return [OutputShape(form, shape, ending) for shape in whole]


def _best(name: str, terms: Sequence[Term], unnamed: bool = True) -> list[Term]:
    def closeness(term: Term) -> int:
        others = max(max(name_match(name, other), name_match(other, name)) for other in (term.name, *term.aliases))
        return 3 if name_match(name, term.name) == 2 else others

    best = max(map(closeness, terms), default=0)
    return [term for term in terms if closeness(term) == best and (best or unnamed)]


def _comparable(terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if not term.by_model]


def _by_model(name: str, wanted: list[Json], terms: list[Term], names: Iterable[str]) -> list[Term]:
    """Matches an expected value to a model's result, which cannot be compared, by name, class or elimination."""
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


def _form(value: Json, plan: PartialPlan, columns: list[Term]) -> Form:
    if isinstance(value, list):
        return "rows" if _rows(value) else "list"
    if isinstance(value, dict):
        return "lookup" if plan.rows.grouped and not any(_best(key, columns, unnamed=False) for key in value) else "row"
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
    """Pads a number's decimals as the expected CSV does, as in 300.00."""
    cells = [
        re.fullmatch(r"-?\d+\.(\d+)", str(row.get(key)))
        for row in read_table(text, settings=TableSettings(other_columns="text"))
    ]
    decimals = [cell[1] for cell in cells if cell]
    padded = len(decimals) == len(cells) and len({*map(len, decimals)}) == 1 and any(d[-1] == "0" for d in decimals)
    if padded and term.type == "number":
        return Term(term.name, f"({term.expression}) | fixed({len(decimals[0])})", "text", term.uses)
    return term


def _with_outputs(plan: PartialPlan, outputs: dict[str, OutputShape]) -> PartialPlan:
    values: JsonObject = {}
    table = plan.table
    for name, output in outputs.items():
        if output.form == "value":
            plan, values[name] = plan.using(output.terms[""]), output.terms[""].value
        elif output.form in ("rows", "csv") and (file_name := _file_name(plan, name)):
            plan, rows = _shaped(plan.but(table=table), replace(output, form="rows"))
            is_csv = not file_name.lower().endswith(".xlsx")
            id, title = plan.new_id("write file"), f"Write the {'CSV file' if is_csv else 'spreadsheet'}"
            step = FormatStep(
                id=id,
                title=title,
                data=f"{{{{ {rows} }}}}",
                format="csv" if is_csv else "xlsx",
                file_name=file_name,
                columns=list(output.terms),
            )
            plan, values[name] = plan.then(step), f"{{{{ {id}.file }}}}"
        else:
            plan, expression = _shaped(plan.but(table=table), output)
            values[name] = f"{{{{ {expression} }}}}" + output.ending
    if not values:
        return plan
    return plan.then(OutputStep(id=plan.new_id("output"), title="Give the result", values=values))


def _file_name(plan: PartialPlan, output: str) -> str:
    """Returns the output's file name, if the goal or an example wants these rows as a file."""
    name = f"{output}.xlsx" if plan.written_as == "xlsx" else plan.context.expected_files.get(output, "")
    return name.replace("{", "(").replace("}", ")")  # The name must not be read as a template.


def _shaped(plan: PartialPlan, output: OutputShape) -> tuple[PartialPlan, str]:
    terms, table = output.terms, plan.rows
    own = [term.expression for term in table.columns if term.expression == member("row", term.name)]
    as_it_is = [member("row", key) for key in terms] == [term.expression for term in terms.values()] == own
    if terms and not (as_it_is and not table.shown):
        picked = Columns(set={key: term.value for key, term in terms.items()}, only=True)
        plan = plan.on_rows("pick columns", f"Keep {', '.join(terms)}", picked, *terms.values())
    rows, keys = plan.rows.expression, [json.dumps(key, ensure_ascii=False) for key in terms]
    if output.form == "csv" or output.form == "json":
        id, title = plan.new_id(f"write {output.form}"), f"Write the {output.form.upper()}"
        header = list(terms) if output.form == "csv" and (table.shown or table.grouped or not as_it_is) else []
        step = FormatStep(id=id, title=title, data=f"{{{{ {rows} }}}}", format=output.form, columns=header)
        return plan.then(step), f"{id}.text"
    forms = {
        "list": " | column({})",
        "lookup": " | to_object({}, {})",
        "row": " | first",
        "cell": " | column({}) | first",
    }
    return plan, rows + forms.get(output.form, "").format(*keys)
