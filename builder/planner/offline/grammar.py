"""Defines the grammar's notation, and a matcher that finds every way in which tokens fit a wording.

In a wording, `(a|b c)` is a choice, `[a]` is optional, `@keep` is an entry of `SYNONYMS`, `{column}` is a slot,
`{by:column}` is a slot under another name, and `{columns:column+}` is a list of them. `{_rows}` is a slot that must
fit, but whose value is not needed. `LP` and `RP` are brackets, and `NL` is a line break.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias, TypeVar

from builder.planner.offline.partial_plan import PartialPlan, Term
from builder.planner.offline.words import FILLERS, Token

SYNONYMS = {
    "give": "[(i|we) [just|only]] (collect|give [back]|return|output|show|list|tell|get|report|want|need|would like"
    "|id like) [back] [list of]",
    "work_out": "(work out|calculate|compute|figure out|find [out]|determine|what is|whats|@give)",
    "keep": "[only|just] (keep|select|find|pick [out]|take|include|filter [to|for|down to]|pull out|@give)",
    "drop": "(drop|remove|delete|discard|exclude|skip|ignore|omit|(throw|leave|filter|take|strip|weed) out"
    "|throw away|get rid of|(dont|do not) (include|count|keep))",
    "without": "(excluding|ignoring|skipping|omitting|without|except [for]|leaving out|not counting|apart from)",
    "only": "(only|just)",
    "is": "((is|are) [still]|was|were|got|has been|have been)",
    "isnt": "(@is not|isnt|arent|wasnt|werent|not)",
    "where": "(where|whose|with|that|which|who|when|if|having|(that|which|who) (have|has)|for which|from|in|on"
    "|of|for|worth)",
    "if": "(if|when|whenever|where|for)",
    "per": "(per|by|for each|for every|in each|of each|from each|[grouped|broken down|split] by)",
    "sort": "(sort|sorted|order|ordered|rank|ranked|arrange)",
    "them": "(them|it|rest|those|these|everything|(result|results)|whats left|what is left)",
    "becomes": "(->|=|:|is|are|means|gets|get|gives|becomes|goes to|go to|should be|will be)",
    "otherwise": "(otherwise|else|or else|if not|(everyone|everything|anything|anyone|everybody) else|rest|others)",
    "convert": "(turn|convert|change|transform|make|parse|export|write|save|put)",
    "any_case": "((ignoring|ignore|regardless of|in any|any|whatever) (case|capitals|capitalisation|capitalization)"
    "|case-insensitive|case-insensitively|case insensitive|(case|capitals) (doesnt|dont|does not|do not) matter)",
}
MAX_FILLERS = 4
WORDLESS = ("unsaid", "result_so_far")
"""These slots take no token, so they can match at the very end."""
LIST_JOINERS = ((",", "and"), (",",), ("and",))

SlotMatch: TypeAlias = tuple[int, Any]
Bound: TypeAlias = dict[str, Any]
Scanner: TypeAlias = Callable[["GoalReader", int], Iterable[SlotMatch]]
Build = TypeVar("Build", bound=Callable[..., Any])


@dataclass(frozen=True)
class SlotRef:
    name: str
    slot: str
    many: bool

    def bind(self, bound: Bound, value: Any) -> Bound:
        return bound if self.name.startswith("_") else {**bound, self.name: value}


WordingParts: TypeAlias = tuple["str | SlotRef | list[WordingParts]", ...]
"""Words, slots and choices, in order."""

WORDINGS: list[str] = []
"""The wordings of every phrase and operation."""
SLOTS: dict[str, list[Scanner]] = defaultdict(list)


def scanner(slot: str) -> Callable[[Build], Build]:
    """Registers a function that fills a slot from the tokens. It yields the end and the value of each match."""

    def register(scan: Build) -> Build:
        SLOTS[slot].append(scan)
        return scan

    return register


def phrase(slot: str, *wordings: str) -> Callable[[Build], Build]:
    """Registers wordings for a slot. The function takes the wording's slots, and returns the value or None."""

    def register(build: Build) -> Build:
        def scan(reader: "GoalReader", at: int) -> Iterator[SlotMatch]:
            for wording in wordings:
                for end, bound in reader.match(wording, at):
                    if (value := build(**bound)) is not None:
                        yield end, value

        SLOTS[slot].append(scan)
        WORDINGS.extend(wordings)
        return build

    return register


