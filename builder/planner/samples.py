"""Generates sample inputs on both sides of a workflow's conditions, for a workflow that has no example."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping

from builder.files.tables.writer import write_table
from builder.files.values import as_text
from contract import limits
from contract.files import NAME, TEXT
from contract.shape import Json, JsonObject, replace
from contract.workflow.conditions import Comparison
from contract.workflow.control_steps import ApprovalStep
from contract.workflow.data_steps import (
    ChartStep,
    DocumentTextStep,
    ExtractPatternStep,
    FormatStep,
    ParseStep,
    TableStep,
)
from contract.workflow.definition import Input, Workflow
from contract.workflow.examples import Example
from contract.workflow.media_steps import TranscribeStep
from contract.workflow.model_steps import ClassifyStep, ExtractFieldsStep, WantedField
from contract.workflow.references import references, templated_parts, templates
from contract.workflow.steps import ForEachStep, walk
from contract.workflow.table import Aggregate, Columns, Group, Join
from contract.workflow.templates import is_template, read_template

MAX_SAMPLES = 8
MIN_ROWS = 4
PROSE = "Write to ada@example.com or see https://example.com/help about order 1042 #sample"
MARKUP = {
    "html": '<h1>Sample {n}</h1><p>A page with <a href="https://example.com/{n}">a link</a>.</p>',
    "xml": '<items><item id="{n}"><name>Sample {n}</name></item></items>',
    "feed": '<rss version="2.0"><channel><item><title>Sample {n}</title><link>https://example.com/{n}</link>'
    "<pubDate>3 Mar 2025 09:00 GMT</pubDate><description>News.</description></item></channel></rss>",
}
TYPE_HINTS = {
    "number": (" * ", " / ", " + ", " - ", "| round", "| sum"),
    "date": ("_days", "days_between", "| format_date"),
}
"""A template's operators show the type of the values that it reads."""
Path = tuple[str, ...]


def sample_inputs(workflow: Workflow) -> list[Example]:
    sampler = _Sampler(workflow)
    deciding = [len(values) for path, values in sampler.test_values.items() if path[0] == "inputs"]
    count = min(MAX_SAMPLES, max([2, *deciding]) + (len(deciding) > 1))
    made: list[JsonObject] = []
    for turn in range(count):
        inputs = {name: sampler.input(name, spec, turn) for name, spec in workflow.inputs.items()}
        if inputs not in made:
            made.append(inputs)
    outcomes = sampler.outcomes()
    # The first inputs meet every condition, so they are the ones to try with each reply.
    samples = [replace(outcome, inputs=made[0]) for outcome in outcomes]
    samples += [replace(outcomes[0] if outcomes else Example(), inputs=one) for one in made[bool(outcomes) :]]
    return _labelled(samples)


def branch_samples(workflow: Workflow) -> list[Example]:
    """Repeats the user's example with each simulated reply and decision, so that every branch is tested."""
    own = next((example for example in workflow.examples if not example.skip), None)
    if own is None or any(example.generated for example in workflow.examples):
        return []
    same = {"inputs": own.inputs, "now": own.now}
    outcomes = _Sampler(workflow).outcomes()
    outcomes = outcomes[: limits.EXAMPLES - len(workflow.examples)]
    return _labelled(
        [outcome.model_copy(update=same | {"replies": own.replies | outcome.replies}) for outcome in outcomes]
    )


def _labelled(samples: list[Example]) -> list[Example]:
    return [replace(one, name=f"Sample {n}", generated=True) for n, one in enumerate(samples, 1)]


def _path(value: object) -> Path | None:
    paths = read_template(value).paths if isinstance(value, str) and is_template(value) else ()
    return paths[0] if len(paths) == 1 else None


def _either_side(test: Comparison) -> Iterator[Json]:
    """Yields a value that meets the comparison, and one that does not."""
    right = test.right[0] if isinstance(test.right, list) and test.right else test.right
    if test.op in ("empty", "not empty"):
        yield from ("filled", "")
    elif isinstance(right, bool):
        yield from (right, not right)
    elif isinstance(right, int | float):
        meets = {">": right + 1, "<": right - 1, "!=": right + 1}.get(test.op, right)
        yield from (meets, {">=": right - 1, "<=": right + 1, "==": right + 1}.get(test.op, right))
    elif isinstance(right, str) and not is_template(right) and test.op != "matches":
        yield from (right, "other")


