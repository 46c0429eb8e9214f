"""Takes one step from its latest row to a result, through attempts, retries with backoff, waits and held writes."""

import json
import logging
from time import perf_counter, time
from typing import cast

from builder.engine.context import StepContext
from builder.engine.errors import INTERRUPTIONS, NeedsReconciliation, Paused, StepError, Suspended
from builder.engine.execution.secret_values import with_secrets
from builder.engine.modes import mode_of
from builder.engine.new_items.item_store import unprefixed
from builder.engine.result import Result
from builder.engine.steps.variables import appended_to
from builder.engine.stored_values import as_step_error, pack, sample_inputs
from builder.files.notes import collect_notes
from builder.files.sizes import Unstorable
from builder.progress import STOP, working_for
from builder.store.run_steps import RetryState, StepRow
from builder.store.values import Packed
from contract import limits
from contract.files import is_file
from contract.shape import JsonObject, replace
from contract.workflow.base import FAILED, Retry
from contract.workflow.control_steps import VariablesStep
from contract.workflow.problems import Fault, FaultCode

LONGEST_SLEEP = 2  # seconds; a longer backoff suspends the run and frees its thread
LONGEST_SLEEP_IN_A_TEST = 1
TRANSIENT_FAULTS: tuple[FaultCode, ...] = ("unreachable", "unavailable", "timeout")
CUT_OFF = "The run was cut off while this step was sending. It may have arrived."
NO_RETRIES = RetryState()
WHEN_BUSY = Retry(attempts=4, delay=0.5, within=150)  # for a read that has no `retry` of its own

log = logging.getLogger(__name__)


def run_to_result(context: StepContext) -> Result:
    """Returns the step's final result, from its rows if it has one. Raises an interruption if it cannot finish yet."""
    row = context.state.step_log.find(context.name, context.path)
    if row and _is_final(context, row):
        if context.node.body_sets_values:  # replaying the body restores the variables and outputs that it set
            context.replaying, context.concurrency = True, 1
            _call(context)
        return _result_of(row)
    if context.state.steps_left == 0:
        raise Paused
    while True:
        result = None
        if row is None:
            row, result = _attempt(context, 1, NO_RETRIES)
        elif row.status == "running":
            row = _recover_intent(context, row)
        elif row.status == "held":
            row = _apply_decision(context, row)
        elif row.status == "waiting":
            row, result = _resume_wait(context, row)
        else:
            row, result = _retry(context, row)
        if _is_final(context, row):
            if context.state.steps_left and not context.has_children:
                context.state.steps_left -= 1
            return result or _result_of(row)


def _is_final(context: StepContext, row: StepRow) -> bool:
    if row.status != "failed":
        return row.status == "succeeded"
    retry = row.retry_state
    return retry.due is None and (retry.handled or context.replaying or retry.reruns == context.state.reruns)


def _result_of(row: StepRow) -> Result:
    return Result(row.outputs.whole(), row.handle, row.source, fault=row.fault)


