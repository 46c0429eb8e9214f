"""Parses names, numbers and formulas."""

import re
from collections.abc import Iterator
from dataclasses import replace

from builder.planner.offline.grammar import GoalReader, SlotMatch, choices, phrase, scanner
from builder.planner.offline.partial_plan import TableRef, Term, Type, formula, literal, unquoted
from builder.planner.offline.words import FILLERS, name_match, number_of, singular, stems

MAX_NAME_WORDS = 4
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
ROW_WORDS = frozenset(
    ["row", "record", "entry", "line", "item", "one", "people", "person", "anything", "anyone", "everyone"]
)
MEASURES = frozenset(["kg", "g", "km", "cm", "m", "miles", "hours", "minutes", "days"])
"""A number may have one of these units only if a name has it too, as in `weight_kg`."""
KINDS_OF_RECORD = [
    frozenset(kind.split())
    for kind in (
        "order sale purchase transaction payment deal",
        "invoice bill expense",
        "customer client contact user",
        "employee staff",
        "student pupil",
        "product inventory stock",
        "ticket issue request message email",
        "review comment response feedback",
        "task todo",
        "booking event",
    )
]
RECORDS = frozenset().union(*KINDS_OF_RECORD)
"""Common nouns for a table's rows. Those of one kind are interchangeable."""
PROSE = frozenset(
    """text ticket email message review article note minute comment feedback transcript document report description post
    question complaint request invoice receipt resume cv contract paragraph sentence tweet response letter story body
    abstract issue enquiry inquiry topic""".split()  # noqa: SIM905
)
RESERVED = FILLERS | frozenset(
    """and or but not no nor never none unless except without excluding ignoring only just if when whenever where whose
    which who that this these those them it they i we you is are was were be been has have had do does dont doesnt isnt
    arent of in on at to from for by per with as into than then so else otherwise each every any some most least more
    less fewer over under above below between before after within up down out off plus minus times x divided multiplied
    equals equal contains contain containing starts ends starting ending includes means gets goes should must can cant
    will keep drop remove delete give return output show list tell get find sort sorted add take make turn convert
    calculate compute work rounded round highest lowest largest smallest biggest top bottom ascending descending
    alphabetically newest oldest latest earliest how many much what whether there also too again called named using
    duplicate duplicates unique distinct different empty blank missing true false valid invalid big large small cheap
    expensive recent old today yesterday tomorrow column columns field fields exceeds greater exactly squared
    others rest everything twice""".split()  # noqa: SIM905
)
"""These words have their own meaning, and are never taken for a name or value that the examples lack."""
COUNTING_WORDS = frozenset(["count", "many", "number", "top", "bottom", "percentage", "percent", "average"])
SUMMARY_WORDS = frozenset(["total", "sum", "average", "mean", "count", "number", "max", "min", "maximum", "minimum"])


def word_runs(reader: GoalReader, at: int) -> Iterator[tuple[int, str]]:
    if reader.tokens[at].kind == "quoted":
        yield at + 1, reader.tokens[at].text[1:-1]
    for end in range(at + 1, min(at + MAX_NAME_WORDS, len(reader.tokens)) + 1):
        if reader.tokens[end - 1].kind != "word":
            break
        yield end, reader.said(at, end)


def closest(said: str, terms: tuple[Term, ...]) -> list[Term]:
    """Finds the terms that the words name: by name, or else by alias, or else by part of a name."""

    def closeness(term: Term) -> int:
        own, other = name_match(said, term.name), max((name_match(said, alias) for alias in term.aliases), default=0)
        return 4 if own == 2 else 3 if other == 2 else 0 if said.lower() in RESERVED else own

    best = max(map(closeness, terms), default=0)
    found = [term for term in terms if best and closeness(term) == best]
    return [term for term in found if term.in_row] or found


