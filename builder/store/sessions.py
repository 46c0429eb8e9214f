"""Sessions, their turns with the journal, and their frames."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Select, bindparam, func, select

from builder.store.base import Conflict, numbers_by_id, to_text
from builder.store.tables import frames, sessions, turns, workflows
from builder.store.value_summaries import summarised
from builder.store.values import Values, load_document, save_document
from contract import limits
from contract.actions import SendGoal
from contract.api import SessionSnapshot
from contract.effects import Effect
from contract.errors import NotFound
from contract.frames import CanvasFrame, CardFrame, StateFrame, StoredFrame
from contract.recording import EnvCall, Graph, RecordedTurn, Recording
from contract.states import PcState
from contract.turn import Context, Session, Turn
from contract.workspace import Draft

NOT_CARDS = ("state", "canvas", "run")
_POSITION = select(sessions.c.pending_turn, sessions.c.last_frame).where(sessions.c.id == bindparam("session_id"))
_ADD_FRAMES = frames.insert()


@dataclass(frozen=True)
class StoredSession:
    """A session as it stands."""

    session: Session
    ctx: Context
    version: int = 0
    last_turn: int = 0
    last_frame: int = 0
    pending_turn: int | None = None
    """The accepted turn that may commit. Stop points it elsewhere, which is the fence."""


def _row(connection: Connection, stored: StoredSession) -> dict[str, object]:
    unread = stored.session.state is PcState.capability_check  # until then, the goal is the one last sent
    return {
        "state": stored.session.state,
        "return_state": stored.session.return_state,
        "version": stored.version,
        "context": save_document(connection, stored.ctx, stored.session.id),
        **({} if unread else {"goal": stored.ctx.plan.brief.goal}),
        "last_turn": stored.last_turn,
        "last_frame": stored.last_frame,
        "pending_turn": stored.pending_turn,
    }


def create(connection: Connection, stored: StoredSession) -> None:
    row = {"goal": ""} | _row(connection, stored)
    sessions.add(connection, id=stored.session.id, workflow_id=stored.session.workflow_id, **row)


def load(connection: Connection, session_id: str) -> StoredSession:
    if (row := sessions.find(connection, id=session_id)) is None:
        raise NotFound(f"There is no session {session_id}.")
    session = Session(id=row.id, workflow_id=row.workflow_id, state=row.state, return_state=row.return_state)
    ctx = load_document(connection, Context, row.context)
    return StoredSession(session, ctx, row.version, row.last_turn, row.last_frame, row.pending_turn)


def save(connection: Connection, stored: StoredSession, *, seen: int) -> None:
    if not sessions.change(connection, {"id": stored.session.id, "version": seen}, **_row(connection, stored)):
        raise Conflict


def position(connection: Connection, session_id: str) -> tuple[int | None, int]:
    """The pending turn and the last frame's number, without reading the context."""
    row = connection.execute(_POSITION, {"session_id": session_id}).first()
    return (row.pending_turn, row.last_frame) if row else (None, 0)  # erased, which stops its turn


def progress_of(connection: Connection, session_ids: Sequence[str]) -> dict[str, tuple[int, int]]:
    """The number of each one's last frame, and the revision that its workflow is at."""
    query = select(sessions.c.id).join(workflows).where(sessions.c.id.in_(session_ids))
    last = numbers_by_id(connection, query.add_columns(sessions.c.last_frame))
    revisions = numbers_by_id(connection, query.add_columns(workflows.c.revision))
    return {id: (seq, revisions[id]) for id, seq in last.items()}


def last_canvas(connection: Connection, session_id: str) -> CanvasFrame:
    newest = select(func.max(frames.c.seq)).where(frames.c.session_id == session_id, frames.c.kind == "canvas")
    (frame,) = read_frames(connection, session_id, frames.c.seq == connection.scalar(newest), whole=False)
    assert isinstance(frame, CanvasFrame)
    return frame


def set_last_frame(connection: Connection, session_id: str, seq: int) -> None:
    sessions.change(connection, {"id": session_id}, last_frame=seq)


def unfinished(connection: Connection) -> list[str]:
    return list(connection.scalars(select(sessions.c.id).where(sessions.c.pending_turn.is_not(None))))


def add_turn(connection: Connection, session_id: str, turn: Turn, client_id: str | None = None) -> None:
    content = save_document(connection, turn, session_id)
    turns.add(connection, session_id=session_id, number=turn.number, client_id=client_id, content=content)
    if isinstance(turn.action, SendGoal):
        sessions.change(connection, {"id": session_id}, goal=turn.action.goal)


def has_turn(connection: Connection, session_id: str, client_id: str) -> bool:
    return turns.has(connection, session_id=session_id, client_id=client_id)


def turn(connection: Connection, session_id: str, number: int) -> Turn:
    return load_document(connection, Turn, turns.value(connection, "content", session_id=session_id, number=number))


def finish_turn(
    connection: Connection, session: Session, number: int, asks: Sequence[EnvCall], effects: Sequence[Effect]
) -> None:
    outcome = {"state": session.state, "effects": list(effects)}
    result = save_document(connection, {"asks": list(asks), "outcome": outcome}, session.id)
    turns.change(connection, {"session_id": session.id, "number": number}, result=result)


