"""Thresholds and tiers: each clause is one case, and together they become a branch."""

from collections.abc import Iterator
from dataclasses import replace

from builder.planner.offline.conditions import (
    Cond,
    Rule,
    Test,
    about,
    assumed,
    condition,
    opposite,
    settled,
    spoken,
    terms_of,
    tests,
)
from builder.planner.offline.grammar import Found, Reader, phrase, scanner
from builder.planner.offline.operations.table import Readings, operation
from builder.planner.offline.sketch import Sketch, Term, literal, type_of
from builder.planner.offline.terms import RESERVED, word_runs
from builder.planner.offline.words import identifier, sentence
from contract.workflow.control_steps import OTHERWISE, BranchStep, Case, MergeStep
from contract.workflow.data_steps import ComputeStep
from contract.workflow.steps import Step

UNNAMED = "result"


@scanner("result")
def _result(reader: Reader, at: int) -> Iterator[Found]:
    """A formula, or a text: quoted, one plain word, or as an example expects it."""
    expected = [value for example in reader.sketch.world.examples for value in (example.expect or {}).values()]
    known = reader.read("known", at)
    worked = [
        (end, t) for end, t in reader.read("formula", at) if t.literal or " " in t.expression or (end, t) in known
    ]
    yield from worked
    for end, said in word_runs(reader, at):
        word = said.lower()
        if word in ("free", "nothing", "none") and type_of(expected) != "text":
            yield end, literal(0)
        elif word in ("true", "false") or (word in ("yes", "no") and type_of(expected) == "boolean"):
            yield end, literal(word in ("true", "yes"))
        elif reader.tokens[at].kind == "word" and all(end != stop for stop, _ in worked):
            as_expected = [value for value in expected if isinstance(value, str) and value.lower() == word]
            is_grade = len(said) == 1 and said.isupper()
            if as_expected or (end == at + 1 and (word not in RESERVED or is_grade or word in SIZES)):
                yield end, literal(said)


SIZES = ("small", "large", "big", "cheap", "expensive", "old", "no", "valid", "invalid", "up", "down")
SET = (
    "[{name:label} (@becomes|costs)|set {name:label} to|@give [{name:label} (:|=)]|(its|it is|theyre|they get)"
    "|use|say|pay|pays|charge|(mark|label|call) it [as]]"
)
phrase("told", "(say|return|use|charge|pay|pays|costs|its|it is) {result}")(lambda result: Rule(None, result))
phrase("outcome", f"{SET} {{result}}")(lambda result, name="": Rule(None, result, name))
phrase("bare_bound", "{op:ordering} {number}")(lambda op, number: Test(None, op, number))


@operation(
    "rules",
    "(if|when) {cond} [,|:] [then|->] {outcome}",
    "{outcome} @if {cond} [only]",
    "{outcome} (for|on) (orders|parcels|anything|those|amounts|values) {cond}",
    "{outcome} {cond:bare_bound}",
    "{cond} (@becomes|[,] then) {outcome}",
    "{cond} [,] {outcome:told}",
    offer='"…" if … is over …',
)
def case(sketch: Sketch, cond: Cond, outcome: Rule) -> Readings:
    named = {rule.name for rule in (*sketch.rules, outcome) if rule.name}
    starts = [sketch] if len(named) < 2 else list(decided(sketch))
    for start in starts:
        last = start.rules[-1].when if start.rules else None
        same = last and about(cond, tests(last)[0].left)
        for bound in [same] if same else settled(cond, start.values) or _about_a_new_input(start, cond):
            yield start.but(rules=(*start.rules, replace(outcome, when=bound)))


def _about_a_new_input(sketch: Sketch, cond: Cond) -> list[Cond]:
    """With no example, "it" is the one input that the goal has named."""
    bound = about(cond, sketch.values[0]) if sketch.world.open and len(sketch.values) == 1 else None
    return [bound] if bound else []


@operation("rules", "{cond} {result}")
def terse_case(sketch: Sketch, cond: Cond, result: Term) -> Readings:
    """As in a list of tiers, "over 500 Gold"; the `else` that must follow shows that the word is no unit."""
    if result.literal and all(test.right and test.right.type == "number" for test in tests(cond)):
        yield from case(sketch, cond, Rule(None, result, terse=True))


@operation("rules", "{outcome} unless {cond}")
def case_unless(sketch: Sketch, cond: Cond, outcome: Rule) -> Readings:
    if turned := opposite(cond):
        yield from case(sketch, turned, outcome)


