"""Defines the slots for a model step's text and instructions. `model_fallback` handles goals that say more."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from builder.planner.offline.context import open_input
from builder.planner.offline.example_files import is_document
from builder.planner.offline.grammar import GoalReader, SlotMatch, choices, phrase, scanner
from builder.planner.offline.partial_plan import Term
from builder.planner.offline.terms import PROSE, RESERVED, is_prose, word_runs
from builder.planner.offline.words import FILLERS, SENTENCE_ENDS, SEPARATORS, Token, name_match, singular

NO_MODEL = (
    "((no|without [using]|(dont|do not|never) use) [any] (ai|llm|llms|model|models|chatgpt|gpt) [needed|involved])"
)
KEYWORDS = "keyword|keywords|regex|contains|contain|containing|mentions|mention|(has|have|includes) (word|words)"
ONE_TEXT = ("notes", "minutes")
ACTIONS = frozenset(
    """send post email mail notify alert save store upload forward call ping print pay count summarise summarize
    translate draft write reply extract classify route assign escalate archive close log wait ask retry flag total
    group create update""".split()  # noqa: SIM905
)
LANGUAGES = """arabic bengali chinese czech danish dutch english finnish french german greek hebrew hindi hungarian
indonesian italian japanese korean mandarin norwegian polish portuguese romanian russian spanish swahili swedish thai
turkish ukrainian urdu vietnamese"""


@dataclass(frozen=True)
class TextSource:
    """The texts or columns that a model reads. If there are none, it reads whatever the goal is about."""

    terms: tuple[Term, ...] = ()
    named: bool = True


def says(reader: GoalReader, wording: str) -> bool:
    """Checks whether the wording appears anywhere in the goal."""
    return any(reader.match(wording, at) for at in range(len(reader.tokens)))


def _is_csv(text: str) -> bool:
    head, *lines = text.strip().splitlines() or [""]
    return any(head.strip(mark).count(mark) and lines and all(mark in line for line in lines) for mark in ",;\t")


def is_readable(term: Term) -> bool:
    """Checks whether a term is a text or a list of texts, and not a table."""
    texts = all(item is None or (isinstance(item, str) and not _is_csv(item)) for item in term.items)
    return is_document(term) or (texts and term.type in ("text", "list", "any"))


@scanner("source")
def _source(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    found = list(_sources(reader, at))
    return iter(found if found and not says(reader, NO_MODEL) else ())


def _sources(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    plan = reader.plan
    yield from (
        (end, TextSource(named=False)) for end, _ in reader.match("it|this|them|these|each [one]|every one", at)
    )
    kinds = "support|customer|incoming|meeting|product|news|blog|user|bug|survey|job"
    for start, _ in reader.match(f"[this|these|each|every|some] [list of] [{kinds}]", at):
        known = [(end, term) for end, term in reader.read("known", start) if is_readable(term)]
        for end, term in known:
            yield from (
                (stop, TextSource((term,)))
                for stop, _ in reader.match("[column|field|text] [(of|for|in) (each|every) {_rows}]", end)
            )
        for end, word in list(word_runs(reader, start))[:1] if start < len(reader.tokens) and not known else ():
            word, each = word.lower(), any(token.key in ("each", "every") for token in reader.tokens[at:start])
            in_use = plan.table and not (plan.context.open and plan.table.reader)
            if (in_use and reader.read("rows", start)) or (word in ("text", "input") and not plan.context.open):
                yield end, TextSource()
            elif singular(word) in PROSE and reader.invent and (column := reader.invent(word)).in_row:
                if not (plan.rows.reader or name_match(word, plan.rows.name)):
                    yield end, TextSource((column,))
                for stop, _ in reader.match("column|(of|for|in) (each|every) row", end):
                    yield stop, TextSource((column,))
            elif singular(word) in PROSE and reader.invent:
                many = each or (singular(word) != word and word not in ONE_TEXT)
                name = word + "s" * (many and singular(word) == word and word != "feedback")
                yield end, TextSource(tuple(filter(None, [open_input(name).typed("list" if many else "text")])))
            elif singular(word) in PROSE and not in_use and sum(map(is_prose, plan.context.given_values)) == 1:
                yield end, TextSource()


@scanner("unkeyed")
def _unkeyed(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a source only if the goal gives no keywords, since keywords make a model unnecessary."""
    return iter(found if (found := reader.read("source", at)) and not says(reader, KEYWORDS) else ())


