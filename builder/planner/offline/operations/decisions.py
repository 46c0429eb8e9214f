"""Defines operations for thresholds and tiers. Each clause is one case, and together they become a branch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from builder.planner.offline.conditions import (
    Cond,
    ConditionGroup,
    ConditionTest,
    DecisionRule,
    about,
    assumed,
    condition,
    opposite,
    settled,
    spoken,
    terms_of,
    tests,
)
from builder.planner.offline.grammar import GoalReader, SlotMatch, phrase, scanner
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.partial_plan import PartialPlan, Term, literal, type_of
from builder.planner.offline.terms import RESERVED, word_runs
from builder.planner.offline.words import SENTENCE_ENDS, identifier, sentence
from contract.workflow.control_steps import OTHERWISE, BranchStep, Case, MergeStep
from contract.workflow.data_steps import ComputeStep

UNNAMED = "result"


@scanner("result")
def _result(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a formula, a quotation, one plain word, or a text that an example expects."""
    expected = [value for _, value in reader.plan.context.expected_parts if not isinstance(value, list | dict)]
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
                opens = (not at or reader.tokens[at - 1].key in SENTENCE_ENDS) and not is_grade
                lower = opens and any(isinstance(value, str) and value.islower() for value in expected)
                yield end, literal(word if lower else said)


SIZES = ("small", "large", "big", "cheap", "expensive", "old", "no", "valid", "invalid", "up", "down")
SET = (
    "[{name:label} (@becomes|costs)|set {name:label} to|@give [{name:label} (:|=)]|(its|it is|theyre|they get)"
    "|use|say|pay|pays|charge|(mark|label|call) it [as]]"
)
phrase("told", "(say|return|use|charge|pay|pays|costs|its|it is) {result}")(lambda result: DecisionRule(None, result))
phrase("outcome", f"{SET} {{result}}")(lambda result, name="": DecisionRule(None, result, name))
phrase("bare_bound", "{op:ordering} {number}")(lambda op, number: ConditionTest(None, op, number))
phrase("tier", "{result}")(
    lambda result: DecisionRule(None, result) if result.literal and result.type == "text" else None
)


@phrase("tier_range", "{test}")
def _tier_range(test: Cond) -> Cond | None:
    """Matches numbers with no subject, as in "4-7" or "8+"."""
    return test if all(not t.left and t.right and t.right.type == "number" for t in tests(test)) else None


