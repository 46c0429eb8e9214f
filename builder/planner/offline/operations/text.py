"""Defines operations on text and plain lists."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from builder.planner.offline.context import open_input
from builder.planner.offline.grammar import GoalReader, SlotMatch, choices, phrase, scanner
from builder.planner.offline.operations.order import Direction
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.operations.values import current_values, in_place, of_type
from builder.planner.offline.partial_plan import PartialPlan, Term, Type, formula, literal
from builder.planner.offline.terms import bracketed, piped
from builder.planner.offline.words import listed
from contract.workflow.data_steps import ExtractPatternStep


@dataclass(frozen=True)
class TextTransform:
    name: str
    filter: str


choices(
    "treatment",
    {
        "lowercase|lower-case|lowercased|lower case": TextTransform("lowercase", "lower"),
        "uppercase|upper-case|uppercased|upper case|capitals|caps": TextTransform("uppercase", "upper"),
        "title case|title-case|titlecase"
        "|(capitalise|capitalize) [first letter of] (each|every) word [in|of]": TextTransform("title case", "title"),
        "trim|trimmed|(trim|strip) (whitespace|spaces) [from|off|around]": TextTransform("trim", "trim"),
        "(@drop|collapse) (extra|stray|double|repeated) (spaces|whitespace) [from|in]": TextTransform(
            "tidy", "squeeze"
        ),
        "slugify|[url] slug": TextTransform("slug", "slug"),
    },
)
phrase("treatments", "{treatment}")(lambda treatment: (treatment,))
phrase("treatments", "{treatment} (+|and) {treatments}")(lambda treatment, treatments: (treatment, *treatments))


@scanner("subject")
def _subject(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a text or list, by its name or as "the text"."""
    named = [(end, term) for end, term in reader.read("known", at) if term.type in ("text", "list", "any")]
    yield from named
    generic = (
        "it|them|[this|some|given] [(block|piece) of] (text|string|message|input|sentence|document|paragraph|list)"
    )
    for end, _ in reader.match(generic, at):
        if all(end != stop for stop, _ in named):
            yield from ((end, term) for term in current_values(reader.plan, "text", "list"))
            named.append((end, open_input("text")))
    yield from (fit for fit in reader.read("name", at) if all(fit[0] != stop for stop, _ in named))


def _subjects(plan: PartialPlan, subject: Term | None, *types: Type) -> list[Term]:
    return of_type([subject], *types) if subject else current_values(plan, *types)


@operation(
    "values",
    "[in] {treatments} [{subject}]",
    "(@convert|@give) {subject} [to|in|into|as] {treatments}",
    "(make|create|generate|build|@give) {treatments} (from|of|for|out of) {subject}",
    offer="Make the text lower case",
)
def treat(plan: PartialPlan, treatments: tuple[TextTransform, ...], subject: Term | None = None) -> Readings:
    for term in _subjects(plan, subject, "text", "list"):
        filters = [f"map('{t.filter}') | list" if term.type == "list" else t.filter for t in treatments]
        treated = replace(piped(term, " | ".join(filters), term.type), aliases=(treatments[-1].name,))
        yield in_place(plan, term, treated, listed([t.name for t in treatments]))


