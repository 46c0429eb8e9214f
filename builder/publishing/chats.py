"""Keeps conversations with chat workflows. Each message is a run, and a conversation has one active run at a time."""

from contextlib import suppress
from typing import Literal, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection

from builder.engine.engine import Engine
from builder.engine.inputs import validate_inputs
from builder.publishing.live import derive_id
from builder.store import conversations
from builder.store.base import new_id, now
from builder.store.conversations import StoredConversation
from builder.store.database import Database
from contract import limits
from contract.errors import BadInput, NotChat, NotFound, StillAnswering
from contract.publishing import ChatMessage, ChatTurn, Transcript
from contract.runs import LIVE, Run
from contract.workflow.definition import Chat, Workflow

MAX_NAME_LENGTH = 60


class Participant(NamedTuple):
    """Identifies who is chatting with which workflow, and on which channel. Conversations are private to them."""

    workflow: str
    channel: Literal["api", "page", "draft", "file"]
    user: str | None = None
    """None for an anonymous visitor, who may use any conversation whose id they know."""


def require_chat(workflow: Workflow) -> Chat:
    if workflow.chat is None:
        raise NotChat("This is not a chat workflow, so it takes inputs and no messages.")
    return workflow.chat


class Chats:
    def __init__(self, db: Database, engine: Engine) -> None:
        self._db, self._engine = db, engine

    def send(
        self,
        participant: Participant,
        workflow: Workflow,
        sent: ChatMessage,
        *,
        version: int | None = None,
        idempotency_key: str | None = None,
        steps: int | None = None,
    ) -> ChatTurn:
        """Stores the turn and its run, which the caller then dispatches. The same key always returns the same turn."""
        run_id = derive_id(*map(str, participant), idempotency_key) if idempotency_key else None
        with suppress(NotFound):  # another version may have gone live since it was first sent
            workflow = self._engine.workflow_of(run_id) if run_id else workflow
        name = require_chat(workflow).message
        if not sent.message.strip():
            raise BadInput("The message is empty.")
        if len(sent.message) > limits.MESSAGE_CHARACTERS:
            raise BadInput(f"The message is longer than the limit of {limits.MESSAGE_CHARACTERS:,} characters.")
        conversation = self._db.query(_find_or_begin, participant, sent.conversation_id)
        given = {key: value for key, value in conversation.inputs.items() if key in workflow.inputs} | sent.inputs
        untyped = {key for key, declared in workflow.inputs.items() if declared.type == "any" and declared.required}
        given = {key: value for key, value in given.items() if value is not None or key in untyped}  # null clears

        def add_turn(connection: Connection, run: Run) -> None:
            if idempotency_key and conversations.position_of(connection, run.run_id):
                raise BadInput("The message with this Idempotency-Key was answered, and its run is no longer kept.")
            _check_can_send(connection, conversation, participant)
            message = str(run.inputs[name])
            named = conversation._replace(name=" ".join(message.split())[:MAX_NAME_LENGTH])
            kept_inputs = {key: run.inputs[key] for key in given if key != name}
            if not conversations.add_turn(connection, named, run.run_id, message, kept_inputs):
                raise StillAnswering("Another message came at the same time. Send this one when that is answered.")
            if participant.channel == "file":
                self._engine.controls.keep_in_foreground(connection, run)

        run = self._engine.start(
            workflow,
            given | {name: sent.message},
            workflow_id=None if participant.channel == "file" else participant.workflow,
            version=version,
            steps=steps,
            simulate_writes=participant.channel == "draft",
            run_id=run_id,
            trigger="command_line" if participant.channel == "file" else "chat",
            in_transaction=add_turn,
        )
        turn = self.turn(participant, run.run_id)
        if idempotency_key and (
            turn.message != validate_inputs(workflow, given | {name: sent.message})[name]
            or sent.conversation_id not in ("", turn.conversation_id)
        ):
            raise BadInput("This Idempotency-Key was first sent with another message. Send a new one with each.")
        return turn

    def conversation(self, participant: Participant, conversation_id: str) -> StoredConversation:
        return self._db.query(_get_own, participant, conversation_id)

    def turn(self, participant: Participant, run_id: str) -> ChatTurn:
        with self._db.read() as connection:
            turn = conversations.turn(connection, run_id)
            if turn is None or not _belongs_to(participant, conversations.find(connection, turn.conversation_id)):
                raise NotFound(f"There is no message {run_id[:80]!r}.")
        return turn

    def transcript(
        self, participant: Participant, conversation_id: str, limit: int = limits.CONVERSATION_TURNS, before: str = ""
    ) -> Transcript:
        """Returns the last turns, or with `before`, the turns before that run."""
        with self._db.read() as connection:
            end = _get_own(connection, participant, conversation_id).length + 1
            if before:
                position = conversations.position_of(connection, before)
                if position is None or position.conversation_id != conversation_id:
                    raise NotFound(f"This conversation has no message {before[:80]!r}.")
                end = position.number
            return Transcript(
                conversation_id=conversation_id,
                turns=conversations.last_turns(connection, conversation_id, end, limit),
                variables=conversations.variables(connection, conversation_id, end),
            )

    def list_conversations(self, participant: Participant, limit: int, after: str = "") -> list[StoredConversation]:
        with self._db.read() as connection:
            last = _get_own(connection, participant, after) if after else None
            return conversations.newest(
                connection, participant.workflow, participant.channel, participant.user or "", limit, last
            )

    def stop(self, participant: Participant, run_id: str) -> None:
        if self.turn(participant, run_id).status in LIVE:
            self._engine.controls.cancel(run_id)

    def remove(self, participant: Participant, conversation_id: str) -> None:
        with self._db.write() as connection:
            _check_idle(connection, _get_own(connection, participant, conversation_id), participant)
            conversations.remove(connection, conversation_id)


def _find_or_begin(connection: Connection, participant: Participant, conversation_id: str) -> StoredConversation:
    """On the command line the user names a conversation, and it begins when the name is first used."""
    if participant.channel == "file":
        conversation_id = derive_id(participant.workflow, conversation_id, prefix="chat_")
        if found := conversations.find(connection, conversation_id):
            return found
    elif conversation_id:
        return _get_own(connection, participant, conversation_id)
    user = new_id("visitor") if participant.user is None else participant.user
    return StoredConversation(
        conversation_id or str(uuid4()), participant.workflow, participant.channel, user, "", 0, now(), now(), {}
    )


def _belongs_to(participant: Participant, found: StoredConversation | None) -> bool:
    return (
        found is not None
        and (found.workflow, found.channel) == participant[:2]
        and participant.user in (None, found.end_user)
    )


def _get_own(connection: Connection, participant: Participant, conversation_id: str) -> StoredConversation:
    found = conversations.find(connection, conversation_id)
    if found is None or not _belongs_to(participant, found):
        raise NotFound(f"There is no conversation {conversation_id[:80]!r}. Begin a new one.")
    return found


def _check_can_send(connection: Connection, conversation: StoredConversation, participant: Participant) -> None:
    if conversation.length >= limits.CONVERSATION_TURNS:
        raise BadInput(f"A conversation can have {limits.CONVERSATION_TURNS:,} messages. Begin a new one.")
    _check_idle(connection, conversation, participant)


def _check_idle(connection: Connection, conversation: StoredConversation, participant: Participant) -> None:
    for last in conversations.last_turns(connection, conversation.id, conversation.length + 1, 1):
        if last.status in LIVE:
            stop = f": sayflow runs cancel {last.run_id}" if participant.channel == "file" else "."
            raise StillAnswering(f"The last message is still being answered. Wait for that, or stop it{stop}")
