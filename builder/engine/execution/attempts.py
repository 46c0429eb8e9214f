"""Takes one step from its latest row to a result: attempts, retries, waits and holds."""

import json
import logging
from dataclasses import replace
from time import perf_counter, time
from typing import TYPE_CHECKING, cast

from builder.engine.errors import INTERRUPTIONS, NeedsReconciliation, Paused, StepError, Suspended
from builder.engine.execution.secret_values import with_secrets
from builder.engine.modes import mode_of
from builder.engine.new_items.item_store import unprefixed
from builder.engine.result import Result
from builder.engine.steps.variables import appended_to
from builder.engine.stored_values import as_step_error, pack, values_read
from builder.files.notes import collect_notes
from builder.files.sizes import Unstorable
from builder.progress import STOP, working_for
from builder.store.run_steps import RetryState, StepRow
from builder.store.values import Packed
from contract import limits
from contract.shape import JsonObject
from contract.workflow.base import FAILED, Retry
from contract.workflow.control_steps import VariablesStep
from contract.workflow.problems import Fault, FaultCode

if TYPE_CHECKING:
    from builder.engine.execution.visit import Visit

LONGEST_SLEEP = 2  # seconds; a longer backoff gives its thread up, as a wait does
LONGEST_SLEEP_IN_A_TEST = 1
PASSING_FAULTS: tuple[FaultCode, ...] = ("unreachable", "unavailable", "timeout")
CUT_OFF = "The run was cut off while this step was sending. It may have arrived."
FIRST = RetryState()
WHEN_BUSY = Retry(attempts=4, delay=0.5, within=150)  # for a read that has no `retry` of its own

log = logging.getLogger(__name__)


def settle(visit: "Visit") -> Result:
    """The step's last word, from its rows if they have it. Raises an interruption if it has none yet."""
    row = visit.job.ledger.find(visit.name, visit.path)
    if row and _is_last_word(visit, row):
        if visit.node.body_sets_values:  # the body's own rows bring back the variables and outputs that it set
            visit.replaying, visit.width = True, 1
            _call(visit)
        return _result_of(row)
    if visit.job.steps_left == 0:
        raise Paused
    while True:
        result = None
        if row is None:
            row, result = _attempt(visit, 1, FIRST)
        elif row.status == "running":
            row = _cut_off(visit, row)
        elif row.status == "held":
            row = _resolved(visit, row)
        elif row.status == "waiting":
            row, result = _look_again(visit, row)
        else:
            row, result = _retry(visit, row)
        if _is_last_word(visit, row):
            if visit.job.steps_left and not visit.has_nested:
                visit.job.steps_left -= 1
            return result or _result_of(row)


def _is_last_word(visit: "Visit", row: StepRow) -> bool:
    if row.status != "failed":
        return row.status == "succeeded"
    return row.retry_state.due is None and (
        row.retry_state.handled or visit.replaying or row.retry_state.reruns == visit.job.reruns
    )


def _result_of(row: StepRow) -> Result:
    return Result(row.outputs.whole(), row.handle, row.source, fault=row.fault)


def _attempt(visit: "Visit", number: int, retry_state: RetryState) -> tuple[StepRow, Result]:
    job, step, at = visit.job, visit.node.step, time()
    if step.retry:
        retry_state = retry_state._replace(
            deadline=retry_state.deadline or at + step.retry.within, tries=retry_state.tries + 1
        )
        visit.deadline = retry_state.deadline
    inputs = json.dumps(values_read(visit.node.references, visit.scope))
    if visit.kind.slow:
        job.ledger.announce(visit.name, visit.path)
    sends = step.writes() and not visit.kind.nests and job.world.outside.makes_writes
    with collect_notes() as notes:
        left_out = job.new_items.begin(visit)
        if sends and not left_out:
            intent = StepRow(visit.name, visit.path, "running", number, inputs=inputs, at=at)
            job.record(intent._replace(lineage=job.new_items.describe(visit)), at_once=True)
        started = perf_counter()
        result = left_out or with_secrets(visit, _call)
    try:
        outputs = _packed(visit, result.outputs)
    except StepError as error:
        result, outputs = replace(result, outputs={}, fault=error.fault, wait=None, failure="unknown"), Packed()
    if result.fault and not result.fault.step:
        result = replace(result, fault=visit.placed(result.fault))
    row = StepRow(
        visit.name,
        visit.path,
        "succeeded",
        number,
        result.source,
        result.handle,
        inputs,
        outputs,
        job.ledger.values.pack_document(cast(JsonObject, result.exchange)) if result.exchange else None,
        result.fault,
        at,
        round((perf_counter() - started) * 1000, 3),
        result.input_tokens,
        result.output_tokens,
        notes=tuple(notes),
        lineage=job.new_items.describe(visit, result),
    )
    if earlier := visit.earlier:
        waited = round((time() - earlier.at) * 1000)
        row = row._replace(at=earlier.at, milliseconds=waited, question=earlier.question, decision=earlier.decision)
    if result.wait:
        waiting = row._replace(
            status="waiting", question=result.wait.question, retry_state=RetryState(due=result.wait.due)
        )
        job.record(waiting, at_once=True)
        job.wake_by(result.wait.due)
        raise Suspended
    if result.fault:
        row = _after_failure(visit, row, result, retry_state, sends)
    is_costly = sends or (visit.node.reaches_outside and result.source == "real")
    return job.record(row, at_once=is_costly or row.retry_state.due is not None), result


def _packed(visit: "Visit", outputs: JsonObject) -> Packed:
    step = visit.node.step
    growing = appended_to(step, visit.names) if outputs and isinstance(step, VariablesStep) else None
    return pack(visit.job.ledger.values, outputs, growing)


