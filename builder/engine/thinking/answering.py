"""Where a model step's answer comes from: the example, a model, or nowhere."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from builder.engine.context import Context, Result
from builder.engine.faults import StepError
from builder.engine.outside.access import Exchange
from builder.engine.thinking.asker import Asker
from builder.engine.thinking.made_up import made_up_value
from builder.engine.thinking.pins import pin_at
from builder.llm.loop import ReplyTruncated, TurnLimitExceeded
from builder.llm.parsing import schema_errors, validator
from builder.llm.structured import InvalidAnswer
from contract.errors import Unavailable
from contract.shape import Json, JsonObject
from contract.workflow.model_steps import ModelStep
from contract.workflow.problems import Fault, FaultCode

CODES: dict[type[Exception], FaultCode] = {
    InvalidAnswer: "bad_reply",
    ReplyTruncated: "limit",
    TurnLimitExceeded: "limit",
}


@dataclass(frozen=True)
class Question:
    """What a step wants to know. A reply is the answer in the short form that an example pins."""

    schema: JsonObject
    """That of a reply."""
    result_of: Callable[[Json], Result]
    """For a reply that no model gave."""
    reply_in: Callable[[JsonObject], Json]
    """The way back, from the step's outputs."""
    ask: Callable[[Asker], Result]
    check: Callable[[Json], Sequence[str]] = lambda reply: ()
    """What else is wrong with a reply that fits the schema."""

    def problems(self, reply: Json) -> Sequence[str]:
        return list(schema_errors(validator(self.schema), reply)) or self.check(reply)


def answer(step: ModelStep, context: Context, question: Question) -> Result:
    access, example = context.world.models, context.example
    written = pin_at(example.replies.get(context.name), context.path) if example else None
    if example and written is not None and not example.generated:
        if problems := question.problems(written):
            raise StepError("bad_input", f"The reply pinned for {context.name} cannot be used: {'; '.join(problems)}.")
        exchange = Exchange(key=context.name, reply=written)
        return replace(question.result_of(written), source="pinned", exchange=exchange)
    if example is None or access.can_ask(step.models()):
        return _really_asked(context, question)

    if written is None or question.problems(written):  # a made-up reply may be older than the step's settings
        written = made_up_value(question.schema, step.id)
    remedy = "Connect a model" if access.models else "Test with a model connected, and not offline"
    doubt = f"No model answered {context.name}, so its reply was simulated. {remedy}, or pin a reply in the example."
    return replace(question.result_of(written), source="simulated", exchange=Exchange(key=context.name, doubt=doubt))


def _really_asked(context: Context, question: Question) -> Result:
    asker = Asker(context)
    try:
        result = question.ask(asker)
    except (StepError, Unavailable) as error:
        result = Result({}, fault=fault_of(error))
    if result.fault is None:
        exchange = result.exchange or Exchange(key=context.name)
        result = replace(result, exchange={**exchange, "reply": question.reply_in(result.outputs)})
    elif result.fault.code == "bad_reply":
        result = replace(result, failure="passing")
    return replace(result, input_tokens=asker.used.input, output_tokens=asker.used.output)


def fault_of(error: StepError | Unavailable) -> Fault:
    """An outage is `unavailable`, so that no repair touches the graph for it."""
    if isinstance(error, StepError):
        return error.fault
    return Fault(code=CODES.get(type(error), "unavailable"), message=str(error))