def _attempt(context: StepContext, number: int, retry_state: RetryState) -> tuple[StepRow, Result]:
    state, step, at = context.state, context.node.step, time()
    if step.retry:
        retry_state = _count_attempt(retry_state, step.retry, at)
        context.deadline = retry_state.deadline
    inputs = json.dumps(sample_inputs(context.node.references, context.scope))
    if context.type.slow:
        state.step_log.report_started(context.name, context.path)
    sends = step.writes() and not context.nests and state.services.gateway.makes_writes
    with collect_notes() as notes:
        skipped = state.new_items.begin(context)
        if sends and not skipped:
            intent = StepRow(context.name, context.path, "running", number, inputs=inputs, at=at)
            state.record(intent._replace(lineage=state.new_items.describe(context)), flush=True)
        started = perf_counter()
        result = skipped or with_secrets(context, _call)
    try:
        outputs = _packed(context, result.outputs)
    except StepError as error:
        result, outputs = replace(result, outputs={}, fault=error.fault, wait=None, failure="unknown"), Packed()
    if result.fault and not result.fault.step:
        result = replace(result, fault=_attribute(result.fault, context))
    row = StepRow(
        context.name,
        context.path,
        "succeeded",
        number,
        result.source,
        result.handle,
        inputs,
        outputs,
        state.step_log.values.pack_document(cast(JsonObject, result.exchange)) if result.exchange else None,
        result.fault,
        at,
        round((perf_counter() - started) * 1000, 3),
        result.input_tokens,
        result.output_tokens,
        notes=tuple(notes),
        lineage=state.new_items.describe(context, result),
    )
    if earlier := context.waiting_row:
        waited = round((time() - earlier.at) * 1000)
        row = row._replace(at=earlier.at, milliseconds=waited, question=earlier.question, decision=earlier.decision)
    if wait := result.wait:
        row = row._replace(status="waiting", question=wait.question, retry_state=RetryState(due=wait.due))
        state.record(row, flush=True)
        state.wake_by(wait.due)
        raise Suspended
    if result.fault:
        row = _after_failure(context, row, result, retry_state, sends)
    has_effects = sends or (context.node.is_external and result.source == "real")
    return state.record(row, flush=has_effects or row.retry_state.due is not None), result


def _count_attempt(retry_state: RetryState, retry: Retry, at: float) -> RetryState:
    return retry_state._replace(deadline=retry_state.deadline or at + retry.within, tries=retry_state.tries + 1)


def _packed(context: StepContext, outputs: JsonObject) -> Packed:
    step = context.node.step
    growing = appended_to(step, context.names) if outputs and isinstance(step, VariablesStep) else None
    return pack(context.state.step_log.values, outputs, growing)


def _call(context: StepContext) -> Result:
    token = STOP.set(context.state.monitor.stopped)
    try:
        with working_for(context.state.workflow):
            return context.type.run(context.node.step, context)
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
        log.debug("Step %s failed unexpectedly.", context.name, exc_info=True)
        message = f"Sayflow met an error that it did not expect: {error!r:.500}"
        return Result({}, fault=Fault(code="code_error", message=message), failure="unknown")
    finally:
        STOP.reset(token)


def _after_failure(context: StepContext, row: StepRow, result: Result, retry_state: RetryState, sends: bool) -> StepRow:
    assert result.fault is not None
    step, retry = context.node.step, context.node.step.retry
    may_wait = context.state.retries_when_busy and mode_of(step).retries_when_busy
    if not retry and result.busy and may_wait and not step.writes():
        retry = WHEN_BUSY  # this deadline bounds the backoff, and not a request's own timeout
        retry_state = _count_attempt(retry_state, retry, time())
    failure = result.failure or ("transient" if result.fault.code in TRANSIENT_FAULTS else "permanent")
    unsure = sends and (retry_state.unsure or failure == "unknown")
    is_safe = not sends or step.idempotent or failure == "rejected"
    is_retryable = failure != "permanent" and result.source == "real" and not context.has_children
    if retry and retry_state.deadline and is_safe and is_retryable and retry_state.tries < retry.attempts:
        delay = max(retry.delay * retry.backoff ** (retry_state.tries - 1), result.retry_after)
        due = time() + min(delay, limits.WAIT_SECONDS)
        if due < retry_state.deadline:
            retry_state = retry_state._replace(due=due, unsure=unsure, reruns=context.state.reruns)
            return row._replace(status="failed", retry_state=retry_state)
    return _as_held(context, row) if unsure else _as_failed(context, row)


def _as_failed(context: StepContext, row: StepRow) -> StepRow:
    on_error = context.node.step.on_error
    retry_state = RetryState(handled=on_error != "stop", reruns=context.state.reruns)
    return row._replace(status="failed", handle=FAILED if on_error == "branch" else "", retry_state=retry_state)


def _as_held(context: StepContext, row: StepRow) -> StepRow:
    """Marks a write whose outcome is unknown. Its outputs are blanks for a person to fill in."""
    blanks = dict.fromkeys(context.node.step.output_names())
    return row._replace(status="held", outputs=_packed(context, blanks), retry_state=NO_RETRIES)


