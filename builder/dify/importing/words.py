"""Names for steps, cases and variables, made from titles."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from contract.workflow.placeholders import BROKEN
from contract.workflow.templates import FUNCTIONS
from contract.workflow.validate import RESERVED

LONGEST = 40
WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,79}")
TAKEN_IDS = (*RESERVED, *FUNCTIONS, "chat", "sys", "env", "conversation", "context", BROKEN)
BY_TYPE = {
    "if-else": "choose",
    "template-transform": "template",
    "http-request": "request",
    "variable-aggregator": "merge",
    "variable-assigner": "merge",
    "assigner": "assign",
    "iteration": "each",
    "loop": "repeat",
    "loop-end": "leave_loop",
    "list-operator": "pick",
    "question-classifier": "classify",
    "parameter-extractor": "extract",
    "document-extractor": "read_document",
    "knowledge-retrieval": "search",
}


def word_of(title: str) -> str:
    """Empty if the title has no Latin word."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())
    return "_".join(words).lstrip("0123456789_")[:LONGEST].rstrip("_")


class Words:
    """Gives out names, each once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def new(self, wanted: str, fallback: str = "value") -> str:
        stem = wanted if WORD.fullmatch(wanted) else word_of(wanted) or fallback
        unnumbered = re.sub(r"(?<=.)_[0-9]+$", "", stem)[:70]
        names = (stem if number == 1 else f"{unnumbered}_{number}" for number in count(1))
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name

    def for_step(self, title: str, type: str, tool: str = "") -> str:
        """A Latin word or two in a title of another script says little without the type."""
        word, kind = word_of(title), word_of(tool) or BY_TYPE.get(type) or word_of(type) or "step"
        is_scrap = any(c.isalpha() and not word_of(c) for c in title) and not word.startswith(kind)
        if not word or word in TAKEN_IDS or word in kind.split("_"):
            return self.new(kind)
        return self.new(f"{kind}_{word}" if is_scrap else word)
