"""Makes the call of a mail, SQL or MCP step, or uses a pinned or simulated reply in its place."""

from collections.abc import Callable
from typing import Any

from builder.engine.connectors.gateway import Exchange
from builder.engine.context import StepContext
from builder.engine.errors import StepError, UnconfirmedRequest
from builder.engine.result import Result
from builder.resources.connections import ResolvedConnection
from builder.resources.redaction import Redactor
from contract.shape import Json, JsonObject, replace
from contract.wording import listing
from contract.workflow.base import BaseStep
from contract.workflow.examples import Call
from contract.workflow.problems import Fault

MESSAGE_CHARACTERS = 600


def call_connector(
    step: BaseStep,
    context: StepContext,
    call: Call,
    blank: JsonObject,
    work: Callable[[ResolvedConnection[Any]], JsonObject],
) -> Result:
    """`work` raises UnconfirmedRequest if it may have taken effect, and `unreachable` for a transient failure."""
    exchange = Exchange(key=context.name, call=call) if step.writes() else Exchange(key=context.name)
    if (pin := context.pinned_reply()) is not None:
        outputs = _pinned(pin, blank, context.name)
        return Result(outputs, source="pinned", exchange={**exchange, "reply": outputs})
    redact = Redactor()
    try:
        opened = context.services.gateway.open(step.connections()[0], writes=step.writes())
        if opened is not None:
            redact = opened.redactor()
            outputs = redact(work(opened))
            return Result(outputs, exchange={**exchange, "reply": outputs})
    except StepError as error:
        # Truncated last, or a key could be missed.
        message = redact.for_errors(error.fault.message)[:MESSAGE_CHARACTERS]
        fault = replace(error.fault, message=message)
        if error.busy_for is not None and not (step.writes() and isinstance(error, UnconfirmedRequest)):
            return Result({}, fault=fault, failure="rejected", busy=True, retry_after=error.busy_for)
        return failed_request(step, error, fault, exchange)
    if step.writes():
        return Result(blank, source="simulated", exchange=exchange)
    message = f"{step.connections()[0].name} is not connected or the test is offline, and no reply is pinned."
    return Result({}, source="simulated", exchange=exchange, fault=Fault(code="unavailable", message=message))


def failed_request(step: BaseStep, error: StepError, fault: Fault, exchange: Exchange) -> Result:
    """Classifies the failure. The exchange is recorded only if the request may have arrived."""
    if isinstance(error, UnconfirmedRequest):
        return Result({}, exchange=exchange, fault=fault, failure="unknown" if step.writes() else None)
    return Result({}, fault=fault, failure="rejected" if fault.code == "unreachable" else "permanent")


def _pinned(pin: Json, blank: JsonObject, name: str) -> JsonObject:
    if not isinstance(pin, dict) or pin.keys() - blank.keys():
        raise StepError("bad_input", f"The reply pinned for {name} must be an object of its outputs: {listing(blank)}.")
    rows = pin.get("rows")
    return blank | ({"count": len(rows)} if isinstance(rows, list) else {}) | pin
