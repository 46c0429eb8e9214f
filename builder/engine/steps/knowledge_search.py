"""Searches a knowledge base."""

from pydantic import ValidationError

from builder.engine.connectors.gateway import Exchange
from builder.engine.context import StepContext, render_field
from builder.engine.errors import StepError
from builder.engine.result import Result
from builder.files.notes import note
from contract.errors import BadInput, NotFound, explain
from contract.knowledge import Passage
from contract.shape import Json, JsonObject, jsonable
from contract.workflow.connector_steps import KnowledgeSearchStep

NOTHING = "No passage was found."


def run(step: KnowledgeSearchStep, context: StepContext) -> Result:
    query = render_field(step.query, "query", context.scope)
    if (pin := context.pinned_reply()) is not None:
        exchange = Exchange(key=context.name, reply=pin)
        return Result(_outputs(_pinned(pin, context.name)), source="pinned", exchange=exchange)
    return search(context, step.base, query, step.limit)


def search(context: StepContext, base: str, query: str, limit: int) -> Result:
    """In a test, a missing base gives a simulated passage, so that the later steps still run."""
    knowledge = context.services.knowledge
    if problem := knowledge.problem(base):
        if context.example is None:
            raise StepError("unavailable", problem)
        simulated = Passage(text=f"[Simulated: {base} was not searched]", document="simulated")
        exchange = Exchange(key=context.name, doubt=f"The search was simulated. {problem}")
        return Result(_outputs([simulated]), source="simulated", exchange=exchange)
    try:
        found = knowledge.search(base, query, limit, offline=context.services.models is None)
    except BadInput as error:
        raise StepError("limit", str(error), field="query") from None
    except NotFound as error:
        raise StepError("unavailable", str(error)) from None
    passages = found.passages
    if found.note and not passages:  # the search was incomplete, so an empty result would mislead
        raise StepError("unavailable", f"Nothing was found. {found.note}")
    if found.note:
        note(found.note)
    return Result(_outputs(passages), exchange=Exchange(key=context.name, reply={"passages": jsonable(passages)}))


def _outputs(passages: list[Passage]) -> JsonObject:
    numbered = [f"[{number}] {passage.source()}".strip() for number, passage in enumerate(passages, 1)]
    return {
        "passages": [passage.model_dump() | {"source": passage.source()} for passage in passages],
        "sources": list(numbered),
        "text": "\n\n".join(f"{head}\n{one.text}" for head, one in zip(numbered, passages, strict=True)) or NOTHING,
    }


def _pinned(pin: Json, name: str) -> list[Passage]:
    why = "write {passages: [...]}, each a text or {text, document, headings, page}"
    try:
        if isinstance(pin, dict) and list(pin) == ["passages"] and isinstance(given := pin["passages"], list):
            return [Passage.model_validate({"text": one} if isinstance(one, str) else one) for one in given]
    except ValidationError as error:
        why = explain(error)
    raise StepError("bad_input", f"The reply pinned for {name} cannot be used: {why}.")
