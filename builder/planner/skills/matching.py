"""Compares a new goal with a skill's goal, to find the parameters' values and any remaining differences."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from contract.goal_values import Constant, GoalValue, Parameter, hundredth, phrase, values_in
from contract.workflow.templates import is_template

MAX_VALUE_WORDS = 3

# These synonyms cannot change what is built. Word order, `or`, `not`, `all` and `only` all count as differences.
SYNONYMS = {
    "": "a|an|the|my|our|is|are|that|which|whose|where|and|then|please|kindly|hi|hello|thanks|thank you|for me|for us"
    "|can you|could you|would you|will you|help me|help me to|let's|"
    + "|".join(
        f"{who}{wish}{you} to"
        for who in ("i", "we")
        for wish in (" want", " need", " would like", "'d like")
        for you in ("", " you")
    ),
    "not": "isn't|aren't",
    "over": "above|more than|greater than|higher than|larger than|bigger than|exceeding|exceeds|>",
    "under": "below|less than|fewer than|lower than|smaller than|<",
    "at least": "no less than|no fewer than|>=|≥",
    "at most": "no more than|<=|≤",
    "calculate": "compute|work out|figure out|determine",
    "give": "give me|return|output|show|show me|tell me|give back",
    "drop": "remove|discard|exclude|leave out|filter out|skip",
    "keep": "retain",
    "each": "every",
    "if": "when|whenever",
    "otherwise": "else|or else",
    "total": "sum|add up|sum up",
    "average": "mean",
    "highest": "largest|biggest|greatest",
    "lowest": "smallest",
    "%": "percent|per cent",
}
_CANONICAL = {words: key for key, others in SYNONYMS.items() for words in (key, *others.split("|")) if words}
_PHRASES = "|".join(
    words.replace(" ", r"\s+") + (r"(?![\w'])" if words[0].isalpha() else "")
    for words in sorted(_CANONICAL, key=len, reverse=True)
)
# A hyphen that joins words is punctuation. One that stands alone may be a minus.
_WORD = re.compile(
    rf"{_PHRASES}|\w+(?:[-':/.,]\d+|'\w+)*|!=|\.(?=\d)|(?<!\w)-|-(?!\w)|[^-\w\s.,;:!?…—'\"“”‘`]", re.IGNORECASE
)
_LIST_MARK = re.compile(r"^[ \t]*(?:[-*•–]|\d{1,2}[.)])(?= )", re.MULTILINE)
_GROUPS = re.compile(r"\b(?:or|not)\b|[-+*/×÷^]\s*[\d(]|\s[-+*/×÷^]\s|\)[-+*/×÷^]", re.IGNORECASE)
_NOUN_FOLLOWS = re.compile(r"\s+(?!(?:and|or|to|is|are|in|by|with|then)\b)[\w\"'“‘]", re.IGNORECASE)
_PLURAL_ENDINGS = [
    (re.compile(f"{plural}$"), singular)
    for plural, singular in (
        (r"(?<=\w[^s])s", ""), ("(?<=[sxzho])es", ""), ("zzes", "z"), ("ies", "y"), ("ves", "f"), ("ves", "fe"),
        ("ses", "sis"), ("ices", "ex"), ("ices", "ix"), ("men", "man"), ("people", "person"), ("children", "child"),
        ("criteria", "criterion"), ("feet", "foot"), ("teeth", "tooth"), ("mice", "mouse"),
    )
]  # fmt: skip
_NO_PLURALS = ("news", "goods", "its", "has", "his", "https")
_NO_VALUE = re.compile(r"\b(no|not|non|never|without|except|unless|but|only|or|and|if|all|any|other)\b|n['’]t", re.I)


class GoalToken(NamedTuple):
    key: str
    start: int
    end: int
    value: Constant | None = None


@dataclass
class GoalMatch:
    similarity: float
    values: dict[str, Constant]
    added: list[str] = field(default_factory=list)
    """The words of the new goal that the skill's goal lacks."""
    dropped: list[str] = field(default_factory=list)
    """The words of the skill's goal that the new goal lacks."""
    bare: list[str] = field(default_factory=list)
    """New values that were not quoted, and so may not be values at all, as with `largest` in place of `refunded`."""