@scanner("tier_range")
def _next_tier(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a single number as a tier, but only after a first tier."""
    if reader.plan.rules:
        yield from ((end, ConditionTest(None, "==", number)) for end, number in reader.read("number", at))


@scanner("tier")
def _graded(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    for end, _ in reader.match("(very|extra) {tier}", at) if reader.tokens[at].key in ("very", "extra") else ():
        yield end, DecisionRule(None, literal(reader.said(at, end)))


@operation(
    "rules",
    "(if|when) {cond} [,|:] [then|->] {outcome}",
    "{outcome} @if {cond} [only]",
    "{outcome} (for|on) (orders|parcels|anything|those|amounts|values) {cond}",
    "{outcome} {cond:bare_bound}",
    "{outcome:tier} ([=|:|is|means|for] {cond:tier_range}|LP {cond:tier_range} RP)",
    "{cond:tier_range} (=|:|->) {outcome:tier}",
    "{cond} (@becomes|[,] then) {outcome}",
    "{cond} [,] {outcome:told}",
    offer='"…" if … is over …',
)
def case(plan: PartialPlan, cond: Cond, outcome: DecisionRule) -> Readings:
    named = {rule.name for rule in (*plan.rules, outcome) if rule.name}
    starts = [plan] if len(named) < 2 else list(build_branch(plan))
    for start in starts:
        last = start.rules[-1].when if start.rules else None
        same = last and about(cond, tests(last)[0].left)
        by_row = start.table.columns if start.table and _tier_range(cond) and not start.results else ()
        subjects = settled(cond, start.values) or _about_a_new_input(start, cond) or settled(cond, by_row)
        for bound in [same] if same else subjects:
            yield start.but(rules=(*start.rules, replace(outcome, when=bound)))


EACH = "(for (each|every) {_rows} [,])"


@operation(
    "rules",
    f"[{EACH}] add [new] (column|field) [called|named] {{name:label}} [:|,|=|that (is|says)] {{rule}}",
    f"({EACH}|(label|mark|tag|grade) (each|every) {{_rows}} [as|:|,]) {{rule}}",
)
def row_case(plan: PartialPlan, rule: DecisionRule, name: str = "") -> Readings:
    for bound in settled(rule.when, plan.table.columns) if rule.when and plan.table and not plan.rules else ():
        if any(term.in_row for term in terms_of(bound)):
            yield from case(plan, bound, replace(rule, name=name or rule.name))


phrase("rule", "(if|when) {cond} [,|:] [then|->] {outcome}", "{outcome} (if|when) {cond}")(
    lambda cond, outcome: replace(outcome, when=cond)
)


def _about_a_new_input(plan: PartialPlan, cond: Cond) -> list[Cond]:
    """With no example, "it" is the one input that the goal has named."""
    bound = about(cond, plan.values[0]) if plan.context.open and len(plan.values) == 1 else None
    return [bound] if bound else []


@operation("rules", "{cond} {result}")
def terse_case(plan: PartialPlan, cond: Cond, result: Term) -> Readings:
    """Matches a tier such as "over 500 Gold". The `else` that must follow shows that the word is not a unit."""
    if result.literal and all(test.right and test.right.type == "number" for test in tests(cond)):
        yield from case(plan, cond, DecisionRule(None, result, terse=True))


@operation("rules", "{outcome} unless {cond}")
def case_unless(plan: PartialPlan, cond: Cond, outcome: DecisionRule) -> Readings:
    if turned := opposite(cond):
        yield from case(plan, turned, outcome)


@operation(
    "rules",
    "(@otherwise|(any|every) other [{_known}]) [,|@becomes] {outcome}",
    "{outcome} (otherwise|if not|for @otherwise|(above|below|beyond) that)",
    attaches=True,
    offer='Otherwise "…"',
)
def otherwise(plan: PartialPlan, outcome: DecisionRule) -> Readings:
    if plan.rules and len({rule.name for rule in (*plan.rules, outcome) if rule.name}) < 2:
        yield from build_branch(plan.but(rules=(*plan.rules, outcome)))


@operation(
    "rules",
    "{name:label} (=|:|is) (whether|true (only|exactly) (if|when)) {cond}",
    "(@give|check|say) (whether|if) {cond}",
    "(flag [it]|[@give] true) (if|when) {cond}",
    "(does|is) {cond}",
)
def whether(plan: PartialPlan, cond: Cond, name: str = "") -> Readings:
    for start in build_branch(plan):
        for opened in case(start, cond, DecisionRule(None, literal(True), name)):
            yield from build_branch(opened)


@operation("values", "[@give|answer] (true (or|/) false|yes (or|/) no)")
def as_truth(plan: PartialPlan) -> Readings:
    if plan.results and plan.results[-1].type == "boolean" and plan.context.expected:
        yield plan


@operation("values", "first (rule|match|one) [that matches] wins")
def first_match_wins(plan: PartialPlan) -> Readings:
    yield plan.but(in_order=True)


def _narrowest_first(rules: list[DecisionRule]) -> list[DecisionRule]:
    """Orders the cases so that in "over 100 is silver, over 500 is gold" the first does not hide the second."""
    single = (rule.when for rule in rules if isinstance(rule.when, ConditionTest))
    bounds = [test for test in single if test.right and test.right.literal]
    if len(bounds) == len(rules) and len({bound.left for bound in bounds}) == 1:
        for ops, down in (((">", ">="), True), (("<", "<="), False)):
            if all(bound.op in ops for bound in bounds):
                return sorted(rules, key=lambda rule: float(terms_of(rule.when or bounds[0])[1].name), reverse=down)
    return rules


def _without_gaps(whens: list[Cond]) -> list[Cond]:
    """Closes the gaps between tiers, so that 89.5 belongs to "80 to 89" when "90 and up" follows."""
    starts = [(t.left, t.right.value) for when in whens for t in tests(when) if t.op == ">=" and t.right]

    def closed(test: Cond) -> Cond:
        if isinstance(test, ConditionGroup):
            return replace(test, parts=tuple(map(closed, test.parts)))
        end = test.right.value if test.op == "<=" and test.right else None
        if isinstance(end, int) and (test.left, end + 1) in starts:
            return replace(test, op="<", right=literal(end + 1))
        return test

    return [closed(when) if isinstance(when, ConditionGroup) else when for when in whens]


def build_branch(plan: PartialPlan) -> Readings:
    """Builds the cases read so far into a branch. Yields nothing if they do not make a decision."""
    if not plan.rules:
        yield plan
        return
    cases = [rule for rule in plan.rules if rule.when]
    fallback = next((rule.result for rule in plan.rules if not rule.when), None)
    results = [rule.result for rule in plan.rules]
    if not fallback and {result.value for result in results} in ({True}, {False}) and results[0].type == "boolean":
        fallback = literal(not results[0].value)
    if not fallback and (len(cases) < 2 or (all(rule.terse for rule in cases[:2]) and len(cases) < 3)):
        return
    if all(term.type == "number" for rule in cases if rule.when for term in terms_of(rule.when)) and not plan.in_order:
        cases = _narrowest_first(cases)
    name = next((rule.name for rule in plan.rules if rule.name), UNNAMED)
    branch = plan.new_id(f"decide {name}")
    whens = _without_gaps([rule.when for rule in cases if rule.when])
    handles = [identifier(f"{'is ' * (r.result.type != 'text')}{r.result.name}") for r in cases]
    handles = [h if handles.count(h) == 1 and h != OTHERWISE else f"case_{n}" for n, h in enumerate(handles, 1)]
    ways = [Case(name=handle, when=condition(when)) for handle, when in zip(handles, whens, strict=True)]
    used = [*results, *(term for when in whens for term in terms_of(when))]
    by_row = any(term.in_row for term in used)
    outer, plan = plan.but(rules=()), plan.inside() if by_row else plan.but(rules=())
    plan = plan.then(BranchStep(id=branch, title=f"Decide the {name}", cases=ways), *used)
    reasons = [*(f"If {spoken(when)}" for when in whens), "Otherwise"]
    ends = zip([*handles, OTHERWISE], reasons, [*(r.result for r in cases), fallback], strict=True)
    plan = merge_branches(
        plan, name, [(f"{branch}.{h}", f"{why}: {r.name if r else 'nothing'}", r) for h, why, r in ends]
    )
    types = {result.type for result in results}
    samples = tuple(result.value for result in results if result.literal)
    decision = Term(name, f"{plan.tail[0]}.value", types.pop() if len(types) == 1 else "any", samples=samples)
    notes = [
        *(note for when in whens for note in assumed(when)),
        f"Where no case fits, the {name} is empty." * (not fallback),
    ]
    plan = plan.giving(decision).assuming(*notes)
    yield outer.for_each_row(plan) if by_row else plan


def merge_branches(plan: PartialPlan, name: str, ways: Sequence[tuple[str, str, Term | None]]) -> PartialPlan:
    """Adds a step that gives the result on each edge, and a step that merges them."""
    ids = []
    for edge, title, result in ways:
        ids.append(plan.new_id(f"{name} {edge.partition('.')[2]}"))
        step = ComputeStep(id=ids[-1], title=title, values={"value": result.value if result else None})
        plan = plan.but(tail=(edge,)).then(step)
    merge = MergeStep(id=plan.new_id(name), title=sentence(name), values=[f"{{{{ {id}.value }}}}" for id in ids])
    return plan.but(tail=tuple(ids)).then(merge)