def _spoken(slot: str, wording: str) -> None:
    """Registers a slot whose value is the matched words themselves."""

    @scanner(slot)
    def scan(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
        if reader.tokens[at].key not in FILLERS:
            yield from ((end, reader.said(at, end)) for end, _ in reader.match(wording, at))


_spoken("language", "|".join(LANGUAGES.split()))
_spoken(
    "quality",
    "short|brief|quick|concise|polite|friendly|formal|informal|casual|professional|warm|kind|catchy|simple|plain"
    "|helpful|apologetic|funny|one-line|one-sentence|thank-you|thank you|follow-up|product",
)
_spoken(
    "manner",
    "(in|into|as|to|of|with) [under|at most|no more than|less than|about] [{count}|few|single] [{quality}]"
    " (sentence|sentences|line|lines|words|characters|paragraph|paragraphs|bullets|bullet points) [or less|max|each]"
    "|(in|with) {quality+} (tone|style|way|language|english|words)|in {language}|briefly|politely",
)
_spoken(
    "writing",
    "[{quality} [and|,]] [{quality}] (reply|replies|response|responses|answer|email|title|headline|subject line"
    "|description|tweet|blog post|poem|apology|note|letter)",
)


@scanner("manner")
def _purpose(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches the purpose of a text, up to the end of the clause."""
    if reader.match("thanking|apologising|apologizing|explaining|asking|declining|offering|focusing on", at):
        end = next((i for i in range(at, len(reader.tokens)) if reader.tokens[i].key in SEPARATORS), len(reader.tokens))
        if all(token.kind in ("word", "number") for token in reader.tokens[at:end]):
            yield end, reader.said(at, end)


phrase("manners", "{manner}")(lambda manner: manner)
phrase("manners", "{manner} [,|and] {manners}")(lambda manner, manners: f"{manner}, {manners}")


def _is_plain(tokens: list[Token]) -> bool:
    keys = [token.key for token in tokens[tokens[0].key == "not" :]]
    return 0 < len(keys) <= 3 and not RESERVED & {*keys} and (keys[0] not in ACTIONS or len(keys) == 1)


@scanner("item")
def _item(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches the name of a class or field. `email` is one, but `email me` and `notify sales` are actions."""
    for end, said in word_runs(reader, at):
        if reader.tokens[at].kind == "quoted":
            if re.fullmatch(r"[^\s{}]([^{}]{0,60}[^\s{}])?", said):
                yield end, said
        elif _is_plain(reader.tokens[at:end]) and (said.lower() not in ACTIONS or not reader.match("me|us", end)):
            yield end, said


@scanner("class")
def _class(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    yield from (fit for fit in reader.read("item", at) if reader.tokens[at].key not in ACTIONS)


phrase("leading", "{only:class}")(lambda only: (only,))
phrase("leading", "{first:class} (,|/) {leading}")(lambda first, leading: (first, *leading))
phrase("classes", "{leading} [,] (or|and) {last:class}")(lambda leading, last: (*leading, last))
phrase("classes", "{first:class} or {classes}")(lambda first, classes: (first, *classes))
phrase("classes", "{only:class} or not")(lambda only: (only, f"not {only}"))


@scanner("classes")
def _bare_classes(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a list of classes with no "or", which must end its sentence or be joined by slashes."""
    for end, names in reader.read("leading", at):
        ends = end == len(reader.tokens) or reader.tokens[end].key in SENTENCE_ENDS | {")", ";"}
        if len(names) > 1 and (ends or all(token.key != "," for token in reader.tokens[at:end])):
            yield end, names


@scanner("unsaid")
def _unsaid(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches no words, and takes the source from an earlier clause."""
    if reader.plan.topic:
        yield at, TextSource(named=False)


choices("together", {"together|as whole|overall|(in|into) one (summary|digest)": True})
choices("feeling", {name: name for name in ("sentiment", "tone", "urgency", "priority", "topic", "intent")})


def names_no_classes(clause: str) -> bool:
    """Checks whether a clause asks to route or classify texts without naming the classes."""
    nouns = "|".join(["it", "them", "these", "each", "one", *(f"{noun}s?" for noun in PROSE)])
    verbs = "route|triage|classify|categori[sz]e"
    aspect = r"(by|based on|to the (right|correct|appropriate|best)) (?!keyword)\w+"
    return bool(re.fullmatch(rf"(\w+ ){{0,3}}({verbs})( \w+){{0,2}} ({nouns})( {aspect})?", clause, re.I))
