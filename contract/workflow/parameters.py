"""Turns the constants that a goal names into a skill's parameters, and fills them with other values."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from contract.goal_values import Constant, GoalValue, Parameter, hundredth, phrase, values_in
from contract.shape import Json, JsonObject, replace, without_defaults
from contract.wording import unused_name
from contract.workflow.constants import Rewriting, compared_texts
from contract.workflow.definition import Workflow

EVERYDAY = (0, 1, 2, 7, 10, 12, 24, 60, 100, 1000)  # steps hold these for reasons of their own
MOST_CANDIDATES = 30
_SLIGHT = {"a", "an", "the", "is", "are", "of", "than", "and", "or", "that", "it", "its", "for", "by", "with", "where"}


def parameters_of(workflow: Workflow) -> list[Parameter]:
    """Each value that the goal names once, and that can be replaced in every place where the steps hold it."""
    found: list[Parameter] = []
    written = json.dumps([list(workflow.inputs), without_defaults(workflow).get("steps")])
    for said in _named_once(workflow)[:MOST_CANDIDATES]:
        name = _name(workflow, said, written, [parameter.name for parameter in found])
        tried = ((one, Rewriting(workflow, [one])) for one in _forms(workflow.goal, said, name))
        match [(one, rewriting) for one, rewriting in tried if rewriting.places or rewriting.stuck]:
            case [(held, rewriting)] if _is_free(held, rewriting) and held.value not in [one.value for one in found]:
                found.append(held)
    return found


def parameterised(workflow: Workflow, parameters: Sequence[Parameter]) -> Workflow:
    """The workflow with each parameter as an optional input, so that its examples still run."""
    inputs: JsonObject = {name: without_defaults(spec) for name, spec in workflow.inputs.items()}
    for one in parameters:
        inputs[one.name] = {
            "type": "number" if one.type == "number" else "text",
            "description": f"Stands for {one.said}{'%, as a fraction,' if one.percent else ''} in the goal.",
            "required": False,
            "default": one.value,
        }
    return _with(workflow, inputs=inputs, steps=Rewriting(workflow, parameters).steps)


def filled(workflow: Workflow, parameters: Sequence[Parameter], values: Mapping[str, Constant]) -> Workflow:
    """The workflow as it would have been built for these values."""
    changed = [one for one in parameters if values[one.name] != one.value]
    rewriting = Rewriting(workflow, changed, values)
    return _with(workflow, title=rewriting.retold(workflow.title), steps=rewriting.steps)


def _with(workflow: Workflow, **fields: Json) -> Workflow:
    return Workflow.model_validate({**dict(workflow), **fields})


def _named_once(workflow: Workflow) -> list[GoalValue]:
    """A value that is said twice may mean two things."""
    goal, compared = workflow.goal, {text.casefold(): text for text in compared_texts(workflow) if text.strip()}
    named = [
        said._replace(value=compared.get(said.value.casefold(), said.value)) if isinstance(said.value, str) else said
        for said in values_in(goal)
    ]
    for text in sorted(compared.values(), key=len, reverse=True):
        for found in phrase(text).finditer(goal):
            if all(found.end() <= other.start or other.end <= found.start() for other in named):
                named.append(GoalValue("text", *found.span(), text))
    times = Counter(said.value for said in named)
    return sorted((said for said in named if times[said.value] == 1), key=lambda said: said.start)


def _forms(goal: str, said: GoalValue, name: str) -> Iterator[Parameter]:
    plain = Parameter(name=name, type=said.kind, value=said.value, said=goal[said.start : said.end], start=said.start)
    yield plain
    if isinstance(said.value, int):  # `over 50` may have been written as `at least 51`
        named = [other.value for other in values_in(goal)]
        for neighbour in (said.value - 1, said.value + 1):
            if neighbour not in (*EVERYDAY, *named):
                yield replace(plain, value=neighbour, name="")
    if said.kind == "number" and re.match(r"\s*(%|per ?cent)", goal[said.end :]):
        fraction = hundredth(said.value)
        yield replace(plain, value=fraction, percent=True)
        for derived in (1 + fraction, 1 - fraction, 100 + fraction * 100, 100 - fraction * 100):
            yield replace(plain, value=round(derived, 12), name="")


def _is_free(parameter: Parameter, found: Rewriting) -> bool:
    """A form with no name is only derived from what the goal says, as 1.15 is from 15%."""
    places = found.places[parameter.name]
    one_meaning = len(places) == 1 or all(places) or parameter.value not in EVERYDAY
    return bool(parameter.name) and not found.stuck and one_meaning


def _name(workflow: Workflow, said: GoalValue, written: str, taken: list[str]) -> str:
    """From the words before it, as `amount_over`. Code reads it in capitals."""
    clause = re.split(r"[,;\n]|\.\s|\d", workflow.goal[: said.start].lower())[-1]
    words = [word for word in re.findall(r"\w+", clause) if word.isascii() and word.isalpha() and word not in _SLIGHT]
    stem = "_".join(words[-2:] if len(words) > 1 else [*words, said.kind])[:40]
    in_capitals = (word.lower() for word in re.findall(r"\w+", written.replace("\\n", " ")) if word.isupper())
    return unused_name(stem, {*taken, *workflow.inputs, *in_capitals})
