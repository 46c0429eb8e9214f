"""Derives from the examples the inputs and tables that a goal can name, and runs partial plans on them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from builder.engine.engine import Engine
from builder.files.contents import read_table
from builder.files.dates import possible_dates
from builder.planner.offline.example_files import (
    document_reader,
    expecting_contents,
    input_term,
    is_document,
    with_readers,
)
from builder.planner.offline.partial_plan import INPUTS, InputUse, PartialPlan, TableRef, Term, member, type_of
from builder.planner.offline.words import identifier, stems
from builder.progress import ProgressMonitor
from contract.errors import BadInput
from contract.files import BYTES, NAME, is_file
from contract.runs import ExampleResult
from contract.shape import Json, JsonObject, replace
from contract.workflow.connector_steps import HttpStep
from contract.workflow.control_steps import ApprovalStep, OutputStep
from contract.workflow.data_steps import DocumentTextStep, ParseStep
from contract.workflow.definition import Input, InputType, Workflow
from contract.workflow.examples import Example
from contract.workflow.matching import is_matcher
from contract.workflow.steps import Step

MAX_SEARCH_STEPS = 600
"""The search may take this many steps. An ordinary goal takes a few dozen."""
FIELD_DEPTH = 3
SAMPLES = 500


class SearchLimitExceeded(Exception):
    """The goal can be read in too many ways to try them all."""


@dataclass
class PlanningContext:
    engine: Engine
    monitor: ProgressMonitor
    examples: list[Example]
    reads: dict[Any, Any] = field(default_factory=dict)
    reads_web: bool = True
    declared: dict[str, Input] | None = None
    """The inputs of the workflow, if it already exists."""
    search_steps: int = 0
    fetch_error: str = ""
    """Why a reply that the plan needs could not be fetched."""
    expected_files: dict[str, str] = field(default_factory=dict)
    """The expected file name of each output. In `examples`, each such file is replaced by its contents."""

    def __post_init__(self) -> None:
        self.expected_files |= {name: value[NAME] for name, value in self._expectations() if is_file(value)}
        self.examples = list(map(expecting_contents, self.examples))

    @property
    def open(self) -> bool:
        """True if there is no example, so that any name in the goal may be a column or an input."""
        return not any(example.inputs or example.has_expectation() for example in self.examples)

    @cached_property
    def expected(self) -> JsonObject:
        """The longest expected value of each output."""
        values = self._expectations()
        return {name: max((v for n, v in values if n == name), key=lambda v: len(str(v))) for name, _ in values}

    @cached_property
    def expected_parts(self) -> list[tuple[str, Json]]:
        """Every expected value at any depth, with the name of its field."""
        parts = self._expectations()
        for name, value in parts:  # The list grows during the loop.
            if isinstance(value, dict | list) and not is_matcher(value):
                parts += value.items() if isinstance(value, dict) else [(name, item) for item in value[:SAMPLES]]
        return parts

    def _expectations(self) -> list[tuple[str, Json]]:
        return [pair for example in self.examples for pair in (example.expect or {}).items()]

    def count_step(self) -> None:
        self.monitor.raise_if_stopped()
        self.search_steps += 1
        if self.search_steps > MAX_SEARCH_STEPS:
            raise SearchLimitExceeded

    @cached_property
    def document_readers(self) -> dict[str, DocumentTextStep]:
        given = self.given() if self.declared is None else {}
        return {name: reader for name, values in given.items() if (reader := document_reader(name, values))}

    @cached_property
    def given_values(self) -> tuple[Term, ...]:
        inputs = [input_term(name, given, self.document_readers.get(name)) for name, given in self.given().items()]
        return tuple(value for term in inputs for value in fields(term))

    @cached_property
    def given_tables(self) -> list[TableRef]:
        # A document's lines may hold commas, so only a text file can be read as a table.
        packed = {name for name, given in self.given().items() if any(is_file(v) and BYTES in v for v in given)}
        return tables([term for term in self.given_values if not (is_document(term) and term.name in packed)])

    def given(self) -> dict[str, list[Json]]:
        names = dict.fromkeys(name for example in self.examples for name in example.inputs)
        return {name: [e.inputs[name] for e in self.examples if name in e.inputs] for name in names}

    def inputs(self, plan: PartialPlan) -> dict[str, Input]:
        if self.declared is not None:
            return self.declared
        if self.open:
            used = sorted((use for use in plan.uses if use.owner == INPUTS), key=lambda u: (u.name, u.type != "any"))
            return {use.name: Input(type=use.type) for use in used}
        return {
            name: Input(type=_input_type(values), required=len(values) == len(self.examples))
            for name, values in self.given().items()
        }

    def steps(self, plan: PartialPlan, *more: Step) -> list[Step]:
        """Returns the plan's steps, with each CSV parse step declaring the columns that are used."""
        steps = []
        for step in plan.steps:
            if isinstance(step, ParseStep) and step.format == "csv" and self.declared is None:
                used = [use for use in plan.uses if use.owner == step.id and use.type != "any"]
                used.sort(key=lambda use: (use.name, use.type == "number"))
                as_text = step.other_columns == "text"
                dates = self._date_columns(step.id)
                types = {u.name: "text" if as_text else "date" if u.name in dates else u.type for u in used}
                step = step.model_copy(update={"columns": types})
            if isinstance(step, HttpStep) and any(use.owner == step.id for use in plan.uses):
                step = replace(step, accept="any")  # A goal that reads the status expects errors.
            steps.append(step)
        return with_readers([*steps, *more], list(self.document_readers.values()))

    def _date_columns(self, reader: str) -> set[str]:
        """Finds the date columns, which are declared so that later files may spell dates differently."""
        found = (column for t in self.given_tables if t.reader and t.reader.id == reader for column in t.columns)
        return {column.name for column in found if column.type == "text" and all(map(_is_day, column.samples))}

    def rehearse(self, workflow: Workflow, example: Example) -> ExampleResult:
        self.count_step()
        agreed = {step.id: {"decision": "approved"} for step in workflow.steps if isinstance(step, ApprovalStep)}
        example = example.model_copy(update={"approvals": agreed | example.approvals})
        return self.engine.tester.rehearse(workflow, example, self.reads, reads_web=self.reads_web)

    def observe(self, plan: PartialPlan, values: JsonObject) -> list[ExampleResult]:
        """Evaluates these templates at the end of the partial plan, on each example."""
        look = OutputStep(id=plan.new_id("look"), after=list(plan.tail), values=values or {"": None})
        workflow = Workflow(inputs=self.inputs(plan), steps=self.steps(plan, look))
        unjudged = {"expect": None, "calls": None}
        return [self.rehearse(workflow, example.model_copy(update=unjudged)) for example in self.examples]

    def empty_plans(self) -> list[PartialPlan]:
        """Returns one empty plan for each table that the goal could be about."""
        if self.open:
            reader = ParseStep(id="read_csv", title="Read the CSV", text="{{ inputs.csv }}")
            uses = frozenset([InputUse(INPUTS, "csv", "text")])
            return [PartialPlan(self, TableRef("rows", "read_csv.data", (), reader, uses, open_owner=reader.id))]
        taken = tuple(reader.id for reader in self.document_readers.values())
        with_table = [PartialPlan(self, table, self.given_values, taken=taken) for table in self.given_tables]
        return with_table or [PartialPlan(self, None, self.given_values, taken=taken)]


