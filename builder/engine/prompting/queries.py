"""Answers a model step from the example's pinned reply, from a model, or with a simulated reply."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from time import monotonic

from builder.engine.connectors.gateway import Exchange
from builder.engine.context import StepContext
from builder.engine.errors import StepError
from builder.engine.result import Result
from builder.llm.interface import StreamEvent, StreamListener, StreamStart, TextDelta, Usage
from builder.llm.loop import ReplyTruncated, TurnLimitExceeded
from builder.llm.model import Model
from builder.llm.parsing import schema_errors, validator, without_thinking
from builder.llm.registry import NotConnected
from builder.llm.structured import InvalidAnswer
from contract.errors import Unavailable
from contract.shape import Json, JsonObject
from contract.workflow.model_steps import ModelStep
from contract.workflow.problems import Fault, FaultCode

BETWEEN_REPLIES = "\n\n"
WRITING_SECONDS = 0.2
_MAY_OPEN_A_TAG = re.compile(r"\s*(<\w*)?")  # the text may be the start of a reasoning tag
MAX_DEPTH = 8
FORMATS = {"date": "2000-01-01", "date-time": "2000-01-01T00:00:00Z"}
CODES: dict[type[Exception], FaultCode] = {
    InvalidAnswer: "bad_reply",
    ReplyTruncated: "limit",
    TurnLimitExceeded: "limit",
}


class ModelCaller:
    """Calls models for one step, counts their tokens, and streams their text to viewers."""

    def __init__(self, context: StepContext) -> None:
        self.monitor = context.monitor
        self._registry, self._stream_lock = context.services.models, context.state.stream_lock
        self._models: list[Model] = []
        self._step = context.name

    @property
    def used(self) -> Usage:
        return sum((model.used for model in self._models), Usage())

    def model(self, name: str) -> Model:
        if self._registry is None:
            raise NotConnected("No model is connected.")
        model = self._registry.get(name or None)
        self._models.append(model)
        return model

    @contextmanager
    def streaming(self) -> Iterator[StreamListener]:
        """Yields a listener that streams the text. It buffers while another step is streaming."""
        buffered: list[str] = []
        written: list[str] = []
        has_lock, due = False, 0.0

        def listen(event: StreamEvent) -> None:
            nonlocal has_lock, due
            if isinstance(event, StreamStart):
                buffered.clear()
                written.clear()
                if has_lock:
                    buffered.append(BETWEEN_REPLIES)
            elif isinstance(event, TextDelta):
                buffered.append(event.text)
                written.append(event.text)
                if monotonic() >= due and not _MAY_OPEN_A_TAG.fullmatch(text := "".join(written)):
                    self.monitor.writing(self._step, without_thinking(text))
                    due = monotonic() + WRITING_SECONDS
                has_lock = has_lock or self._stream_lock.acquire(blocking=False)
                if has_lock:
                    self.monitor.delta("".join(buffered))
                    buffered.clear()

        try:
            yield listen
        finally:
            if has_lock:
                try:
                    self.monitor.delta(BETWEEN_REPLIES)
                finally:
                    self._stream_lock.release()


@dataclass(frozen=True)
class ModelQuery:
    """What a step asks of a model. A reply is the short form of the answer, which an example can pin."""

    schema: JsonObject  # the schema of a reply
    result_of: Callable[[Json], Result]  # converts a pinned or simulated reply
    reply_in: Callable[[JsonObject], Json]  # extracts the reply from the step's outputs
    ask: Callable[[ModelCaller], Result]
    check: Callable[[Json], Sequence[str]] = lambda reply: ()  # finds problems that the schema cannot express

    def problems(self, reply: Json) -> Sequence[str]:
        return list(schema_errors(validator(self.schema), reply)) or self.check(reply)


def answer(step: ModelStep, context: StepContext, query: ModelQuery) -> Result:
    models, example = context.services.models, context.example
    reply = context.pinned_reply()
    if example and reply is not None and not example.generated:
        if problems := query.problems(reply):
            raise StepError("bad_input", f"The reply pinned for {context.name} cannot be used: {'; '.join(problems)}.")
        exchange = Exchange(key=context.name, reply=reply)
        return replace(query.result_of(reply), source="pinned", exchange=exchange)
    if example is None or (models is not None and all(models.connected(name or None) for name in step.models())):
        return _ask_model(context, query)

    if reply is None or query.problems(reply):  # a generated reply may be older than the step's settings
        reply = simulated_value(query.schema, step.id)
    remedy = "Connect a model" if models else "Test with a model connected, and not offline"
    doubt = f"No model answered {context.name}, so its reply was simulated. {remedy}, or pin a reply in the example."
    return replace(query.result_of(reply), source="simulated", exchange=Exchange(key=context.name, doubt=doubt))


def _ask_model(context: StepContext, query: ModelQuery) -> Result:
    caller = ModelCaller(context)
    try:
        result = query.ask(caller)
    except (StepError, Unavailable) as error:
        result = Result({}, fault=fault_of(error))
    if result.fault is None:
        exchange = result.exchange or Exchange(key=context.name)
        result = replace(result, exchange={**exchange, "reply": query.reply_in(result.outputs)})
    elif result.fault.code == "bad_reply":
        result = replace(result, failure="transient")
    return replace(result, input_tokens=caller.used.input, output_tokens=caller.used.output)


def fault_of(error: StepError | Unavailable) -> Fault:
    """Reports an outage as `unavailable`, so that no repair changes the workflow because of it."""
    if isinstance(error, StepError):
        return error.fault
    return Fault(code=CODES.get(type(error), "unavailable"), message=str(error))


def simulated_value(schema: JsonObject, step: str) -> Json:
    """Returns a meaningless value that fits the schema's types, choices and local references, but not `pattern`."""

    def value(part: Json, depth: int) -> Json:
        if not isinstance(part, dict) or depth > MAX_DEPTH:
            return None
        match part:
            case {"const": only} | {"enum": [only, *_]}:
                return only
            case {"$ref": str(pointer)}:
                return value(_resolve_pointer(schema, pointer), depth + 1)
            case {"anyOf": [first, *_]} | {"oneOf": [first, *_]} | {"allOf": [first, *_]}:
                return value(first, depth + 1)
            case {"properties": dict(properties)}:
                return {name: value(inner, depth + 1) for name, inner in properties.items()}
        kinds = part.get("type", "string")
        match next((kind for kind in kinds if kind != "null"), None) if isinstance(kinds, list) else kinds:
            case "string":
                return FORMATS.get(str(part.get("format"))) or f"[Simulated: no model was asked for {step}]"
            case "number" | "integer":
                return part.get("minimum", 1)
            case "boolean":
                return False
            case "array":
                return [value(part.get("items", {}), depth + 1)]
            case "object":
                return {}
        return None

    return value(schema, 0)


def _resolve_pointer(schema: Json, pointer: str) -> Json:
    for key in pointer.split("/")[1:]:
        schema = schema.get(key) if isinstance(schema, dict) else None
    return schema
