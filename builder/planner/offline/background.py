"""Remarks and headings that can hold no rule: the only words that a plan may pass over, and then it says so."""

import re
from collections.abc import Iterator

from builder.planner.offline.grammar import Found, Reader, scanner
from builder.planner.offline.terms import RECORDS, RESERVED
from builder.planner.offline.words import SENTENCE_ENDS, singular, stems

SPEAKER = re.compile(
    r"((i|we) (run|own|manage|teach|sell|write|work (at|in|for|as))( an?)?|(im|i am|were|we are) an?)"
    r"(?P<free>( \w+){1,3})"
)
DATA = re.compile(
    r"((i|we|ive|weve) (have|got|get|keep|exported|export|pasted|paste)|heres|(here|this|these) (is|are))"
    r"(?P<named>( \S+)+?)( from (my|our|a)(?P<free>( \w+){1,2}?))?( (every|each) (day|week|month))?"
)
HEADINGS = ("report", "rule", "calculator", "conversion", "scoring")
DATA_WORDS = "csv json list file sheet spreadsheet table export data text row column"
NEUTRAL = (*stems(f"a an the my our some of with and in as got {DATA_WORDS}"), *HEADINGS)
LONGEST_HEADING = 3


@scanner("background")
def _background(reader: Reader, at: int) -> Iterator[Found]:
    """Who is speaking, or what the example shows anyway. Any other sentence may be a rule, and is asked about."""
    world, tokens = reader.sketch.world, reader.tokens
    end = next((i for i in range(at, len(tokens)) if tokens[i].key in SENTENCE_ENDS | {":"}), at)
    said = " ".join(token.key for token in tokens[at:end])
    if not said or any(token.kind not in ("word", "mark") for token in tokens[at:end]):
        return
    terms = [*world.given_values, *(term for table in world.given_tables for term in table.columns)]
    names = {*NEUTRAL, *(word for name in (*world.expected, *(term.name for term in terms)) for word in stems(name))}
    cells = {
        word[:4] for term in terms for cell in term.samples if len(str(cell)) < 30 for word in stems(str(cell).lower())
    }
    if found := SPEAKER.fullmatch(said) or DATA.fullmatch(said):
        named, free = found.groupdict().get("named", ""), found["free"] or ""
    elif (tokens[end].key == ":" or singular(tokens[end - 1].key) in HEADINGS) and not world.open:
        # With no rows, a short heading has nothing to pick out.
        named, free = ("", said) if end - at <= LONGEST_HEADING and not world.given_tables else (said, "")
    else:
        return
    telling = [word for word in stems(free) if word[:4] in cells or word in RESERVED - {"small", "big", "large"}]
    if set(stems(named)) <= names | RECORDS and not telling:
        yield end, reader.said(at, end)
