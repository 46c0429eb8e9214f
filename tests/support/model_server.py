"""A model endpoint on loopback that speaks the wire protocols from a script, for tests through the real SDKs.

with ModelServer("Hello", error(429), calls(("add", {"a": 1}))) as server:
    app.models.save("local", server.form("anthropic"))  # or: subprocess env=server.environment("openai")
    ...
    server.bodies[0]["messages"]

A turn is a text, a list of events from `builder.llm.scripted` (without `StreamEnd` the stream drops; `HANG` stalls it),
an `error`, a `WebService` reply under `Http`, or a function from the request's body to one of these.
"""

import json
import threading
from contextlib import suppress

from builder.llm.interface import StreamEnd, StreamStart, TextDelta, ToolCall
from builder.llm.scripted import HANG, script_items
from contract.models import ModelForm
from tests.support.web_service import WebService

PROTOCOLS = ("openai", "anthropic")
HEAD = b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"


class Http(dict):
    """A reply as `WebService` takes it."""


def error(status, message="Something went wrong.", headers=None, **fields):
    return Http(status=status, json={"error": {"message": message, **fields}}, headers=headers or {})


class ModelServer(WebService):
    def __init__(self, *turns, then=None, tls=None):
        models = {"json": {"data": [{"id": "tiny"}, {"id": "large"}], "has_more": False}}
        routes = {
            "POST /v1/chat/completions": lambda request: self._take(request, _openai),
            "POST /v1/messages": lambda request: self._take(request, _anthropic),
            "POST /v1/responses": lambda request: self._take(request, _responses),
            "GET /v1/models": models,
        }
        super().__init__(routes, tls)
        self.turns, self.then = list(turns), then or error(418, "The script has run out.")
        self.hanging, self.hung_up = threading.Event(), threading.Event()
        self._sockets = {}
        serve = self._server.finish_request

        def remembering(connection, address):
            self._sockets[threading.get_ident()] = connection
            serve(connection, address)

        self._server.finish_request = remembering

    @property
    def bodies(self):
        return [request.json for request in self.requests if request.method == "POST"]

    def address(self, protocol):
        return self.url + ("/v1" if protocol == "openai" else "")

    def form(self, protocol="openai", key=None):
        return ModelForm(protocol=protocol, base_url=self.address(protocol), model="tiny", key=key)

    def environment(self, protocol="openai"):
        return {"SAYFLOW_MODEL": f"{protocol}:tiny", f"{protocol.upper()}_BASE_URL": self.address(protocol)}

    def _take(self, request, encode):
        turn = self.turns.pop(0) if self.turns else self.then
        turn = turn(request.json) if callable(turn) else turn
        return turn if isinstance(turn, Http) else {"raw": self._stream(script_items(turn, None), encode)}

    def _stream(self, events, encode):
        for index, event in enumerate(events):
            if event is HANG:
                self.hanging.set()
                with suppress(OSError):
                    self._sockets[threading.get_ident()].recv(1)
                self.hung_up.set()
                return
            if isinstance(event, StreamStart):
                yield HEAD
            yield from (event,) if isinstance(event, bytes) else encode(event, index)


def chunk(delta=None, stop=None, usage=None):
    choices = [] if usage else [{"index": 0, "delta": delta or {}, "finish_reason": stop}]
    return f"data: {json.dumps({'object': 'chat.completion.chunk', 'choices': choices, 'usage': usage})}\n\n".encode()


def call_piece(id, name, arguments, index=0, **more):
    return chunk(
        {"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}, **more}]}
    )


def sent(type, **fields):
    return f"event: {type}\ndata: {json.dumps({'type': type, **fields})}\n\n".encode()


def _openai(event, index):
    match event:
        case StreamStart():
            yield chunk({"role": "assistant", "content": None})
        case TextDelta(text):
            yield chunk({"content": text})
        case ToolCall(id, name, arguments):
            yield call_piece(id, name, arguments[:3], index)
            yield call_piece(None, None, arguments[3:], index)
        case StreamEnd(stop, usage):
            yield chunk(
                stop={"end": "stop", "tools": "tool_calls", "length": "length", "refused": "content_filter"}[stop]
            )
            yield chunk(usage={"prompt_tokens": usage.input, "completion_tokens": usage.output})
            yield b"data: [DONE]\n\n"


def _anthropic(event, index):
    match event:
        case StreamStart():
            yield sent(
                "message_start",
                message={"role": "assistant", "content": [], "usage": {"input_tokens": 0, "output_tokens": 0}},
            )
            yield sent("ping")
            yield sent("content_block_start", index=0, content_block={"type": "text", "text": ""})
        case TextDelta(text):
            yield sent("content_block_delta", index=0, delta={"type": "text_delta", "text": text})
        case ToolCall(id, name, arguments):
            yield sent(
                "content_block_start",
                index=index,
                content_block={"type": "tool_use", "id": id, "name": name, "input": {}},
            )
            yield sent(
                "content_block_delta", index=index, delta={"type": "input_json_delta", "partial_json": arguments}
            )
        case StreamEnd(stop, usage):
            reason = {"end": "end_turn", "tools": "tool_use", "length": "max_tokens", "refused": "refusal"}[stop]
            counts = {"input_tokens": usage.input, "output_tokens": usage.output}
            yield sent("message_delta", delta={"stop_reason": reason}, usage=counts)
            yield sent("message_stop")


def _responses(event, index):
    head = {"id": "r", "object": "response", "created_at": 1, "model": "tiny", "output": []}
    match event:
        case StreamStart():
            yield sent("response.created", response={**head, "status": "in_progress"})
        case TextDelta(text):
            yield sent("response.output_text.delta", item_id="m", output_index=0, content_index=0, delta=text)
        case ToolCall(id, name, arguments):
            item = {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name, "arguments": ""}
            yield sent("response.output_item.added", output_index=index, item=item)
            yield sent("response.function_call_arguments.delta", item_id=item["id"], delta=arguments)
            yield sent("response.output_item.done", output_index=index, item={**item, "arguments": arguments})
        case StreamEnd(stop, usage):
            why = {"length": "max_output_tokens", "refused": "content_filter"}.get(stop)
            status, counts = (
                "incomplete" if why else "completed",
                {"input_tokens": usage.input, "output_tokens": usage.output},
            )
            ending = {"status": status, "usage": counts, "incomplete_details": why and {"reason": why}}
            yield sent(f"response.{status}", response=head | ending)
