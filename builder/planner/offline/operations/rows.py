"""Defines operations that filter and deduplicate rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from builder.planner.offline.conditions import (
    Cond,
    ConditionGroup,
    ConditionTest,
    assumed,
    condition,
    opposite,
    settled,
    spoken,
    terms_of,
)
from builder.planner.offline.grammar import choices, phrase
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.partial_plan import PartialPlan, TableRef, Term
from builder.planner.offline.words import listed
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Dedupe, Filter, Limit, OnlyNew, Sort

phrase("which", "{_rows} [@where] {cond}", "(those|these|everything) [@where] {cond}")(lambda cond: cond)
phrase("which", "{states} [{_rows}]")(lambda states: states)
phrase("which", "{states} {_rows} [@where] {cond}")(lambda states, cond: ConditionGroup(True, (states, cond)))
phrase("which", "{_rows} (with|that have|having) {column}")(
    lambda column: ConditionTest(column, "not empty") if column.type in ("text", "any") else None
)
phrase("which", "{_rows} (that|which|who) (dont|do not) have {column}")(lambda column: ConditionTest(column, "empty"))


@dataclass(frozen=True)
class RowFilter:
    cond: Cond
    keep: bool = True
    early: bool = False
    """The goal says to filter before any grouping."""


KEEPS = ("@keep [@only] [any|every] {cond:which} [only]", "[@only] {cond:which} [only]", "@only @if {cond}")
phrase("sieve", *KEEPS, "filter [on|by|where] {cond}", "@keep [@only] where {cond}")(RowFilter)
phrase("sieve", "@keep [@only] {cond}")(
    lambda cond: RowFilter(cond) if all(t.samples for t in terms_of(cond)) else None
)
phrase("sieve", "which {cond:which}")(RowFilter)
LEFT_OUT = "{cond:which} (@is (left out|dropped|ignored|excluded|skipped)|(dont|do not) count)"
phrase("sieve", "@drop [any|every] {cond:which}", "unless {cond}", LEFT_OUT)(lambda cond: RowFilter(cond, keep=False))
phrase("sieve", "@without [any] {cond:which}")(lambda cond: RowFilter(cond, keep=False, early=True))
phrase("sieve", "(counting|using|for|from|among) [@only] {cond:which} [only]")(lambda cond: RowFilter(cond, early=True))
choices(
    "first", {"first|beforehand|before (adding [@them] up|summing|totalling|totaling|counting|grouping|that)": True}
)


def _filters(sieve: RowFilter, table: TableRef) -> Iterator[tuple[Cond, tuple[str, str, Filter]]]:
    for cond in settled(sieve.cond, (table.ranked_by,) if table.ranked_by else table.columns):
        kept = cond if sieve.keep else opposite(cond, keep_blanks=True)
        if kept and any(term.in_row for term in terms_of(cond)):
            verb, (subject, *others) = "keep" if sieve.keep else "drop", terms_of(cond)
            by_value = len(others) == 1 and others[0].literal and spoken(cond) == f"{subject.name} is {others[0].name}"
            id = f"{verb} {others[0].name}" if by_value else f"{verb} by {subject.name}"
            yield cond, (id, f"{verb} rows where {spoken(cond)}", Filter(where=condition(kept)))


def filtered(plan: PartialPlan, which: Cond | None, keep: bool = True) -> Readings:
    if which is None:
        yield plan
        return
    for cond, step in _filters(RowFilter(which, keep), plan.rows):
        yield plan.on_rows(*step, *terms_of(cond)).assuming(*assumed(cond))


@operation("rows", "{sieve} [{first}]", offer="Keep the rows where … is over …")
def filter_rows(plan: PartialPlan, sieve: RowFilter, first: bool = False) -> Readings:
    if not (plan.earlier and (first or sieve.early)):
        yield from filtered(plan, sieve.cond, sieve.keep)


@operation("earlier rows", "{sieve} [{first}]", offer="Drop the rows where … is …")
def filter_earlier_rows(plan: PartialPlan, sieve: RowFilter, first: bool = False) -> Readings:
    assert plan.earlier
    grouped = not any(isinstance(op, Limit) for op in plan.table_operations)
    for cond, step in _filters(sieve, plan.earlier[1]):
        on_keys = grouped and plan.rows.grouped and all(t.literal or t in plan.rows.columns for t in terms_of(cond))
        if first or sieve.early or not on_keys:  # Filtering on a group's keys gives the same result before or after.
            yield plan.before_summary(*step, *terms_of(cond)).assuming(*assumed(cond))


@operation("rows", "@without {which}", "(for|among) {kept:which} [only]", attaches=True)
def filter_attached(plan: PartialPlan, which: Cond | None = None, kept: Cond | None = None) -> Readings:
    if not plan.earlier:
        yield from filtered(plan, which or kept, keep=which is None)


@operation("earlier rows", "@without {which}", "(for|of|among|from|across) {kept:which} [only]", attaches=True)
def filter_earlier_attached(plan: PartialPlan, which: Cond | None = None, kept: Cond | None = None) -> Readings:
    if cond := which or kept:
        yield from filter_earlier_rows(plan, RowFilter(cond, keep=which is None, early=True))


DUPLICATES = "(duplicates|dupes|repeats|(duplicate|duplicated|repeated) {_rows})"


@operation(
    "rows",
    f"((@drop|no) {DUPLICATES}|(dedupe|deduplicate|de-duplicate|dedup) [@them|list|{{_rows}}])"
    " [(by|on|based on|using|with same) {by:column+}]",
    "@drop (duplicate|repeated) {by:column+}",
    "[@keep] [@only] (one|first) (row|entry|record|{_rows}) (per|for each) {by:column+}",
    offer="Remove duplicates by …",
)
def dedupe(plan: PartialPlan, by: tuple[Term, ...] = ()) -> Readings:
    by = by or tuple(term for term in plan.rows.columns if term.name in plan.rows.shown)
    names = listed([term.name for term in by])
    title = f"Remove duplicates by {names}" if by else "Remove duplicate rows"
    yield plan.on_rows("remove duplicates", title, Dedupe(by=[term.value for term in by]), *by)


@operation(
    "rows",
    "[@keep] [@only] (unseen|new) (items|entries|{_rows}) since [the] (last|previous) (run|time) [by {by:column+}]",
    "[@keep] @only (unseen|new) (items|entries) [by {by:column+}]",
    "@drop (items|entries|{_rows}) (already seen|seen before|seen in earlier runs) [by {by:column+}]",
)
def only_new(plan: PartialPlan, by: tuple[Term, ...] = ()) -> Readings:
    named = [term for term in plan.rows.columns if term.name.lower() in ("id", "guid", "link", "url")]
    by = by or tuple(named[:1])
    title = "Keep what no earlier run saw" + (f", by {listed([term.name for term in by])}" if by else "")
    yield plan.on_rows("only new", title, OnlyNew(by=[term.value for term in by]), *by)


@operation(
    "rows", "[@keep] (distinct|unique|different) {column} [values]", "(what|which) {column} (do (we|i) have|are there)"
)
def distinct_values(plan: PartialPlan, column: Term) -> Readings:
    for found in dedupe(plan, (column,)) if not plan.rows.open_owner else ():
        yield found.but(table=replace(found.rows, shown=(column.name,)))


@operation("rows", "@any_case", attaches=True)
def ignore_case(plan: PartialPlan) -> Readings:
    if amended := _amend(plan, ("dedupe", "join"), ignore_case=True):
        yield amended
    elif any(isinstance(op, Filter) for op in plan.table_operations[-1:]):
        yield plan  # Conditions on text already ignore case.


choices("end", {"first": "first", "last": "last"})


@operation(
    "rows",
    "(keep|keeping) {end} [one|entry|row|record|occurrence] [(for|of) each [person|{column}]] [[exactly] as [it"
    " was] typed]",
    attaches=True,
)
def keep_end(plan: PartialPlan, end: str, column: Term | None = None) -> Readings:
    keys = [op.by for op in plan.table_operations if isinstance(op, Dedupe)]
    if (not column or [column.value] in keys) and (amended := _amend(plan, ("dedupe",), keep=end)):
        yield amended


def _amend(plan: PartialPlan, kinds: tuple[str, ...], **fields: object) -> PartialPlan | None:
    for step in reversed(plan.steps):
        if isinstance(step, TableStep) and step.operations[0].op in kinds:
            return plan.replacing(step, operations=[step.operations[0].model_copy(update=fields)])
    return None


@operation(
    "values",
    "[{_rows}] [stay|keep @them] in (same|original|file|list|{_rows}|{label}) order",
    "[{_rows}] [stay|keep @them] in order [(they|that they) (appear|came [in]|come [in])|received|mentioned|given]",
    "(keep|preserve|keeping) [original|same] order|(dont|do not) (reorder|sort) [anything|@them]|same order [as list]",
    attaches=True,
)
def keep_order(plan: PartialPlan, label: str = "") -> Readings:
    """Accepts a request to keep the order, which every operation but a sort already does."""
    is_key = any(label.lower() == term.name.lower() for term in (plan.table.columns if plan.table else ()))
    is_direction = label.lower().startswith(("rev", "alpha", "random", "chrono", "numer", "incr", "decr", "opp"))
    if plan.steps and not (is_key or is_direction) and not any(isinstance(op, Sort) for op in plan.table_operations):
        yield plan


@operation("earlier rows", "(every|any|all) other {column} (counts|count|stays|@is (fine|kept|included))")
@operation("rows", "(every|any|all) other {column} (counts|count|stays|@is (fine|kept|included))")
def keep_the_others(plan: PartialPlan, column: Term) -> Readings:
    """Accepts "every other status counts" after a filter that drops one value of that column."""
    wheres = [op.where.model_dump() for op in plan.table_operations if isinstance(op, Filter)]
    if any((where.get("left"), where.get("op")) == (column.value, "!=") for where in wheres):
        yield plan
