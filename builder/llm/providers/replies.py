"""Gets a reply through pydantic-ai, which maps each protocol's messages and streams."""

import json
import re
import warnings
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any, TypeAlias
from uuid import NAMESPACE_URL, uuid5

import pydantic_ai as ai
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from builder.llm import interface as port
from builder.llm.providers.refusals import PAST_CALLS, concession, token_limit
from contract.models import Endpoint

Sender: TypeAlias = Callable[[Callable[[Any], Awaitable[None]], bool], Awaitable[None]]  # It lends an SDK client.
# Each service has its own words for why a reply ended, and pydantic-ai takes those that it does not know for success.
STOPS: dict[port.StopReason, str] = {
    "length": "length|max_.*tokens",
    "refused": "content_filter|safety|recitation|sensitive|prohibited|blocklist|spii",
    "tools": "tool_call",
}
FAILED = "error|abort|fail|cancel|pause_turn|insufficient|malformed|repetition"
warnings.filterwarnings("ignore", module="pydantic_ai")  # They are for programmers, as when it drops a temperature.


async def stream_reply(
    endpoint: Endpoint, refused: set[str], send: Sender, request: port.ModelRequest, emit: port.StreamListener
) -> None:
    """Asks until the endpoint accepts the request, each time without what it refused."""
    without, lasting = set(refused), set[str]()
    while True:
        try:
            await send(partial(_stream, endpoint, request, without, emit), "stream" not in without)
            return refused.update(lasting)
        except port.ProviderError as error:
            more, lasts = concession(error, request, without, endpoint.protocol)
            without |= more
            lasting |= more if lasts else set()


async def _stream(
    endpoint: Endpoint, request: port.ModelRequest, without: set[str], emit: port.StreamListener, client: Any
) -> None:
    model, settings = import_module(f"builder.llm.providers.{endpoint.protocol}").model_at(endpoint, client, without)
    settings["max_tokens"] = token_limit(request, without)
    if request.temperature is not None and "temperature" not in without:
        settings["temperature"] = request.temperature
    parameters = _parameters(request, endpoint.protocol, without)
    author = uuid5(NAMESPACE_URL, endpoint.identity()).hex
    messages = [message for message in _messages(request, author, without) if message.parts]
    options = {"model_settings": settings, "model_request_parameters": parameters, "instrument": False}
    if "stream" in without:
        reply = await model_request(model, messages, **options)
        emit(port.StreamStart())
        emit(port.TextDelta(reply.text or ""))
    else:
        async with model_request_stream(model, messages, **options) as stream:
            emit(port.StreamStart())
            async for event in stream:
                if isinstance(event, ai.PartStartEvent) and isinstance(event.part, ai.TextPart):
                    emit(port.TextDelta(event.part.content))
                elif isinstance(event, ai.PartDeltaEvent) and isinstance(event.delta, ai.TextPartDelta):
                    emit(port.TextDelta(event.delta.content_delta))
        reply = stream.get()
    reason = str((reply.provider_details or {}).get("finish_reason") or "").lower()
    if re.search(FAILED, reason):
        raise port.ProviderError("failed on its own side, part of the way through.", transient=True)
    for call in reply.tool_calls:
        arguments = json.dumps(call.args) if isinstance(call.args, dict) else call.args or ""
        emit(port.ToolCall(call.tool_call_id, call.tool_name, arguments))
    if reason or reply.finish_reason == "content_filter":  # With neither, the stream was dropped.
        emit(_stream_end(reply, reason, author))


def _parameters(request: port.ModelRequest, protocol: str, without: set[str]) -> ModelRequestParameters:
    tools = [
        ai.ToolDefinition(name=t.name, parameters_json_schema=t.parameters, description=t.description, strict=False)
        for t in request.tools
    ]
    parameters = ModelRequestParameters(function_tools=tools, prompted_output_template=False)
    if request.json is not None and protocol == "openai" and "response_format" not in without:
        parameters.output_mode = "native" if request.json else "prompted"
        parameters.output_object = OutputObjectDefinition(request.json, "answer", strict=False)
    return parameters


def _stream_end(reply: ai.ModelResponse, reason: str, author: str) -> port.StreamEnd:
    details = reply.provider_details or {}
    read, cached = reply.usage.input_tokens, reply.usage.cache_read_tokens  # Some gateways count these apart.
    usage = port.Usage(read + cached if cached > read else read, reply.usage.output_tokens)
    signed = "echo" in details or any(isinstance(p, ai.ThinkingPart) or p.provider_details for p in reply.parts)
    original = {author: ai.ModelMessagesTypeAdapter.dump_json([reply]).decode()} if signed else {}
    stops = [stop for stop, words in STOPS.items() if re.search(words, f"{reason} {reply.finish_reason}")]
    return port.StreamEnd(stops[0] if stops else "end", usage, original)


def _messages(request: port.ModelRequest, author: str, without: set[str]) -> Iterator[ai.ModelMessage]:
    """Neighbouring parts share a message, as the results of one reply's calls must."""
    retell, opening = PAST_CALLS in without, request.system if "system" in without else ""
    parts: list[ai.ModelRequestPart] = [ai.SystemPromptPart(request.system)] if request.system and not opening else []
    names: dict[str, str] = {}
    for message in request.messages:
        names |= {call.id: call.name for call in message.calls}
        text = message.text if message.text.strip() else "(empty)"  # Anthropic refuses an empty message.
        if retell and (message.calls or message.call_id):
            made = "\n".join(f"You made call {call.id}: {call.name}({call.arguments})" for call in message.calls)
            parts.append(ai.UserPromptPart(made or f"Call {message.call_id} gave:\n{text}"))
        elif message.role == "user":
            text, opening = f"{opening}\n\n{text}" if opening else text, ""
            pictures = [ai.BinaryContent(one.data, media_type=one.media_type) for one in message.pictures]
            parts.append(ai.UserPromptPart([text, *pictures] if pictures else text))
        elif message.role == "tool":
            id = message.call_id
            parts.append(ai.ToolReturnPart(names[id], text, id, outcome="failed" if message.failed else "success"))
        else:
            yield ai.ModelRequest(parts)
            parts, calls = [], [ai.ToolCallPart(call.name, call.arguments, call.id) for call in message.calls]
            if author in message.original and not retell:
                yield from ai.ModelMessagesTypeAdapter.validate_json(message.original[author])
            else:
                yield ai.ModelResponse(calls if calls and not message.text.strip() else [ai.TextPart(text), *calls])
    yield ai.ModelRequest(parts)
