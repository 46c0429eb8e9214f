"""Operations on single values: formulas, text and plain lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from builder.planner.offline.grammar import Found, Reader, choices, phrase, scanner
from builder.planner.offline.operations.rows import Direction
from builder.planner.offline.operations.table import Readings, operation
from builder.planner.offline.sketch import INPUTS, Sketch, Term, Type, formula, literal
from builder.planner.offline.terms import arithmetic, bracketed, closest, rounded
from builder.planner.offline.words import likeness, listed
from builder.planner.offline.world import open_input
from contract.workflow.data_steps import ExtractPatternStep, TemplateStep

choices("type", {"number|numbers": "number", "text|string": "text", "list": "list"})
phrase("input", "{name}")(lambda name: name if name.expression.startswith(INPUTS) else None)
phrase("input", "{type} (called|named) {name:input}")(lambda type, name: name.typed(type))


@operation(
    "values",
    "(input|inputs) [:|is|are] {inputs:input+}",
    "(take|takes|given|from|i (give|enter|type in) [you|it]) {inputs:input+} [as (input|inputs)]",
)
def declare(sketch: Sketch, inputs: tuple[Term, ...]) -> Readings:
    if not sketch.steps:
        yield sketch.using(*inputs).but(
            values=(*sketch.values, *(term for term in inputs if term not in sketch.values))
        )


@operation(
    "values",
    "[@work_out] {label} (=|:|is|equals|as|, which is) {formula}",
    "@work_out {label} LP {formula} RP",
    "[@work_out] {formula} [(as|and call it) {label}]",
    offer="Work out … = …",
)
def work_out(sketch: Sketch, formula: Term, label: str = "result") -> Readings:
    if not formula.literal and " " in formula.expression:
        yield sketch.computing(label, formula)


VERBS = {
    "multiply {a:operand} (by|and|with) {b:sum}": "{} * {}",
    "multiply {a:operand} by {b:percent}": "{} * {}",
    "divide {a:operand} by {b:sum}": "{} / {}",
    "(split|share) {a:operand} [evenly|equally] (between|among|by|across) [number of] {b:name} [evenly|equally]": "{} / {}",
    "add {b:sum} (to|and) {a:operand}": "{} + {}",
    "(subtract|deduct|take) {b:sum} (from|off) {a:operand}": "{} - {}",
    "add {b:percent} [vat|tax|tip|markup|sales tax] to {a:operand}": "{} * (1 + {})",
    "(increase|raise) {a:operand} by {b:percent}": "{} * (1 + {})",
    "(take {b:percent} off|apply {b:percent} discount to) {a:operand}": "{} * (1 - {})",
    "(reduce|discount|decrease) {a:operand} by {b:percent}": "{} * (1 - {})",
}
phrase("operand", "{term:sum}")(lambda term: term)


@scanner("operand")
def _it(reader: Reader, at: int) -> Iterator[Found]:
    if reader.tokens[at].key in ("it", "that"):
        yield from ((at + 1, term) for term in _in_hand(reader.sketch, "number"))


for _wording, _shape in VERBS.items():
    phrase("worked", _wording)(lambda a, b, shape=_shape: arithmetic(shape, a, b))


@operation("values", "{worked} [to get {label}]")
def work_in_words(sketch: Sketch, worked: Term, label: str = "result") -> Readings:
    yield from work_out(sketch, worked, label)


def _in_hand(sketch: Sketch, *types: Type) -> list[Term]:
    """What "it" means: the latest result, or else an input of that type."""
    if sketch.results:
        return [term for term in sketch.results[-1:] if term.type in types]
    found = [fit for term in sketch.values if (fit := term if term.type in types else term.typed(types[0]))]
    return found or ([open_input(types[0]).typed(types[0]) or open_input(types[0])] if sketch.world.open else [])


UNITS = {  # each as its quantity, and the factor and offset that give that quantity's base unit
    "celsius|centigrade|° c": ("temperature", 1, 0),
    "fahrenheit|° f": ("temperature", 1.8, 32),
    "km|kilometres|kilometers": ("length", 0.001, 0),
    "metres|meters": ("length", 1, 0),
    "cm|centimetres|centimeters": ("length", 100, 0),
    "miles": ("length", "1 / 1609.344", 0),
    "feet": ("length", "1 / 0.3048", 0),
    "inches": ("length", "1 / 0.0254", 0),
    "kg|kilos|kilograms": ("mass", 1, 0),
    "grams": ("mass", 1000, 0),
    "pounds|lb|lbs": ("mass", "1 / 0.45359237", 0),
    "hours": ("time", 1, 0),
    "minutes": ("time", 60, 0),
    "seconds": ("time", 3600, 0),
}
choices("unit", {f"[degrees] ({wording})": (wording.split("|")[0], *unit) for wording, unit in UNITS.items()})
Unit = tuple[str, str, object, int]


@operation(
    "values",
    "[@convert] [temperature|distance|length|weight|{known}] [from|in] {source:unit} (to|into|->) {target:unit}",
)
def convert_units(sketch: Sketch, source: Unit, target: Unit, known: Term | None = None) -> Readings:
    unnamed = [open_input(source[0])] if sketch.world.open and not sketch.values else _in_hand(sketch, "number")
    start = f"({{}} - {source[3]})" if source[3] else "{}"
    shape = start + f" / ({source[2]})" * (source[2] != 1) + f" * {target[2]}" * (target[2] != 1)
    for term in ([known] if known else unnamed) if source[1] == target[1] else ():
        if converted := arithmetic(shape.replace("* 1 /", "/") + f" + {target[3]}" * bool(target[3]), term):
            yield sketch.computing(target[0], converted, f"Convert to {target[0]}")


@operation("values", "[round|rounded] [{known}|result] {rounding}", attaches=True, offer="Round to … decimals")
def round_result(sketch: Sketch, rounding: int, known: Term | None = None) -> Readings:
    for term in [known] if known else _in_hand(sketch, "number"):
        if result := rounded(term, rounding):
            yield _in_place(sketch, term, result, f"Round to {rounding} decimals")


def _in_place(sketch: Sketch, old: Term, new: Term, title: str) -> Sketch:
    """With a result that takes the place of the value that it was made from."""
    return sketch.but(results=tuple(term for term in sketch.results if term != old)).computing(old.name, new, title)


@operation("values", "(@give|include) [@only] {wanted:known+} [too|as well|only]", offer="Give me the …")
def give(sketch: Sketch, wanted: tuple[Term, ...]) -> Readings:
    if sketch.steps and not any(
        likeness(term.name, table.name) for term in wanted for table in sketch.world.given_tables
    ):
        for term in wanted:
            sketch = sketch.giving(term)
        yield sketch.but(wanted=(*sketch.wanted, *wanted))


@operation("values", "[@work_out] [{wanted:known} and] total [to pay|due|cost|price]")
def total_of_both(sketch: Sketch, wanted: Term | None = None) -> Readings:
    """A bare "total" after one charge was worked out from one amount; only an example can bear that out."""
    numbers = [term for term in sketch.values if term.type == "number"]
    if len(numbers) == 2 and len(sketch.results) == 1 and sketch.world.expected and not closest("total", sketch.values):
        total = arithmetic("{} + {}", *numbers)
        if total and wanted in (None, *sketch.results):
            yield sketch.computing("total", total).assuming(f"The total is {total.name}.")


@dataclass(frozen=True)
class Treatment:
    name: str
    filter: str


choices(
    "treatment",
    {
        "lowercase|lower-case|lowercased|lower case": Treatment("lowercase", "lower"),
        "uppercase|upper-case|uppercased|upper case|capitals|caps": Treatment("uppercase", "upper"),
        "title case|title-case|titlecase|capitalise each word|capitalize each word": Treatment("title case", "title"),
        "trim|trimmed|(trim|strip) (whitespace|spaces) [from|off|around]": Treatment("trim", "trim"),
        "slugify|[url] slug": Treatment("slug", "slug"),
    },
)
phrase("treatments", "{treatment}")(lambda treatment: (treatment,))
phrase("treatments", "{treatment} (+|and) {treatments}")(lambda treatment, treatments: (treatment, *treatments))


@scanner("subject")
def _subject(reader: Reader, at: int) -> Iterator[Found]:
    """A text or list, by its name or as "the text"."""
    named = [(end, term) for end, term in reader.read("known", at) if term.type in ("text", "list", "any")]
    yield from named
    generic = (
        "it|them|[this|some|given] [(block|piece) of] (text|string|message|input|sentence|document|paragraph|list)"
    )
    for end, _ in reader.match(generic, at):
        if all(end != stop for stop, _ in named):
            yield from ((end, term) for term in _in_hand(reader.sketch, "text", "list"))
            named.append((end, open_input("text")))
    yield from (fit for fit in reader.read("name", at) if all(fit[0] != stop for stop, _ in named))


def _subjects(sketch: Sketch, subject: Term | None, *types: Type) -> list[Term]:
    found = [subject] if subject else _in_hand(sketch, *types)
    return [fit for term in found if (fit := term if term.type in types else term.typed(types[0]))]


@operation(
    "values",
    "[in] {treatments} [{subject}]",
    "(@convert|@give) {subject} [to|in|into|as] {treatments}",
    "(make|create|generate|build|@give) {treatments} (from|of|for|out of) {subject}",
    offer="Make the text lower case",
)
def treat(sketch: Sketch, treatments: tuple[Treatment, ...], subject: Term | None = None) -> Readings:
    for term in _subjects(sketch, subject, "text", "list"):
        filters = [f"map('{t.filter}') | list" if term.type == "list" else t.filter for t in treatments]
        treated = formula(term.name, " | ".join([bracketed(term), *filters]), term.type, term)
        yield _in_place(
            sketch, term, replace(treated, aliases=(treatments[-1].name,)), listed([t.name for t in treatments])
        )


choices(
    "findable",
    {
        "emails|e-mails|(email|e-mail) addresses|every (email|e-mail) [address]": (
            "emails",
            r"[\w.%+'-]*\w@[\w-]+(?:\.[\w-]+)+",
            "",
        ),
        "[web] (links|urls)|every [http / https] (link|url)": ("links", r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']", ""),
        "numbers": ("numbers", r"(?:(?<![\w-])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?", "number"),
        "hashtags": ("hashtags", r"(?<![\w&])#\w+", ""),
        "mentions": ("mentions", r"(?<![\w.])@\w+", ""),
    },
)


@operation(
    "values",
    "(extract|pull [out]|grab|collect|find|pick out|@give) [{once:unique}] {findable} [(from|in|out of|inside) {subject}]",
    offer="Extract the email addresses from the text",
)
def extract(
    sketch: Sketch, findable: tuple[str, str, str], subject: Term | None = None, once: bool = False
) -> Readings:
    name, pattern, conversion = findable
    for text in _subjects(sketch, subject, "text") if not (sketch.table and sketch.steps and not subject) else ():
        id = sketch.new_id(f"find {name}")
        step = ExtractPatternStep(id=id, title=f"Find the {name}", text=str(text.value), pattern=pattern)
        as_numbers = conversion and not any(
            isinstance(v, list) and v and isinstance(v[0], str) for v in sketch.world.expected.values()
        )
        expression = f"{id}.matches" + " | map('replace', ',', '') | map('number') | list" * bool(as_numbers)
        found = sketch.then(step, text).giving(Term(name, expression, "list"))
        yield from distinct(found) if once else [found]


choices("unique", {"unique|distinct|different": True})


@operation(
    "values",
    "(@drop|no|without|with no) (duplicates|repeats|dupes) [(from|in) {subject}]",
    "(dedupe|deduplicate) [{subject}]|each [one] [only] once|unique [ones] only",
    attaches=True,
)
def distinct(sketch: Sketch, subject: Term | None = None) -> Readings:
    for term in _plain_lists(sketch, subject):
        yield _in_place(sketch, term, formula("", f"{bracketed(term)} | unique | list", "list", term), "Remove repeats")


def _plain_lists(sketch: Sketch, subject: Term | None) -> list[Term]:
    """Lists of rows have the table operations; with no example, a list is one that an earlier clause made."""
    lists = _subjects(sketch, subject, "list") if sketch.results or not sketch.world.open else []
    return [t for t in lists if not any(isinstance(item, dict) for s in t.samples if isinstance(s, list) for item in s)]


@operation("values", "@sort [{subject}] [{direction}]", "{direction}", attaches=True)
def sort_list(sketch: Sketch, subject: Term | None = None, direction: Direction | None = None) -> Readings:
    order = "sort(reverse=true)" if direction and direction.descending else "sort"
    for term in _plain_lists(sketch, subject) if not direction or direction.of != "date" else ():
        yield _in_place(sketch, term, formula("", f"{bracketed(term)} | {order}", "list", term), "Sort")


LIST_SUMS = {"sum": "{} | sum", "min": "{} | min", "max": "{} | max", "average": "({0} | sum) / ({0} | length)"}


@operation("values", "[@work_out] {fn} [of] {subject}", "add {subject} up")
def sum_list(sketch: Sketch, subject: Term, fn: str = "sum") -> Readings:
    for term in _plain_lists(sketch, subject):
        yield sketch.computing(fn, formula(fn, LIST_SUMS[fn].format(bracketed(term)), "number", term))


@operation("values", "[@give] (count|how many|number of) [{subject}] [there (are|were)|@is found]")
def count_list(sketch: Sketch, subject: Term | None = None) -> Readings:
    for term in _plain_lists(sketch, subject):
        yield sketch.computing(
            "count", formula("", f"{bracketed(term)} | length", "number", term), f"Count the {term.name}"
        )


choices("pieces", {"word|words": ("words", "split | length"), "character|characters": ("characters", "length")})


@operation(
    "values",
    "[@work_out] ((count|how many|number of|count number of|count how many) {pieces}|{pieces} count)"
    " [[there] [are] [there] (in|of|for) {subject}|{subject} has]",
    offer="Count the words in the text",
)
def count_text(sketch: Sketch, pieces: tuple[str, str], subject: Term | None = None) -> Readings:
    texts = (
        [subject]
        if subject
        else [term for term in sketch.values if term.type == "text"][-1:]
        if sketch.results
        else [None]
    )
    for term in (term for text in texts for term in _subjects(sketch, text, "text")):
        counted = formula("", f"{bracketed(term)} | {pieces[1]}", "number", term)
        sketch = sketch.assuming("A word is anything between spaces." * (pieces[0] == "words"))
        yield sketch.computing(pieces[0], replace(counted, aliases=(f"{pieces[0]} count",)), f"Count the {pieces[0]}")


@operation("values", "[word (=|is|means) anything|words are] (between|separated by|split on) (whitespace|spaces)")
def words_are_spaced(sketch: Sketch) -> Readings:
    if any(term.name == "words" for term in sketch.results):
        yield sketch


@operation("values", "replace [every] {old:quoted} (with|by) {new:quoted} [in {subject}]")
def replace_text(sketch: Sketch, old: str, new: str, subject: Term | None = None) -> Readings:
    for term in _subjects(sketch, subject, "text"):
        expression = f"{bracketed(term)} | replace({literal(old).expression}, {literal(new).expression})"
        yield _in_place(sketch, term, formula("", expression, "text", term), f"Replace {old}")


BLANK = re.compile(r"<([^<>]+)>|\{\{?([^{}]+)\}\}?")


def filled(text: str, reader: Reader, fallback: Term | None = None) -> tuple[str, tuple[Term, ...]] | None:
    """A text with `<name>` blanks as a template, and the terms in it; None if a blank names nothing."""
    blanks = {found[0]: re.sub(r"^(its|the) ", "", (found[1] or found[2]).strip()) for found in BLANK.finditer(text)}
    terms = {}
    for blank, said in blanks.items():
        unknown = [reader.invent(said)] if reader.invent else [fallback] if fallback and len(blanks) == 1 else []
        found = closest(said, reader.terms) or unknown
        if len(found) != 1:
            return None
        terms[blank] = found[0].typed("text") or found[0]
    if re.search(r"\{[{%#]", BLANK.sub("", text)):
        return None
    return BLANK.sub(lambda found: str(terms[found[0]].value), text), tuple(terms.values())


@scanner("template")
def _template(reader: Reader, at: int) -> Iterator[Found]:
    token = reader.tokens[at]
    if token.kind == "quoted" and (found := filled(token.text[1:-1], reader)) and found[1]:
        yield at + 1, found


WRITE = "(write|say|make|build|create|compose|generate|fill in|fill out|reply|greet|@give)"


@operation("values", f"{WRITE} [{{label}}] [with|saying|that says|like|as] [:] {{template}}", offer='Write "…"')
def write(sketch: Sketch, template: tuple[str, tuple[Term, ...]], label: str = "text") -> Readings:
    id = sketch.new_id(f"write {label}")
    step = TemplateStep(id=id, title=f"Write the {label}", text=template[0])
    yield sketch.then(step, *template[1]).giving(Term(label, f"{id}.text", "text"))


@operation(
    "values",
    f"{WRITE} [{{label}}] [,] (like|as|following|(the same|just) (as|like)) [shown] [in] example",
    offer="Write the text as in the example",
)
def write_as_shown(sketch: Sketch, label: str = "text") -> Readings:
    """The first example's text, with a blank wherever it shows one of the values."""
    example = next((example for example in sketch.world.examples if example.expect), None)
    texts = [value for value in (example.expect or {}).values() if isinstance(value, str)] if example else []
    if not example or len(texts) != 1 or "{" in texts[0]:
        return
    plain = [term for term in sketch.values if term.type in ("text", "number")]
    seen = sketch.world.observe(sketch, {str(n): term.value for n, term in enumerate(plain)} | {"": ""})
    shown = seen[sketch.world.examples.index(example)].actual
    blanks: dict[str, list[tuple[Term, str]]] = {}
    for n, term in enumerate(plain):
        if (value := shown.get(str(n))) not in (None, ""):
            money = f"{value:.2f}" if isinstance(value, int | float) else None
            if money and re.search(rf"(?<![\d.]){re.escape(money)}(?!\d)", texts[0]):
                blanks.setdefault(money, []).append((term, f"{{{{ {term.expression} | fixed(2) }}}}"))
            else:
                blanks.setdefault(str(value), []).append((term, str(term.value)))
    pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, sorted(blanks, key=len, reverse=True)))})(?!\w|\.\d)")
    found = pattern.findall(texts[0]) if blanks else []
    used = [term for value in found for term, _ in blanks[value]]
    unused = [term for term in plain if term not in used and term.expression.startswith(INPUTS) and not sketch.steps]
    if found and len(used) == len(set(found)) and not unused:  # else the example does not show which value goes where
        template = pattern.sub(lambda value: blanks[value[0]][0][1], texts[0])
        yield from write(sketch.assuming("The wording is the example's."), (template, tuple(used)), label)


@operation("values", "{known} [always] (has|shows|with|is shown with|gets) {places}")
def shown_with_decimals(sketch: Sketch, known: Term, places: int) -> Readings:
    step = sketch.steps[-1] if sketch.steps else None
    blank = re.compile(rf"\{{\{{ {re.escape(known.expression)}( \| fixed\(\d+\))? \}}\}}")
    if isinstance(step, TemplateStep) and known.type == "number" and blank.search(step.text):
        yield sketch.replacing(
            step, text=blank.sub(lambda _: f"{{{{ {known.expression} | fixed({places}) }}}}", step.text)
        )
