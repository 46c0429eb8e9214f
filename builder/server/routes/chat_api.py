"""A published chat workflow, in the form of Dify's service API. The key selects it, and `user` the conversations."""

from functools import partial

from flask import Blueprint, Response, request

from builder.dify.service import chats
from builder.dify.service.requests import Caller, ChatRequest, ConversationsRequest, MessagesRequest
from builder.dispatcher import MAX_WAIT_SECONDS
from builder.publishing.chats import Participant, require_chat
from builder.server.helpers import app, body, query
from builder.server.public_api import PREFIX, answer, keyed, stream
from contract.chat import ChatMessage, ChatTurn
from contract.runs import Run, RunTotals
from contract.workflow.model import Workflow

routes = Blueprint("chat_api", __name__, url_prefix=PREFIX)


@routes.post("/chat-messages", role="own_credential")
def say() -> Response:
    sayflow, workflow_id = app(), keyed(counted=True)
    publishing = sayflow.publishing
    version, workflow = publishing.live.current(workflow_id)
    require_chat(workflow)
    asked = body(ChatRequest)
    party = Participant(workflow_id, "api", asked.user)
    inputs = publishing.keys.resolve_uploads(workflow_id, asked.inputs_for(workflow))
    said = ChatMessage(message=asked.query, inputs=inputs, conversation_id=asked.conversation_id or "")
    once = request.headers.get("Idempotency-Key")
    run_id = (turn := publishing.chats.send(party, workflow, said, version=version.number, once=once)).run_id
    run = sayflow.dispatcher.dispatch(run_id, wait=asked.response_mode == "blocking")

    def at_rest() -> tuple[ChatTurn, Run, RunTotals]:
        return publishing.chats.turn(party, run_id), sayflow.engine.run(run_id), sayflow.engine.totals(run_id)

    if asked.response_mode == "streaming":
        looks = publishing.progress.follow(run_id, MAX_WAIT_SECONDS)
        so_far = partial(publishing.progress.partial_reply, run_id)
        return stream(chats.events(turn, run, sayflow.engine.workflow_of(run_id), looks, so_far, at_rest))
    turn, run, totals = at_rest()
    return answer(chats.failure(turn), 400) if turn.status == "failed" else answer(chats.reply(turn, run, totals))


@routes.post("/chat-messages/<run_id>/stop", role="own_credential")
def stop(run_id: str) -> Response:
    workflow_id, _ = _live_chat()
    app().publishing.chats.stop(Participant(workflow_id, "api", body(Caller).user), run_id)
    return answer({"result": "success"})


@routes.get("/conversations", role="own_credential")
def conversations() -> Response:
    (workflow_id, workflow), asked = _live_chat(), query(ConversationsRequest)
    found = app().publishing.chats.list_conversations(
        Participant(workflow_id, "api", asked.user), asked.limit + 1, asked.last_id
    )
    shown = [chats.conversation(one, workflow) for one in found[: asked.limit]]
    return answer(chats.page(shown, asked.limit, len(found) > asked.limit))


@routes.delete("/conversations/<conversation_id>", role="own_credential")
def remove(conversation_id: str) -> Response:
    workflow_id, _ = _live_chat()
    app().publishing.chats.remove(Participant(workflow_id, "api", body(Caller).user), conversation_id)
    return Response(status=204)


@routes.get("/messages", role="own_credential")
def messages() -> Response:
    (workflow_id, _), asked = _live_chat(), query(MessagesRequest)
    party, kept = Participant(workflow_id, "api", asked.user), app().publishing.chats
    found = kept.conversation(party, asked.conversation_id)
    turns = kept.transcript(party, found.id, asked.limit + 1, asked.first_id).turns
    shown = [chats.message(turn, found) for turn in turns[-asked.limit :]]
    return answer(chats.page(shown, asked.limit, len(turns) > asked.limit))


def _live_chat() -> tuple[str, Workflow]:
    _, workflow = app().publishing.live.current(workflow_id := keyed())
    require_chat(workflow)
    return workflow_id, workflow
