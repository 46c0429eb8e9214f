"""Scene-setting and headings: the only words that a plan may pass over, and then it says so."""

import re

from builder.planner.offline.sketch import Sketch
from builder.planner.offline.words import SENTENCE_ENDS, Token, singular, stems

SCENE = re.compile(r"(i|we) (have|run|manage|own|work|sell|am|\w+ed)\b|(im|ive got|weve got) ")
LONGEST_HEADING = 8
LONGEST_TITLE = 3
SIGNALS = frozenset(
    """
    no not never none nothing dont doesnt isnt arent cant wont without except unless only just but if when must
    should always every each all any both either over under above below more less least most than before after until
    first last need needs want wants like please so sometimes often usually ignore skip drop remove exclude keep
    sort send email mail post notify call pay delete save store upload print tell summarise summarize translate
    classify draft write round half double per include includes including count counts mean means use uses
    """.split()  # noqa: SIM905
)
"""A sentence with one of these may hold a rule or a wish."""
HEADINGS = frozenset(["list", "report", "scoring", "export", "sheet", "rule", "calculator", "conversion"])


def background_end(tokens: list[Token], at: int, sketch: Sketch) -> int:
    """Where the opening remark or heading at `at` ends, if that is what it is; otherwise 0.

    It must come before any instruction, and there must be an example to bear out the rest.
    """
    world = sketch.world
    if sketch.clauses or not world.expected or (at and tokens[at - 1].key not in SENTENCE_ENDS | {":"}):
        return 0
    end = next((i for i in range(at, len(tokens)) if tokens[i].key in SENTENCE_ENDS | {":"}), None)
    if end is None:
        return 0
    keys = [token.key for token in tokens[at:end]]
    keys = keys[1:] if keys[:1] == ["like"] else keys
    words = {singular(key) for key in keys}
    terms = [*world.given_values, *(term for table in world.given_tables for term in table.columns)]
    cells = {cell.lower() for term in terms for cell in term.samples if isinstance(cell, str) and len(cell) > 2}
    if SIGNALS & {*keys} or cells & {*keys} or any(token.kind not in ("word", "mark") for token in tokens[at:end]):
        return 0
    names = {word for name in (*world.expected, *world.given()) for word in stems(name)}
    short = len(keys) <= (LONGEST_HEADING if tokens[end].key == ":" else LONGEST_TITLE)
    is_title = words & HEADINGS or (tokens[end].key == ":" and len(keys) <= LONGEST_TITLE)
    is_heading = short and ((words & names and is_title) or "vlookup" in words)
    return end if SCENE.match(" ".join(keys)) or is_heading else 0
