"""Defines operations that aggregate rows, for each group or for the whole table."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from builder.planner.offline.conditions import Cond, opposite
from builder.planner.offline.grammar import choices, phrase
from builder.planner.offline.operations.order import Direction, top
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.operations.rows import filtered
from builder.planner.offline.partial_plan import PartialPlan, Term, column, member
from builder.planner.offline.terms import rounded
from builder.planner.offline.words import identifier, listed, name_match
from contract.workflow.data_steps import TableStep
from contract.workflow.table import Aggregate, Columns, Group

NAMES = {"sum": "total", "count_distinct": "distinct", "min": "lowest", "max": "highest"}


@dataclass(frozen=True)
class Measure:
    fn: Any
    of: Term | None = None
    among: Cond | None = None
    places: int | None = None
    noun: str = ""

    @property
    def name(self) -> str:
        return NAMES.get(self.fn, self.fn)

    @property
    def title(self) -> str:
        return f"{self.name} {self.of.name}" if self.of else "count"

    def aggregate(self) -> Aggregate:
        return Aggregate(fn=self.fn, of=self.of.value if self.of else None)


choices(
    "fn",
    {
        "[grand|overall] total [up]|sum [up]|add up|combined": "sum",
        "average|avg|mean": "average",
        "highest|largest|biggest|max|maximum": "max",
        "lowest|smallest|min|minimum": "min",
    },
)
COUNT = "(count [of|up]|[total|overall] number of|how many|count how many|count number of)"


@phrase("measure", "{fn} [of] {of:product} [(of|for|across|from) ({_rows}|{among:which})] [{rounding}]")
def _measure(fn: str, of: Term, among: Cond | None = None, rounding: int | None = None) -> Measure | None:
    number = of.typed("number")
    return Measure(fn, number, among, rounding) if number and number.in_row else None


phrase("measure", "{fn} [of] ({noun:rows}|{among:which})", "{fn}")(Measure)
phrase(
    "measure",
    f"{COUNT} [@them|{{noun:rows}}|{{among:which}}] [there (are|is)|are there|[do] (we|i) have|@is left|left]",
    f"{COUNT} @is {{among:states}}",
    "{_rows} count",
    "headcount",
)(partial(Measure, "count"))
phrase("measure", f"{COUNT} @isnt {{states}}")(
    lambda states: (among := opposite(states)) and Measure("count", among=among)
)
phrase("measure", "how many {of:known}")(lambda of: Measure("sum", of) if of.type == "number" and of.in_row else None)
phrase("measure", f"{COUNT} (different|distinct|unique) {{column}} [there are|are there|[do] (we|i) have]")(
    lambda column: Measure("count_distinct", column)
)


def _settled(plan: PartialPlan, measure: Measure) -> list[Measure]:
    """Returns the measure once for each column that it could apply to, if it names none."""
    numbers = [term for term in plan.rows.columns if term.type == "number"]
    if measure.of or measure.fn == "count":
        counts_a_number = any(name_match(measure.noun, term.name) == 2 for term in numbers)
        return [] if counts_a_number and not measure.of else [measure]
    numbers = [plan.rows.ranked_by] if plan.rows.ranked_by else numbers
    named = any(term.name.lower() in measure.noun.lower() for term in numbers)
    return [] if named else [replace(measure, of=term) for term in numbers if not term.name.lower().endswith("id")]


def _grouped(plan: PartialPlan, measures: list[Measure], by: tuple[Term, ...]) -> PartialPlan:
    names = [measure.name for measure in measures]
    taken = [*names, *(term.name.lower() for term in by)]
    named = {m.name if taken.count(m.name) == 1 else identifier(m.title): m for m in measures}
    keys = [replace(column(term.name, term.type, *term.aliases), samples=term.samples, uses=term.uses) for term in by]
    sums = [column(name, "number", m.title, m.of.name if m.of else m.noun, m.fn) for name, m in named.items()]
    operation = Group(
        by={term.name: term.value for term in by}, aggregates={n: m.aggregate() for n, m in named.items()}
    )
    per = f"per {listed([term.name for term in by])}"
    used = [*(term.typed("text") or term for term in by), *(m.of for m in measures if m.of)]
    title = f"{listed([measure.title for measure in measures])} {per}"
    table = {"columns": (*keys, *sums), "ranked_by": sums[0], "open_owner": None, "grouped": True, "shown": ()}
    plan = plan.on_rows(f"{names[0]} {per}", title, operation, *used, **table)
    for term, measure in zip(sums, measures, strict=True):
        if measure.places is not None:
            plan = round_column(plan, term, measure.places)
    return plan


def round_column(plan: PartialPlan, term: Term, places: int) -> PartialPlan:
    result = rounded(term, places) or term
    title = f"Round {term.name} to {places} decimals"
    return plan.on_rows(f"round {term.name}", title, Columns(set={term.name: result.value}), result)


@operation(
    "rows",
    "[@work_out] {measures:measure+} [@is] @per {by:column+} [(and|, and|, plus|plus|, with|with) {more:measure+}]",
    "(per|for each|for every) {by:column+} [,|:] [@work_out] {measures:measure+}",
    "group [@them|{_rows}] by {by:column+} [,|;|.] [NL] [and|then|with] [@work_out] {measures:measure+}"
    " [(in|for) each [group]]",
    "[@work_out] {measures:measure+} [does] each {by:column+} (has|have|had)",
    "[@give] one row per {by:column+} with {measures:measure+}",
    offer="Total the … per …",
)
def group(
    plan: PartialPlan, measures: tuple[Measure, ...], by: tuple[Term, ...], more: tuple[Measure, ...] = ()
) -> Readings:
    first, *rest = (*measures, *more)
    if rest and any(measure.among for measure in (first, *rest)):
        return  # Each measure would need its own filter.
    for kept in filtered(plan, first.among):
        for one in _settled(kept, first):
            others = [m if m.of or m.fn == "count" else replace(m, of=one.of) for m in rest]
            if all(m.of or m.fn == "count" for m in others) and one.of not in by:
                yield _grouped(kept, [one, *others], by)


phrase("ranked", "{measure}")(lambda measure: measure)
phrase("ranked", "{noun:rows}")(partial(Measure, "count"))


@operation(
    "rows",
    "[@keep] {extreme} {count} {by:column} by {measure}",
    "(which|what) {by:column} (has|had|have) {extreme} {measure:ranked}",
)
def top_groups(plan: PartialPlan, extreme: Direction, by: Term, measure: Measure, count: int = 1) -> Readings:
    for grouped in group(plan, (measure,), (by,)) if measure.of or measure.fn == "count" else ():
        yield from top(grouped, extreme, count)


@operation("rows", "(whichever|whatever) {column} (show up|appear|occur|there are) [in (list|data|file)]")
def any_groups(plan: PartialPlan, column: Term) -> Readings:
    """Accepts a remark that the groups come from the data, which they already do."""
    if plan.rows.grouped and plan.earlier:
        yield plan


@operation(
    "rows",
    "[@work_out] [{label} =] {measure} [overall|altogether|in all|in total] [too|as well]",
    offer="Count the rows",
)
def summarise(plan: PartialPlan, measure: Measure, label: str = "") -> Readings:
    for kept in filtered(plan.opened(), measure.among):
        for one in _settled(kept, measure):
            whole = Group(aggregates={one.name: one.aggregate()})
            summed = kept.on_rows(one.title, one.title, whole, *filter(None, [one.of])).but(table=kept.table)
            aliases = (one.name, f"{one.noun} count", f"grand {one.name}")
            result = Term(label or one.title, member(f"{summed.tail[0]}.rows[0]", one.name), "number", aliases=aliases)
            if one.places is None:
                yield summed.giving(result)
            else:
                yield summed.computing(result.name, rounded(result, one.places) or result, f"Round the {one.name}")


@operation("rows", "[what|@work_out] (percentage|percent|%) of {_rows} [@where] {cond}")
def percentage(plan: PartialPlan, cond: Cond) -> Readings:
    table = plan.opened().rows
    for kept in filtered(plan, cond):
        whole = f"{table.expression} | length"
        share = Term("", f"100 * {kept.tail[0]}.count / ({whole}) if {whole} else none", "number")
        yield kept.but(table=table).computing("percentage", share)


@operation("rows", "[@give|say|count] how many [{_rows}] [@is] (removed|dropped|skipped|left out)")
def count_removed(plan: PartialPlan) -> Readings:
    for step in reversed(plan.steps):
        if isinstance(step, TableStep) and step.operations[0].op in ("filter", "dedupe"):
            removed = Term("removed", f"({str(step.rows).strip('{ }')} | length) - {step.id}.count", "number")
            yield plan.computing("removed", removed, "Count the removed rows")
            return