@operation(
    "rules",
    "(@otherwise|(any|every) other [{known}]) [,|@becomes] {outcome}",
    "{outcome} (otherwise|if not|for @otherwise|(above|below|beyond) that)",
    attaches=True,
    offer='Otherwise "…"',
)
def otherwise(sketch: Sketch, outcome: Rule, known: Term | None = None) -> Readings:
    if sketch.rules and len({rule.name for rule in (*sketch.rules, outcome) if rule.name}) < 2:
        yield from decided(sketch.but(rules=(*sketch.rules, outcome)))


@operation(
    "rules",
    "{name:label} (=|:|is) (whether|true (only|exactly) (if|when)) {cond}",
    "(@give|check|say) (whether|if) {cond}",
    "flag [it] (if|when) {cond}",
)
def whether(sketch: Sketch, cond: Cond, name: str = "") -> Readings:
    for start in decided(sketch):
        for opened in case(start, cond, Rule(None, literal(True), name)):
            yield from decided(opened)


@operation("values", "first (rule|match|one) [that matches] wins")
def first_match_wins(sketch: Sketch) -> Readings:
    yield sketch.but(in_order=True)


def _narrowest_first(rules: list[Rule]) -> list[Rule]:
    """In "over 100 is silver, over 500 is gold", the first case must not hide the second."""
    bounds = [
        rule.when for rule in rules if isinstance(rule.when, Test) and rule.when.right and rule.when.right.literal
    ]
    if len(bounds) == len(rules) and len({bound.left for bound in bounds}) == 1:
        for ops, down in (((">", ">="), True), (("<", "<="), False)):
            if all(bound.op in ops for bound in bounds):
                return sorted(rules, key=lambda rule: float(terms_of(rule.when or bounds[0])[1].name), reverse=down)
    return rules


def decided(sketch: Sketch) -> Readings:
    """With the cases read so far built into a branch; nothing if they do not make a decision."""
    if not sketch.rules:
        yield sketch
        return
    cases = [rule for rule in sketch.rules if rule.when]
    fallback = next((rule.result for rule in sketch.rules if not rule.when), None)
    results = [rule.result for rule in sketch.rules]
    if not fallback and {result.value for result in results} in ({True}, {False}) and results[0].type == "boolean":
        fallback = literal(not results[0].value)
    if not fallback and (len(cases) < 2 or (all(rule.terse for rule in cases[:2]) and len(cases) < 3)):
        return
    if (
        all(term.type == "number" for rule in cases if rule.when for term in terms_of(rule.when))
        and not sketch.in_order
    ):
        cases = _narrowest_first(cases)
    name = next((rule.name for rule in sketch.rules if rule.name), UNNAMED)
    key, branch = identifier(name), sketch.new_id(f"decide {name}")
    whens = [rule.when for rule in cases if rule.when]
    handles = [identifier(f"{'is ' * (r.result.type != 'text')}{r.result.name}") for r in cases]
    handles = [h if handles.count(h) == 1 and h != OTHERWISE else f"case_{n}" for n, h in enumerate(handles, 1)]
    ways = [Case(name=handle, when=condition(when)) for handle, when in zip(handles, whens, strict=True)]
    used = [*results, *(term for when in whens for term in terms_of(when))]
    sketch = sketch.then(BranchStep(id=branch, title=f"Decide the {name}", cases=ways), *used)
    setters: list[Step] = []
    reasons = [*(f"If {spoken(when)}" for when in whens), "Otherwise"]
    for handle, reason, result in zip(
        [*handles, OTHERWISE], reasons, [*(r.result for r in cases), fallback], strict=True
    ):
        title = f"{reason}: {result.name if result else 'nothing'}"
        step = ComputeStep(id=sketch.new_id(f"{key} {handle}"), title=title, values={"value": result and result.value})
        sketch = sketch.but(tail=(f"{branch}.{handle}",)).then(step)
        setters.append(step)
    merge = MergeStep(id=sketch.new_id(key), title=sentence(name), values=[f"{{{{ {s.id}.value }}}}" for s in setters])
    types = {result.type for result in results}
    samples = tuple(result.value for result in results if result.literal)
    decision = Term(name, f"{merge.id}.value", types.pop() if len(types) == 1 else "any", samples=samples)
    notes = [
        *(note for when in whens for note in assumed(when)),
        f"Where no case fits, the {name} is empty." * (not fallback),
    ]
    yield sketch.but(tail=tuple(s.id for s in setters), rules=()).then(merge).giving(decision).assuming(*notes)
