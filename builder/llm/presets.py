"""Lists well-known model endpoints, which fill in the settings form."""

import os
from urllib.parse import urlsplit

from contract.models import LARGER_MODEL, Preset

PRESETS = [
    Preset(
        name="openai",
        title="OpenAI",
        base_url="https://api.openai.com/v1",
        hint="Make a key at platform.openai.com.",
        key_prefixes=["sk-proj-", "sk-svcacct-"],  # a plain sk- is used by many others too
    ),
    Preset(
        name="anthropic",
        title="Anthropic",
        protocol="anthropic",
        base_url="https://api.anthropic.com",
        hint="Make a key in the Claude Console.",
        key_prefixes=["sk-ant-"],
    ),
    Preset(
        name="gemini",
        title="Gemini",
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        hint="Make a key in Google AI Studio.",
        key_prefixes=["AIza"],
    ),
    Preset(
        name="deepseek",
        title="DeepSeek",
        base_url="https://api.deepseek.com",
        hint="Make a key at platform.deepseek.com.",
    ),
    Preset(
        name="ollama",
        title="Ollama",
        base_url="http://localhost:11434/v1",
        needs_key=False,
        hint="Fetch a model with `ollama pull NAME`, and leave Ollama running.",
        wider_context="Start Ollama with OLLAMA_CONTEXT_LENGTH=16384, or raise the context length in its settings.",
    ),
    Preset(
        name="llama-cpp",
        title="llama.cpp",
        base_url="http://localhost:8080/v1",
        needs_key=False,
        hint="Start it with `llama-server -m MODEL.gguf -c 16384 --jinja`.",
        wider_context="Start llama-server with `-c 16384 -np 1`.",
    ),
    Preset(
        name="vllm",
        title="vLLM",
        base_url="http://localhost:8000/v1",
        needs_key=False,
        hint="Start it with `vllm serve NAME`. Tools need --enable-auto-tool-choice and a --tool-call-parser.",
        wider_context="Start vLLM with `--max-model-len 16384`.",
    ),
    Preset(
        name="openrouter",
        title="OpenRouter",
        base_url="https://openrouter.ai/api/v1",
        hint="Make a key at openrouter.ai.",
        key_prefixes=["sk-or-"],
    ),
]


def environment_address(protocol: str) -> str:
    """Returns the address that the environment's key for this protocol belongs to."""
    return os.environ.get(f"{protocol.upper()}_BASE_URL") or next(p.base_url for p in PRESETS if p.name == protocol)


def is_openai(address: str) -> bool:
    """OpenAI also has regional addresses, such as eu.api.openai.com."""
    return f".{urlsplit(address).hostname}".endswith(".api.openai.com")


def context_advice(base_url: str) -> str:
    """Says how to enlarge the context window of the server at this address, or else of each local kind of server."""
    address = urlsplit(base_url)
    for preset in PRESETS:
        usual = urlsplit(preset.base_url)
        if address.port == usual.port if usual.port else address.hostname == usual.hostname:
            return preset.wider_context
    local = [f"{preset.title}: {preset.wider_context}" for preset in PRESETS if not preset.needs_key]
    return " ".join([LARGER_MODEL, "Or, for a server of your own:", *local])