class _Sampler:
    """Infers types and useful sample values from the steps that read each value."""

    def __init__(self, workflow: Workflow) -> None:
        self.steps = list(walk(workflow.steps))
        self.paths = list(dict.fromkeys(r.path for step in self.steps for r in references(step)))
        self.test_values: dict[Path, list[Json]] = defaultdict(list)
        self.types: dict[Path, str] = {}
        self.made: set[str] = set()
        for step in self.steps:
            for _, text in templates(step):
                for kind in (kind for kind, signs in TYPE_HINTS.items() if any(sign in text for sign in signs)):
                    self.types |= dict.fromkeys(read_template(text).paths, kind)
            for _, part in templated_parts(step):
                self._inspect(part)
            if isinstance(step, ChartStep):
                amounts = [step.y] if isinstance(step.y, str) else step.y
                self.paths += [
                    ("row", name) for name in (step.x, step.series, *amounts) if name and not is_template(name)
                ]
                self.types |= {("row", name): "number" for name in [*amounts, *[step.x] * (step.type == "scatter")]}
            if isinstance(step, ExtractPatternStep) and (path := _path(step.text)):
                self.test_values[path] += [PROSE, "Nothing to find here"]

    def _inspect(self, part: object) -> None:
        if isinstance(part, Comparison) and (path := _path(part.left)):
            self.test_values[path] += [value for value in _either_side(part) if value not in self.test_values[path]]
        if isinstance(part, Comparison) and part.op in (">", ">=", "<", "<="):
            self.types |= {path: "number" for side in (part.left, part.right) if (path := _path(side))}
        elif isinstance(part, Aggregate) and part.fn in ("sum", "average") and (path := _path(part.of)):
            self.types[path] = "number"
        elif isinstance(part, Join):
            self.made.add(part.into)
        elif isinstance(part, Group | Columns):
            made = {**part.by, **part.aggregates} if isinstance(part, Group) else part.set
            self.made |= {name for name, value in made.items() if _path(value) != ("row", name)}

    def outcomes(self) -> list[Example]:
        """Returns replies and decisions that together choose each class and each outcome of each approval."""
        replies: dict[str, list[Json]] = {s.id: list(s.classes) for s in self.steps if isinstance(s, ClassifyStep)}
        for step in (step for step in self.steps if isinstance(step, ExtractFieldsStep)):
            has_table = any(field.type == "table" for field in step.fields.values())
            tests_rows = has_table and any(path[0] == "row" and values for path, values in self.test_values.items())
            if turns := max(tests_rows, *(len(self.test_values.get((step.id, name), [])) for name in step.fields)):
                replies[step.id] = [
                    {name: self._field((step.id, name), field, turn) for name, field in step.fields.items()}
                    for turn in range(turns)
                ]
        approvals = [step for step in self.steps if isinstance(step, ApprovalStep)]
        count = max(map(len, replies.values()), default=int(bool(approvals)))
        chosen = [{id: options[turn % len(options)] for id, options in replies.items()} for turn in range(count)]
        # Approving stays simulated, since a pinned approval would let a real write through.
        decisions = [{}, *({step.id: {"decision": outcome}} for step in approvals for outcome in step.handles()[1:])]
        return [Example.model_validate({"replies": r, "approvals": d}) for d in decisions for r in chosen]

    def _field(self, path: Path, field: WantedField, turn: int) -> Json:
        if field.type not in ("table", "list"):
            return self.value(path, field.type, turn)
        if (guessed := self.value(path, "list", turn)) == "":  # for a test of whether it is empty
            return []
        if field.type == "table":
            types = {name: column.type for name, column in field.columns.items()}
            return [{name: row[name] for name in types} for row in self._rows(types, turn)]
        if field.items and (field.items != "text" or isinstance(guessed, list)):
            return [_default_sample(path[-1], field.items, turn + n, 0) for n in range(3)]
        return guessed if isinstance(guessed, list) else [guessed]

    def input(self, name: str, spec: Input, turn: int) -> Json:
        """Returns a value that the input accepts."""
        value = self.value(("inputs", name), spec.type, turn)
        if spec.options and value not in spec.options:
            others = [option for option in spec.options if option not in self.test_values.get(("inputs", name), [])]
            return (others or spec.options)[turn % len(others or spec.options)]
        return value[: spec.max_length] if isinstance(value, str) else value

    def value(self, path: Path, type: str, turn: int) -> Json:
        reader = next((s for s in self.steps if isinstance(s, ParseStep) and _path(s.text) == path), None)
        if type == "files":
            each = next((s for s in self.steps if isinstance(s, ForEachStep) and _path(s.items) == path), None)
            return [self.value((each.id, "item") if each else path, "file", turn + n) for n in range(2)]
        if type == "file":
            texts = [(s.id, "text") for s in self.steps if isinstance(s, DocumentTextStep) and _path(s.file) == path]
            text = self.value(texts[0] if texts and not reader else path, "text", turn)
            return {NAME: f"sample-{turn + 1}.{reader.format if reader else self._ending(path)}", TEXT: as_text(text)}
        if reader and reader.format in ("csv", "json"):
            rows = self._rows(reader.columns, turn)
            return write_table(rows, []) if reader.format == "csv" else json.dumps(rows)
        if reader:
            return MARKUP[reader.format].format(n=turn + 1)
        if test_values := self.test_values.get(path):
            place = [known for known, values in self.test_values.items() if values].index(path)
            # The first sample meets every condition. Later ones vary each value at a different offset.
            return test_values[(turn if turn < len(test_values) else turn + place) % len(test_values)]
        if type == "list" or any(isinstance(s, TableStep | ChartStep) and _path(s.rows) == path for s in self.steps):
            return self._items(path, turn)
        keys = [p[len(path)] for p in self.paths if len(p) > len(path) and p[: len(path)] == path]
        if keys and type != "text":
            return {key: self.value((*path, key), "any", turn) for key in keys}
        type = self.types.get(path, type) if type in ("any", "text") else type
        return _default_sample(path[-1], type, turn, self.paths.index(path) if path in self.paths else 0)

    def _ending(self, path: Path) -> str:
        """A file is a recording or a picture if a step takes it as one."""
        for step in self.steps:
            for field in (read.field.partition(".")[0] for read in references(step) if read.path == path):
                if isinstance(step, TranscribeStep):
                    return "mp3"
                if field == "pictures" or (field == "data" and isinstance(step, FormatStep)):
                    return "png"
        return "txt"

    def _items(self, path: Path, turn: int) -> Json:
        for step in self.steps:
            if isinstance(step, TableStep) and any(reference.path == ("row",) for reference in references(step)):
                break  # The step makes rows from plain items.
            if isinstance(step, ForEachStep) and _path(step.items) == path:
                return [self.value((step.id, "item"), "any", turn + n) for n in range(3)]
            if isinstance(step, TableStep | ChartStep):
                return list(self._rows({}, turn))
        return [_default_sample(path[-1], self.types.get(path, "text"), turn + n, 0) for n in range(3)]

    def _rows(self, declared: Mapping[str, str], turn: int) -> list[JsonObject]:
        in_rows = (path for path in self.paths if "row" in path[:1] or "item" in path[1:2])
        cells = [path[1:] if path[0] == "row" else path[2:] for path in in_rows]
        read = [cell[0] for cell in cells if cell and cell[0] not in self.made]
        operations = (operation for step in self.steps if isinstance(step, TableStep) for operation in step.operations)
        dropped = [name for operation in operations if isinstance(operation, Columns) for name in operation.drop]
        names = list(dict.fromkeys([*declared, *read, *dropped]))
        count = max([MIN_ROWS, *(2 * len(self.test_values.get(("row", name), [])) for name in names)])
        return [
            {"id": n + 1}
            | {
                name: self.value(("row", name), declared.get(name, "any"), turn + n + (n // 2) * place)
                for place, name in enumerate(names)
            }
            for n in range(count)
        ]


def _default_sample(name: str, type: str, turn: int, place: int) -> Json:
    if type == "number":
        return 10 * (turn % 5 + 1) + place % 7
    if type == "boolean":
        return turn % 2 == 0
    if type == "object":
        return {}
    if type == "date" or "date" in name.lower():
        return f"2025-03-{(turn + 3 * place) % 28 + 1:02}"
    letter = "abc"[turn % 3]
    return f"{letter}@example.com" if "mail" in name.lower() else f"Sample {name} {letter.upper()}"
