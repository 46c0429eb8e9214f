"""Connecting a model in one step. Every provider's address is a server of the test's own."""

import socket
from unittest.mock import patch

import pytest

from builder.llm import connecting
from builder.llm.connecting import connect, offers, pick_model
from builder.llm.interface import Usage
from builder.llm.presets import PRESETS
from builder.llm.scripted import says
from contract.errors import BadInput, Unavailable
from contract.models import ConnectRequest
from contract.shape import replace
from tests.support.command import sayflow
from tests.support.model_server import ModelServer, error

KEY = "sk-0123456789abcdef"
ROOMY = says("OK", usage=Usage(8000, 1))


@pytest.fixture
def server(monkeypatch):
    with ModelServer(then=ROOMY) as server:
        presets = [replace(preset, base_url=server.address(preset.protocol)) for preset in PRESETS]
        monkeypatch.setattr(connecting, "PRESETS", presets)
        yield server


def piped(key, *arguments, typed=None):
    with patch("builder.cli.commands.resources.read_secret", return_value=key):
        return sayflow("models", "connect", *arguments, typed=typed)


def keys_sent(server):
    return {request.headers["X-Api-Key"] or request.headers["Authorization"] for request in server.requests}


@pytest.mark.parametrize(
    ("key", "name"), [("sk-ant-a", "anthropic"), ("sk-or-v1-a", "openrouter"), ("AIzaSy", "gemini")]
)
def test_a_pasted_key_is_recognised_tested_and_saved(server, key, name):
    key += "0123456789"
    done = piped(f" {key}\n")
    assert (done.code, key in done.out + done.err) == (0, False), done.err
    assert sayflow("models", "--json").json["in_use"]["name"] == name
    assert {sent.removeprefix("Bearer ") for sent in keys_sent(server)} == {key}


@pytest.mark.parametrize("form", ['"{}"', "export OPENAI_API_KEY='{}'", "Authorization: Bearer {}", "\ufeff{}\u200b"])
def test_what_was_copied_with_a_key_is_left_out(server, form):
    assert piped(form.format("sk-proj-0123456789==")).code == 0
    assert keys_sent(server) == {"Bearer sk-proj-0123456789=="}


def test_a_key_goes_to_no_provider_that_is_only_guessed(server, monkeypatch):
    assert "Name the provider" in piped(KEY).err
    assert "is a key for Anthropic" in piped("sk-ant-a", "openai").err
    assert "one line" in piped("sk-ant-é").err
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/relay")
    assert "Name the provider" in piped("sk-proj-a").err
    assert server.requests == []
    asked = piped(KEY, "--model", "large", typed="deepseek\n")
    assert ("Whose key is it?" in asked.err, "Using large" in asked.out) == (True, True)


def test_a_key_in_the_environment_is_named_and_used_only_when_accepted(server, monkeypatch):
    with ModelServer(then=ROOMY) as relay:
        monkeypatch.setenv("DEEPSEEK_API_KEY", f"{KEY}\n")
        monkeypatch.setenv("DEEPSEEK_BASE_URL", f"{relay.url}/v1/")
        monkeypatch.setenv("GEMINI_BASE_URL", f"https://ann:{KEY}@relay.test")
        assert ("DEEPSEEK_API_KEY" in sayflow("models").out, KEY in str(offers())) == (True, False)
        assert "needs a key" in piped("", "deepseek").err
        assert "GEMINI_BASE_URL is not" in piped(KEY, "gemini").err
        assert relay.requests == []
        assert sayflow("models", "connect", typed="y\n").code == sayflow("models", "connect", "--from-env").code == 0
        assert (keys_sent(relay), server.requests) == ({f"Bearer {KEY}"}, [])


def test_a_failed_test_saves_nothing_and_another_address_keeps_its_name(app, server):
    app.models.save("openai", replace(server.form(), base_url=f"{server.url}/other"))
    server.turns = [error(401, f"Wrong key {KEY}")]
    failed = connect(app.models, ConnectRequest(provider="openai", key=KEY))
    assert (failed.test.ok, KEY in str(failed), len(app.models.settings().saved)) == (False, False, 1)
    for model in ("tiny", ""):
        assert connect(app.models, ConnectRequest(provider="openai", key=KEY, model=model)).model == "tiny"
    settings = app.models.settings()
    assert ([model.name for model in settings.saved], settings.default) == (["openai", "openai-2"], "openai-2")


def test_each_way_in_which_ollama_is_not_ready_has_its_remedy(app, server, monkeypatch):
    request = ConnectRequest(provider="ollama")
    with socket.socket() as closed, pytest.raises(Unavailable, match="Install Ollama"):
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed.getsockname()[1]}")
        connect(app.models, request)
    monkeypatch.setenv("OLLAMA_HOST", f"0.0.0.0:{server.port}")
    server.turns = ["OK", says("?", usage=Usage(4096, 1))]
    assert connect(app.models, request).test.remedy.startswith("Start Ollama with OLLAMA_CONTEXT_LENGTH")
    for data in (None, [{"id": "nomic-embed-text:latest"}]):
        server.routes["GET /v1/models"] = {"json": {"object": "list", "data": data}}
        with pytest.raises(Unavailable, match="ollama pull"):
            connect(app.models, request)
    with pytest.raises(BadInput, match="needs no key"):
        connect(app.models, replace(request, key=KEY))
    assert app.models.settings().saved == []


@pytest.mark.parametrize(
    ("given", "address"),
    [("box", "http://box:11434/v1"), (":9", "http://127.0.0.1:9/v1"), ("https://box.test/v1/", "https://box.test/v1")],
)
def test_ollamas_variable_is_read_as_ollama_reads_it(monkeypatch, given, address):
    monkeypatch.setenv("OLLAMA_HOST", given)
    assert [offer.base_url for offer in offers() if offer.name == "ollama"] == [address]


@pytest.mark.parametrize(
    "models",
    [
        "gpt-5.10 gpt-5.2 gpt-4o gpt-5.10-pro gpt-image-9 gpt-oss-120b whisper-1",
        "claude-sonnet-4-6 claude-sonnet-4-20250514 claude-sonnet-4-5-20250929 claude-opus-5-1 claude-haiku-5-5",
        "gemini-3.1-flash gemini-2.5-flash gemini-3.1-flash-lite gemini-4-flash-image gemma-3-27b-it",
        "deepseek-v4-flash deepseek-chat deepseek-reasoner",
        "anthropic/claude-sonnet-4.5 anthropic/claude-sonnet-4 meta-llama/llama-3.1-405b",
        "qwen3:14b llama3.2:1b mistral:latest smollm2:135m gpt-oss:120b-cloud qwen3-embedding:32b",
    ],
)
def test_the_pick_is_a_recent_model_for_chat(models):
    assert pick_model(sorted(models.split())) == models.split()[0]
