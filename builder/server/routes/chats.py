"""Serves chat in a browser: with the draft in the builder, and with the live version on the public chat page."""

from contextlib import suppress

from flask import Blueprint, Response, request

from builder.publishing.chats import Participant, require_chat
from builder.publishing.openapi import title_of
from builder.publishing.visitors import failure_message
from builder.server.helpers import app, body, reply
from builder.server.public_api import PREFIX, limit_rate
from builder.server.routes.links import OUTPUT, OutputForm, visitor_output
from builder.server.security import actor
from builder.store.audit_log import current_actor
from contract.access import VISITOR
from contract.errors import NotFound
from contract.publishing import ChatInfo, ChatMessage, ChatTurn, Transcript
from contract.shape import replace
from contract.workflow.control_steps import ANSWER_FILES
from contract.workflow.definition import Workflow

DRAFT = "/api/workflows/<workflow_id>/conversations"
PAGE = f"{PREFIX}/chats/<token>"

routes = Blueprint("chats", __name__)


@routes.post(DRAFT, role="builder")
def send_to_draft(workflow_id: str) -> Response:
    return reply(_send(_draft_user(workflow_id), app().workflows.draft(workflow_id).workflow))


@routes.get(f"{DRAFT}/<conversation_id>", role="builder")
def read_draft(workflow_id: str, conversation_id: str) -> Response:
    return reply(_read(_draft_user(workflow_id), conversation_id))


@routes.post(f"{DRAFT}/<conversation_id>/stop", role="builder")
def stop_draft(workflow_id: str, conversation_id: str) -> Response:
    return reply(_stop(_draft_user(workflow_id), conversation_id))


@routes.get(PAGE, role="own_credential")
def info(token: str) -> Response:
    _, workflow = app().publishing.live.public_view(_visitor(token).workflow)
    return reply(ChatInfo(title=title_of(workflow), chat=require_chat(workflow), inputs=workflow.inputs))


@routes.post(PAGE, role="own_credential")
def send_message(token: str) -> Response:
    participant = _visitor(token)
    limit_rate(token)
    current_actor.set(VISITOR)
    version, workflow = app().publishing.live.current(participant.workflow)
    return _visitor_reply(_send(participant, workflow, version.number))


@routes.get(f"{PAGE}/<conversation_id>", role="own_credential")
def read(token: str, conversation_id: str) -> Response:
    return _visitor_reply(_read(_visitor(token), conversation_id))


@routes.post(f"{PAGE}/<conversation_id>/stop", role="own_credential")
def stop(token: str, conversation_id: str) -> Response:
    return _visitor_reply(_stop(_visitor(token), conversation_id))


@routes.get(f"{PAGE}/<conversation_id>/<run_id>/{OUTPUT}", role="own_credential")
def answer_file(token: str, conversation_id: str, run_id: str, form: OutputForm) -> Response:
    if app().publishing.chats.turn(_visitor(token), run_id).conversation_id != conversation_id:
        raise NotFound(f"There is no message {run_id[:80]!r}.")  # its id is no secret, unlike the conversation's
    return visitor_output({"files": app().engine.run(run_id).outputs.get(ANSWER_FILES)}, form)


def _draft_user(workflow_id: str) -> Participant:
    return Participant(workflow_id, "draft", actor())


def _visitor(token: str) -> Participant:
    return Participant(app().publishing.links.resolve("chat", token), "page")


def _send(participant: Participant, workflow: Workflow, version: int | None = None) -> Transcript:
    key = request.headers.get("Idempotency-Key")
    turn = app().publishing.chats.send(participant, workflow, body(ChatMessage), version=version, idempotency_key=key)
    app().dispatcher.dispatch(turn.run_id, wait=False)
    return app().publishing.chats.transcript(participant, turn.conversation_id)


def _read(participant: Participant, conversation_id: str) -> Transcript:
    transcript = app().publishing.chats.transcript(participant, conversation_id)
    *earlier, last = transcript.turns
    if last.status == "running":
        last = replace(last, answer=app().publishing.progress.partial_reply(last.run_id))
    return replace(transcript, turns=[*earlier, last])


def _stop(participant: Participant, conversation_id: str) -> Transcript:
    chats = app().publishing.chats
    chats.stop(participant, chats.transcript(participant, conversation_id, 1).turns[0].run_id)
    return chats.transcript(participant, conversation_id)


def _visitor_reply(transcript: Transcript) -> Response:
    """Leaves out the variables, which may be private."""
    turns = [replace(turn, error=_visitor_error(turn)) for turn in transcript.turns]
    return reply(Transcript(conversation_id=transcript.conversation_id, turns=turns))


def _visitor_error(turn: ChatTurn) -> str:
    if turn.failed_on_purpose:
        return turn.error
    if turn.status == "failed":
        with suppress(NotFound):  # a turn outlasts its run
            return failure_message(app().engine.run(turn.run_id, whole=False), app().engine.workflow_of(turn.run_id))
    return ""
