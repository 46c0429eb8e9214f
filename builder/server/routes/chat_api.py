"""Serves a published chat in the form of Dify's service API. The key selects it, and `user` the conversations."""

from functools import partial

from flask import Blueprint, Response, request

from builder.dify.service import chats
from builder.dify.service.requests import Caller, ChatRequest, ConversationsRequest, MessagesRequest
from builder.dispatcher import MAX_WAIT_SECONDS
from builder.publishing.chats import Participant, require_chat
from builder.server.helpers import app, body, query
from builder.server.public_api import PREFIX, authenticate_key, event_stream, json_response
from contract.publishing import ChatMessage, ChatTurn
from contract.runs import Run, RunTotals
from contract.workflow.definition import Workflow

routes = Blueprint("chat_api", __name__, url_prefix=PREFIX)


@routes.post("/chat-messages", role="own_credential")
def send_message() -> Response:
    sayflow, workflow_id = app(), authenticate_key(rate_limited=True)
    publishing = sayflow.publishing
    version, workflow = publishing.live.current(workflow_id)
    require_chat(workflow)
    params = body(ChatRequest)
    participant = Participant(workflow_id, "api", params.user)
    inputs = publishing.keys.resolve_uploads(workflow_id, params.inputs_for(workflow))
    sent = ChatMessage(message=params.query, inputs=inputs, conversation_id=params.conversation_id or "")
    idempotency_key = request.headers.get("Idempotency-Key")
    run_id = (
        turn := publishing.chats.send(
            participant, workflow, sent, version=version.number, idempotency_key=idempotency_key
        )
    ).run_id
    run = sayflow.dispatcher.dispatch(run_id, wait=params.response_mode == "blocking")

    def final_state() -> tuple[ChatTurn, Run, RunTotals]:
        return publishing.chats.turn(participant, run_id), sayflow.engine.run(run_id), sayflow.engine.totals(run_id)

    if params.response_mode == "streaming":
        updates = publishing.progress.follow(run_id, MAX_WAIT_SECONDS)
        reply_so_far = partial(publishing.progress.partial_reply, run_id)
        return event_stream(
            chats.events(turn, run, sayflow.engine.workflow_of(run_id), updates, reply_so_far, final_state)
        )
    turn, run, totals = final_state()
    return (
        json_response(chats.failure(turn), 400)
        if turn.status == "failed"
        else json_response(chats.reply(turn, run, totals))
    )


@routes.post("/chat-messages/<run_id>/stop", role="own_credential")
def stop(run_id: str) -> Response:
    workflow_id, _ = _live_chat()
    app().publishing.chats.stop(Participant(workflow_id, "api", body(Caller).user), run_id)
    return json_response({"result": "success"})


@routes.get("/conversations", role="own_credential")
def conversations() -> Response:
    (workflow_id, workflow), params = _live_chat(), query(ConversationsRequest)
    found = app().publishing.chats.list_conversations(
        Participant(workflow_id, "api", params.user), params.limit + 1, params.last_id
    )
    items = [chats.conversation(one, workflow) for one in found[: params.limit]]
    return json_response(chats.page(items, params.limit, len(found) > params.limit))


@routes.delete("/conversations/<conversation_id>", role="own_credential")
def remove(conversation_id: str) -> Response:
    workflow_id, _ = _live_chat()
    app().publishing.chats.remove(Participant(workflow_id, "api", body(Caller).user), conversation_id)
    return Response(status=204)


@routes.get("/messages", role="own_credential")
def messages() -> Response:
    (workflow_id, _), params = _live_chat(), query(MessagesRequest)
    participant, service = Participant(workflow_id, "api", params.user), app().publishing.chats
    found = service.conversation(participant, params.conversation_id)
    turns = service.transcript(participant, found.id, params.limit + 1, params.first_id).turns
    items = [
        chats.message(turn, found, app().engine.run(turn.run_id) if turn.files else None)
        for turn in turns[-params.limit :]
    ]
    return json_response(chats.page(items, params.limit, len(turns) > params.limit))


def _live_chat() -> tuple[str, Workflow]:
    _, workflow = app().publishing.live.current(workflow_id := authenticate_key())
    require_chat(workflow)
    return workflow_id, workflow
