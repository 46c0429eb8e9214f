"""Implements the provider for endpoints that speak OpenAI's Chat Completions API."""

import json
from collections.abc import Iterator
from typing import Any

from builder.llm.interface import (
    AbortSignal,
    CallDelta,
    ModelMessage,
    ModelRequest,
    ProviderError,
    StopReason,
    StreamEnd,
    StreamEvent,
    StreamStart,
    TextDelta,
    Usage,
)
from builder.llm.providers.sdk import SdkProvider, arguments_of

STOPS: dict[str, StopReason] = {"length": "length", "tool_calls": "tools", "content_filter": "refused"}


class OpenAIProvider(SdkProvider):
    optional = ("response_format", "temperature", "stream_options", "max_tokens", "max_completion_tokens")

    def sdk(self) -> Any:
        import openai

        return openai

    def body(self, request: ModelRequest, without: set[str]) -> dict[str, Any]:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body = {
            "model": self.endpoint.model,
            "messages": [*system, *map(_message, request.messages)],
            "tools": [
                {
                    "type": "function",
                    "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters},
                }
                for tool in request.tools
            ]
            or None,
            "temperature": request.temperature,
            "response_format": _format(request),
            "stream_options": {"include_usage": True},
            # The old name is tried first: other servers silently ignore the new one, while OpenAI rejects the old.
            "max_completion_tokens" if "max_tokens" in without else "max_tokens": request.max_tokens,
        }
        return {name: value for name, value in body.items() if value is not None and name not in without}

    def embed(self, model: str, texts: list[str], timeout: float) -> list[list[float]]:
        with self._client(AbortSignal(), timeout) as client:
            made = client.embeddings.create(model=model, input=texts, encoding_format="float").data
            return [list(map(float, one.embedding)) for one in sorted(made, key=lambda one: one.index or 0)]

    def events(self, client: Any, body: dict[str, Any]) -> Iterator[StreamEvent]:
        stop: StopReason | None = None
        usage, refused = Usage(), False
        places: dict[object, int] = {}
        with client.chat.completions.create(**body, stream=True) as stream:
            self.expect_stream(stream.response)
            yield StreamStart()
            for chunk in stream:
                if chunk.usage:
                    read = chunk.usage.prompt_tokens or 0
                    cached = getattr(chunk.usage.prompt_tokens_details, "cached_tokens", None) or 0
                    read += cached if cached > read else 0  # Some gateways count cached tokens separately.
                    usage = Usage(read, chunk.usage.completion_tokens or 0)
                for choice in chunk.choices or ():
                    if delta := choice.delta:
                        refused |= bool(delta.refusal)
                        yield TextDelta(_text(delta.content))
                        yield from (_call(call, places) for call in delta.tool_calls or ())
                    if choice.finish_reason in ("error", "abort"):
                        raise ProviderError("failed on its own side, part of the way through.", transient=True)
                    if choice.finish_reason:
                        stop = STOPS.get(choice.finish_reason, "end")
        if stop:  # The SDK does not report a dropped stream.
            yield StreamEnd("refused" if refused else stop, usage)


def _text(content: Any) -> str:
    """Some endpoints send a list of parts."""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return str(content or "")


def _call(call: Any, places: dict[object, int]) -> CallDelta:
    """Numbers the calls. Some endpoints give every call the same index or none, so a new id also starts a new call."""
    if call.index not in places or (call.id and (call.index, call.id) not in places):
        places[call.index] = places[call.index, call.id] = len(set(places.values()))
    name, arguments = (call.function.name, call.function.arguments) if call.function else ("", "")
    text = json.dumps(arguments) if isinstance(arguments, dict) else arguments
    return CallDelta(places[call.index], call.id or "", name or "", text or "")


def _format(request: ModelRequest) -> dict[str, Any] | None:
    if request.json:
        return {"type": "json_schema", "json_schema": {"name": "answer", "schema": request.json}}
    return None if request.json is None else {"type": "json_object"}


def _message(message: ModelMessage) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.role == "tool":
        sent["tool_call_id"] = message.call_id
    if message.calls:
        sent["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(arguments_of(call))},
            }
            for call in message.calls
        ]
    return sent
