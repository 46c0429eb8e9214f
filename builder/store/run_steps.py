"""Stores one row for each attempt at a step."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeAlias

from sqlalchemy import Connection, Executable, Row, and_, bindparam, func, or_, select

from builder.store.base import from_text, to_text
from builder.store.tables import run_steps, runs
from builder.store.values import Packed, Values
from contract.runs import LIVE, Decision, InboxItem, PlanItem, RunTotals, Source, StepRecord, StepStatus
from contract.shape import Json
from contract.workflow.problems import Fault

Path: TypeAlias = tuple[int, ...]
"""The index of the item or iteration in each enclosing loop."""

OPEN: tuple[StepStatus, ...] = ("running", "waiting", "held")
"""A row with one of these is replaced when its attempt ends."""


class RetryState(NamedTuple):
    """Says what happens after an attempt that has not succeeded. Times are seconds since the epoch."""

    due: float | None = None  # when to make the next attempt, or to check a wait again
    deadline: float | None = None  # shared by all attempts
    tries: int = 0  # since the first attempt, or since a person last asked for more
    unsure: bool = False  # an attempt so far may have made the write
    handled: bool = False  # the run went on in spite of the failure
    reruns: int = 0  # the run's count at the time; a failure from before the latest rerun is tried again


class StepRow(NamedTuple):
    """One attempt at a step. While its status is `running`, it is the intent to write.

    Values are serialised early, so that an unstorable one fails its own step and not a whole commit.
    """

    step: str
    path: Path
    status: StepStatus
    attempt: int = 1
    source: Source = "real"
    handle: str = ""
    inputs: str = "{}"
    outputs: Packed = Packed()
    exchange: Packed | None = None
    fault: Fault | None = None
    at: float = 0
    milliseconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    question: str | None = None
    retry_state: RetryState = RetryState()
    decision: Decision | None = None
    notes: tuple[str, ...] = ()
    lineage: str | None = None  # what it did with the items of an `only_new`

    def plan(self) -> list[PlanItem]:
        items = self.exchange.whole()["plan"] if self.exchange and "plan" in self.exchange.summaries() else []
        return [PlanItem(**item) for item in items]

    def preview(self) -> Json:
        return self.exchange.summaries().get("preview") if self.exchange else None

    def record(self, run_id: str, *, whole: bool = True) -> StepRecord:
        place = "".join(f"[{index}]" for index in self.path)
        return StepRecord(
            step=self.step,
            path=list(self.path),
            status=self.status,
            attempt=self.attempt,
            name=f"{run_id}/{self.step}{place}/{self.attempt}",
            source=self.source,
            handle=self.handle,
            plan=self.plan(),
            inputs=json.loads(self.inputs),
            preview=self.preview(),
            outputs=self.outputs.whole() if whole else self.outputs.summaries(),
            fault=self.fault,
            notes=list(self.notes),
            started_at=to_datetime(self.at),
            milliseconds=self.milliseconds,
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            due_at=to_datetime(self.retry_state.due),
            decision=self.decision,
        )


def to_datetime(seconds: float | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


_NO_RETRY = RetryState()
# These are built once, because building a statement costs more than running it.
_OF_RUN = run_steps.c.run_id == bindparam("id")
_ADD = run_steps.insert()
_EVERY = select(run_steps).where(_OF_RUN).order_by(run_steps.c.position)
_LAST_POSITION = select(func.max(run_steps.c.position)).where(_OF_RUN)
_TOTALS = select(func.count(), func.sum(run_steps.c.input_tokens), func.sum(run_steps.c.output_tokens)).where(
    _OF_RUN, run_steps.c.status != "skipped"
)
_NEEDS_DECISION = and_(
    or_(run_steps.c.status == "held", and_(run_steps.c.status == "waiting", run_steps.c.question.is_not(None))),
    run_steps.c.decision.is_(None),
)


def add(connection: Connection, run_id: str, rows: Sequence[StepRow], first_position: int) -> None:
    """Each bound column costs time, so a batch of plain steps omits the columns that it does not use."""
    values: list[dict[str, object]] = [
        {
            "run_id": run_id,
            "step": row.step,
            "path": _path_text(row.path),
            "attempt": row.attempt,
            "position": position,
            "status": row.status,
            "source": row.source,
            "handle": row.handle,
            "at": row.at,
            "milliseconds": row.milliseconds,
            "inputs": row.inputs,
            "outputs": row.outputs.text,
        }
        for position, row in enumerate(rows, first_position)
    ]
    if not all(map(_is_plain, rows)):
        values = [common | _rare_columns(row) for common, row in zip(values, rows, strict=True)]
    if values:
        connection.execute(_ADD, values)


def _is_plain(row: StepRow) -> bool:
    has_tokens = row.input_tokens or row.output_tokens
    return (
        row.status in ("succeeded", "skipped")
        and not (row.exchange or row.decision or row.notes or row.lineage or has_tokens)
        and row.question is None
    )


def _rare_columns(row: StepRow) -> dict[str, object]:
    return {
        "input_tokens": row.input_tokens,
        "output_tokens": row.output_tokens,
        "question": row.question,
        "sequel": None if row.retry_state == _NO_RETRY else json.dumps(row.retry_state._asdict()),
        "decision": row.decision and to_text(row.decision),
        "fault": row.fault and to_text(row.fault),
        "exchange": row.exchange and row.exchange.text,
        "notes": json.dumps(row.notes) if row.notes else None,
        "lineage": row.lineage,
    }


def drop(connection: Connection, run_id: str, row: StepRow) -> None:
    run_steps.remove(connection, **_key(run_id, row))


def drop_from(connection: Connection, run_id: str, position: int) -> None:
    connection.execute(run_steps.delete().where(run_steps.c.run_id == run_id, run_steps.c.position >= position))


def hold(connection: Connection, run_id: str, row: StepRow, outputs: str, fault: Fault) -> None:
    run_steps.change(connection, _key(run_id, row), status="held", outputs=outputs, fault=to_text(fault))


def decide(connection: Connection, run_id: str, row: StepRow, decision: Decision) -> None:
    run_steps.change(connection, _key(run_id, row), decision=to_text(decision))


def every(connection: Connection, run_id: str, values: Values | None = None) -> list[StepRow]:
    """Return the run's rows in the order in which they ended."""
    return _rows(connection, _EVERY, run_id, values)