def match(old_goal: str, parameters: Sequence[Parameter], goal: str) -> GoalMatch:
    slots = {parameter.start: parameter for parameter in parameters}
    bare = [one for one in parameters if one.type == "text" and one.said.casefold() == str(one.value).casefold()]
    known = {*re.findall(r"\w+", f"{old_goal} {goal}".casefold()), *filter(_CANONICAL.get, _CANONICAL)}
    old = _tokens(old_goal, [GoalValue("text", one.start, one.start + len(one.said), one.said) for one in bare], known)
    again = [GoalValue("text", *found.span(), found[0]) for one in bare for found in phrase(one.said).finditer(goal)]
    new = _tokens(goal, again, known)
    aligned = SequenceMatcher(None, [token.key for token in old], [token.key for token in new], autojunk=False)
    made = GoalMatch(aligned.ratio(), {parameter.name: parameter.value for parameter in parameters})

    def differ(was: Sequence[GoalToken], now: Sequence[GoalToken]) -> None:
        made.dropped += [old_goal[was[0].start : was[-1].end]] if was else []
        made.added += [goal[now[0].start : now[-1].end]] if now else []

    for how, old_from, old_to, new_from, new_to in aligned.get_opcodes():
        was, now = old[old_from:old_to], new[new_from:new_to]
        if how == "equal":
            for one, other in zip(was, now, strict=True):
                if one.start in slots and other.value is not None and not is_template(str(other.value)):
                    made.values[slots[one.start].name] = _as_stored(slots[one.start], other.value)
                elif one.value != other.value:
                    differ([one], [other])
        elif len(was) == 1 and was[0].start in slots and was[0].key == "#text" and _may_be_a_value(goal, now):
            text = goal[now[0].start : now[-1].end]
            slot = slots[was[0].start]
            if _singular(text.casefold(), known) != _singular(slot.said.casefold(), known):
                made.values[slot.name] = _as_stored(slot, text)
                made.bare.append(text)
        else:
            differ(was, now)
    return made


def _tokens(goal: str, texts: list[GoalValue], known: Set[str]) -> list[GoalToken]:
    goal = _LIST_MARK.sub(lambda mark: " " * len(mark[0]), goal)
    plain = (goal if _GROUPS.search(goal) else re.sub(r"[()]", " ", goal)).replace("’", "'")
    tokens, at = [], 0
    for said in sorted([*values_in(goal), *texts], key=lambda said: said.start):
        if said.start >= at:
            tokens += [
                *_words(plain, at, said.start, known),
                GoalToken(f"#{said.kind}", said.start, said.end, said.value),
            ]
            at = said.end
    return [*tokens, *_words(plain, at, len(goal), known)]


def _words(goal: str, start: int, end: int, known: Set[str]) -> Iterator[GoalToken]:
    for found in _WORD.finditer(goal, start, end):
        word = " ".join(found[0].casefold().split())
        if word not in _CANONICAL:
            word = _singular(word.removesuffix("'s"), known)
        if key := "A" if word == "a" and _is_label(goal, found) else _CANONICAL.get(word, word):
            yield GoalToken(key, *found.span())


def _singular(word: str, known: Set[str]) -> str:
    """Returns the singular only if it is a known word, so that a word that merely looks plural is left alone."""
    forms = (ending.sub(singular, word) for ending, singular in _PLURAL_ENDINGS if ending.search(word))
    return word if word in _NO_PLURALS else next((form for form in forms if form in known), word)


def _is_label(goal: str, letter: re.Match[str]) -> bool:
    """Checks whether `a` is a label, as in `grade A`, and not an article."""
    is_capital = letter[0] == "A" and goal[: letter.start()].rstrip(" ")[-1:].isalpha()
    return (is_capital and bool(re.search(r"\s[a-z]", goal))) or not _NOUN_FOLLOWS.match(goal, letter.end())


def _may_be_a_value(goal: str, tokens: Sequence[GoalToken]) -> bool:
    if not 0 < len(tokens) <= MAX_VALUE_WORDS or any(token.value is not None for token in tokens):
        return False
    text = goal[tokens[0].start : tokens[-1].end]
    return bool(re.fullmatch(r"[\w '’/-]+", text)) and not _NO_VALUE.search(text)


def _as_stored(parameter: Parameter, value: Constant) -> Constant:
    """Converts a value to the form that the steps use: a fraction for a percentage, or other capitals for a text."""
    if not isinstance(value, str):
        return hundredth(value) if parameter.percent else value
    said = parameter.said.strip("\"'“”‘’")
    if value == said or said == parameter.value:
        return parameter.value if value == said else value
    cases = (str.lower, str.upper, str.capitalize, str.title)
    return next((case(value) for case in cases if case(said) == parameter.value), value)
