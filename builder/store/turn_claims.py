"""Records which process runs each session's pending turn, on PostgreSQL. An idle session's claim is ignored."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from builder.store.tables import sessions, turn_claims


class Claim(NamedTuple):
    """A session's fencing token. A commit under any other claim is refused."""

    owner: str
    turn: int


def find(connection: Connection, session_id: str) -> Claim | None:
    row = turn_claims.find(connection, session_id=session_id)
    return Claim(row.owner, row.turn) if row else None


def of_pending(connection: Connection) -> dict[str, Claim | None]:
    """Return the claim of each session that has a pending turn, the longest waiting first."""
    both = sessions.outerjoin(turn_claims, turn_claims.c.session_id == sessions.c.id)
    query = select(sessions.c.id, turn_claims.c.owner, turn_claims.c.turn).select_from(both)
    rows = connection.execute(query.where(sessions.c.pending_turn.is_not(None)).order_by(sessions.c.updated_at))
    return {id: Claim(owner, turn) if owner else None for id, owner, turn in rows}