def latest(connection: Connection, run_id: str, step: str, path: Path) -> StepRow:
    query = _EVERY.where(run_steps.c.step == step, run_steps.c.path == _path_text(path))
    return _rows(connection, query, run_id)[-1]


def outermost(connection: Connection, run_id: str, position: int) -> list[StepRow]:
    """Return the top-level rows from that position on."""
    query = _EVERY.where(run_steps.c.position >= position, run_steps.c.path == "")
    return _rows(connection, query, run_id)


def still_open(connection: Connection, run_id: str) -> list[StepRow]:
    return _rows(connection, _EVERY.where(run_steps.c.status.in_(OPEN)), run_id)


def totals(connection: Connection, run_id: str) -> RunTotals:
    return RunTotals(*(int(total or 0) for total in connection.execute(_TOTALS, {"id": run_id}).one()))


def next_position(connection: Connection, run_id: str) -> int:
    last = connection.scalar(_LAST_POSITION, {"id": run_id})
    return 0 if last is None else int(last) + 1


def inbox(
    connection: Connection, limit: int | None = None, workflow_id: str | None = None, *, whole: bool = False
) -> list[InboxItem]:
    """List the approvals and held writes that wait for a person, oldest first."""
    query = (
        select(run_steps, runs.c.workflow_id, runs.c.workflow_name)
        .join(runs)
        .where(runs.c.status.in_(LIVE), ~runs.c.is_test, _NEEDS_DECISION)
        .order_by(run_steps.c.at)
        .limit(limit)
    )
    if workflow_id:
        query = query.where(runs.c.workflow_id == workflow_id)
    return [_item(found, _row(found, Values(connection)), whole) for found in connection.execute(query).all()]


def _item(found: Row[Any], row: StepRow, whole: bool) -> InboxItem:
    outputs = row.outputs.whole() if whole else row.outputs.summaries()
    return InboxItem(
        kind="held_write" if row.status == "held" else "approval",
        run_id=found.run_id,
        workflow_id=found.workflow_id,
        workflow_name=found.workflow_name,
        step=row.step,
        path=list(row.path),
        message=row.fault.message if row.fault else row.question or "",
        value=outputs if row.status == "held" else outputs["value"],
        inputs=json.loads(row.inputs),
        preview=row.preview(),
        since=datetime.fromtimestamp(row.at, UTC),
        due_at=to_datetime(row.retry_state.due),
    )


def _rows(connection: Connection, query: Executable, run_id: str, values: Values | None = None) -> list[StepRow]:
    values = values or Values(connection)
    return [_row(row, values) for row in connection.execute(query, {"id": run_id})]


def _row(row: Row[Any], values: Values) -> StepRow:
    return StepRow(
        step=row.step,
        path=tuple(map(int, row.path.split())),
        status=row.status,
        attempt=row.attempt,
        source=row.source,
        handle=row.handle,
        inputs=row.inputs,
        outputs=Packed(row.outputs, values),
        exchange=row.exchange and Packed(row.exchange, values),
        fault=row.fault and from_text(Fault, row.fault),
        at=row.at,
        milliseconds=row.milliseconds,
        input_tokens=row.input_tokens or 0,
        output_tokens=row.output_tokens or 0,
        question=row.question,
        retry_state=RetryState(**json.loads(row.sequel)) if row.sequel else _NO_RETRY,
        decision=row.decision and from_text(Decision, row.decision),
        notes=tuple(json.loads(row.notes)) if row.notes else (),
        lineage=row.lineage,
    )


def _path_text(path: Path) -> str:
    return " ".join(map(str, path)) if path else ""


def _key(run_id: str, row: StepRow) -> dict[str, Any]:
    return {"run_id": run_id, "step": row.step, "path": _path_text(row.path), "attempt": row.attempt}
