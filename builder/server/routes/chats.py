"""Chatting in a browser: with the draft in the builder, and with the live version at the chat page's address."""

from contextlib import suppress

from flask import Blueprint, Response, request

from builder.publishing.chats import Participant, require_chat
from builder.publishing.openapi import title_of
from builder.publishing.visitors import failure_message
from builder.server.helpers import app, body, reply
from builder.server.public_api import PREFIX, count
from builder.server.security import actor
from builder.store.audit_log import current_actor
from contract.access import VISITOR
from contract.chat import ChatInfo, ChatMessage, ChatTurn, Transcript
from contract.errors import NotFound
from contract.workflow.model import Workflow

DRAFT = "/api/workflows/<workflow_id>/conversations"
PAGE = f"{PREFIX}/chats/<token>"

routes = Blueprint("chats", __name__)


@routes.post(DRAFT, role="builder")
def say_to_draft(workflow_id: str) -> Response:
    return reply(_say(_builder(workflow_id), app().workflows.draft(workflow_id).workflow))


@routes.get(f"{DRAFT}/<conversation_id>", role="builder")
def read_draft(workflow_id: str, conversation_id: str) -> Response:
    return reply(_read(_builder(workflow_id), conversation_id))


@routes.post(f"{DRAFT}/<conversation_id>/stop", role="builder")
def stop_draft(workflow_id: str, conversation_id: str) -> Response:
    return reply(_stop(_builder(workflow_id), conversation_id))


@routes.get(PAGE, role="own_credential")
def info(token: str) -> Response:
    _, workflow = app().publishing.live.public_view(_visitor(token).workflow)
    return reply(ChatInfo(title=title_of(workflow), chat=require_chat(workflow), inputs=workflow.inputs))


@routes.post(PAGE, role="own_credential")
def say(token: str) -> Response:
    party = _visitor(token)
    count(token)
    current_actor.set(VISITOR)
    version, workflow = app().publishing.live.current(party.workflow)
    return _for_a_visitor(_say(party, workflow, version.number))


@routes.get(f"{PAGE}/<conversation_id>", role="own_credential")
def read(token: str, conversation_id: str) -> Response:
    return _for_a_visitor(_read(_visitor(token), conversation_id))


@routes.post(f"{PAGE}/<conversation_id>/stop", role="own_credential")
def stop(token: str, conversation_id: str) -> Response:
    return _for_a_visitor(_stop(_visitor(token), conversation_id))


def _builder(workflow_id: str) -> Participant:
    return Participant(workflow_id, "draft", actor())


def _visitor(token: str) -> Participant:
    return Participant(app().publishing.links.resolve("chat", token), "page")


def _say(party: Participant, workflow: Workflow, version: int | None = None) -> Transcript:
    once = request.headers.get("Idempotency-Key")
    turn = app().publishing.chats.send(party, workflow, body(ChatMessage), version=version, once=once)
    app().dispatcher.dispatch(turn.run_id, wait=False)
    return app().publishing.chats.transcript(party, turn.conversation_id)


def _read(party: Participant, conversation_id: str) -> Transcript:
    transcript = app().publishing.chats.transcript(party, conversation_id)
    *earlier, last = transcript.turns
    if last.status == "running":
        last = last.model_copy(update={"answer": app().publishing.progress.partial_reply(last.run_id)})
    return transcript.model_copy(update={"turns": [*earlier, last]})


def _stop(party: Participant, conversation_id: str) -> Transcript:
    chats = app().publishing.chats
    chats.stop(party, chats.transcript(party, conversation_id, 1).turns[0].run_id)
    return chats.transcript(party, conversation_id)


def _for_a_visitor(transcript: Transcript) -> Response:
    """With no variables, which may be private."""
    turns = [turn.model_copy(update={"error": _failure(turn)}) for turn in transcript.turns]
    return reply(Transcript(conversation_id=transcript.conversation_id, turns=turns))


def _failure(turn: ChatTurn) -> str:
    if turn.failed_on_purpose:
        return turn.error
    if turn.status == "failed":
        with suppress(NotFound):  # a turn outlasts its run
            return failure_message(app().engine.run(turn.run_id, whole=False), app().engine.workflow_of(turn.run_id))
    return ""
