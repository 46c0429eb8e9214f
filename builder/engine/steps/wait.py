"""Waits for a duration, until a time, or until a condition holds."""

from collections import ChainMap
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from time import time
from typing import cast

from builder.engine.context import StepContext
from builder.engine.errors import StepError, in_field
from builder.engine.language.conditions import holds
from builder.engine.language.expressions import evaluate, render
from builder.engine.language.filters.dates import read_moment
from builder.engine.language.values import describe
from builder.engine.result import Result, Wait
from builder.engine.steps import http
from builder.files.numbers import plain_number
from contract import limits
from contract.shape import JsonObject
from contract.workflow.conditions import Condition
from contract.workflow.connector_steps import HttpStep
from contract.workflow.control_steps import WaitStep
from contract.workflow.problems import Fault

DAY = 24 * 3600


def run(step: WaitStep, context: StepContext) -> Result:
    waited = time() - context.waiting_row.at if context.waiting_row else 0
    if step.until:
        return _poll(step, step.until, context, waited)
    if context.waiting_row:
        return Result(_times(context, waited))
    seconds = max(0, _seconds(step, context))
    if seconds > limits.WAIT_SECONDS:
        raise StepError("limit", f"The wait is longer than the limit of {limits.WAIT_SECONDS // DAY} days.")
    if context.example or not seconds:
        return Result(_times(context, seconds))
    return Result({}, wait=Wait(time() + seconds))


def _seconds(step: WaitStep, context: StepContext) -> float:
    if step.at is None:
        with in_field("seconds"):
            value = evaluate(step.seconds, context.scope)
            seconds = plain_number(value.strip()) if isinstance(value, str) else value
            if isinstance(seconds, bool) or not isinstance(seconds, int | float) or seconds < 0:
                raise StepError("wrong_type", f"It must be a number of seconds, 0 or more, but is {describe(value)}.")
        return seconds
    with in_field("at"):
        at = read_moment(render(step.at, context.scope)).at
        if at.tzinfo is None:
            example = "2030-01-31T09:00Z or 2030-01-31 09:00 Europe/Berlin"
            raise StepError("wrong_type", f"{at.isoformat()} names no time zone. Write a time such as {example}.")
    return (at - _clock(context, 0)).total_seconds()


def _poll(step: WaitStep, until: Condition, context: StepContext, waited: float) -> Result:
    polled = Result({})
    if step.url:
        polled = http.run(HttpStep(id=step.id, url=step.url, headers=step.headers), context)
        if polled.fault and (polled.source == "simulated" or (polled.failure == "permanent" and not polled.outputs)):
            return polled
    result = replace(polled, outputs=_times(context, waited) | polled.outputs, fault=None, failure=None, busy=False)
    try:
        with in_field("until"):
            if holds(until, ChainMap({step.id: result.outputs}, cast(JsonObject, context.scope))):
                return result
    except StepError:
        if not polled.fault:  # an error page, or no reply, need not have the fields that are waited for
            raise
    if context.example:
        return replace(result, source="simulated")
    if waited < step.timeout:
        return replace(result, wait=Wait(time() + min(max(step.every, polled.retry_after), step.timeout - waited)))
    message = f"The condition was still not met after {step.timeout:g} seconds."
    fault = Fault(code="timeout", message=f"{message} {polled.fault.message}" if polled.fault else message)
    return replace(result, fault=fault, failure="permanent")


def _times(context: StepContext, waited: float) -> JsonObject:
    return {"now": _clock(context, waited).isoformat(timespec="seconds"), "waited": round(waited, 3)}


def _clock(context: StepContext, waited: float) -> datetime:
    if context.example:
        return datetime.fromisoformat(str(context.scope["now"])) + timedelta(seconds=waited)
    return datetime.now(UTC)
