"""Parses conditions. The subject may be missing, as in "over 100", until an operation supplies it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from builder.planner.offline.grammar import GoalReader, SlotMatch, choices, phrase, scanner
from builder.planner.offline.partial_plan import Term, literal
from builder.planner.offline.terms import RESERVED, closest, is_prose, word_runs
from builder.planner.offline.words import listed, stems
from contract.wording import OPERATOR_LABELS
from contract.workflow.conditions import AllOf, AnyOf, Comparison, Condition, Operator

ORDERINGS = (">", ">=", "<", "<=")
_PAIRS: list[tuple[Operator, Operator]] = [
    ("==", "!="), (">", "<="), ("<", ">="), ("contains", "not contains"), ("empty", "not empty"),
]  # fmt: skip
OPPOSITES = dict(_PAIRS) | {b: a for a, b in _PAIRS}
YES_AND_NO = {"yes": "no", "y": "n", "true": "false", "1": "0"}
NOT_STATES = ("duplicated", "repeated", "grouped", "ordered", "ranked", "trimmed", "combined", "selected", "need")
STATES = ("paid", "unpaid", "open", "active", "inactive", "pending", "overdue", "sent")
"""Without an example, these words and those that end in -ed are taken for a status."""


@dataclass(frozen=True)
class ConditionTest:
    left: Term | None
    op: Operator
    right: Term | None = None
    assumption: str = ""


@dataclass(frozen=True)
class ConditionGroup:
    all: bool
    parts: tuple["Cond", ...]


Cond: TypeAlias = ConditionTest | ConditionGroup


@dataclass(frozen=True)
class DecisionRule:
    """One case of a decision. The last case has no condition."""

    when: Cond | None
    result: Term
    name: str = ""
    terse: bool = False


def tests(cond: Cond) -> list[ConditionTest]:
    return [cond] if isinstance(cond, ConditionTest) else [test for part in cond.parts for test in tests(part)]


def terms_of(cond: Cond) -> list[Term]:
    return [term for test in tests(cond) for term in (test.left, test.right) if term]


def assumed(cond: Cond) -> list[str]:
    texts = any(test.right and test.right.type == "text" and test.op not in ORDERINGS for test in tests(cond))
    return [*(test.assumption for test in tests(cond)), "Capitals do not matter when text is compared." * texts]


def opposite(cond: Cond, keep_blanks: bool = False) -> Cond | None:
    if isinstance(cond, ConditionGroup):
        parts = [opposite(part, keep_blanks) for part in cond.parts]
        return ConditionGroup(not cond.all, tuple(filter(None, parts))) if all(parts) else None
    if cond.op not in OPPOSITES:
        return None
    turned = replace(cond, op=OPPOSITES[cond.op])
    if keep_blanks and cond.op in ORDERINGS:
        return ConditionGroup(False, (turned, ConditionTest(cond.left, "empty")))
    return turned


def about(cond: Cond, subject: Term | None) -> Cond | None:
    """Fills in each missing subject, or returns None if the subject does not fit."""
    if isinstance(cond, ConditionGroup):
        parts: list[Cond] = []
        for part in cond.parts:
            if not (bound := (parts and about(part, tests(parts[-1])[-1].left)) or about(part, subject)):
                return None
            parts.append(bound)
        return ConditionGroup(cond.all, tuple(parts))
    if cond.left:
        return cond
    left = subject and (subject.typed(cond.right.type) if cond.right and cond.right.type != "any" else subject)
    return replace(cond, left=left) if left else None


def settled(cond: Cond, candidates: tuple[Term, ...]) -> list[Cond]:
    """Returns the condition once for each subject that it could have."""
    if whole := about(cond, None):
        return [whole]
    measures = [term for term in candidates if term.type != "any" and stems(term.name)[-1:] != ("id",)]
    return [bound for term in measures if (bound := about(cond, term))]


def condition(cond: Cond) -> Condition:
    if isinstance(cond, ConditionGroup):
        parts = [condition(part) for part in cond.parts]
        return AllOf(all=parts) if cond.all else AnyOf(any=parts)
    assert cond.left
    texts = bool(cond.right and cond.right.type == "text" and cond.op not in ORDERINGS)
    right = cond.right.value if cond.right else None
    return Comparison(left=cond.left.value, op=cond.op, right=right, ignore_case=texts)


def spoken(cond: Cond) -> str:
    if isinstance(cond, ConditionGroup):
        return listed([spoken(part) for part in cond.parts], "and" if cond.all else "or")
    operator = OPERATOR_LABELS.get(cond.op, cond.op)
    words = (cond.left.name if cond.left else "", operator, cond.right.name if cond.right else "")
    return " ".join(filter(None, words))


def several(all: bool, parts: list[Cond]) -> Cond:
    return parts[0] if len(parts) == 1 else ConditionGroup(all, tuple(parts))


choices(
    "ordering",
    {
        ">|over|above|exceeds|exceeding|(more|greater|higher|bigger|larger|older) than": ">",
        "<|under|below|(less|fewer|lower|smaller|younger|cheaper) than": "<",
        ">=|at least|no less than|at or above|(greater|more) than or equal to": ">=",
        "<=|at most|no more than|up to [and including]|at or below|less than or equal to": "<=",
        "exactly": "==",
    },
)
choices("bound", {"+|(or|and) (more|up|above|over|higher|greater|older)": ">="})
choices("bound", {"(or|and) (less|fewer|below|under|lower|younger)": "<="})
choices("dating", {"after|later than": ">", "before|earlier than": "<", "on or after": ">=", "on or before": "<="})
choices(
    "texting",
    {
        "contains|contain|containing|includes|mentions|mention|mentioning": "contains",
        "(doesnt|does not|dont|do not) (contain|include|mention)": "not contains",
        "(starts|start|starting|begins|beginning) with": "starts with",
        "(ends|end|ending) (with|in)": "ends with",
    },
)
SUBJECT = "[{left:sum}|it|its|they|theyre]"


@phrase(
    "test",
    f"{SUBJECT} [@is|of|goes|drops|falls|rises|gets] {{op:ordering}} {{right:sum}}",
    f"{SUBJECT} [@is|of] {{right:number}} {{op:bound}}",
    "[has|have] ({op:ordering} {right:number}|{right:number} {op:bound}) {left:name}",
)
def _measured(op: Operator, right: Term, left: Term | None = None) -> ConditionTest | None:
    number = right.typed("number")
    if left is None or left.type == "object":  # "An order over 500" is about one of the order's fields.
        return ConditionTest(None, op, number) if number and (number.literal or not number.uses) else None
    subject = left.typed("number")
    return ConditionTest(subject, op, number) if subject and number and not subject.literal else None


@phrase("test", f"{SUBJECT} [@is|of] (between {{low:number}} and|[from] {{low:number}} (to|through|-)) {{high:number}}")
def _between(low: Term, high: Term, left: Term | None = None) -> Cond | None:
    start, end = _measured(">=", low, left), _measured("<=", high, left)
    return start and end and ConditionGroup(True, (replace(start, assumption="A range includes both its ends."), end))


@phrase("test", "{left:name} [@is] {op:dating} {date}")
def _dated(left: Term, op: Operator, date: Term) -> ConditionTest | None:
    text = left.typed("text")
    like_it = all(len(str(cell)) == len(date.name) and str(cell)[4] == "-" for cell in left.samples if cell)
    return ConditionTest(text, op, date, f"{left.name} is written as YYYY-MM-DD.") if text and like_it else None


@scanner("text")
def _text(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a text to compare with: a quotation, one plain word, a proper name, or a value in the data."""
    cells = {cell.lower() for term in reader.terms for cell in term.samples if isinstance(cell, str)}
    for end, said in word_runs(reader, at):
        plain = end == at + 1 and reader.tokens[at].key not in RESERVED
        is_proper = end > at + 1 and said.istitle()
        if (plain or is_proper or said.lower() in cells) and "{" not in said:
            yield end, said


