"""Finds every way to parse a goal, from left to right, as a sequence of operations."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from threading import Event, Lock

from builder.planner.offline import remarks  # noqa: F401 (importing it registers its slot in the grammar)
from builder.planner.offline.context import open_input
from builder.planner.offline.grammar import GoalReader
from builder.planner.offline.operations import OPERATIONS
from builder.planner.offline.operations.control import add_approvals
from builder.planner.offline.operations.decisions import build_branch
from builder.planner.offline.operations.model_slots import names_no_classes
from builder.planner.offline.operations.registry import Scope
from builder.planner.offline.partial_plan import Clause, InputUse, PartialPlan, TableRef, Term, column
from builder.planner.offline.terms import closest
from builder.planner.offline.words import FILLERS, SENTENCE_ENDS, SEPARATORS, Token, sentence, tokenise
from contract.workflow.steps import walk

POLITE_WORDS = (
    "(can|could|would) you|(i|we) (want|need|would like) [you] to|(id|wed) like [you] to|help|first|next|now|just"
    "|(build|make|create|i want|i need) (workflow|flow) (that|to)|thanks|thank you"
    "|hi|hello|hey|ok|so|steps :|after that|lastly"
)
MAX_UNREAD = 8
_REASONS = ("so", "because", "since")
HEAD_START_SECONDS = 0.5  # A slower search may be waiting for a web service, so the next one starts.


@dataclass
class GoalParse:
    """The readings that reach the end of the goal, and the clauses that had to be skipped."""

    readings: list[PartialPlan] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def search(goal: str, empty_plans: list[PartialPlan]) -> GoalParse:
    tokens, found = tokenise(goal), GoalParse()
    start = _next_clause(tokens, 0)
    chart = {(start, True): list(empty_plans)}
    resting, gap = (start, empty_plans), None
    while chart:
        at, separated = place = min(chart)
        plans = chart.pop(place)
        if at == len(tokens):
            found.readings = [done for plan in plans for done in _closed(plan)]
            if not found.readings and plans[0].rules:
                found.unread.append(f"{plans[0].clauses[-1].text}, otherwise …")
                found.readings = [plan.but(rules=()) for plan in plans]
            break
        resting = (at, plans) if separated else resting
        for plan in plans:
            for end, moved in _moves(goal, tokens, at, separated, plan):
                following = _next_clause(tokens, end)
                _enter(chart.setdefault((following, following > end or following == len(tokens)), []), moved)
        if not chart:  # No reading gets further, so skip the clause.
            at, plans = resting
            end = next((i for i in range(at + 1, len(tokens)) if tokens[i].key in _CLAUSE_ENDS), len(tokens))
            joins = gap and gap[1] == at and not any(t.key in SENTENCE_ENDS for t in tokens[gap[0] : at])
            joins = joins and not any(map(names_no_classes, (_text(goal, tokens, at, end), found.unread[-1])))
            gap = (gap[0] if gap and joins else at, _next_clause(tokens, end))
            found.unread[len(found.unread) - bool(joins) :] = [_text(goal, tokens, gap[0], end)]
            if len(found.unread) > MAX_UNREAD:
                found.readings = plans
                break
            chart[_next_clause(tokens, end), True] = plans
    return found


_CLAUSE_ENDS = SENTENCE_ENDS | {",", ";", ":", "and", "then"}


def _text(goal: str, tokens: list[Token], start: int, end: int) -> str:
    text = goal[tokens[start].start : tokens[end - 1].end]
    return text + ")" * (end < len(tokens) and tokens[end].key == ")" and text.count("(") > text.count(")"))


def _next_clause(tokens: list[Token], at: int) -> int:
    """Skips commas and joining words."""
    ahead = at
    while ahead < len(tokens) and tokens[ahead].key in SEPARATORS | FILLERS:
        ahead += 1
        at = ahead if tokens[ahead - 1].key in SEPARATORS or ahead == len(tokens) else at
    return at


def _enter(plans: list[PartialPlan], plan: PartialPlan) -> None:
    if plan not in plans:
        plans.append(plan)
    elif plan.cost < plans[place := plans.index(plan)].cost:
        plans[place] = plan


def _moves(
    goal: str, tokens: list[Token], at: int, separated: bool, plan: PartialPlan
) -> Iterator[tuple[int, PartialPlan]]:
    plan.context.count_step()
    starts = [at, *(end for end, _ in GoalReader(tokens, plan).match(POLITE_WORDS, at))] if separated else [at]
    if separated:
        yield from ((end, plan) for end in starts[1:] if _next_clause(tokens, end) > end or end == len(tokens))
    if separated or tokens[at].key in _REASONS:
        for end, _ in GoalReader(tokens, plan).read("background", at):
            noted = plan.assuming(f'Taken as background, not as something to do: "{_text(goal, tokens, at, end)}"')
            yield end, noted.but(skipped_words=plan.skipped_words + end - at)
    scopes: list[tuple[Scope, PartialPlan]] = [("rules", plan)]
    scopes += [(scope, done) for done in _closed(plan) for scope in ("rows", "earlier rows", "values")]
    if plan.rules and len(plan.context.expected) > 1:
        scopes += [("rules", done) for done in _closed(plan)]  # A second decision may be about the first.
    for scope, before in scopes:
        if (reader := _reader(tokens, before, scope)) is None:
            continue
        for operation in OPERATIONS:
            if operation.scope == scope and (separated or operation.attaches):
                for end, slots in (fit for w in operation.wordings for i in starts for fit in reader.match(w, i)):
                    for after in operation.apply(before, **slots):
                        plan.context.count_step()
                        yield end, _record_clause(before, add_approvals(after), _text(goal, tokens, at, end))


def _reader(tokens: list[Token], plan: PartialPlan, scope: Scope) -> GoalReader | None:
    if scope in ("values", "rules"):
        table_in_use = plan.table and not plan.table.reader
        by_row = plan.table and scope == "rules" and not plan.results
        columns = [c for c in plan.rows.columns if not closest(c.name, plan.values)] if by_row else []
        invent = open_input if plan.context.open and not table_in_use else None
        return GoalReader(tokens, plan, (*plan.values, *columns), invent)
    table: TableRef | None = plan.table if scope == "rows" else plan.earlier and plan.earlier[1]
    if table is None or (table.open_owner and table.reader and (plan.values or plan.steps)):
        return None
    owner = table.open_owner

    def open_column(said: str) -> Term:
        return replace(column(said, "any"), uses=frozenset([InputUse(owner or "", said, "any")]))

    plain = tuple(term for term in plan.values if term.type in ("text", "number", "boolean") and term.samples != ())
    terms = (*table.columns, *(term for term in plain if "\n" not in str(term.samples[0])))
    return GoalReader(tokens, plan.but(table=table), terms, open_column if owner else None)


def _closed(plan: PartialPlan) -> list[PartialPlan]:
    return [_record_clause(plan, done, None) for done in build_branch(plan)] if plan.rules else [plan]


def _record_clause(before: PartialPlan, after: PartialPlan, text: str | None) -> PartialPlan:
    """Records the clause with the steps that it added or changed."""
    old = {step.id: step.model_dump(exclude={"after", "rows"}) for step in walk(before.steps)}
    ids = tuple(step.id for step in walk(after.steps) if old.get(step.id) != step.model_dump(exclude={"after", "rows"}))
    clauses = list(after.clauses)
    if before.rules and ids:  # The earlier cases of this decision get their steps only now.
        clauses = [replace(clause, steps=ids, is_case=False) if clause.is_case else clause for clause in clauses]
    if text is not None:
        shapes = (after.table, after.written_as, after.wanted) != (before.table, before.written_as, before.wanted)
        steps = ids or (() if shapes or after.rules else after.tail[:1])
        clauses.append(Clause(sentence(text), steps, is_case=bool(after.rules)))
    return after.but(clauses=tuple(clauses))


class SearchQueue:
    """Runs searches one at a time. In parallel they would finish no sooner, and would starve other threads."""

    def __init__(self) -> None:
        self._queue = Lock()
        self._last_is_over = Event()
        self._last_is_over.set()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._queue:
            self._last_is_over.wait(HEAD_START_SECONDS)
            self._last_is_over = is_over = Event()
        try:
            yield
        finally:
            is_over.set()