choices("unique", {"unique|distinct|different": True})
EMAIL = r"[\w.%+'-]*\w@[\w-]+(?:\.[\w-]+)+"
choices(
    "findable",
    {
        "emails|e-mails|(email|e-mail) addresses|every (email|e-mail) [address]": ("emails", EMAIL, ""),
        "[web] (links|urls)|every [http / https] (link|url)": ("links", r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']", ""),
        "numbers": ("numbers", r"(?:(?<![\w-])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?", "number"),
        "hashtags": ("hashtags", r"(?<![\w&])#\w+", ""),
        "mentions": ("mentions", r"(?<![\w.])@\w+", ""),
    },
)


@operation(
    "values",
    "(extract|pull [out]|grab|collect|find|pick out|@give) [{once:unique}] {findable} [(from|in|out of|inside)"
    " {subject}]",
    offer="Extract the email addresses from the text",
)
def extract(
    plan: PartialPlan, findable: tuple[str, str, str], subject: Term | None = None, once: bool = False
) -> Readings:
    name, pattern, conversion = findable
    for text in _subjects(plan, subject, "text") if not (plan.table and plan.steps and not subject) else ():
        id = plan.new_id(f"find {name}")
        step = ExtractPatternStep(id=id, title=f"Find the {name}", text=str(text.value), pattern=pattern)
        as_numbers = conversion and not any(
            isinstance(v, list) and v and isinstance(v[0], str) for v in plan.context.expected.values()
        )
        expression = f"{id}.matches" + " | map('replace', ',', '') | map('number') | list" * bool(as_numbers)
        found = plan.then(step, text).giving(Term(name, expression, "list"))
        yield from distinct(found) if once else [found]


@operation(
    "values",
    "(@drop|no|without|with no) (duplicates|repeats|dupes) [(from|in) {subject}]",
    "(dedupe|deduplicate) [{subject}]|each [one] [only] once|unique [ones] only",
    attaches=True,
)
def distinct(plan: PartialPlan, subject: Term | None = None) -> Readings:
    for term in _plain_lists(plan, subject):
        yield in_place(plan, term, piped(term, "unique | list", "list"), "Remove repeats")


def _plain_lists(plan: PartialPlan, subject: Term | None) -> list[Term]:
    """Returns the lists that are not tables. With no example, only an earlier clause's result can be a list."""
    lists = _subjects(plan, subject, "list") if plan.results or not plan.context.open else []
    return [term for term in lists if not any(isinstance(item, dict) for item in term.items)]


@operation("values", "@sort [{subject}] [{direction}]", "{direction}", attaches=True)
def sort_list(plan: PartialPlan, subject: Term | None = None, direction: Direction | None = None) -> Readings:
    order = "sort(reverse=true)" if direction and direction.descending else "sort"
    for term in _plain_lists(plan, subject) if not direction or direction.of != "date" else ():
        yield in_place(plan, term, piped(term, order, "list"), "Sort")


@operation("values", "@keep [@only] {subject} [that are] {op:ordering} {number}")
def filter_list(plan: PartialPlan, subject: Term, op: str, number: Term) -> Readings:
    for term in _plain_lists(plan, subject):
        kept = piped(term, f"select('{op}', {number.expression}) | list", "list")
        yield in_place(plan, term, kept, f"Keep the {term.name} {op} {number.name}")


@operation("values", "(join|combine) {parts:known+} (with|using|by|separated by) {character}")
def join_texts(plan: PartialPlan, parts: tuple[Term, ...], character: str) -> Readings:
    if len(parts) > 1 and all(part.type in ("text", "number") for part in parts):
        joined = f" ~ {literal(character).expression} ~ ".join(map(bracketed, parts))
        yield plan.computing("text", formula("", joined, "text", *parts), f"Join {listed([p.name for p in parts])}")


@operation("values", "[@work_out] {fn} ([of] {subject}|one|value)", "add {subject} up")
def sum_list(plan: PartialPlan, subject: Term | None = None, fn: str = "sum") -> Readings:
    for term in _plain_lists(plan, subject):
        yield plan.computing(fn, piped(term, fn, "number"))


@operation("values", "[@give] (count|how many|number of) [{subject}] [there (are|were)|@is found]")
def count_list(plan: PartialPlan, subject: Term | None = None) -> Readings:
    for term in _plain_lists(plan, subject):
        yield plan.computing("count", piped(term, "length", "number"), f"Count the {term.name}")


choices(
    "pieces",
    {
        "word|words": ("words", "split | length"),
        "character|characters": ("characters", "length"),
        "line|lines": ("lines", "lines | length"),
    },
)


@operation(
    "values",
    "[@work_out] ((count|how many|number of|count number of|count how many) {pieces}|{pieces} count)"
    " [[there] [are] [there] (in|of|for) {subject}|{subject} has]",
    offer="Count the words in the text",
)
def count_text(plan: PartialPlan, pieces: tuple[str, str], subject: Term | None = None) -> Readings:
    latest = [term for term in plan.values if term.type == "text"][-1:]
    for term in latest if plan.results and not subject else _subjects(plan, subject, "text"):
        counted = replace(piped(term, pieces[1], "number"), aliases=(f"{pieces[0]} count",))
        plan = plan.assuming("A word is anything between spaces." * (pieces[0] == "words"))
        yield plan.computing(pieces[0], counted, f"Count the {pieces[0]}")


@operation("values", "[word (=|is|means) anything|words are] (between|separated by|split on) (whitespace|spaces)")
def words_are_spaced(plan: PartialPlan) -> Readings:
    if any(term.name == "words" for term in plan.results):
        yield plan


choices(
    "character",
    {
        "space|spaces": " ", "comma|commas": ",", "semicolon|semicolons": ";", "underscore|underscores": "_",
        "hyphen|hyphens|dash|dashes": "-", "newline|newlines|line breaks": "\n",
    },
)  # fmt: skip
phrase("character", "{quoted}")(lambda quoted: quoted)


choices("end_part", {"first": "[:{}]", "last": "[-{}:]"})
choices("cuttable", {"characters|letters": "text", "items|values|ones": "list"})


@operation("values", "[@keep] {end_part} {count} [{type:cuttable}] [(of|from) {subject}]")
def cut(plan: PartialPlan, end_part: str, count: int, type: Type = "list", subject: Term | None = None) -> Readings:
    terms = _subjects(plan, subject, "text") if type == "text" else _plain_lists(plan, subject)
    for term in terms if count else ():
        kept = formula("", bracketed(term) + end_part.format(count), type, term)
        yield in_place(plan, term, kept, f"Keep {count} of the {term.name}")


@operation("values", "split [{subject}] (on|by|at) [each|every] {character}")
def split_text(plan: PartialPlan, character: str, subject: Term | None = None) -> Readings:
    for term in _subjects(plan, subject, "text") if character else ():
        pieces = piped(term, f"split({literal(character).expression})", "list")
        yield in_place(plan, term, pieces, f"Split the {term.name}")


@operation("values", "(join|combine) {subject} (with|using|by) {character}")
def join_list(plan: PartialPlan, character: str, subject: Term) -> Readings:
    spaced = character in ",;" and any(f"{character} " in str(value) for value in plan.context.expected.values())
    for term in _plain_lists(plan, subject):
        joined = piped(term, f"join({literal(character + ' ' * spaced).expression})", "text")
        yield in_place(plan, term, joined, f"Join the {term.name}")


@operation(
    "values",
    "(replace|swap) [every] {old:character} (with|by|for) {new:character} [in {subject}]",
    "replace {old:character} in {subject} (with|by) {new:character}",
)
def replace_text(plan: PartialPlan, old: str, new: str, subject: Term | None = None) -> Readings:
    for term in _subjects(plan, subject, "text"):
        replaced = piped(term, f"replace({literal(old).expression}, {literal(new).expression})", "text")
        yield in_place(plan, term, replaced, f"Replace {old}")
