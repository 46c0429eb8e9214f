"""Cancels, resumes, reruns and answers runs. Each action is one transaction; the caller then has the run executed."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import time

from sqlalchemy import Connection

from builder.cluster.owners import OwnerRegistry
from builder.engine.errors import StepError
from builder.engine.execution.attempts import CUT_OFF
from builder.engine.inputs import TYPES
from builder.engine.language.values import describe
from builder.engine.stored_values import check
from builder.store import interrupted_runs, run_steps, runs, workflows
from builder.store.base import now
from builder.store.database import Database
from builder.store.run_steps import StepRow
from builder.store.runs import RunResult, StoredRun
from contract import limits
from contract.api import DecideRequest, ResolveRequest, StepAnswer
from contract.errors import BadInput
from contract.files import labelled
from contract.runs import LIVE, Choice, Decision, InboxItem, Run, RunStatus
from contract.shape import Json, JsonObject, replace
from contract.wording import hint, listing
from contract.workflow.problems import Fault

LOGGED_CHARACTERS = 2_000  # the audit log's limit for an edited value
STATUS_PHRASES: dict[RunStatus, str] = {
    "running": "is running",
    "waiting": "is waiting",
    "paused": "is paused",
    "succeeded": "has succeeded",
    "partial_succeeded": "has ended",
    "failed": "has failed",
    "cancelled": "was cancelled",
    "needs_reconciliation": "is held on a write whose outcome is unknown",
}


class RunControls:
    def __init__(self, db: Database, owners: OwnerRegistry, step_title: Callable[[str, str], str]) -> None:
        self._db, self._owners, self._step_title = db, owners, step_title

    def inbox(self, *, whole: bool = False) -> list[InboxItem]:
        with self._db.read() as connection:
            asking = run_steps.inbox(connection, limits.INBOX_ITEMS, whole=whole)
            interrupted = interrupted_runs.inbox(connection, limits.INBOX_ITEMS - len(asking))
        titled = [replace(item, title=self._step_title(item.run_id, item.step)) for item in asking]
        return titled + interrupted

    def keep_in_foreground(self, connection: Connection, run: Run) -> None:
        """Reserves a new run for this process until `hand_over`. The run is paused if the process dies first."""
        interrupted_runs.set_foreground(connection, run.run_id, self._owners.name)

    def hand_over(self, run_id: str) -> None:
        """Releases a foreground run, so that any server can continue it."""
        with self._db.write(only=run_id) as connection:
            interrupted_runs.set_foreground(connection, run_id, None)

    def cancel(self, run_id: str) -> None:
        """A run that is being executed stops before its next step. Any other is cancelled at once."""
        with self._db.write() as connection:
            self.cancel_within(connection, run_id)

    def cancel_within(self, connection: Connection, run_id: str) -> None:
        stored = self._load_for_update(connection, run_id)
        if stored.run.status == "cancelled":
            return
        _require_status(stored, LIVE, "it cannot be cancelled")
        if not stored.cancel_asked:
            workflows.audit_run(connection, stored.run, "run", f"Cancelled {run_id}", hash=stored.workflow_hash)
        if stored.run.status == "running" and stored.token and not self._owners.is_gone(stored.owner):
            runs.change(connection, run_id, stored.token, cancel_asked=True)
            return
        writes = (row for row in run_steps.still_open(connection, run_id) if row.status != "waiting")
        unknown = next(writes, None)  # the cancelled run reports that this write may have arrived
        fault = unknown and (unknown.fault or Fault(code="unavailable", message=CUT_OFF, step=unknown.step))
        runs.move(connection, stored, RunResult("cancelled", stored.run.outputs, fault))

    def resume(self, run_id: str, steps: int | None = None) -> None:
        """Continues a paused run for `steps` steps or to its end. Any other run is left unchanged."""
        with self._updating(run_id) as (connection, stored):
            if stored.run.status == "paused":
                runs.move(connection, stored, RunResult("running", stored.run.outputs, steps_left=steps))
            elif steps is not None:
                _require_status(stored, ("paused",), "it cannot be stepped through")

    def rerun(self, run_id: str, steps: int | None = None) -> None:
        """Retries a failed or cancelled run from where it stopped. Finished steps keep their results."""
        with self._updating(run_id) as (connection, stored):
            _require_status(stored, ("failed", "cancelled"), "there is nothing to rerun")
            workflows.check_in_use(connection, stored.run.workflow_id)
            runs.move(connection, stored, RunResult("running", {}, steps_left=steps), reruns=1)

    def decide(self, run_id: str, answer: DecideRequest, actor: str) -> None:
        with self._updating(run_id) as (connection, stored):
            rows = [row for row in run_steps.still_open(connection, run_id) if row.question is not None]
            row = _select_row(stored, rows, answer, "approval")
            if row.retry_state.due is not None and row.retry_state.due <= time():
                raise BadInput(f"The approval {row.step} has timed out.")
            edit = {"value": answer.value} if "value" in answer.model_fields_set else {}
            shown = row.outputs.whole()["value"]
            if answer.value == row.outputs.summaries()["value"] != shown:  # the page sent the summary back unedited
                edit = {}
            _check_same_type(shown, edit.get("value"))
            self._answer(connection, stored, row, _decision(answer.decision, edit, answer, actor))

    def resolve(self, run_id: str, answer: ResolveRequest, actor: str) -> None:
        with self._updating(run_id) as (connection, stored):
            rows = [row for row in run_steps.still_open(connection, run_id) if row.status == "held"]
            if not rows and stored.run.status == "running" and self._owners.is_gone(stored.owner):
                raise BadInput(f"Run {run_id} was interrupted. Resume it first, to learn whether a write is held.")
            row = _select_row(stored, rows, answer, "held write")
            if answer.outputs and answer.outcome != "done":
                raise BadInput("Outputs can be given only for a write that is done.")
            names = row.outputs.whole()
            for name in answer.outputs:
                if name not in names:
                    raise BadInput(f"Step {row.step} does not give '{name}'.{hint(name, names)}")
            self._answer(connection, stored, row, _decision(answer.outcome, answer.outputs, answer, actor))

    def _answer(self, connection: Connection, stored: StoredRun, row: StepRow, decision: Decision) -> None:
        run_steps.decide(connection, stored.run.run_id, row, decision)
        text = f"Answered {decision.choice} at step {row.step} of {stored.run.run_id}"
        details = f"{_describe_edits(row, decision)}. {decision.comment}".strip()
        workflows.audit_run(
            connection, stored.run, "approval", text, actor=decision.by, hash=stored.workflow_hash, details=details
        )
        if stored.run.status == "running":
            runs.change(connection, stored.run_id, stored.token, wake_at=now())  # so that its owner sees the decision
        elif stored.run.status != "paused":
            runs.move(connection, stored, RunResult("running", stored.run.outputs, steps_left=stored.steps_left))

    @contextmanager
    def _updating(self, run_id: str) -> Iterator[tuple[Connection, StoredRun]]:
        with self._db.write() as connection:
            yield connection, self._load_for_update(connection, run_id)

    def _load_for_update(self, connection: Connection, run_id: str) -> StoredRun:
        stored = runs.load(connection, run_id)
        if stored.run.is_test:
            raise BadInput(f"Run {run_id} is a test. Run the test again instead.")
        if stored.foreground and self._owners.is_gone(stored.foreground):  # a person has taken the run over
            interrupted_runs.set_foreground(connection, run_id, None)
        return stored


def _require_status(stored: StoredRun, statuses: tuple[RunStatus, ...], consequence: str) -> None:
    if stored.run.status not in statuses:
        raise BadInput(f"Run {stored.run.run_id} {STATUS_PHRASES[stored.run.status]}, so {consequence}.")


def _select_row(stored: StoredRun, rows: list[StepRow], answer: StepAnswer, what: str) -> StepRow:
    _require_status(stored, LIVE, f"it has no {what} to answer")
    named = [row for row in rows if answer.step in (None, row.step) and answer.path in (None, list(row.path))]
    unanswered = [row for row in named if row.decision is None]
    if len(unanswered) > 1:
        places = listing(row.step + "".join(f"[{index}]" for index in row.path) for row in unanswered)
        raise BadInput(f"More than one {what} waits: {places}. Say which step, and which item.")
    if not unanswered:
        there = f" at step {answer.step}" if answer.step else ""
        raise BadInput(f"Run {stored.run.run_id} has no unanswered {what}{there}.")
    return unanswered[0]


def _describe_edits(row: StepRow, decision: Decision) -> str:
    shown = row.outputs.whole()
    edited = {name: value for name, value in decision.outputs.items() if value != shown.get(name)}
    texts = {name: json.dumps(labelled(value), ensure_ascii=False) for name, value in edited.items()}
    return "".join(
        f", with the {name} changed to {text[:LOGGED_CHARACTERS]}{'…' * (len(text) > LOGGED_CHARACTERS)}"
        for name, text in texts.items()
    )


def _check_same_type(shown: Json, edited: Json) -> None:
    """Later steps rely on the type of the value that was shown."""
    for words, types in TYPES.values():
        if type(shown) in types and edited is not None and type(edited) not in types:
            raise BadInput(f"The value must stay {words}, but is now {describe(edited)}.")


def _decision(choice: Choice, outputs: JsonObject, answer: StepAnswer, actor: str) -> Decision:
    try:
        check([outputs, answer.comment])
    except StepError as error:
        raise BadInput(error.fault.message) from error
    return Decision(choice=choice, by=actor, at=now(), outputs=outputs, comment=answer.comment)