def choices(slot: str, values: Mapping[str, Any]) -> None:
    """Registers a fixed value for each wording of a slot."""
    for wording, value in values.items():
        phrase(slot, f"({wording})")(lambda value=value: value)


@cache
def compiled(wording: str) -> WordingParts:
    while "@" in wording:
        wording = re.sub(r"@(\w+)", lambda found: f"({SYNONYMS[found[1]]})", wording)
    pieces = iter(re.findall(r"[()\[\]|]|[^\s()\[\]|]+", wording))

    def options() -> list[WordingParts]:
        runs: list[WordingParts] = [()]
        for piece in pieces:
            if piece in ")]":
                break
            if piece == "|":
                runs.append(())
            elif piece in "([":
                runs[-1] += ([*options(), ()] if piece == "[" else options(),)
            elif piece.startswith("{"):
                name, _, slot = piece.strip("{+}").partition(":")
                runs[-1] += (SlotRef(name, slot or name.removeprefix("_"), "+" in piece),)
            else:
                runs[-1] += ({"LP": "(", "RP": ")", "NL": "\n"}.get(piece, piece),)
        return runs

    return (options(),)


@dataclass
class GoalReader:
    """Reads one goal with the names that are known at one point of a plan."""

    tokens: list[Token]
    plan: PartialPlan
    terms: tuple[Term, ...] = ()
    invent: Callable[[str], Term] | None = None
    """If there is no example, this creates the column or input that an unknown name refers to."""
    _found: dict[tuple[str, int], list[SlotMatch]] = field(default_factory=dict)
    _words: dict[int, dict[str, list[int]]] = field(default_factory=dict)

    def match(self, wording: str, at: int) -> list[tuple[int, Bound]]:
        return self._run(compiled(wording), at, {})

    def read(self, slot: str, at: int) -> list[SlotMatch]:
        if (slot, at) not in self._found:
            found = self._found[slot, at] = []
            for start in (at,) if slot in WORDLESS else self._starts(at):
                for scan in SLOTS[slot]:
                    found += [fit for fit in _distinct(scan(self, start)) if fit not in found]
        return self._found[slot, at]

    def said(self, start: int, end: int) -> str:
        return " ".join(token.text for token in self.tokens[start:end])

    def _starts(self, at: int) -> range:
        """Returns this position, and the position after each filler word."""
        end = at
        while end < min(at + MAX_FILLERS, len(self.tokens)) and self.tokens[end].key in FILLERS:
            end += 1
        return range(at, min(end + 1, len(self.tokens)))

    def _words_at(self, at: int) -> dict[str, list[int]]:
        """Maps the words that can be read here to the positions where they end."""
        if at not in self._words:
            words = self._words[at] = {}
            for start in self._starts(at):
                words.setdefault(self.tokens[start].key, []).append(start + 1)
        return self._words[at]

    def _choose(self, options: list[WordingParts], at: int, bound: Bound) -> Iterator[tuple[int, Bound]]:
        words = self._words_at(at)
        for option in options:
            if not option or not isinstance(option[0], str) or option[0] in words:  # Most fail at their first word.
                yield from self._run(option, at, bound)

    def _run(self, run: WordingParts, at: int, bound: Bound) -> list[tuple[int, Bound]]:
        fits = [(at, bound)]
        for part in run:
            if isinstance(part, str):
                fits = [(end, b) for at, b in fits for end in self._words_at(at).get(part, ())]
            elif isinstance(part, SlotRef):
                read = self._list if part.many else self.read
                fits = [(end, part.bind(b, value)) for at, b in fits for end, value in read(part.slot, at)]
            else:
                fits = _distinct(fit for at, b in fits for fit in self._choose(part, at, b))
            if not fits:
                break
        return fits

    def _list(self, slot: str, at: int) -> list[SlotMatch]:
        lists: list[SlotMatch] = [(end, (value,)) for end, value in self.read(slot, at)]
        for end, values in lists:  # The list grows during the loop.
            for joiner in LIST_JOINERS:
                if tuple(token.key for token in self.tokens[end : end + len(joiner)]) == joiner:
                    more = self.read(slot, end + len(joiner))
                    lists += [(stop, (*values, value)) for stop, value in more if value not in values]
            self.plan.context.count_step()
        return lists


def _distinct(fits: Iterable[SlotMatch]) -> list[SlotMatch]:
    kept: list[SlotMatch] = []
    for fit in fits:
        if fit not in kept:
            kept.append(fit)
    return kept
