"""Reads a session as it was at one point, without loading its whole history."""

from bisect import bisect_right

from sqlalchemy import Connection, Select, func, select

from builder.store.sessions import frames_after, load, read_frames
from builder.store.tables import frames
from contract import limits
from contract.api import SessionSnapshot

NOT_CARDS = ("state", "canvas", "run")


def snapshot(
    connection: Connection, session_id: str, *, turn: int | None = None, before: int | None = None, whole: bool = False
) -> SessionSnapshot:
    """Read the session as it is now, at the end of `turn`, or just before the frame `before`."""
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
