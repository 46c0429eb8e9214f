"""Implements the provider for Anthropic's Messages API."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from builder.llm.interface import (
    CallDelta,
    ModelMessage,
    ModelRequest,
    StopReason,
    StreamEnd,
    StreamEvent,
    StreamStart,
    TextDelta,
    Usage,
)
from builder.llm.providers.sdk import SdkProvider, arguments_of

STOPS: dict[str, StopReason] = {
    "tool_use": "tools",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "length",
    "refusal": "refused",
}
INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
FALLBACK_MAX_TOKENS = 2048  # The field is required, so a refused value is lowered instead of omitted.


class AnthropicProvider(SdkProvider):
    optional = ("temperature", "max_tokens")

    def sdk(self) -> Any:
        import anthropic

        return anthropic

    def body(self, request: ModelRequest, without: set[str]) -> dict[str, Any]:
        tools = [{"name": t.name, "description": t.description, "input_schema": t.parameters} for t in request.tools]
        body = {
            "model": self.endpoint.model,
            "system": request.system or None,
            "messages": _messages(request.messages),
            "tools": tools or None,
            "temperature": None if "temperature" in without else request.temperature,
            "max_tokens": min(request.max_tokens, FALLBACK_MAX_TOKENS)
            if "max_tokens" in without
            else request.max_tokens,
        }
        return {name: value for name, value in body.items() if value is not None}

    def events(self, client: Any, body: dict[str, Any]) -> Iterator[StreamEvent]:
        # The SDK no longer takes this argument.
        named = {name: value for name, value in body.items() if name != "temperature"}
        extra = {name: value for name, value in body.items() if name not in named}
        stop: StopReason | None = None
        counts: dict[str, int] = {}
        with client.messages.create(**named, extra_body=extra, stream=True) as stream:
            self.expect_stream(stream.response)
            yield StreamStart()
            for event in stream:
                match event.type:
                    case "message_start":
                        counts |= _counts(event.message.usage)
                    case "content_block_start" if event.content_block.type == "tool_use":
                        yield CallDelta(event.index, event.content_block.id, event.content_block.name)
                    case "content_block_delta" if event.delta.type == "input_json_delta":
                        yield CallDelta(event.index, arguments=event.delta.partial_json)
                    case "content_block_delta":
                        yield TextDelta(event.delta.text if event.delta.type == "text_delta" else "")
                    case "message_delta":
                        counts |= _counts(event.usage)
                        stop = STOPS.get(event.delta.stop_reason, "end") if event.delta.stop_reason else stop
        if stop:
            yield StreamEnd(stop, Usage(sum(counts.get(name, 0) for name in INPUTS), counts.get("output_tokens", 0)))


def _counts(usage: object) -> dict[str, int]:
    """Returns the running token totals. A later event may omit some."""
    return {name: count for name in (*INPUTS, "output_tokens") if (count := getattr(usage, name, None))}


def _messages(messages: Sequence[ModelMessage]) -> list[dict[str, Any]]:
    """Merges neighbouring messages, since the results of one reply's calls must share one user message."""
    sides = groupby(messages, lambda message: "assistant" if message.role == "assistant" else "user")
    return [{"role": role, "content": _content(side)} for role, side in sides]


def _content(messages: Iterable[ModelMessage]) -> str | list[dict[str, Any]]:
    """Sends a lone text as a string, because llama.cpp may show the model a list of blocks as raw JSON."""
    blocks = [block for message in messages for block in _blocks(message)]
    return blocks[0]["text"] if [block["type"] for block in blocks] == ["text"] else blocks


def _blocks(message: ModelMessage) -> list[dict[str, Any]]:
    if message.role == "tool":
        return [
            {"type": "tool_result", "tool_use_id": message.call_id, "content": message.text, "is_error": message.failed}
        ]
    text = [{"type": "text", "text": message.text}] if message.text.strip() else []
    calls = [{"type": "tool_use", "id": c.id, "name": c.name, "input": arguments_of(c)} for c in message.calls]
    return [*text, *calls] or [{"type": "text", "text": "(empty)"}]  # The API refuses an empty message.
