"""Defines operations on a table's columns and format, and lookups in a second table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from builder.planner.offline.conditions import Cond
from builder.planner.offline.grammar import GoalReader, SlotMatch, choices, phrase, scanner
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.operations.rows import filtered
from builder.planner.offline.operations.summaries import round_column
from builder.planner.offline.operations.text import TextTransform, join_list
from builder.planner.offline.partial_plan import PartialPlan, TableRef, Term, column, formula, literal, member
from builder.planner.offline.terms import bracketed, closest, word_runs
from builder.planner.offline.words import identifier, listed, name_match, singular
from contract.wording import unused_name
from contract.workflow.data_steps import ParseStep
from contract.workflow.table import Columns, Join


def _with_column(plan: PartialPlan, name: str, term: Term, title: str, drop: Term | None = None) -> PartialPlan:
    gone = [drop.name] if drop and drop.name != name and drop.expression == member("row", drop.name) else []
    added = column(name, term.type)
    kept = tuple(old for old in plan.rows.columns if old.name not in (name, *gone))
    shown = tuple(name if old in gone else old for old in plan.rows.shown)
    change = Columns(set={name: term.value}, drop=gone)
    return plan.on_rows(title, title, change, term, columns=(*kept, added), shown=shown)


@operation(
    "rows",
    "(add|append|create) [new] [column|field] [called|named|for] {label} [column|field] [to each {_rows}]"
    " ([,] (=|:|as|equal to|(that|which) is|with) {formula}|LP {formula} RP) [(to|for|on) (each|every) {_rows}]",
    "(for|to) (each|every) {_rows} [,] [add|@work_out] {label} (=|:|as) {formula}",
    offer="Add a column … = …",
)
def add_column(plan: PartialPlan, label: str, formula: Term) -> Readings:
    if formula.in_row or formula.literal:
        yield _with_column(plan, label, formula, f"add {label}")


@operation(
    "rows", "[@work_out] {label} (=|is|equals|as) {formula}", "@work_out {label:description} , which is {formula}"
)
def define_column(plan: PartialPlan, label: str, formula: Term) -> Readings:
    """Adds a column from a formula that mentions no rows or columns, if a table is clearly in use."""
    if formula.in_row and formula not in plan.rows.columns and not (plan.rows.open_owner and plan.rows.reader):
        yield from add_column(plan, label, formula)


@operation("rows", "rename {formula:column} (to|as) {label}", "{formula} -> {label}", offer="Rename … to …")
def rename_column(plan: PartialPlan, formula: Term, label: str) -> Readings:
    if formula.in_row and (plan.steps or not plan.rows.open_owner or formula.type == "any"):
        is_column = formula in plan.rows.columns or formula.type == "any"
        title = f"rename {formula.name} to {label}" if is_column else f"add {label}"
        yield _with_column(plan, label, formula, title, drop=formula if is_column else None)


@operation(
    "rows",
    "@drop {columns:column+} (column|columns|field|fields)",
    "@drop (column|columns|field|fields) {columns:column+}",
    offer="Drop the … column",
)
def drop_columns(plan: PartialPlan, columns: tuple[Term, ...]) -> Readings:
    names = [term.name for term in columns]
    kept = tuple(term for term in plan.rows.columns if term.name not in names)
    yield plan.on_rows(f"drop {names[0]}", f"Drop {listed(names)}", Columns(drop=names), *columns, columns=kept)


NOTHING_ELSE = "[only] [in (that|this) order] [[,] [and] nothing else]"


@operation("rows", "with (@only|[@only] (columns|fields)) {columns:column+} [column|columns]", attaches=True)
@operation(
    "rows",
    f"(@keep [@only]|@only|with [@only]|[@keep] [@only] (column|columns|fields) [:]) {{columns:column+}}"
    f" {NOTHING_ELSE}",
    "{columns:column+} only",
    offer="Keep only the … column",
)
def pick_columns(plan: PartialPlan, columns: tuple[Term, ...]) -> Readings:
    table = plan.rows
    if not table.shown and not (table.open_owner and table.reader and len(columns) == 1):
        known = (*table.columns, *(term for term in columns if term not in table.columns))
        picked = replace(table, reader=None, columns=known, shown=tuple(term.name for term in columns))
        yield plan.opened().using(*columns).but(table=picked)


@operation("rows", "[@keep] [@only] {columns:column+} (of|for|from) [each|every] {which}")
def pick_of_some_rows(plan: PartialPlan, columns: tuple[Term, ...], which: Cond) -> Readings:
    for kept in filtered(plan, which):
        yield from pick_columns(kept, columns)


@operation("rows", "@keep {columns:column+} (where|whose|with|that|who|on|in|from) {cond}")
def pick_where(plan: PartialPlan, columns: tuple[Term, ...], cond: Cond) -> Readings:
    """In "list the codes where stock is 0", the codes are a column; rows of that name would be read by a filter."""
    if not plan.rows.open_owner:
        yield from pick_of_some_rows(plan, columns, cond)


@operation("rows", "@drop (other|remaining) (columns|fields)")
def drop_other_columns(plan: PartialPlan) -> Readings:
    if made := tuple(name for change in plan.table_operations if isinstance(change, Columns) for name in change.set):
        yield plan.but(table=replace(plan.rows, shown=plan.rows.shown or made))


@operation("rows", "{treatments} {columns:column+}", "(make|convert|put) {columns:column+} [to|in|into] {treatments}")
def treat_columns(plan: PartialPlan, treatments: tuple[TextTransform, ...], columns: tuple[Term, ...]) -> Readings:
    if plan.rows.open_owner and plan.rows.reader:
        return
    for term in columns:
        if not (text := term.typed("text")):
            return
        cell = " | ".join([bracketed(text), *(treatment.filter for treatment in treatments)])
        treated = replace(text, expression=f"{cell} if {text.expression} else none")
        plan = _with_column(plan, term.name, treated, f"{listed([t.name for t in treatments])} {term.name}")
    yield plan


@operation("rows", "(join|combine) {column} (with|using|by) {character}")
def join_column(plan: PartialPlan, column: Term, character: str) -> Readings:
    plan = plan.opened()
    cells = f"{plan.rows.expression} | column({literal(column.name).expression})"
    if column.expression == member("row", column.name):
        yield from join_list(plan, character, formula(column.name, cells, "list", column))


@operation("rows", "round {column} {rounding}", "{rounding}", attaches=True)
def round_numbers(plan: PartialPlan, rounding: int, column: Term | None = None) -> Readings:
    term = column or plan.rows.ranked_by
    if term and term.typed("number"):
        yield round_column(plan, term, rounding)


choices(
    "form",
    {
        "csv [file|text]": "csv",
        "json [file|text|array|objects]": "json",
        "spreadsheet|workbook|(excel|xlsx) [file|sheet|spreadsheet|workbook]": "xlsx",
    },
)


@operation(
    "rows",
    "[@convert] [this|@them] [{_rows}|{source:form}|list [of {_rows}]] (to|into|->|as) {form}",
    "(@give|output is|result is) [@them] [as|in] {form} [again]",
    offer="Give the result as CSV",
    attaches=True,
)
def convert(plan: PartialPlan, form: Literal["csv", "json", "xlsx"], source: str = "") -> Readings:
    if source != "json" or not plan.rows.open_owner:
        yield plan.opened().but(written_as=form)


@operation(
    "rows",
    "[with] one (object|record) (per|for each) (row|line)",
    "(read|parse|take|from|in|using|go through) [this|these] ({_mine} [csv|list|sheet|file|table]|csv [file|text]"
    "|spreadsheet|workbook|(excel|xlsx) [file|sheet]|table|list [of {_rows}]|data)",
    "given csv [of {_rows}]",
)
def read_rows(plan: PartialPlan) -> Readings:
    yield plan.opened()


@operation(
    "rows", "(leave|keep|treat|keeping) [every|each] (value|values|everything|cell|cells) as (text|strings|string)"
)
def keep_text(plan: PartialPlan) -> Readings:
    plan = plan.opened()
    for step in plan.steps:
        if isinstance(step, ParseStep) and step.format == "csv":
            yield plan.replacing(step, other_columns="text")


@scanner("other")
def _other(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a table other than the current one."""
    mine = reader.plan.table
    others = [table for table in reader.plan.context.given_tables if mine and table.name != mine.name]
    for end, said in word_runs(reader, at):
        for stop, _ in reader.match("[list|table|csv|file|sheet|report]", end):
            yield from ((stop, table) for table in others if name_match(said, table.name))