phrase("texts", "{text}")(lambda text: (text,))
phrase("texts", "{text} (,|or|, or|/) {texts}")(lambda text, texts: (text, *texts))


@phrase("test", "{left:known} [of] {texts}")
def _has_value(left: Term, texts: tuple[str, ...]) -> Cond | None:
    """Matches a column and a value with no verb, as in "status paid", if the data has that value."""
    cells = {str(cell).lower() for cell in left.samples}
    return _is_text(left, texts) if all(text.lower() in cells for text in texts) else None


@phrase("test", "{left:name} (@is|=|equals|equal to|@is equal to|says) {texts}")
def _is_text(left: Term, texts: tuple[str, ...]) -> Cond | None:
    text = left.typed("text")
    if is_prose(left) and not {one.lower() for one in texts} & {str(cell).lower() for cell in left.samples}:
        return None  # "The review is negative" is about its meaning.
    return several(False, [ConditionTest(text, "==", literal(one)) for one in texts]) if text else None


@phrase("test", "{left:name} [@is|=|equals|of|equal to|@is equal to] {number}")
def _is_number(left: Term, number: Term) -> ConditionTest | None:
    return _measured("==", number, left) if left.type != "object" else None


@phrase("test", "{left:name} (@isnt|!=|other than) {texts}", "{left:name} (@isnt|!=) {number}")
def _is_not(left: Term, texts: tuple[str, ...] = (), number: Term | None = None) -> Cond | None:
    same = _is_number(left, number) if number else _is_text(left, texts)
    return same and opposite(same)


