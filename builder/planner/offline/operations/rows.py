"""Operations that choose and order rows."""

from collections.abc import Iterator
from dataclasses import dataclass

from builder.planner.offline.conditions import Cond, Several, Test, assumed, condition, opposite, settled, spoken
from builder.planner.offline.conditions import terms_of as terms_in
from builder.planner.offline.grammar import choices, phrase
from builder.planner.offline.operations.table import Readings, operation
from builder.planner.offline.sketch import Sketch, Table, Term
from builder.planner.offline.words import listed
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Dedupe, Filter, Limit, Sort, SortKey

phrase("which", "{rows} [@where] {cond}", "(those|these|everything) [@where] {cond}")(lambda cond, rows="": cond)
phrase("which", "{states} [{rows}]")(lambda states, rows="": states)
phrase("which", "{states} {rows} [@where] {cond}")(lambda states, rows, cond: Several(True, (states, cond)))
phrase("which", "{rows} (with|that have|having) {column}")(
    lambda rows, column: Test(column, "not empty") if column.type in ("text", "any") else None
)
phrase("which", "{rows} (that|which|who) (dont|do not) have {column}")(lambda rows, column: Test(column, "empty"))


@dataclass(frozen=True)
class Sieve:
    cond: Cond
    keep: bool = True
    early: bool = False
    """Said to come before any summing up."""


KEEPS = ("[@only] @keep [@only] [any|every] {cond:which} [only]", "[@only] {cond:which} [only]", "@only @if {cond}")
phrase("sieve", *KEEPS, "(filter|@keep) [@only] [on|by|where] {cond}")(lambda cond: Sieve(cond))
phrase("sieve", "which {cond:which}")(lambda cond: Sieve(cond))
phrase("sieve", "@drop [any|every] {cond:which}", "unless {cond}")(lambda cond: Sieve(cond, keep=False))
phrase("sieve", "{cond:which} (@is (left out|dropped|ignored|excluded|skipped)|(dont|do not) count)")(
    lambda cond: Sieve(cond, keep=False)
)
phrase("sieve", "@without [any] {cond:which}")(lambda cond: Sieve(cond, keep=False, early=True))
phrase("sieve", "(counting|using|for|from|among) [@only] {cond:which} [only]")(lambda cond: Sieve(cond, early=True))
phrase("first", "(first|beforehand|before (adding [@them] up|summing|totalling|totaling|counting|grouping|that))")(
    lambda: True
)


def _filters(sieve: Sieve, table: Table) -> Iterator[tuple[Cond, tuple[str, str, Filter]]]:
    for cond in settled(sieve.cond, (table.ranked_by,) if table.ranked_by else table.columns):
        kept = cond if sieve.keep else opposite(cond, keep_blanks=True)
        if kept and any(term.in_row for term in terms_in(cond)):
            verb, (subject, *others) = "keep" if sieve.keep else "drop", terms_in(cond)
            by_value = len(others) == 1 and others[0].literal and spoken(cond) == f"{subject.name} is {others[0].name}"
            id = f"{verb} {others[0].name}" if by_value else f"{verb} by {subject.name}"
            yield cond, (id, f"{verb} rows where {spoken(cond)}", Filter(where=condition(kept)))


def filtered(sketch: Sketch, which: Cond | None, keep: bool = True) -> Readings:
    if which is None:
        yield sketch
        return
    for cond, step in _filters(Sieve(which, keep), sketch.rows):
        yield sketch.on_rows(*step, *terms_in(cond)).assuming(*assumed(cond))


@operation("rows", "{sieve} [{first}]", offer="Keep the rows where … is over …")
def filter_rows(sketch: Sketch, sieve: Sieve, first: bool = False) -> Readings:
    if not (sketch.earlier and (first or sieve.early)):
        yield from filtered(sketch, sieve.cond, sieve.keep)


@operation("earlier rows", "{sieve} [{first}]", offer="Drop the rows where … is …")
def filter_earlier_rows(sketch: Sketch, sieve: Sieve, first: bool = False) -> Readings:
    assert sketch.earlier
    grouped = not any(isinstance(op, Limit) for op in _operations(sketch))
    for cond, step in _filters(sieve, sketch.earlier[1]):
        on_keys = grouped and sketch.rows.grouped and all(t.literal or t in sketch.rows.columns for t in terms_in(cond))
        if first or sieve.early or not on_keys:  # on a group's keys, before and after come to the same
            yield sketch.before_summary(*step, *terms_in(cond)).assuming(*assumed(cond))


