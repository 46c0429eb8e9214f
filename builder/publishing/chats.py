"""Talking to a chat workflow: each message is a run, and a conversation has one under way at a time."""

from contextlib import suppress
from typing import Literal, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection

from builder.engine.engine import Engine
from builder.engine.inputs import validate_inputs
from builder.publishing.live import derive_id
from builder.store import conversations
from builder.store.conversations import StoredConversation
from builder.store.database import Database
from builder.store.schema import new_id, now
from contract import limits
from contract.chat import ChatMessage, ChatTurn, Transcript
from contract.errors import BadInput, NotChat, NotFound, StillAnswering
from contract.runs import LIVE, Run
from contract.workflow.model import Chat, Workflow

NAME_CHARACTERS = 60


class Participant(NamedTuple):
    """Who talks to which workflow, and where. Nobody else finds their conversations."""

    workflow: str
    channel: Literal["api", "page", "draft", "file"]
    user: str | None = None
    """A visitor has no name: knowing a conversation's id is their right to it."""


def require_chat(workflow: Workflow) -> Chat:
    if workflow.chat is None:
        raise NotChat("This is not a chat workflow, so it takes inputs and no messages.")
    return workflow.chat


class Chats:
    def __init__(self, db: Database, engine: Engine) -> None:
        self._db, self._engine = db, engine

    def send(
        self,
        party: Participant,
        workflow: Workflow,
        said: ChatMessage,
        *,
        version: int | None = None,
        once: str | None = None,
        steps: int | None = None,
    ) -> ChatTurn:
        """Store the turn and its run, for the caller to drive. All calls with the same `once` give the same turn."""
        run_id = derive_id(*map(str, party), once) if once else None
        with suppress(NotFound):  # another version may have gone live since it was first sent
            workflow = self._engine.workflow_of(run_id) if run_id else workflow
        name = require_chat(workflow).message
        if not said.message.strip():
            raise BadInput("The message is empty.")
        if len(said.message) > limits.MESSAGE_CHARACTERS:
            raise BadInput(f"The message is longer than the limit of {limits.MESSAGE_CHARACTERS:,} characters.")
        with self._db.read() as connection:
            seen = _continued(connection, party, said.conversation_id)
        given = {key: value for key, value in seen.inputs.items() if key in workflow.inputs} | said.inputs
        untyped = {key for key, wanted in workflow.inputs.items() if wanted.type == "any" and wanted.required}
        given = {key: value for key, value in given.items() if value is not None or key in untyped}  # null clears

        def add_turn(connection: Connection, run: Run) -> None:
            if once and conversations.position_of(connection, run.run_id):
                raise BadInput("The message with this Idempotency-Key was answered, and its run is no longer kept.")
            _check_room(connection, seen, party)
            message = str(run.inputs[name])
            named = seen._replace(name=" ".join(message.split())[:NAME_CHARACTERS])
            kept = {key: run.inputs[key] for key in given if key != name}
            if not conversations.add_turn(connection, named, run.run_id, message, kept):
                raise StillAnswering("Another message came at the same time. Send this one when that is answered.")
            if party.channel == "file":
                self._engine.controls.keep_in_foreground(connection, run)

        run = self._engine.start(
            workflow,
            given | {name: said.message},
            workflow_id=None if party.channel == "file" else party.workflow,
            version=version,
            steps=steps,
            simulate_writes=party.channel == "draft",
            run_id=run_id,
            trigger="command_line" if party.channel == "file" else "chat",
            in_transaction=add_turn,
        )
        turn = self.turn(party, run.run_id)
        if once and (
            turn.message != validate_inputs(workflow, given | {name: said.message})[name]
            or said.conversation_id not in ("", turn.conversation_id)
        ):
            raise BadInput("This Idempotency-Key was first sent with another message. Send a new one with each.")
        return turn

    def conversation(self, party: Participant, conversation_id: str) -> StoredConversation:
        with self._db.read() as connection:
            return _own(connection, party, conversation_id)

    def turn(self, party: Participant, run_id: str) -> ChatTurn:
        with self._db.read() as connection:
            turn = conversations.turn(connection, run_id)
            if turn is None or not _is_own(party, conversations.find(connection, turn.conversation_id)):
                raise NotFound(f"There is no message {run_id[:80]!r}.")
        return turn

    def transcript(
        self, party: Participant, conversation_id: str, limit: int = limits.CONVERSATION_TURNS, before: str = ""
    ) -> Transcript:
        """Its last turns; or with `before`, those before that run's."""
        with self._db.read() as connection:
            end = _own(connection, party, conversation_id).length + 1
            if before:
                place = conversations.position_of(connection, before)
                if place is None or place.conversation_id != conversation_id:
                    raise NotFound(f"This conversation has no message {before[:80]!r}.")
                end = place.number
            return Transcript(
                conversation_id=conversation_id,
                turns=conversations.last_turns(connection, conversation_id, end, limit),
                variables=conversations.variables(connection, conversation_id, end),
            )

    def list_conversations(self, party: Participant, limit: int, after: str = "") -> list[StoredConversation]:
        with self._db.read() as connection:
            last = _own(connection, party, after) if after else None
            return conversations.newest(connection, party.workflow, party.channel, party.user or "", limit, last)

    def stop(self, party: Participant, run_id: str) -> None:
        if self.turn(party, run_id).status in LIVE:
            self._engine.controls.cancel(run_id)

    def remove(self, party: Participant, conversation_id: str) -> None:
        with self._db.write() as connection:
            _check_rest(connection, _own(connection, party, conversation_id), party)
            conversations.remove(connection, conversation_id)


def _continued(connection: Connection, party: Participant, conversation_id: str) -> StoredConversation:
    """At the command line the person names a conversation, and it begins when it is first named."""
    if party.channel == "file":
        conversation_id = derive_id(party.workflow, conversation_id, prefix="chat_")
        if found := conversations.find(connection, conversation_id):
            return found
    elif conversation_id:
        return _own(connection, party, conversation_id)
    user = new_id("visitor") if party.user is None else party.user
    return StoredConversation(
        conversation_id or str(uuid4()), party.workflow, party.channel, user, "", 0, now(), now(), {}
    )


def _is_own(party: Participant, found: StoredConversation | None) -> bool:
    return found is not None and (found.workflow, found.channel) == party[:2] and party.user in (None, found.end_user)


def _own(connection: Connection, party: Participant, conversation_id: str) -> StoredConversation:
    found = conversations.find(connection, conversation_id)
    if found is None or not _is_own(party, found):
        raise NotFound(f"There is no conversation {conversation_id[:80]!r}. Begin a new one.")
    return found


def _check_room(connection: Connection, seen: StoredConversation, party: Participant) -> None:
    if seen.length >= limits.CONVERSATION_TURNS:
        raise BadInput(f"A conversation can have {limits.CONVERSATION_TURNS:,} messages. Begin a new one.")
    _check_rest(connection, seen, party)


def _check_rest(connection: Connection, seen: StoredConversation, party: Participant) -> None:
    for last in conversations.last_turns(connection, seen.id, seen.length + 1, 1):
        if last.status in LIVE:
            stop = f": sayflow runs cancel {last.run_id}" if party.channel == "file" else "."
            raise StillAnswering(f"The last message is still being answered. Wait for that, or stop it{stop}")
