"""Defines operations that write text from a template, given in the goal or inferred from the example."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from builder.planner.offline.grammar import GoalReader, SlotMatch, scanner
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.partial_plan import INPUTS, PartialPlan, Term
from builder.planner.offline.terms import closest
from contract.shape import Json
from contract.workflow.data_steps import TemplateStep

BLANK = re.compile(r"<([^<>]+)>|\{\{?([^{}]+)\}\}?")


class FilledTemplate(NamedTuple):
    """A text, an address or a body, with the terms in it."""

    value: Json
    terms: tuple[Term, ...] = ()


def filled(text: str, reader: GoalReader, fallback: Term | None = None) -> FilledTemplate | None:
    """Converts a text with `<name>` blanks to a template and its terms. Returns None if a blank names nothing."""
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
    return FilledTemplate(BLANK.sub(lambda found: str(terms[found[0]].value), text), tuple(terms.values()))


@scanner("template")
def _template(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    token = reader.tokens[at]
    if token.kind == "quoted" and (found := filled(token.text[1:-1], reader)) and found.terms:
        yield at + 1, found


WRITE = "(write|say|make|build|create|compose|generate|fill in|fill out|reply|greet|@give)"


@operation("values", f"{WRITE} [{{label}}] [with|saying|that says|like|as] [:] {{template}}", offer='Write "…"')
def write(plan: PartialPlan, template: FilledTemplate, label: str = "text") -> Readings:
    id = plan.new_id(f"write {label}")
    step = TemplateStep(id=id, title=f"Write the {label}", text=str(template.value))
    yield plan.then(step, *template.terms).giving(Term(label, f"{id}.text", "text"))


@operation(
    "values",
    f"{WRITE} [{{label}}] [,] (like|as|following|(the same|just) (as|like)) [shown] [in] example",
    offer="Write the text as in the example",
)
def write_as_shown(plan: PartialPlan, label: str = "text") -> Readings:
    """Makes a template from the first example's text, with a blank wherever it shows one of the values."""
    example = next((example for example in plan.context.examples if example.expect), None)
    texts = [value for value in (example.expect or {}).values() if isinstance(value, str)] if example else []
    if not example or len(texts) != 1 or "{" in texts[0]:
        return
    plain = [term for term in plan.values if term.type in ("text", "number")]
    seen = plan.context.observe(plan, {str(n): term.value for n, term in enumerate(plain)} | {"": ""})
    shown = seen[plan.context.examples.index(example)].actual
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
    unused = [term for term in plain if term not in used and term.expression.startswith(INPUTS) and not plan.steps]
    if found and len(used) == len(set(found)) and not unused:  # Otherwise the example is ambiguous.
        template = pattern.sub(lambda value: blanks[value[0]][0][1], texts[0])
        yield from write(plan.assuming("The wording is the example's."), FilledTemplate(template, tuple(used)), label)


@operation("values", "{known} [always] (has|shows|with|is shown with|gets) {places}")
def shown_with_decimals(plan: PartialPlan, known: Term, places: int) -> Readings:
    step = plan.steps[-1] if plan.steps else None
    blank = re.compile(rf"\{{\{{ {re.escape(known.expression)}( \| fixed\(\d+\))? \}}\}}")
    if isinstance(step, TemplateStep) and known.type == "number" and blank.search(step.text):
        yield plan.replacing(
            step, text=blank.sub(lambda _: f"{{{{ {known.expression} | fixed({places}) }}}}", step.text)
        )
