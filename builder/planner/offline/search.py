"""Every way to read a goal, from left to right, as a run of operations."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from builder.planner.offline import background  # noqa: F401 (it fills its slot)
from builder.planner.offline.grammar import Reader
from builder.planner.offline.operations import OPERATIONS
from builder.planner.offline.operations.control import guarded
from builder.planner.offline.operations.decisions import decided
from builder.planner.offline.operations.prose import names_no_classes
from builder.planner.offline.operations.registry import Scope
from builder.planner.offline.sketch import Clause, Sketch, Table, Term, Use, column
from builder.planner.offline.terms import closest
from builder.planner.offline.words import FILLERS, SENTENCE_ENDS, SEPARATORS, Token, sentence, tokenise
from builder.planner.offline.world import open_input
from contract.workflow.steps import walk

COURTESIES = (
    "(can|could|would) you|(i|we) (want|need|would like) [you] to|(id|wed) like [you] to|help|first|next|now|just"
    "|(build|make|create|i want|i need) (workflow|flow) (that|to)|thanks|thank you"
    "|hi|hello|hey|ok|so|steps :|after that|lastly"
)
MOST_UNREAD = 8
_REASONS = ("so", "because", "since")


@dataclass
class Search:
    """`readings` reach the end of the goal. They are of the whole goal only if nothing is `unread`."""

    readings: list[Sketch] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def search(goal: str, beginnings: list[Sketch]) -> Search:
    tokens, found = tokenise(goal), Search()
    start = _next_clause(tokens, 0)
    chart = {(start, True): list(beginnings)}
    resting, gap = (start, beginnings), None
    while chart:
        at, separated = place = min(chart)
        sketches = chart.pop(place)
        if at == len(tokens):
            found.readings = [done for sketch in sketches for done in _closed(sketch)]
            if not found.readings and sketches[0].rules:
                found.unread.append(f"{sketches[0].clauses[-1].text}, otherwise …")
                found.readings = [sketch.but(rules=()) for sketch in sketches]
            break
        resting = (at, sketches) if separated else resting
        for sketch in sketches:
            for end, moved in _moves(goal, tokens, at, separated, sketch):
                following = _next_clause(tokens, end)
                _enter(chart.setdefault((following, following > end or following == len(tokens)), []), moved)
        if not chart:  # no reading gets further, so pass over the clause and go on
            at, sketches = resting
            end = next((i for i in range(at + 1, len(tokens)) if tokens[i].key in _CLAUSE_ENDS), len(tokens))
            joins = gap and gap[1] == at and not any(t.key in SENTENCE_ENDS for t in tokens[gap[0] : at])
            joins = joins and not any(map(names_no_classes, (_text(goal, tokens, at, end), found.unread[-1])))
            gap = (gap[0] if gap and joins else at, _next_clause(tokens, end))
            found.unread[len(found.unread) - bool(joins) :] = [_text(goal, tokens, gap[0], end)]
            if len(found.unread) > MOST_UNREAD:
                found.readings = sketches
                break
            chart[_next_clause(tokens, end), True] = sketches
    return found


_CLAUSE_ENDS = SENTENCE_ENDS | {",", ";", ":", "and", "then"}


def _text(goal: str, tokens: list[Token], start: int, end: int) -> str:
    text = goal[tokens[start].start : tokens[end - 1].end]
    return text + ")" * (end < len(tokens) and tokens[end].key == ")" and text.count("(") > text.count(")"))


def _next_clause(tokens: list[Token], at: int) -> int:
    """Past any commas and joining words."""
    ahead = at
    while ahead < len(tokens) and tokens[ahead].key in SEPARATORS | FILLERS:
        ahead += 1
        at = ahead if tokens[ahead - 1].key in SEPARATORS or ahead == len(tokens) else at
    return at


def _enter(sketches: list[Sketch], sketch: Sketch) -> None:
    if sketch not in sketches:
        sketches.append(sketch)
    elif sketch.strain < sketches[place := sketches.index(sketch)].strain:
        sketches[place] = sketch


def _moves(goal: str, tokens: list[Token], at: int, separated: bool, sketch: Sketch) -> Iterator[tuple[int, Sketch]]:
    sketch.world.spend()
    starts = [at, *(end for end, _ in Reader(tokens, sketch).match(COURTESIES, at))] if separated else [at]
    if separated:
        yield from ((end, sketch) for end in starts[1:] if _next_clause(tokens, end) > end or end == len(tokens))
    if separated or tokens[at].key in _REASONS:
        for end, _ in Reader(tokens, sketch).read("background", at):
            noted = sketch.assuming(f'Taken as background, not as something to do: "{_text(goal, tokens, at, end)}"')
            yield end, noted.but(passed_over=sketch.passed_over + end - at)
    scopes: list[tuple[Scope, Sketch]] = [("rules", sketch)]
    scopes += [(scope, done) for done in _closed(sketch) for scope in ("rows", "earlier rows", "values")]
    if sketch.rules and len(sketch.world.expected) > 1:
        scopes += [("rules", done) for done in _closed(sketch)]  # a second decision, perhaps about the first
    for scope, before in scopes:
        if (reader := _reader(tokens, before, scope)) is None:
            continue
        for operation in OPERATIONS:
            if operation.scope == scope and (separated or operation.attaches):
                for end, slots in (fit for w in operation.wordings for i in starts for fit in reader.match(w, i)):
                    for after in operation.apply(before, **slots):
                        sketch.world.spend()
                        yield end, _credited(before, guarded(after), _text(goal, tokens, at, end))


def _reader(tokens: list[Token], sketch: Sketch, scope: Scope) -> Reader | None:
    if scope in ("values", "rules"):
        table_in_use = sketch.table and not sketch.table.reader
        by_row = sketch.table and scope == "rules" and not sketch.results
        columns = [c for c in sketch.rows.columns if not closest(c.name, sketch.values)] if by_row else []
        invent = open_input if sketch.world.open and not table_in_use else None
        return Reader(tokens, sketch, (*sketch.values, *columns), invent)
    table: Table | None = sketch.table if scope == "rows" else sketch.earlier and sketch.earlier[1]
    if table is None or (table.open_owner and table.reader and (sketch.values or sketch.steps)):
        return None
    owner = table.open_owner

    def open_column(said: str) -> Term:
        return replace(column(said, "any"), uses=frozenset([Use(owner or "", said, "any")]))

    plain = tuple(term for term in sketch.values if term.type in ("text", "number", "boolean") and term.samples != ())
    terms = (*table.columns, *(term for term in plain if "\n" not in str(term.samples[0])))
    return Reader(tokens, sketch.but(table=table), terms, open_column if owner else None)


def _closed(sketch: Sketch) -> list[Sketch]:
    return [_credited(sketch, done, None) for done in decided(sketch)] if sketch.rules else [sketch]


def _credited(before: Sketch, after: Sketch, text: str | None) -> Sketch:
    """With the clause noted beside the steps that it added or changed."""
    old = {step.id: step.model_dump(exclude={"after", "rows"}) for step in walk(before.steps)}
    ids = tuple(step.id for step in walk(after.steps) if old.get(step.id) != step.model_dump(exclude={"after", "rows"}))
    clauses = list(after.clauses)
    if before.rules and ids:  # the earlier cases of this decision have their steps only now
        clauses = [replace(clause, steps=ids, is_case=False) if clause.is_case else clause for clause in clauses]
    if text is not None:
        shapes = (after.table, after.written_as, after.wanted) != (before.table, before.written_as, before.wanted)
        steps = ids or (() if shapes or after.rules else after.tail[:1])
        clauses.append(Clause(sentence(text), steps, is_case=bool(after.rules)))
    return after.but(clauses=tuple(clauses))