@operation("rows", "@without {which}", "(for|among) {kept:which} [only]", attaches=True)
def filter_in_passing(sketch: Sketch, which: Cond | None = None, kept: Cond | None = None) -> Readings:
    if not sketch.earlier:
        yield from filtered(sketch, which or kept, keep=which is None)


@operation("earlier rows", "@without {which}", "(for|of|among|from|across) {kept:which} [only]", attaches=True)
def filter_earlier_in_passing(sketch: Sketch, which: Cond | None = None, kept: Cond | None = None) -> Readings:
    if cond := which or kept:
        yield from filter_earlier_rows(sketch, Sieve(cond, keep=which is None, early=True))


def _operations(sketch: Sketch) -> list[object]:
    return [op for step in sketch.steps if isinstance(step, TableStep) for op in step.operations]


@dataclass(frozen=True)
class Direction:
    descending: bool
    of: str = "any"
    """What it can order: numbers, text, dates or anything."""


choices(
    "extreme",
    {
        "highest|largest|biggest|greatest|most [expensive]|best [seller|sellers|selling]|top": Direction(
            True, "number"
        ),
        "lowest|smallest|least|fewest|cheapest|worst|bottom": Direction(False, "number"),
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
phrase("keys", "{key} [,] (then|and then|and) [by] {keys}")(lambda key, keys: (key, *keys))


def _is_date(term: Term) -> bool:
    return bool(term.samples) and all(
        str(cell)[:4].isdigit() and str(cell)[4:5] == "-" for cell in term.samples if cell
    )


def _sort_keys(table: Table, key: Key) -> Iterator[tuple[Term, bool]]:
    named, direction = key
    usual = (table.ranked_by,) if table.ranked_by and direction.of in ("number", "any") else table.columns
    for term in (named,) if named else usual:
        if direction.of == "date":
            fit = term if _is_date(term) or (named and term.type == "any") else None
        else:
            fit = term if direction.of == "any" else term.typed("number" if direction.of == "number" else "text")
        other_dates = any(str(cell).count("/") == 2 or str(cell).count(".") == 2 for cell in term.samples)
        if fit and fit.type not in ("list", "object") and not (other_dates and direction.of != "text"):
            yield fit, direction.descending


def _sorted(sketch: Sketch, keys: list[tuple[Term, bool]]) -> Sketch:
    by = [SortKey(value=term.value, descending=down) for term, down in keys]
    title = f"Sort by {', then '.join(term.name + ', descending' * down for term, down in keys)}"
    return sketch.on_rows(f"sort by {keys[0][0].name}", title, Sort(by=by), *(term for term, _ in keys))


@operation(
    "rows",
    "@sort [@them|{rows}|{which}|list|table|csv] (by|on) {keys}",
    "@sort [@them|{rows}] [with] {ranking}",
    "in order of {keys}",
    offer="Sort by …, highest first",
    attaches=True,
)
@operation("rows", "[with] {ranking}", attaches=True)
def sort(
    sketch: Sketch, keys: tuple[Key, ...] = (), ranking: Key | None = None, rows: str = "", which: Cond | None = None
) -> Readings:
    if ranking and sketch.steps and _last_sort(sketch):
        return  # straight after a sort, it is that sort's direction or its tie-break
    for kept in filtered(sketch, which):
        first, *rest = (ranking,) if ranking else keys
        later = [fit for key in rest for fit in _sort_keys(kept.rows, key)]
        for fit in _sort_keys(kept.rows, first) if len(later) == len(rest) else ():
            yield _sorted(kept, [fit, *later])


def _last_sort(sketch: Sketch) -> Sort | None:
    step = sketch.steps[-1] if sketch.steps else None
    return step.operations[0] if isinstance(step, TableStep) and isinstance(step.operations[0], Sort) else None


@operation("rows", "([break] ties [broken]|(if|when) tied|on tie) [:|->] [by] ({key}|{key:ranking})")
def break_ties(sketch: Sketch, key: Key) -> Readings:
    if last := _last_sort(sketch):
        for term, down in _sort_keys(sketch.rows, key):
            by = [*last.by, SortKey(value=term.value, descending=down)]
            step = sketch.steps[-1]
            yield sketch.using(term).replacing(step, operations=[Sort(by=by)], title=f"{step.title}, then {term.name}")


def limited(sketch: Sketch, count: int) -> Sketch:
    return sketch.on_rows(f"first {count}", f"Keep the first {count}", Limit(count=count))


@operation(
    "rows",
    "[@keep] [@only] ({extreme} {count}|{count} {extreme}) [{rows}|{which}] [(by|on|based on) {column}] [[,] {again:direction}]",
    "[@keep] [@only] {count} {rows} with {extreme} {column} [[,] {again:direction}]",
    "[@keep] {count} {extreme} {column}",
    offer="Keep the top … by …",
)
def top(
    sketch: Sketch,
    extreme: Direction,
    count: int,
    column: Term | None = None,
    rows: str = "",
    which: Cond | None = None,
    again: Direction | None = None,
) -> Readings:
    if again and again.descending != extreme.descending:
        return
    if (last := _last_sort(sketch)) and not column and not which:
        if last.by[0].descending == extreme.descending or extreme == Direction(True, "number"):
            yield limited(sketch, count)
        return
    for kept in filtered(sketch, which):
        yield from (limited(_sorted(kept, [key]), count) for key in _sort_keys(kept.rows, (column, extreme)))


@operation("rows", "[@keep] [@only] first {count} [{rows}] [only]", "limit [@them] to {count} [{rows}]")
def first_rows(sketch: Sketch, count: int, rows: str = "") -> Readings:
    yield limited(sketch, count)


DUPLICATES = "(duplicates|dupes|repeats|(duplicate|duplicated|repeated) {rows})"


@operation(
    "rows",
    f"(@drop {DUPLICATES}|(dedupe|deduplicate|de-duplicate|dedup) [@them|list|{{rows}}])"
    " [(by|on|based on|using|with same) {by:column+}]",
    "@drop (duplicate|repeated) {by:column+}",
    "[@keep] [@only] (one|first) (row|entry|record|{rows}) (per|for each) {by:column+}",
    offer="Remove duplicates by …",
)
def dedupe(sketch: Sketch, by: tuple[Term, ...] = (), rows: str = "") -> Readings:
    names = listed([term.name for term in by])
    title = f"Remove duplicates by {names}" if by else "Remove duplicate rows"
    yield sketch.on_rows("remove duplicates", title, Dedupe(by=[term.value for term in by]), *by)


@operation("rows", "@any_case", attaches=True)
def ignore_case(sketch: Sketch) -> Readings:
    if amended := _amend(sketch, ("dedupe", "join"), ignore_case=True):
        yield amended
    elif any(isinstance(op, Filter) for op in _operations(sketch)[-1:]):
        yield sketch  # conditions on text ignore case already


choices("end", {"first": "first", "last": "last"})


@operation(
    "rows",
    "(keep|keeping) {end} [one|entry|row|record|occurrence] [(for|of) each [person|{column}]] [[exactly] as [it was] typed]",
    attaches=True,
)
def keep_end(sketch: Sketch, end: str, column: Term | None = None) -> Readings:
    keys = [op.by for op in _operations(sketch) if isinstance(op, Dedupe)]
    if (not column or [column.value] in keys) and (amended := _amend(sketch, ("dedupe",), keep=end)):
        yield amended


def _amend(sketch: Sketch, kinds: tuple[str, ...], **fields: object) -> Sketch | None:
    for step in reversed(sketch.steps):
        if isinstance(step, TableStep) and step.operations[0].op in kinds:
            return sketch.replacing(step, operations=[step.operations[0].model_copy(update=fields)])
    return None


@operation(
    "values",
    "[{rows}] [stay|keep @them] in (same|original|file|list|{rows}|{label}) order",
    "[{rows}] [stay|keep @them] in order [(they|that they) (appear|came [in]|come [in])|received|mentioned|given]",
    "(keep|preserve|keeping) [original|same] order|(dont|do not) (reorder|sort) [anything|@them]|same order [as list]",
    attaches=True,
)
def keep_order(sketch: Sketch, rows: str = "", label: str = "") -> Readings:
    """Every operation but a sort keeps the order."""
    is_key = any(label.lower() == term.name.lower() for term in (sketch.table.columns if sketch.table else ()))
    is_direction = label.lower().startswith(("rev", "alpha", "random", "chrono", "numer", "incr", "decr", "opp"))
    if sketch.steps and not (is_key or is_direction) and not any(isinstance(op, Sort) for op in _operations(sketch)):
        yield sketch


@operation("earlier rows", "(every|any|all) other {column} (counts|count|stays|@is (fine|kept|included))")
@operation("rows", "(every|any|all) other {column} (counts|count|stays|@is (fine|kept|included))")
def keep_the_others(sketch: Sketch, column: Term) -> Readings:
    """True as it stands, after a filter that drops one value of that column."""
    wheres = [op.where.model_dump() for op in _operations(sketch) if isinstance(op, Filter)]
    if any((where.get("left"), where.get("op")) == (column.value, "!=") for where in wheres):
        yield sketch