def _recover_intent(context: StepContext, intent: StepRow) -> StepRow:
    """Handles a write that was recorded as started, but has no result."""
    row = intent._replace(fault=Fault(code="unavailable", message=CUT_OFF, step=context.node.step.id))
    if context.node.step.idempotent:
        again = RetryState(due=time(), unsure=True, reruns=context.state.reruns)
        return context.state.record(row._replace(status="failed", retry_state=again), flush=True)
    return context.state.record(_as_held(context, row), flush=True)


def _apply_decision(context: StepContext, row: StepRow) -> StepRow:
    cause, decision = row.fault, row.decision
    assert cause is not None
    if decision is None:
        message = f"{cause.message} It is not sent again unless you say so."
        outermost = unprefixed(context.name).partition("/")[0]
        raise NeedsReconciliation(Fault(code="unavailable", message=message, step=outermost))
    if decision.choice == "done":
        outputs = _packed(context, row.outputs.whole() | decision.outputs)
        row = row._replace(status="succeeded", fault=None, outputs=outputs)
    elif decision.choice == "retry":
        again = RetryState(due=time(), reruns=context.state.reruns)
        row = row._replace(status="failed", outputs=Packed(), retry_state=again)
    else:
        message = f"{cause.message} It was marked as failed by {decision.by}."
        row = _as_failed(context, row._replace(outputs=Packed(), fault=replace(cause, message=message)))
    return context.state.record(row, flush=True)


def _resume_wait(context: StepContext, row: StepRow) -> tuple[StepRow, Result]:
    due = row.retry_state.due
    if row.decision is None and (due is None or due > context.state.read_at):
        context.state.wake_by(due)
        raise Suspended
    context.waiting_row = row
    return _attempt(context, row.attempt, NO_RETRIES)


def _retry(context: StepContext, row: StepRow) -> tuple[StepRow, Result | None]:
    state, retry_state, number = context.state, row.retry_state, row.attempt + 1
    context.waiting_row = None
    if retry_state.due is None or retry_state.reruns < state.reruns:
        return _attempt(context, number, RetryState(unsure=retry_state.unsure))
    delay = retry_state.due - time()
    if state.example is None and delay > LONGEST_SLEEP:
        state.wake_by(retry_state.due)
        raise Suspended
    state.monitor.stopped.wait(delay if state.example is None else min(delay, LONGEST_SLEEP_IN_A_TEST))
    state.monitor.raise_if_stopped()
    if retry_state.deadline is None or time() < retry_state.deadline:
        return _attempt(context, number, retry_state)
    message = f"The time for its attempts ran out. The last one failed: {row.fault and row.fault.message}"
    fault = Fault(code="timeout", message=message, step=context.node.step.id)
    late = StepRow(row.step, row.path, "failed", number, inputs=row.inputs, fault=fault, at=time(), lineage=row.lineage)
    return state.record(_as_held(context, late) if retry_state.unsure else _as_failed(context, late), flush=True), None


def _attribute(fault: Fault, context: StepContext) -> Fault:
    """Adds the step to a fault, and explains an unknown name that is a skipped step or the text of a binary reply."""
    changes: dict[str, str | None] = {"step": context.node.step.id}
    name, scope, paths = fault.name, context.scope, [reference.path for reference in context.node.references]
    absent = {path[0] for path in paths} - scope.keys()
    if fault.code == "unknown_name" and name in absent and name in context.runner.program.steps:
        changes["nearest"] = None
        changes["message"] = (
            f"Step {name} was skipped in this run, so it has no values. "
            "Use a merge step to take the value of whichever branch ran."
        )
    if fault.code == "unknown_name" and name == "text":
        for source in (path[0] for path in paths if path[1:2] == ("text",)):
            if isinstance(reply := scope.get(source), dict) and "text" not in reply and is_file(reply.get("file")):
                changes["nearest"] = "file"
                changes["message"] = f"The reply to {source} is a file, not text. Read it as {source}.file."
    return fault.model_copy(update=changes)
