"""Defines operations that sort rows and keep the top ones."""

from collections.abc import Iterator
from dataclasses import dataclass

from builder.planner.offline.conditions import Cond
from builder.planner.offline.grammar import choices, phrase
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.operations.rows import filtered
from builder.planner.offline.partial_plan import PartialPlan, TableRef, Term
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Limit, Sort, SortKey


@dataclass(frozen=True)
class Direction:
    descending: bool
    of: str = "any"
    """The type that it can order: number, text, date or any."""


choices(
    "extreme",
    {
        "highest|largest|biggest|greatest|longest|top|most [expensive|common|frequent|popular]"
        "|best [seller|sellers|selling]": Direction(True, "number"),
        "lowest|smallest|shortest|least [expensive|common]|fewest|cheapest|worst|bottom": Direction(False, "number"),
        "newest|latest|most recent": Direction(True, "date"),
        "oldest|earliest|soonest": Direction(False, "date"),
    },
)
choices(
    "direction",
    {
        "[in] (descending|desc|decreasing) [order]": Direction(True),
        "[in] (ascending|asc|increasing) [order]": Direction(False),
        "[from] (high|highest|largest|biggest|most) to (low|lowest|smallest|least)": Direction(True, "number"),
        "[from] (low|lowest|smallest|least) to (high|highest|largest|biggest|most)": Direction(False, "number"),
        "[from] (a-z|a to z)|alphabetically|[in] alphabetical [order]": Direction(False, "text"),
        "[from] (z-a|z to a)|[in] reverse alphabetical [order]": Direction(True, "text"),
    },
)
AT_THE_TOP = "(first|at top|on top)"
phrase("direction", f"{{extreme}} {AT_THE_TOP}")(lambda extreme: extreme)

Key = tuple[Term | None, Direction]
phrase("key", "{column} [[,] {direction}|LP {direction} RP]")(
    lambda column, direction=None: (column, direction or Direction(False))
)
phrase(
    "ranking", f"{{direction:extreme}} {{column}} {AT_THE_TOP}", "[{column}] {direction}", "{direction} by {column}"
)(lambda direction, column=None: (column, direction))
phrase("keys", "{key}")(lambda key: (key,))
phrase("keys", "{key} (,|[,] (then|and then|and) [by]) {keys}")(lambda key, keys: (key, *keys))


def _is_date(term: Term) -> bool:
    return bool(term.samples) and all(
        str(cell)[:4].isdigit() and str(cell)[4:5] == "-" for cell in term.samples if cell
    )


def _sort_keys(table: TableRef, key: Key) -> Iterator[tuple[Term, bool]]:
    named, direction = key
    shown = tuple(term for term in table.columns if term.name in table.shown and direction.of != "number")
    usual = (table.ranked_by,) if table.ranked_by and direction.of in ("number", "any") else shown or table.columns
    for term in (named,) if named else usual:
        if direction.of == "date":
            fit = term if _is_date(term) or (named and term.type == "any") else None
        else:
            fit = term if direction.of == "any" else term.typed("number" if direction.of == "number" else "text")
        other_dates = any(str(cell).count("/") == 2 or str(cell).count(".") == 2 for cell in term.samples)
        if fit and fit.type not in ("list", "object") and not (other_dates and direction.of != "text"):
            yield fit, direction.descending


def _sorted(plan: PartialPlan, keys: list[tuple[Term, bool]]) -> PartialPlan:
    by = [SortKey(value=term.value, descending=down) for term, down in keys]
    title = f"Sort by {', then '.join(term.name + ', descending' * down for term, down in keys)}"
    return plan.on_rows(f"sort by {keys[0][0].name}", title, Sort(by=by), *(term for term, _ in keys))


@operation(
    "rows",
    "@sort [@them|{_rows}|{which}|list|table|csv] (by|on) {keys}",
    "@sort [@them|{_rows}] [with] {ranking}",
    "in order of {keys}",
    offer="Sort by …, highest first",
    attaches=True,
)
@operation("rows", "[with] {ranking}", attaches=True)
def sort(
    plan: PartialPlan, keys: tuple[Key, ...] = (), ranking: Key | None = None, which: Cond | None = None
) -> Readings:
    if ranking and plan.steps and _last_sort(plan):
        return  # Right after a sort, this is that sort's direction or tie-break.
    for kept in filtered(plan, which):
        first, *rest = (ranking,) if ranking else keys
        later = [fit for key in rest for fit in _sort_keys(kept.rows, key)]
        for fit in _sort_keys(kept.rows, first) if len(later) == len(rest) else ():
            yield _sorted(kept, [fit, *later])


def _last_sort(plan: PartialPlan) -> tuple[TableStep, Sort] | None:
    """Returns the step that produces the current table, if it is a sort."""
    for step in plan.steps:
        if isinstance(step, TableStep) and plan.rows.expression == f"{step.id}.rows":
            return (step, step.operations[-1]) if step.operations and isinstance(step.operations[-1], Sort) else None
    return None


@operation("rows", "([break] ties [broken]|(if|when) tied|on tie) [:|->] [by] ({key}|{key:ranking})")
def break_ties(plan: PartialPlan, key: Key) -> Readings:
    for step, last in filter(None, [_last_sort(plan)]):
        for term, down in _sort_keys(plan.rows, key):
            both = Sort(by=[*last.by, SortKey(value=term.value, descending=down)])
            yield plan.using(term).replacing(step, operations=[both], title=f"{step.title}, then {term.name}")


def limited(plan: PartialPlan, count: int) -> PartialPlan:
    return plan.on_rows(f"first {count}", f"Keep the first {count}", Limit(count=count))


@operation(
    "rows",
    "[@keep] [@only] ({extreme} {count}|{count} {extreme}) [{_rows}|{which}] [(by|on|based on) {column}] [[,]"
    " {again:direction}]",
    "[@keep] [@only] {count} {_rows} with {extreme} {column} [[,] {again:direction}]",
    "[@keep] {count} {extreme} {column}",
    offer="Keep the top … by …",
)
def top(
    plan: PartialPlan,
    extreme: Direction,
    count: int,
    column: Term | None = None,
    which: Cond | None = None,
    again: Direction | None = None,
) -> Readings:
    if again and again.descending != extreme.descending:
        return
    if (last := _last_sort(plan)) and not column and not which:
        if last[1].by[0].descending == extreme.descending or extreme == Direction(True, "number"):
            yield limited(plan, count)
        return
    for kept in filtered(plan, which):
        yield from (limited(_sorted(kept, [key]), count) for key in _sort_keys(kept.rows, (column, extreme)))


@operation(
    "rows",
    "(which|what|@keep) ({_rows}|{shown:column}) (has|had|have|with|@is) {extreme} [{column}]",
    "who (has|had|@is) {extreme} [{column}]",
    "(which is|@work_out) {extreme} {_rows} by {column}",
)
def best(plan: PartialPlan, extreme: Direction, column: Term | None = None, shown: Term | None = None) -> Readings:
    repeats = shown and len({*map(str, shown.samples)}) < len(shown.samples)
    if not repeats:  # "Which region has the highest sales" may mean its total.
        yield from (found.assuming("Of rows that tie, the first is taken.") for found in top(plan, extreme, 1, column))


@operation("rows", "[@keep] [@only] first {count} [{_rows}] [only]", "limit [@them] to {count} [{_rows}]")
def first_rows(plan: PartialPlan, count: int) -> Readings:
    yield limited(plan, count)
