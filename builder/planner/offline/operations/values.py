"""Defines operations on single numbers: formulas, units and rounding."""

from collections.abc import Iterable, Iterator

from builder.planner.offline.context import open_input
from builder.planner.offline.example_files import is_document
from builder.planner.offline.grammar import GoalReader, SlotMatch, choices, phrase, scanner
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.partial_plan import INPUTS, PartialPlan, Term, Type
from builder.planner.offline.terms import arithmetic, closest, rounded, rounded_one_way
from builder.planner.offline.words import name_match

choices("type", {"number|numbers": "number", "text|string": "text", "list": "list"})
phrase("input", "[list of] {name}")(lambda name: name if name.expression.startswith(INPUTS) else None)
phrase("input", "{type} (called|named) {name:input}")(lambda type, name: name.typed(type))


@operation(
    "values",
    "(input|inputs) [:|is|are] {inputs:input+}",
    "(take|takes|given|from|i (give|enter|type in) [you|it]) {inputs:input+} [as (input|inputs)]",
)
def declare(plan: PartialPlan, inputs: tuple[Term, ...]) -> Readings:
    if not plan.steps:
        yield plan.using(*inputs).but(values=(*plan.values, *(term for term in inputs if term not in plan.values)))


@operation("values", "(read|open) [this] {document:known}")
def read_document(plan: PartialPlan, document: Term) -> Readings:
    """Adds nothing, since the plan reads the document wherever its text is used."""
    if is_document(document):
        yield plan


@operation("values", "(@give|extract|read) (text|contents) (of|from|in) [this] {document:known}")
def give_text(plan: PartialPlan, document: Term) -> Readings:
    if is_document(document):
        yield plan.computing("text", document)


@operation("values", "{formula:worked} [to get {label}]")
@operation(
    "values",
    "[@work_out] {label} (=|:|is|equals|as) {formula}",
    "@work_out {label} LP {formula} RP",
    "@work_out {label:description} , which is {formula}",
    "[@work_out] {formula} [(as|and call it) {label}]",
    offer="Work out … = …",
)
def work_out(plan: PartialPlan, formula: Term, label: str = "result") -> Readings:
    if not formula.literal and " " in formula.expression:
        yield plan.computing(label, formula)


VERBS = {
    "multiply ({a:operand}|{a:result_so_far}) (by|and|with) {b:sum}": "{} * {}",
    "multiply {a:operand} by {b:percent}": "{} * {}",
    "divide ({a:operand}|{a:result_so_far}) by {b:sum}": "{} / {}",
    "(split|share) {a:operand} [evenly|equally] (between|among|by|across) [number of] {b:name} [evenly]": "{} / {}",
    "add {b:sum} ((to|and) {a:operand}|{a:result_so_far})": "{} + {}",
    "(subtract|deduct|take) {b:sum} ((from|off) {a:operand}|{a:result_so_far})": "{} - {}",
    "add {b:percent} [vat|tax|tip|markup|sales tax] (to {a:operand}|{a:result_so_far})": "{} * (1 + {})",
    "(increase|raise) {a:operand} by {b:percent}": "{} * (1 + {})",
    "(take {b:percent} off|apply {b:percent} discount [to]) ({a:operand}|{a:result_so_far})": "{} * (1 - {})",
    "(reduce|discount|decrease) {a:operand} by {b:percent}": "{} * (1 - {})",
}
phrase("operand", "{term:sum}")(lambda term: term)


@scanner("operand")
def _it(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    if reader.tokens[at].key in ("it", "that"):
        yield from ((at + 1, term) for term in current_values(reader.plan, "number"))


@scanner("result_so_far")
def _result_so_far(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    yield from ((at, term) for term in reader.plan.results[-1:])


for _wording, _shape in VERBS.items():
    phrase("worked", _wording)(lambda a, b, shape=_shape: arithmetic(shape, a, b))


def of_type(terms: Iterable[Term], *types: Type) -> list[Term]:
    """Returns the terms that have one of the types. A term of unknown type gets the first."""
    return [fit for term in terms if (fit := term if term.type in types else term.typed(types[0]))]


def current_values(plan: PartialPlan, *types: Type) -> list[Term]:
    """Returns what "it" refers to: the latest result, or else an input of that type."""
    if plan.results:
        return [term for term in plan.results[-1:] if term.type in types]
    return of_type(plan.values, *types) or of_type([open_input(types[0])] if plan.context.open else [], *types)


UNITS = {  # Each has its quantity, and the factor and offset that convert from the base unit.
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
def convert_units(plan: PartialPlan, source: Unit, target: Unit, known: Term | None = None) -> Readings:
    unnamed = [open_input(source[0])] if plan.context.open and not plan.values else current_values(plan, "number")
    start = f"({{}} - {source[3]})" if source[3] else "{}"
    shape = start + f" / ({source[2]})" * (source[2] != 1) + f" * {target[2]}" * (target[2] != 1)
    for term in ([known] if known else unnamed) if source[1] == target[1] else ():
        if converted := arithmetic(shape.replace("* 1 /", "/") + f" + {target[3]}" * bool(target[3]), term):
            yield plan.computing(target[0], converted, f"Convert to {target[0]}")


@operation("values", "[round|rounded] [{known}|result] {rounding}", attaches=True, offer="Round to … decimals")
def round_result(plan: PartialPlan, rounding: int, known: Term | None = None) -> Readings:
    for term in [known] if known else current_values(plan, "number"):
        if result := rounded(term, rounding):
            yield in_place(plan, term, result, f"Round to {rounding} decimals")


@operation("values", "(round|rounded) [it|result] {upwards} [to [nearest|next] {places}]", attaches=True)
def round_one_way(plan: PartialPlan, upwards: str, places: int = 0) -> Readings:
    for term in current_values(plan, "number"):
        if result := rounded_one_way(term, upwards, places):
            yield in_place(plan, term, result, f"Round {'up' if upwards == 'ceil' else 'down'}")


def in_place(plan: PartialPlan, old: Term, new: Term, title: str) -> PartialPlan:
    """Adds a result that replaces the value that it was made from."""
    return plan.but(results=tuple(term for term in plan.results if term != old)).computing(old.name, new, title)


@operation("values", "(@give|include) [@only] {wanted:known+} [too|as well|only]", offer="Give me the …")
def give(plan: PartialPlan, wanted: tuple[Term, ...]) -> Readings:
    if plan.steps and not any(
        name_match(term.name, table.name) for term in wanted for table in plan.context.given_tables
    ):
        for term in wanted:
            plan = plan.giving(term)
        yield plan.but(wanted=(*plan.wanted, *wanted))


@operation("values", "[@work_out] [{wanted:known} and] total [to pay|due|cost|price]")
def total_of_both(plan: PartialPlan, wanted: Term | None = None) -> Readings:
    """Reads a bare "total" as an amount plus the one charge computed from it. An example must confirm that."""
    numbers = [term for term in plan.values if term.type == "number"]
    if len(numbers) == 2 and len(plan.results) == 1 and plan.context.expected and not closest("total", plan.values):
        total = arithmetic("{} + {}", *numbers)
        if total and wanted in (None, *plan.results):
            yield plan.computing("total", total).assuming(f"The total is {total.name}.")