@scanner("label")
def _label(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a new name: an expected output's, or else the words up to the next reserved one."""
    runs = list(word_runs(reader, at))
    for end, said in runs:
        quoted = reader.tokens[at].kind == "quoted"
        plain = not any(token.key in RESERVED for token in reader.tokens[at:end])
        if quoted or (plain and end - at < MAX_NAME_WORDS) or _is_expected(said, reader):
            yield end, said


def _is_expected(said: str, reader: GoalReader) -> bool:
    return any(name_match(said, name) == 2 for name in dict(reader.plan.context.expected_parts))


@scanner("known")
def _known(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    for end, said in word_runs(reader, at):
        yield from ((end, term) for term in closest(said, reader.terms))


@scanner("name")
def _name(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    found = reader.read("known", at)
    if reader.invent and reader.tokens[at].key not in FILLERS:
        labels = [(end, said) for end, said in _label(reader, at) if end == at + 1 or _is_noun(said)]
        found = found + [(end, reader.invent(said)) for end, said in labels if all(end != stop for stop, _ in found)]
    for end, term in found:
        yield from ((stop, term) for stop, _ in reader.match("[column|columns|field|fields]", end))


def _is_noun(said: str) -> bool:
    """Checks whether several unknown words can be one name. `unit price` can, but `total price` cannot."""
    first, *rest = said.lower().split()
    return first not in SUMMARY_WORDS and singular(first) == first and rest[-1] not in ("first", "last")


@phrase("column", "{name}")
def _column(name: Term) -> Term | None:
    return name if name.in_row else None


@scanner("rows")
def _rows(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches a noun for all the rows. A word such as `managers`, which may mean only some, does not match."""
    table = reader.plan.table
    for end, said in word_runs(reader, at) if table and reader.tokens[at].kind == "word" else ():
        if table and (name_match(said, table.name) or (end == at + 1 and _means_rows(said.lower(), table, reader))):
            yield end, said


def _means_rows(word: str, table: TableRef, reader: GoalReader) -> bool:
    noun, called = singular(word), RECORDS & {*stems(table.name)}
    if noun in ROW_WORDS:
        return True
    of_another_kind = bool(called) and not any({noun} | called <= kin for kin in KINDS_OF_RECORD)
    if named := [term for term in table.columns if noun in stems(term.name) and term.samples]:
        if any(is_flag(term) or None in term.samples for term in named[:1]):
            return False  # Such a column marks only some rows as "members".
        # A customer may have many rows. An example with one row each cannot show what to count or rank.
        is_own = not of_another_kind and (table.columns[0] in named or any(_is_id(term) for term in named))
        return is_own or not any(token.key in COUNTING_WORDS for token in reader.tokens)
    cells = [[*map(str, t.samples)] for t in table.columns if t.type in ("text", "boolean") and not is_prose(t)]
    if of_another_kind or any(noun in stems(cell) for column in cells for cell in column):
        return False
    # A value that all the example's rows share may be what makes them "expenses".
    return noun in RECORDS and not any(len(column) > 1 and len({*column}) == 1 for column in cells)


def _is_id(term: Term) -> bool:
    return stems(term.name)[-1] in ("id", "number") and len({*map(str, term.samples)}) == len(term.samples)


def is_flag(term: Term) -> bool:
    cells = {str(cell).lower() for cell in term.samples}
    return bool(cells) and cells <= {"true", "false", "yes", "no", "y", "n"}


def is_prose(term: Term) -> bool:
    """Checks whether a term holds sentences, judging by the examples or else by its name."""
    if not term.items:
        return singular(term.name.lower()) in PROSE
    return any(isinstance(text, str) and len(text.split()) > 3 for text in term.items)


@scanner("number")
def _number(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    tokens = reader.tokens
    negative = tokens[at].key == "-" and at + 1 < len(tokens) and tokens[at + 1].start == tokens[at].end
    negative = negative and (at == 0 or tokens[at - 1].end < tokens[at].start)
    token = tokens[at + negative]
    if token.kind == "number" or token.key in NUMBER_WORDS:
        value = number_of(token) if token.kind == "number" else NUMBER_WORDS.index(token.key)
        named = {word for term in reader.terms for word in term.name.lower().split("_")[1:]} & MEASURES
        units = "|".join(["dollars|euros|usd|eur|gbp|points|pts|years [old]", *sorted(named)])
        for end, _ in reader.match(f"[{units}]", at + negative + 1):
            yield end, literal(-value if negative else value)


@phrase("count", "{number}")
def _count(number: Term) -> int | None:
    return number.value if isinstance(number.value, int) and number.value >= 0 else None


@scanner("date")
def _date(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    said = "".join(token.text for token in reader.tokens[at : at + 5])
    if found := re.match(r"\d{4}-\d\d-\d\d", said):
        last = reader.tokens[at].start + len(found[0])
        yield from ((i + 1, literal(found[0])) for i, token in enumerate(reader.tokens) if token.end == last)


@scanner("quoted")
def _quoted(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    if reader.tokens[at].kind == "quoted" and not re.search(r"\{[{%#]", reader.tokens[at].text):
        yield at + 1, reader.tokens[at].text[1:-1]


choices("places", {"cent|cents|penny|pence": 2, "whole (number|numbers|degree|degrees)|integer": 0})
phrase("places", "{count} (decimal|decimals|decimal place|decimal places|places|dp)")(lambda count: count)
phrase("rounding", "[round|rounded|round @them] [to] [nearest] {places}", "(with|as) {places}")(lambda places: places)


def rounded(term: Term, places: int) -> Term | None:
    number = term.typed("number")
    return number and replace(number, expression=f"{bracketed(number)} | round({places})", literal=False)


def bracketed(term: Term) -> str:
    return f"({term.expression})" if " " in unquoted(term.expression) else term.expression


def piped(term: Term, filters: str, type: Type) -> Term:
    """Passes a term through template filters, whose result has this type."""
    return formula(term.name, f"{bracketed(term)} | {filters}", type, term)


def arithmetic(shape: str, *terms: Term) -> Term | None:
    numbers = [number for term in terms if (number := term.typed("number"))]
    if len(numbers) < len(terms):
        return None
    name = shape.format(*(term.name for term in terms))
    return formula(name, shape.format(*map(bracketed, numbers)), "number", *numbers)


def _joined(left: Term, sign: str, right: Term) -> Term | None:
    if sign == "+" and left.type == "text":
        return formula(f"{left.name} + {right.name}", f"{left.expression} ~ {bracketed(right)}", "text", left, right)
    if sign == "+" and right.literal and right.type == "text" and (text := left.typed("text")):
        return _joined(text, sign, right)
    return arithmetic(f"{{}} {sign} {{}}", left, right)


def _chain(reader: GoalReader, at: int, operand: str, signs: str) -> list[SlotMatch]:
    found = list(reader.read(operand, at))
    for end, left in found:  # The list grows during the loop.
        for stop, bound in reader.match(f"{{sign:{signs}}} {{right:{operand}}}", end):
            reader.plan.context.count_step()
            if term := _joined(left, bound["sign"], bound["right"]):
                found.append((stop, term))
    return found


choices("adding", {"+|plus": "+", "-|minus|less": "-"})
choices("scaling", {"*|x|times|multiplied by": "*", "/|divided by": "/"})
scanner("product")(lambda reader, at: _chain(reader, at, "atom", "scaling"))
scanner("sum")(lambda reader, at: _chain(reader, at, "product", "adding"))

phrase("atom", "{term:name}", "{term:number}", "LP {term:sum} RP")(lambda term: term)
phrase("atom", "{quoted}")(lambda quoted: literal(quoted))
phrase("atom", "space")(lambda: literal(" "))
phrase("percent", "{n:number} (%|percent)", "{n:name} (%|percent)")(lambda n: arithmetic("{} / 100", n))

FORMULAS = {
    "{a:percent} of {b:atom}": "{} * {}",
    "{a:name} (*|x|times|multiplied by) {b:percent}": "{} * {}",
    "{a:name} (plus|+|increased by) {b:percent} [vat|tax|tip|markup]": "{} * (1 + {})",
    "{a:name} (minus|-|less|reduced by) {b:percent} [discount]": "{} * (1 - {})",
    "{a:name} (with|after) {b:percent} (off|discount)": "{} * (1 - {})",
    "{a:name} squared": "{} ** 2",
    "half [of] {a:atom}": "{} / 2",
    "(twice|double) {a:atom}": "{} * 2",
    "sum of {a:atom} and {b:atom}": "{} + {}",
    "product of {a:atom} and {b:atom}": "{} * {}",
    "(average|mean) of {a:atom} and {b:atom}": "({} + {}) / 2",
    "(greater|larger|higher|bigger|max|maximum) of {a:sum} and {b:sum}": "[{}, {}] | max",
    "(lesser|smaller|lower|min|minimum) of {a:sum} and {b:sum}": "[{}, {}] | min",
    "{a:name} as (%|percent|percentage) of {b:atom}": "{} / {} * 100",
    "(%|percent|percentage) (change|increase|growth) from {a:name} to {b:name}": "({1} - {0}) / {0} * 100",
}
for _wording, _shape in FORMULAS.items():
    phrase("atom", _wording)(lambda a, b=None, shape=_shape: arithmetic(shape, *filter(None, (a, b))))


@phrase(
    "atom",
    "[number of|how many] (days|nights) [are there|there are] (between {a:name} and|from {a:name} (to|until)) {b:name}",
)
def _days(a: Term, b: Term) -> Term | None:
    start, end = a.typed("text"), b.typed("text")
    if start and end:
        return formula("days", f"{start.expression} | days_between({end.expression})", "number", start, end)
    return None


choices("shift", {"after|from": "", "before": "-"})


@phrase("atom", "{days:count} days {shift} {date:name}", "{date:name} (plus|+) {days:count} days")
def _later(days: int, date: Term, shift: str = "") -> Term | None:
    start = date.typed("text")
    return start and formula("date", f"{start.expression} | add_days({shift}{days})", "text", start)


choices("upwards", {"up": "ceil", "down": "floor"})


@phrase("formula", "{sum} [,] rounded {upwards} [to [nearest|next] {places}]")
def rounded_one_way(sum: Term, upwards: str, places: int = 0) -> Term | None:
    return arithmetic(f"{{}} | {upwards}({places})", sum)


@scanner("description")
def _description(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches any few words before a formula that defines them."""
    for end in range(at + 1, min(at + 7, len(reader.tokens))):
        if reader.tokens[end - 1].kind != "word":
            break
        if reader.tokens[end].key == "," and reader.tokens[at].key not in FILLERS:
            yield end, reader.said(at, end)


phrase("formula", "{sum}")(lambda sum: sum)
phrase("formula", "{sum} [,] {rounding}", "{sum} LP {rounding} RP")(lambda sum, rounding: rounded(sum, rounding))


@phrase("formula", "{sum} [,] [but] (never|not|no) (less than|below|under) {floor:number}")
def _at_least(sum: Term, floor: Term) -> Term | None:
    return arithmetic("[{}, {}] | max", sum, floor)


@phrase("formula", "{sum} [,] [but] ((never|not|no) (more than|above|over)|capped at) {cap:number}")
def _at_most(sum: Term, cap: Term) -> Term | None:
    return arithmetic("[{}, {}] | min", sum, cap)
