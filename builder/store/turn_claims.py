"""Records which process runs each session's pending turn, on PostgreSQL. An idle session's claim is ignored."""

from typing import NamedTuple

from sqlalchemy import Column, Connection, Integer, String, Table, bindparam, select

from builder.store.base import TRANSIENT, metadata
from builder.store.sessions import sessions

turn_claims = Table(
    "turn_claims",
    metadata,
    Column("session_id", String, primary_key=True),
    Column("owner", String, nullable=False),
    Column("turn", Integer, nullable=False),  # the first turn that ran under this claim
    info=TRANSIENT,
)

_THE_SESSION = turn_claims.c.session_id == bindparam("id")
_FIND = select(turn_claims.c.owner, turn_claims.c.turn).where(_THE_SESSION)
_DROP = turn_claims.delete().where(_THE_SESSION)


class Claim(NamedTuple):
    """A session's fencing token. A commit under any other claim is refused."""

    owner: str
    turn: int


def find(connection: Connection, session_id: str) -> Claim | None:
    row = connection.execute(_FIND, {"id": session_id}).first()
    return Claim(*row) if row else None


def put(connection: Connection, session_id: str, claim: Claim) -> None:
    drop(connection, session_id)
    connection.execute(turn_claims.insert(), {"session_id": session_id, **claim._asdict()})


def drop(connection: Connection, session_id: str) -> None:
    connection.execute(_DROP, {"id": session_id})


def of_pending(connection: Connection) -> dict[str, Claim | None]:
    """Return the claim of each session that has a pending turn, the longest waiting first."""
    both = sessions.outerjoin(turn_claims, turn_claims.c.session_id == sessions.c.id)
    query = select(sessions.c.id, turn_claims.c.owner, turn_claims.c.turn).select_from(both)
    rows = connection.execute(query.where(sessions.c.pending_turn.is_not(None)).order_by(sessions.c.updated_at))
    return {id: Claim(owner, turn) if owner else None for id, owner, turn in rows}