@scanner("mine")
def _mine(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    table = reader.plan.table
    yield from ((end, said) for end, said in word_runs(reader, at) if table and name_match(said, table.name))


ON = (
    "[[,|.|?] [match|matching|matched] (on|by|using) {key:column}|[,] LP {key:column} [(on|in) {_mine}] ="
    " {other_key:label} [(on|in) {other}] RP]"
)
SEVERAL_MATCHES = {
    "all": "A row with several matches is given once for each.",
    "first": "A row with several matches takes the first.",
}
phrase("absent", "(@isnt|missing) (in|from|on)|(with|have|has) no [matching]")(lambda: True)


@operation(
    "rows",
    f"(join|match|merge|combine) [each] {{_mine}} (with|to|and|against) {{other}} {ON}",
    f"for (each|every) {{_mine}} [,] (find|look up|get) {{other}} {ON}",
    f"look up {{other}} (for|of) (each|every) {{_mine}} {ON}",
    offer="Join the … with the … on …",
)
def look_up(plan: PartialPlan, other: TableRef, key: Term | None = None, other_key: str = "") -> Readings:
    noun = identifier(singular(other.name))
    into = _free_column(plan, noun)
    owner = member("row", into)
    found = tuple(
        formula(f"{noun} {t.name}", f"{t.expression.replace('row', owner, 1)} if {owner} else none", t.type, t)
        for t in other.columns
    )
    title = f"look up {other.name}"
    for joined in _joined(plan, other, key, other_key, title, into=into):
        table = replace(joined.rows, columns=(*joined.rows.columns, *found))
        yield joined.but(table=table).assuming(f"A row with no match in {other.name} is kept.")


@operation(
    "rows",
    f"[@keep|which|who] {{_mine}} [that|who|which|but] ({{absent}}|@is [also] in) {{other}} {ON}",
    f"@drop {{_mine}} [that|who|which] [@is] [already] {{absent:present}} {{other}} {ON}",
)
def compare_tables(
    plan: PartialPlan, other: TableRef, absent: bool = False, key: Term | None = None, other_key: str = ""
) -> Readings:
    title = f"keep rows {'not ' * absent}in {other.name}"
    present = {"keep": "matched", "matches": "first", "into": _free_column(plan, "match")}
    yield from _joined(plan, other, key, other_key, title, **({"keep": "unmatched"} if absent else present))


phrase("present", "in|on")(lambda: True)


def _free_column(plan: PartialPlan, stem: str) -> str:
    """Picks an unused column name for a join's match."""
    taken = {term.name for term in plan.rows.columns} | {o.into for o in plan.table_operations if o.op == "join"}
    return unused_name(stem, taken)


def _joined(
    plan: PartialPlan, other: TableRef, key: Term | None, other_key: str, title: str, **settings: object
) -> Readings:
    plan = plan.opened()
    plan = plan.then(other.reader) if other.reader else plan
    for mine in (key,) if key else plan.rows.columns:
        named = closest(other_key or mine.name, other.columns)
        sharing = [theirs for theirs in other.columns if {*map(str, theirs.samples)} & {*map(str, mine.samples)}]
        for theirs in named if other_key else [t for t in named if key or t in sharing] or sharing:
            join = {"other": f"{{{{ {other.expression} }}}}", "key": mine.value, "other_key": theirs.value, **settings}
            keys = [str(key) for key in theirs.samples if key not in (None, "")]
            has_choice = len(set(keys)) < len(keys) and "keep" not in settings
            for matches, assumption in SEVERAL_MATCHES.items() if has_choice else [("one", "")]:
                operation = Join.model_validate({"matches": matches} | join)
                yield plan.on_rows(title, f"{title}, by {mine.name}", operation, mine, theirs).assuming(assumption)


@operation(
    "rows",
    "(if|when) [theres|there is] no (match|such {_other}) [,] [keep ({_mine}|row|it) and] (put|use|show|write)"
    " {text} [(as|for) {label}]",
)
def default_when_missing(plan: PartialPlan, text: str, label: str = "") -> Readings:
    found = [term for term in plan.rows.columns if term.expression.endswith(" else none")]
    meant = closest(label, tuple(found)) if label else [term for term in found if term.name in plan.rows.shown]
    if len(meant) == 1:
        filled = replace(meant[0], expression=meant[0].expression.removesuffix("none") + literal(text).expression)
        columns = tuple(filled if term == meant[0] else term for term in plan.rows.columns)
        yield plan.but(table=replace(plan.rows, columns=columns))