def recording(connection: Connection, session_id: str) -> Recording:
    """What a turn showed is stored once, as frames, and joined to it here."""
    session = Session(id=session_id, workflow_id=load(connection, session_id).session.workflow_id)
    shown: defaultdict[int, dict[str, Any]] = defaultdict(lambda: {"cards": []})
    for frame in frames_after(connection, session_id, 0):
        match frame:
            case CardFrame():
                shown[frame.turn]["cards"].append(frame.card)
            case CanvasFrame():
                draft = Draft(revision=frame.revision, workflow=frame.draft)
                shown[frame.turn]["graph"] = Graph(draft=draft, ghost=frame.ghost)
            case StateFrame():
                shown[frame.turn]["epoch"] = frame.session.epoch
    recorded, values = [], Values(connection)
    for row in turns.every(connection, "number", session_id=session_id):
        result: dict[str, Any] = values.unpack(json.loads(row.result or "{}"))
        if result:
            result["outcome"] = result["outcome"] | shown[row.number]
        recorded.append(RecordedTurn.model_validate({"turn": values.unpack(json.loads(row.content)), **result}))
    return Recording(sayflow_recording=1, session=session, start=shown[0]["graph"].draft, turns=recorded)


def add_frames(connection: Connection, session_id: str, added: Sequence[StoredFrame]) -> set[int]:
    """Gives the numbers of those that have large values."""
    rows, large = [], set()
    for frame in added:
        content, brief = save_document(connection, frame, session_id), None
        if not content.startswith("{") and (shown := summarised(connection, frame, session_id)) is not frame:
            brief = to_text(shown)
            large.add(frame.seq)
        row = {"session_id": session_id, "seq": frame.seq, "kind": _kind(frame)}
        rows.append(row | {"content": content, "summarised": brief})
    connection.execute(_ADD_FRAMES, rows)
    return large


def _kind(frame: StoredFrame) -> str:
    """A card's own kind is in the index, so that the newest of each is found without reading the others."""
    return f"card.{frame.card.kind}" if isinstance(frame, CardFrame) else frame.kind


def frames_after(
    connection: Connection, session_id: str, after: int, limit: int | None = None, *, whole: bool = True
) -> list[StoredFrame]:
    return read_frames(connection, session_id, frames.c.seq > after, limit, whole=whole)


def read_frames(
    connection: Connection, session_id: str, which: ColumnElement[bool], limit: int | None = None, *, whole: bool
) -> list[StoredFrame]:
    content = frames.c.content if whole else func.coalesce(frames.c.summarised, frames.c.content)
    query = select(content).where(frames.c.session_id == session_id, which).order_by(frames.c.seq).limit(limit)
    values = Values(connection)
    return [
        _frame_reader().validate_python(values.unpack(json.loads(text))) for text in connection.scalars(query).all()
    ]


@cache
def _frame_reader() -> TypeAdapter[StoredFrame]:
    return TypeAdapter(StoredFrame)


def snapshot(
    connection: Connection, session_id: str, *, turn: int | None = None, before: int | None = None, whole: bool = False
) -> SessionSnapshot:
    """The session as it is now, at the end of `turn`, or just before the frame `before`, without its whole history."""
    stored = load(connection, session_id)
    end = stored.last_frame if before is None else min(stored.last_frame, before - 1)
    if turn is not None:
        end = bisect_right(
            range(1, end + 1),
            turn,
            key=lambda seq: frames_after(connection, session_id, seq - 1, 1, whole=False)[0].turn,
        )
    own, so_far = frames.c.session_id == session_id, frames.c.seq <= end

    of_cards = select(frames.c.seq).where(own, so_far, frames.c.kind.not_in(NOT_CARDS))
    cards = list(connection.scalars(of_cards.order_by(frames.c.seq.desc()).limit(limits.CARDS_A_PAGE + 1)))
    latest = cards[: limits.CARDS_A_PAGE]
    of_each_kind = select(frames.c.kind, func.max(frames.c.seq)).where(own, so_far).group_by(frames.c.kind)
    newest = dict(connection.execute(of_each_kind).all())
    test = _test_frames(connection, session_id, newest["run"], end) if "run" in newest else []

    wanted = frames.c.seq.in_({*latest, *newest.values(), *test})
    return SessionSnapshot(
        frames=read_frames(connection, session_id, wanted, whole=whole),
        since=latest[-1] if cards != latest else 0,
        last_turn=stored.last_turn,
    )


def _test_frames(connection: Connection, session_id: str, last_run: int, end: int) -> list[int]:
    """Find one turn's run frames, and the canvas that it left, which shows whether they still apply."""
    seq = frames.c.seq

    def numbers(kind: str) -> Select[int]:
        return select(seq).where(frames.c.session_id == session_id, frames.c.kind == kind, seq <= end).limit(1)

    began = connection.scalar(numbers("state").where(seq < last_run).order_by(seq.desc())) or 0
    ended = connection.scalar(numbers("state").where(seq > last_run).order_by(seq)) or end
    canvas = connection.scalars(numbers("canvas").where(seq <= ended).order_by(seq.desc()))
    return [*canvas, *range(began + 1, last_run + 1)]
