"""Chooses and sets up pydantic-ai's model for an address that speaks one of OpenAI's protocols."""

from collections.abc import AsyncIterator
from typing import Any

from openai import omit
from openai.types.chat.chat_completion_chunk import ChoiceDelta
from pydantic_ai import ModelResponse
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIStreamedResponse
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider

from builder.llm.presets import is_openai
from builder.llm.providers.refusals import NO_LIMIT, USUAL_API
from contract.models import Endpoint

OPENROUTER_HOST = "openrouter.ai"
# The endpoint decides what it takes, since a model's name says little about a server of the user's own.
PROFILE = {
    "json_schema_transformer": None,
    "supports_json_schema_output": True,
    "supports_json_object_output": True,
    "openai_chat_function_tools_require_reasoning_off": False,
    "openai_chat_streaming_repeats_usage_totals": True,
    "thinking_tags": ("\0<", "\0>"),  # None, in effect: `without_thinking` can tell reasoning from a tag in an answer.
}


def model_at(endpoint: Endpoint, client: Any, without: set[str]) -> tuple[Model, Any]:
    """Returns the model and its settings."""
    host, name, provider = client.base_url.host, endpoint.model, OpenAIProvider(openai_client=client)
    omitted = dict.fromkeys({"tool_choice", *without & {"stream_options", *NO_LIMIT}}, omit)
    settings = {"extra_body": omitted, "openrouter_cache_instructions": "cache_control" not in without}
    profile: Any = PROFILE | {
        # The old name is tried first: other servers silently ignore the new one, while OpenAI rejects the old.
        "openai_chat_supports_max_completion_tokens": "max_tokens" in without,
        "openai_supports_encrypted_reasoning_content": "include" not in without,
    }
    if is_openai(endpoint.base_url) != (USUAL_API in without):
        stateless = {"openai_store": False, "openai_send_reasoning_ids": "include" not in without}
        return OpenAIResponsesModel(name, provider=provider, profile=profile), settings | stateless
    if host == OPENROUTER_HOST and "/" in name:  # It has its own fields for reasoning and caching.
        return OpenRouterModel(name, provider=OpenRouterProvider(openai_client=client), profile=profile), settings
    return _ChatModel(name, provider=provider, profile=profile), settings


class _ChatStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[Any]:
        """Some endpoints give every call the same index or none, so a new id also starts a new call."""
        places: dict[object, int] = {}
        async for chunk in super().validate_chunks():
            for choice in chunk.choices or ():
                choice.delta = choice.delta or ChoiceDelta()
                self._keep_reasoning(choice.delta.model_extra or {})
                for call in choice.delta.tool_calls or ():
                    is_new = (
                        (call.index, call.id) not in places
                        if call.id
                        else call.index is None and getattr(call.function, "name", "")
                    )
                    if call.index not in places or is_new:
                        places[call.index] = places[call.index, call.id] = len(places)
                    elif call.id and call.function:
                        call.function.name = None  # Some repeat it in each piece.
                    call.index = places[call.index]
            yield chunk

    def _keep_reasoning(self, delta: dict[str, Any]) -> None:
        """Keeps what pydantic-ai would not send back: empty reasoning, and the signed blocks of gateways."""
        echo = (self.provider_details or {}).get("echo", {})
        if delta.get("reasoning_content") == "":
            echo["reasoning_content"] = ""
        for piece in delta.get("reasoning_details") or ():
            blocks = echo.setdefault("reasoning_details", [])
            last = blocks[-1] if blocks else {}
            if "data" in piece or any(last.get(name) != piece.get(name) for name in ("type", "index")) or not last:
                blocks.append(dict(piece))
            else:
                last |= {n: (last.get(n) or "") + v if n in ("text", "summary") else v for n, v in piece.items() if v}
        if echo:
            self.provider_details = {**(self.provider_details or {}), "echo": echo}


class _ChatModel(OpenAIChatModel):
    streamed_response_cls = _ChatStream

    def _map_model_response(self, message: ModelResponse) -> Any:
        mapped = super()._map_model_response(message)
        return mapped and {**(message.provider_details or {}).get("echo", {}), **mapped}
