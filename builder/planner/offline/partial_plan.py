"""Represents a plan that is being built. It is immutable, so the search can carry several readings forward."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from builder.planner.offline.words import identifier, sentence, singular
from contract.shape import Json, replace
from contract.wording import unused_name
from contract.workflow.data_steps import ComputeStep, TableStep
from contract.workflow.references import reading, rename
from contract.workflow.steps import ForEachStep, Step, changed_steps, walk
from contract.workflow.table import TableOperation
from contract.workflow.templates import FUNCTIONS
from contract.workflow.validate import RESERVED

if TYPE_CHECKING:
    from builder.planner.offline.conditions import DecisionRule
    from builder.planner.offline.context import PlanningContext

Type: TypeAlias = Literal["text", "number", "boolean", "list", "object", "any"]
TAKEN_IDS = RESERVED | FUNCTIONS
INPUTS = "inputs"
ITEM = "__item__"


@dataclass(frozen=True)
class InputUse:
    """An input that the plan relies on, or a column of the CSV that the step `owner` parses."""

    owner: str
    name: str
    type: Type


@dataclass(frozen=True)
class Term:
    """A value that the goal can talk about: a column, an input, a result, a literal or a formula."""

    name: str
    expression: str
    type: Type = "any"
    uses: frozenset[InputUse] = frozenset()
    samples: tuple[Json, ...] = field(default=(), compare=False)
    aliases: tuple[str, ...] = field(default=(), compare=False)
    literal: bool = False
    by_model: bool = field(default=False, compare=False)
    """A model produces it, so no example can show its value."""

    @property
    def value(self) -> Json:
        return self.samples[0] if self.literal else f"{{{{ {self.expression} }}}}"

    @property
    def items(self) -> list[Json]:
        """The samples, with lists flattened."""
        return [item for sample in self.samples for item in (sample if isinstance(sample, list) else [sample])]

    @property
    def in_row(self) -> bool:
        return not self.literal and bool(re.search(r"(?<![\w.])row\b", unquoted(self.expression)))

    def typed(self, wanted: Type) -> "Term | None":
        """Returns this term if it can have the type. A term of unknown type takes it on."""
        if self.type != "any":
            return self if self.type == wanted else None
        return replace(self, type=wanted, uses=frozenset(replace(use, type=wanted) for use in self.uses))


def unquoted(expression: str) -> str:
    return re.sub(r'"(?:[^"\\]|\\.)*"', "", expression)


def literal(value: str | float | bool) -> Term:
    return Term(str(value), json.dumps(value, ensure_ascii=False), type_of([value]), samples=(value,), literal=True)


def formula(name: str, expression: str, type: Type, *parts: Term) -> Term:
    return Term(name, expression, type, frozenset(use for part in parts for use in part.uses))


def column(name: str, type: Type, *aliases: str) -> Term:
    return Term(name, member("row", name), type, aliases=aliases)


def member(owner: str, name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
    return f"{owner}.{name}" if plain else f"{owner}[{json.dumps(name, ensure_ascii=False)}]"


def type_of(values: Iterable[Json]) -> Type:
    names: dict[type, Type] = {bool: "boolean", int: "number", float: "number", str: "text", list: "list"}
    types = {names.get(type(value), "object") for value in values if value is not None}
    return types.pop() if len(types) == 1 else "any"


@dataclass(frozen=True)
class TableRef:
    name: str
    expression: str
    columns: tuple[Term, ...]
    reader: Step | None = None
    """The step that parses the table, until that step is in the plan."""
    uses: frozenset[InputUse] = frozenset()
    open_owner: str | None = None
    """The id of the parse step, while any name in the goal may be one of its columns."""
    ranked_by: Term | None = None
    """The column that "highest first" refers to."""
    grouped: bool = False
    shown: tuple[str, ...] = ()
    """The columns that the goal asks for. If it is empty, all are shown."""


@dataclass(frozen=True)
class Clause:
    text: str
    steps: tuple[str, ...] = ()
    is_case: bool = False
    """The clause is part of a decision whose steps are not built yet."""


@dataclass(frozen=True)
class PartialPlan:
    context: "PlanningContext" = field(compare=False)
    table: TableRef | None = None
    values: tuple[Term, ...] = ()
    """The terms outside a row that can be named."""
    steps: tuple[Step, ...] = ()
    tail: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()
    """The ids of steps that are not in this plan."""
    uses: frozenset[InputUse] = frozenset()
    results: tuple[Term, ...] = ()
    """The values that the goal computed or asked for, in order."""
    wanted: tuple[Term, ...] = ()
    """The results that the goal asked for by name."""
    earlier: tuple[str, TableRef] | None = None
    """The id of the first step that groups or limits the table, and the table that it received."""
    rules: tuple["DecisionRule", ...] = ()
    """The cases of a decision that is still being read."""
    in_order: bool = False
    """The goal says that the first case to fit wins."""
    reply: Term | None = None
    """The latest call's result, which is the output if the goal asks for nothing else."""
    topic: tuple[Term, ...] = ()
    """The texts that a model last read, which "it" or "them" refers to next."""
    asks_first: bool = False
    written_as: Literal["csv", "json", "xlsx"] | None = None
    clauses: tuple[Clause, ...] = field(default=(), compare=False)
    assumptions: tuple[str, ...] = field(default=(), compare=False)
    skipped_words: int = field(default=0, compare=False)
    """The number of words that were skipped as background."""

    @property
    def cost(self) -> tuple[int, int]:
        """Ranks readings: the best skips the fewest words, and then has the fewest clauses."""
        return self.skipped_words, len(self.clauses)

    def but(self, **fields: Any) -> "PartialPlan":
        return replace(self, **fields)

    @property
    def rows(self) -> TableRef:
        assert self.table, "operations on rows are only tried where there is a table"
        return self.table

    @property
    def table_operations(self) -> list[TableOperation]:
        return [operation for step in self.steps if isinstance(step, TableStep) for operation in step.operations]

    def new_id(self, words: str) -> str:
        return unused_name(identifier(words), {*TAKEN_IDS, *self.taken, *(step.id for step in walk(self.steps))})

    def assuming(self, *assumptions: str) -> "PartialPlan":
        return self.but(assumptions=tuple(dict.fromkeys((*self.assumptions, *filter(None, assumptions)))))

    def using(self, *parts: Term | TableRef) -> "PartialPlan":
        return self.but(uses=self.uses.union(*(part.uses for part in parts)))

    def then(self, step: Step, *parts: Term | TableRef) -> "PartialPlan":
        placed = replace(step, after=list(self.tail))
        return self.using(*parts).but(steps=(*self.steps, placed), tail=(step.id,))

    def replacing(self, step: Step, **fields: Any) -> "PartialPlan":
        def change(old: Step) -> Step:
            return old.model_copy(update=fields) if old.id == step.id else old

        return self.but(steps=tuple(changed_steps(self.steps, change)))

    def giving(self, term: Term) -> "PartialPlan":
        """Adds a result that later clauses can name. It hides an older value of the same name."""
        values = (*(value for value in self.values if value.name != term.name), term)
        return self.using(term).but(values=values, results=(*(r for r in self.results if r != term), term))

    def computing(self, name: str, term: Term, title: str = "") -> "PartialPlan":
        key = identifier(name)
        id = self.new_id(title or f"compute {key}")
        step = ComputeStep(id=id, title=sentence(title or f"Work out {name}"), values={key: term.value})
        return self.then(step, term).giving(Term(name, f"{id}.{key}", term.type, aliases=term.aliases))

    def opened(self) -> "PartialPlan":
        """Adds the step that parses the table, if that is still text."""
        table = self.rows
        plan = self.then(table.reader) if table.reader else self
        return plan.using(table).but(table=replace(table, reader=None))

    def on_rows(self, id: str, title: str, operation: TableOperation, *parts: Term, **table: Any) -> "PartialPlan":
        """Adds a table step, whose rows become the current table."""
        plan = self.opened()
        id, rows = plan.new_id(id), plan.rows
        step = TableStep(id=id, title=sentence(title), rows=f"{{{{ {rows.expression} }}}}", operations=[operation])
        earlier = plan.earlier or ((id, rows) if operation.op in ("group", "limit") else None)
        return plan.then(step, *parts).but(table=replace(rows, expression=f"{id}.rows", **table), earlier=earlier)

    def inside(self) -> "PartialPlan":
        """Returns an empty plan for the body of `for_each_row`."""
        return PartialPlan(self.context, taken=(*self.taken, *(step.id for step in walk(self.opened().steps))))

    def for_each_row(self, body: "PartialPlan") -> "PartialPlan":
        """Adds a loop over the table. The body's results become new columns."""
        plan = self.opened().but(uses=self.opened().uses | body.uses).assuming(*body.assumptions)
        rows, id = plan.rows, plan.new_id(f"each {body.steps[0].id}")
        steps = [reading(rename(step, "row", ITEM, under=""), ITEM, f"{id}.item") for step in body.steps]
        made = {
            term.name: replace(term, expression=member("row", term.name), uses=frozenset()) for term in body.results
        }
        cells = ", ".join(f"{json.dumps(term.name)}: {term.expression}" for term in body.results)
        collect = f"{{{{ {id}.item | merge({{{cells}}}) }}}}" if made else None
        title = f"For each {singular(rows.name)}"
        loop = ForEachStep(id=id, title=title, items=f"{{{{ {rows.expression} }}}}", steps=steps, collect=collect)
        columns = (*(term for term in rows.columns if term.name not in made), *made.values())
        table = replace(rows, expression=f"{id}.results", columns=columns, shown=rows.shown and (*rows.shown, *made))
        return plan.then(loop).but(table=table if made else rows)

    def before_summary(self, id: str, title: str, operation: TableOperation, *parts: Term) -> "PartialPlan":
        """Inserts a table step before the first one that groups or limits the rows."""
        assert self.earlier
        first, table = self.earlier
        place = [step.id for step in self.steps].index(first)
        id, old, after = self.new_id(id), f"{{{{ {table.expression} }}}}", self.steps[place].after
        added = TableStep(id=id, title=sentence(title), after=after, rows=old, operations=[operation])
        later = [
            replace(step, rows=f"{{{{ {id}.rows }}}}") if isinstance(step, TableStep) and step.rows == old else step
            for step in self.steps[place:]
        ]
        later[0] = replace(later[0], after=[id])
        moved = replace(table, expression=f"{id}.rows")
        return self.using(*parts).but(
            steps=(*self.steps[:place], added, *later),
            earlier=(first, moved),
            table=moved if self.rows.expression == table.expression else self.table,
        )
