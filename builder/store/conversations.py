"""Stores conversations with chat workflows. A turn's answer is saved when its run ends."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, literal, select, tuple_

from builder.store import blobs
from builder.store.base import UtcDateTime, now
from builder.store.tables import conversation_turns as turns
from builder.store.tables import conversations, runs
from builder.store.values import Values, summaries
from contract.publishing import ChatTurn
from contract.shape import JsonObject
from contract.workflow.control_steps import ANSWER, ANSWER_FILES
from contract.workflow.problems import Fault

_SHOWN = select(
    *turns.c["run_id", "conversation_id", "at", "message", "answer"], *runs.c["status", "fault", "outputs"]
).outerjoin(runs, runs.c.run_id == turns.c.run_id)


class StoredConversation(NamedTuple):
    id: str
    workflow: str
    channel: str
    end_user: str
    name: str
    length: int
    created_at: datetime
    updated_at: datetime
    inputs: JsonObject


class TurnPosition(NamedTuple):
    conversation_id: str
    number: int
    end_user: str


class AnsweredTurn(NamedTuple):
    run_id: str
    message: str
    answer: str


def find(connection: Connection, conversation_id: str) -> StoredConversation | None:
    row = conversations.find(connection, id=conversation_id)
    return StoredConversation(**row._asdict()) if row else None


def newest(
    connection: Connection, workflow: str, channel: str, end_user: str, limit: int, after: StoredConversation | None
) -> list[StoredConversation]:
    order = (conversations.c.updated_at, conversations.c.id)
    query = select(conversations).filter_by(workflow=workflow, channel=channel, end_user=end_user)
    if after:
        query = query.where(tuple_(*order) < tuple_(literal(after.updated_at, UtcDateTime), literal(after.id)))
    query = query.order_by(*(column.desc() for column in order)).limit(limit)
    return [StoredConversation(*row) for row in connection.execute(query)]


def remove(connection: Connection, conversation_id: str) -> None:
    conversations.remove(connection, id=conversation_id)
    blobs.release(connection, [conversation_id])


def remove_turn(connection: Connection, run_id: str) -> None:
    """Delete a turn, and its conversation too if no other turn is left."""
    if position := position_of(connection, run_id):
        turns.remove(connection, run_id=run_id)
        if not turns.has(connection, conversation_id=position.conversation_id):
            remove(connection, position.conversation_id)
        elif position.number == 1:  # The conversation was named after its first message.
            conversations.change(connection, {"id": position.conversation_id}, name="")


def remove_expired(connection: Connection, before: datetime) -> None:
    """Delete the conversations that were last used before then and have no runs left."""
    kept = (
        select(turns).join(runs, runs.c.run_id == turns.c.run_id).where(turns.c.conversation_id == conversations.c.id)
    )
    expired = conversations.c.updated_at < before, ~kept.exists()
    blobs.release(connection, select(conversations.c.id).where(*expired))
    connection.execute(conversations.delete().where(*expired))


def add_turn(connection: Connection, seen: StoredConversation, run_id: str, message: str, inputs: JsonObject) -> bool:
    """Return False, and change nothing, if another turn was added since `seen` was read."""
    changes = {"length": seen.length + 1, "updated_at": now(), "inputs": inputs}
    if seen.length == 0 and find(connection, seen.id) is None:
        conversations.add(connection, **seen._asdict() | changes)
    elif not conversations.change(connection, {"id": seen.id, "length": seen.length}, **changes):
        return False
    turns.add(connection, run_id=run_id, conversation_id=seen.id, number=seen.length + 1, at=now(), message=message)
    return True


def answer(connection: Connection, run_id: str, text: str, variables: JsonObject) -> None:
    """Save a turn's answer. A turn that is rerun after the conversation has moved on changes nothing."""
    row = turns.find(connection, run_id=run_id)
    if row and conversations.change(connection, {"id": row.conversation_id, "length": row.number}, updated_at=now()):
        values = Values()
        kept = values.for_row(variables, growing={})
        values.save(connection, row.conversation_id)
        turns.change(connection, {"run_id": run_id}, answer=text, variables=kept)


def position_of(connection: Connection, run_id: str) -> TurnPosition | None:
    query = select(turns.c.conversation_id, turns.c.number, conversations.c.end_user).join_from(turns, conversations)
    row = connection.execute(query.where(turns.c.run_id == run_id)).first()
    return TurnPosition(*row) if row else None


def answered(connection: Connection, conversation_id: str, before: int, limit: int) -> list[AnsweredTurn]:
    """Return the latest answered turns, oldest first."""
    query = select(*turns.c[AnsweredTurn._fields]).where(*_answered(conversation_id, before))
    return [AnsweredTurn(*row) for row in connection.execute(query.order_by(turns.c.number.desc()).limit(limit))][::-1]


def count_answered(connection: Connection, conversation_id: str, before: int) -> int:
    return len(connection.execute(select(turns.c.number).where(*_answered(conversation_id, before))).all())


def variables(connection: Connection, conversation_id: str, before: int) -> JsonObject:
    query = select(turns.c.variables).where(*_answered(conversation_id, before))
    return Values(connection).unpack(connection.scalar(query.order_by(turns.c.number.desc()).limit(1)) or {})


def turn(connection: Connection, run_id: str) -> ChatTurn | None:
    row = connection.execute(_SHOWN.where(turns.c.run_id == run_id)).first()
    return _turn(connection, row) if row else None


def last_turns(connection: Connection, conversation_id: str, before: int, limit: int) -> list[ChatTurn]:
    """Return the latest turns, answered or not, oldest first."""
    query = _SHOWN.where(turns.c.conversation_id == conversation_id, turns.c.number < before)
    rows = connection.execute(query.order_by(turns.c.number.desc()).limit(limit)).all()
    return [_turn(connection, row) for row in reversed(rows)]


def _answered(conversation_id: str, before: int) -> tuple[Any, ...]:
    return turns.c.conversation_id == conversation_id, turns.c.number < before, turns.c.answer.is_not(None)


def _turn(connection: Connection, row: Row[Any]) -> ChatTurn:
    is_answered = row.answer is not None
    fault = Fault.model_validate(row.fault) if row.fault else None
    return ChatTurn(
        run_id=row.run_id,
        conversation_id=row.conversation_id,
        message=row.message,
        answer=row.answer if is_answered else str(Values(connection).unpack(row.outputs or {}).get(ANSWER) or ""),
        files=summaries(row.outputs or {}).get(ANSWER_FILES, []),
        status=row.status or ("succeeded" if is_answered else "failed"),
        error=fault.describe() if fault else "",
        failed_on_purpose=bool(fault and fault.own_words()),
        at=row.at,
    )