def _is_day(cell: Json) -> bool:
    """Checks whether a cell is blank or an ISO date."""
    return cell is None or any(not day.has_time and day.text() == cell for day in possible_dates(str(cell)).values())


def open_input(said: str) -> Term:
    name = identifier(said)
    return Term(name, member(INPUTS, name), uses=frozenset([InputUse(INPUTS, name, "any")]))


def fields(term: Term, depth: int = FIELD_DEPTH) -> Iterator[Term]:
    """Yields a term and its nested fields. Each field can also be named together with its owner."""
    yield term
    objects = [sample for sample in term.samples if isinstance(sample, dict)]
    for key in dict.fromkeys(key for sample in objects for key in sample) if depth else ():
        samples = tuple(sample[key] for sample in objects if key in sample)
        aliases = (f"{term.name} {key}",) if term.name else ()
        inner = Term(key, member(term.expression, key), type_of(samples), samples=samples, aliases=aliases)
        yield from fields(inner, depth - 1)


def columns(rows: Sequence[Json]) -> tuple[Term, ...]:
    return tuple(fields(Term("", "row", samples=tuple(rows[:SAMPLES]))))[1:]


def tables(values: Sequence[Term]) -> list[TableRef]:
    return [table for value in values if value.samples and (table := _table(value))]


def _table(term: Term) -> TableRef | None:
    name = " ".join(word for word in term.name.split("_") if word not in ("csv", "json")) or "rows"
    id = identifier(f"read {name}" if stems(name) != ("row",) else "read csv")
    samples, reader = list(term.samples), None
    if term.type == "text":
        texts = [str(sample).strip() for sample in samples]
        is_json = texts[0].startswith("[")
        try:
            samples = [cast(Json, json.loads(text) if is_json else csv_rows(text)) for text in texts]
        except (ValueError, RecursionError):
            return None
        reader = ParseStep(id=id, title=f"Read the {name}", text=str(term.value), format="json" if is_json else "csv")
    rows = [row for sample in samples if isinstance(sample, list) for row in sample]
    if not rows or not all(isinstance(row, dict) for row in rows):
        return None
    found = columns(rows)
    if reader and reader.format == "csv":
        found = tuple(replace(c, uses=frozenset([InputUse(id, c.name, c.type)])) for c in found)
    return TableRef(name, f"{id}.data" if reader else term.expression, found, reader)


def csv_rows(text: str) -> list[JsonObject]:
    """Parses text that has a header and at least one row. Any other text gives no rows."""
    try:
        return read_table(text) if "\n" in text.strip() or "\r" in text.strip() else []
    except BadInput:
        return []


def _input_type(values: list[Json]) -> InputType:
    if any(isinstance(value, list) and value and is_file(value[0]) for value in values):
        return "files"
    return "file" if any(map(is_file, values)) else type_of(values)