@phrase("test", "[{left:name}|it] {op:texting} [word|words] {texts}")
def _has_text(op: Operator, texts: tuple[str, ...], left: Term | None = None) -> Cond | None:
    text = left and left.typed("text")
    if left and not text:
        return None
    return several(op == "not contains", [ConditionTest(text, op, literal(one)) for one in texts])


choices("blank", {"empty|blank|missing|null": True})
phrase("test", "{name} [@is] {_blank}", "{_blank} {name}")(lambda name: ConditionTest(name, "empty"))
phrase("test", "{name} @isnt {_blank}")(lambda name: ConditionTest(name, "not empty"))


def _flag(term: Term, on: bool) -> ConditionTest | None:
    """Turns a yes-or-no column into a condition."""
    if term.type == "boolean":
        return ConditionTest(term, "==", literal(on))
    cells = {str(cell).lower() for cell in term.samples if cell is not None}
    for yes, no in YES_AND_NO.items():
        if cells and cells <= {yes, no}:
            return ConditionTest(term, "==" if on else "!=", literal(1 if term.type == "number" else yes))
    return None


@phrase("test", "[has|have] (no|without) {name}")
def _lacks(name: Term) -> ConditionTest | None:
    return _flag(name, False) or (ConditionTest(name, "empty") if name.type != "number" else None)


@phrase("test", "[has|have|with] {name:known}")
def _has(name: Term) -> ConditionTest | None:
    return _flag(name, True)


@phrase("test", "{name} (@is|=) {truth}")
def _is_true(name: Term, truth: bool) -> ConditionTest | None:
    return _flag(name.typed("boolean") or name, truth)


choices("truth", {"true": True, "false": False})


@scanner("state")
def _state(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a word such as `refunded` that is a column's value, or names a yes-or-no column."""
    for end, said in word_runs(reader, at):
        for term in reader.terms:
            cells = {cell for cell in term.samples if isinstance(cell, str) and len(cell) < 40 and "{" not in cell}
            same = sorted(cell for cell in cells if stems(cell) == stems(said))
            is_value = same and (said.lower() not in RESERVED or said in same)
            if is_value and term.type == "text" and not _flag(term, True):
                yield end, ConditionTest(term, "==", literal(same[0]))
            name = tuple(word for word in stems(term.name) if word not in ("is", "has"))
            for words, on in ((said, True), (said.lower().removeprefix("un").removeprefix("non-"), False)):
                if stems(words) == name and (on or words != said.lower()) and (flag := _flag(term, on)):
                    yield end, flag


@scanner("state")
def _likely_state(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Assumes that a state which no example shows is in the status column."""
    word = reader.tokens[at].key
    named = [term for term in reader.terms if term.name.lower() in ("status", "state", "stage") and word[:2] != "un"]
    is_state = word not in RESERVED and (word in STATES or (word.endswith("ed") and word not in NOT_STATES))
    if is_state and not any(_state(reader, at)) and not closest(word, reader.terms):
        for term in [reader.invent("status")] if reader.invent else named:
            if term.in_row and (status := term.typed("text")):
                yield at + 1, ConditionTest(status, "==", literal(word), f'The column "{term.name}" says "{word}".')


phrase("test", "[@is] [in|on|from] {state} {known}")(lambda state, known: state if state.left == known else None)
phrase("test", "[it|its|they|theyre] [@is] [marked [as]|in|from] {state}")(lambda state: state)
phrase("test", "[it|its|they|theyre] @isnt [yet|in|from] {cond:states} [yet]")(opposite)
phrase("states", "{state}")(lambda state: state)


@phrase("states", "{state} (or|and|,|, and|, or) {states}")
def _either_state(state: ConditionTest, states: Cond) -> Cond | None:
    return ConditionGroup(False, (state, *tests(states))) if state.left == tests(states)[0].left else None


phrase("all", "{test}")(lambda test: test)
phrase("all", "{test} (and|but) [@where] {all}")(lambda test, all: ConditionGroup(True, (test, all)))
phrase("cond", "{all}")(lambda all: all)
phrase("cond", "{all} or [@where] {cond}")(lambda all, cond: ConditionGroup(False, (all, cond)))