def _call(visit: "Visit") -> Result:
    token = STOP.set(visit.job.monitor.stopped)
    try:
        with working_for(visit.job.workflow):
            return visit.kind.run(visit.node.step, visit)
    except StepError as error:
        return Result({}, fault=error.fault)
    except Unstorable as error:
        return Result({}, fault=as_step_error(error).fault)
    except MemoryError:
        message = "The step needs more memory than there is. Give it less at a time."
        return Result({}, fault=Fault(code="limit", message=message), failure="unknown")
    except INTERRUPTIONS:
        raise
    except Exception as error:
        log.debug("Step %s failed unexpectedly.", visit.name, exc_info=True)
        message = f"Sayflow met an error that it did not expect: {error!r:.500}"
        return Result({}, fault=Fault(code="code_error", message=message), failure="unknown")
    finally:
        STOP.reset(token)


def _after_failure(visit: "Visit", row: StepRow, result: Result, retry_state: RetryState, sends: bool) -> StepRow:
    assert result.fault is not None
    step, retry = visit.node.step, visit.node.step.retry
    may_wait = visit.job.retries_when_busy and mode_of(step).retries_when_busy
    if not retry and result.busy and may_wait and not step.writes():
        retry = WHEN_BUSY  # its deadline only bounds the waiting, and does not cut a request's own time-out
        retry_state = retry_state._replace(
            deadline=retry_state.deadline or time() + retry.within, tries=retry_state.tries + 1
        )
    failure = result.failure or ("transient" if result.fault.code in PASSING_FAULTS else "permanent")
    unsure = sends and (retry_state.unsure or failure == "unknown")
    is_safe = not sends or step.idempotent or failure == "rejected"
    may_pass = failure != "permanent" and result.source == "real" and not visit.has_nested
    if retry and retry_state.deadline and is_safe and may_pass and retry_state.tries < retry.attempts:
        delay = max(retry.delay * retry.backoff ** (retry_state.tries - 1), result.retry_after)
        due = time() + min(delay, limits.WAIT_SECONDS)
        if due < retry_state.deadline:
            retry_state = retry_state._replace(due=due, unsure=unsure, reruns=visit.job.reruns)
            return row._replace(status="failed", retry_state=retry_state)
    return _held(visit, row) if unsure else _failed(visit, row)


def _failed(visit: "Visit", row: StepRow) -> StepRow:
    on_error = visit.node.step.on_error
    retry_state = RetryState(handled=on_error != "stop", reruns=visit.job.reruns)
    return row._replace(status="failed", handle=FAILED if on_error == "branch" else "", retry_state=retry_state)


def _held(visit: "Visit", row: StepRow) -> StepRow:
    """Its outputs are the blanks for a person to fill in."""
    return row._replace(
        status="held", outputs=_packed(visit, dict.fromkeys(visit.node.step.output_names())), retry_state=FIRST
    )


def _cut_off(visit: "Visit", intent: StepRow) -> StepRow:
    row = intent._replace(fault=Fault(code="unavailable", message=CUT_OFF, step=visit.node.step.id))
    if visit.node.step.idempotent:
        again = RetryState(due=time(), unsure=True, reruns=visit.job.reruns)
        return visit.job.record(row._replace(status="failed", retry_state=again), at_once=True)
    return visit.job.record(_held(visit, row), at_once=True)


def _resolved(visit: "Visit", row: StepRow) -> StepRow:
    cause, decision = row.fault, row.decision
    assert cause is not None
    if decision is None:
        message = f"{cause.message} It is not sent again unless you say so."
        raise NeedsReconciliation(
            Fault(code="unavailable", message=message, step=unprefixed(visit.name).partition("/")[0])
        )
    if decision.choice == "done":
        row = row._replace(
            status="succeeded", fault=None, outputs=_packed(visit, row.outputs.whole() | decision.outputs)
        )
    elif decision.choice == "retry":
        row = row._replace(
            status="failed", outputs=Packed(), retry_state=RetryState(due=time(), reruns=visit.job.reruns)
        )
    else:
        message = f"{cause.message} It was marked as failed by {decision.by}."
        row = _failed(visit, row._replace(outputs=Packed(), fault=cause.model_copy(update={"message": message})))
    return visit.job.record(row, at_once=True)


def _look_again(visit: "Visit", row: StepRow) -> tuple[StepRow, Result]:
    due = row.retry_state.due
    if row.decision is None and (due is None or due > visit.job.read_at):
        visit.job.wake_by(due)
        raise Suspended
    visit.earlier = row
    return _attempt(visit, row.attempt, FIRST)


def _retry(visit: "Visit", row: StepRow) -> tuple[StepRow, Result | None]:
    job, retry_state, number = visit.job, row.retry_state, row.attempt + 1
    visit.earlier = None
    if retry_state.due is None or retry_state.reruns < job.reruns:
        return _attempt(visit, number, RetryState(unsure=retry_state.unsure))
    delay = retry_state.due - time()
    if job.example is None and delay > LONGEST_SLEEP:
        job.wake_by(retry_state.due)
        raise Suspended
    job.monitor.stopped.wait(delay if job.example is None else min(delay, LONGEST_SLEEP_IN_A_TEST))
    job.monitor.raise_if_stopped()
    if retry_state.deadline is None or time() < retry_state.deadline:
        return _attempt(visit, number, retry_state)
    message = f"The time for its attempts ran out. The last one failed: {row.fault and row.fault.message}"
    fault = Fault(code="timeout", message=message, step=visit.node.step.id)
    late = StepRow(row.step, row.path, "failed", number, inputs=row.inputs, fault=fault, at=time(), lineage=row.lineage)
    return job.record(_held(visit, late) if retry_state.unsure else _failed(visit, late), at_once=True), None
