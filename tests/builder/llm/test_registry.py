import re

import pytest

from builder.app import App
from builder.llm.interface import ModelRequest, Usage, user
from builder.llm.loop import converse
from builder.llm.presets import context_advice
from builder.llm.registry import NotConnected
from builder.llm.scripted import ScriptedProvider, says
from builder.settings import read_settings
from contract.errors import BadInput, Unavailable
from contract.models import ModelChoice, ModelForm, ModelTrial
from tests.support.model_server import ModelServer, error
from tests.support.scripted import use_provider

HELLO = ModelRequest(messages=[user("Hello")])
KEY = "sk-test-0123456789abcdef"


def keys_sent(server):
    return [KEY in str(request.headers) for request in server.requests]


def test_with_nothing_set_up_there_is_no_model(app):
    assert (app.models.planning(), app.models.connected(), app.models.settings().in_use) == (None, False, None)
    with pytest.raises(NotConnected, match="Connect one in Settings"):
        app.models.get()
    with pytest.raises(NotConnected, match="saved as big"):
        app.models.get("big")


def test_the_environment_wins_over_the_saved_default_and_says_so(server, protocol, monkeypatch):
    for name, value in {**server.environment(protocol), f"{protocol.upper()}_API_KEY": KEY}.items():
        monkeypatch.setenv(name, value)
    server.then = "From the environment"
    with App(read_settings()) as app, ModelServer("Saved") as other:
        app.models.save("local", other.form(protocol))
        assert converse(app.models.planning(), HELLO).text == "From the environment"
        assert converse(app.models.get("local"), HELLO).text == "Saved"
        assert "wins over the saved local" in app.models.settings().summary
    assert (keys_sent(server), keys_sent(other)) == ([True], [False])


@pytest.mark.parametrize(("name", "value"), [("MODEL", "llama3:8b"), ("MODEL", "openai:"), ("MODEL_TIMEOUT", "0")])
def test_a_faulty_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"SAYFLOW_{name}", value)
    with pytest.raises(BadInput, match=f"SAYFLOW_{name}:"):
        read_settings()


def test_headers_from_the_environment_reach_no_saved_model_elsewhere(app, server, protocol, monkeypatch):
    monkeypatch.setenv(f"{protocol.upper()}_CUSTOM_HEADERS", "X-Gateway: theirs\nAuthorization: Bearer theirs")
    server.then = "Hello"
    app.models.save("local", server.form(protocol).model_copy(update={"key": KEY}))
    converse(app.models.get(), HELLO)
    assert keys_sent(server) == [True] and "theirs" not in str(server.requests[0].headers)


def test_a_faulty_address_variable_is_named(monkeypatch):
    monkeypatch.setenv("SAYFLOW_MODEL", "openai:tiny")
    monkeypatch.setenv("OPENAI_BASE_URL", "no address")
    with App(read_settings()) as app, pytest.raises(Unavailable, match="OPENAI_BASE_URL: an address starts with"):
        app.models.get()


def test_going_offline_is_stored_and_leaves_steps_their_model(app, server):
    app.models.save("local", server.form())
    app.models.choose(ModelChoice(offline=True))
    with App(app.settings) as again:
        assert again.models.planning() is None
        assert again.models.get().label == "tiny"
        again.models.choose(ModelChoice(offline=False))
    assert app.models.planning().label == "tiny"
    assert server.requests == []


def test_removing_the_default_takes_its_key_and_puts_no_other_to_use(app, server):
    app.models.save("first", server.form(key=KEY))
    app.models.save("second", server.form())
    assert app.models.settings().default == "first"
    app.models.remove("first")
    assert (app.models.connected(), app.models.connected("second"), app.secrets.listing()) == (False, True, [])


def test_a_saved_key_goes_only_to_its_own_address(app, server):
    server.then = "Hi"
    app.models.save("local", server.form(key=KEY))
    app.models.save("local", server.form())
    converse(app.models.get(), HELLO)
    app.models.list_offered(ModelTrial(name="local", form=server.form()))
    with ModelServer(then="Hi") as other:
        app.models.list_offered(ModelTrial(name="local", form=other.form()))
        app.models.save("local", other.form())
        converse(app.models.get(), HELLO)
    assert (keys_sent(server), keys_sent(other)) == ([True, True], [False, False])


def test_the_key_is_read_for_each_request(app, server):
    server.then = "Hi"
    app.models.save("local", server.form(key="an-older-key"))
    model = app.models.get()
    converse(model, HELLO)
    app.secrets.set("model.local", KEY)
    converse(model, HELLO)
    assert keys_sent(server) == [False, True]


def test_a_provider_is_made_by_the_factory_for_its_protocol(app):
    use_provider(app, ScriptedProvider("Usual"))
    use_provider(app, ScriptedProvider("Named"), "big")
    assert converse(app.models.planning(), HELLO).text == "Usual"
    assert converse(app.models.get("big"), HELLO).text == "Named"


@pytest.mark.parametrize("pasted", [" http://host.test/v1/ ", "http://host.test/v1/chat/completions"])
def test_an_address_is_read_as_people_paste_it(pasted):
    assert ModelForm(protocol="openai", base_url=pasted).base_url == "http://host.test/v1"


def test_the_endpoints_models_are_listed(app, server, protocol):
    assert app.models.list_offered(ModelTrial(form=server.form(protocol))) == ["large", "tiny"]
    server.routes["GET /v1/models"] = {"text": "Welcome"}
    with pytest.raises(Unavailable, match="did not answer in the"):
        app.models.list_offered(ModelTrial(form=server.form(protocol)))


def reading(keep, counts=True):
    """A model that sees what `keep` leaves of the prompt's words, and repeats any code among them."""

    def answer(body):
        words = keep(str(body["messages"]).split())
        return says("".join(re.findall(r"\d{6}", " ".join(words))) or "OK", usage=Usage(len(words) * counts))

    return answer


@pytest.mark.parametrize(
    ("long", "outcome"),
    [
        (reading(lambda words: words), "ready"),
        (reading(lambda words: words, counts=False), "ready"),
        (reading(lambda words: words[-4096:]), "small_context"),
        (reading(lambda words: words[:3400] + words[-3400:]), "small_context"),
        (reading(lambda words: words[-4096:], counts=False), "unsure"),
        (error(400, "the request exceeds the available context size"), "small_context"),
        (error(503), "failed"),
    ],
)
def test_the_connection_test_finds_a_small_context_window(app, server, protocol, long, outcome):
    server.turns, server.then = ["OK"], long
    result = app.models.test(ModelTrial(form=server.form(protocol)))
    assert result.outcome == outcome
    assert ("OLLAMA_CONTEXT_LENGTH" in (result.remedy or "")) == (outcome in ("small_context", "unsure"))


def test_the_connection_test_hides_a_key_that_is_not_saved_yet(app, server):
    server.then = error(401, f"Wrong key: {KEY}")
    result = app.models.test(ModelTrial(form=server.form(key=KEY)))
    assert not result.ok and "Wrong key: [secret key]" in result.message


def test_the_remedy_fits_the_server():
    assert context_advice("http://box.test:8000/v1") == "Start vLLM with `--max-model-len 16384`."
    assert "Ollama" not in context_advice("https://api.openai.com/v1")


def counts(*tokens):
    return [says("Fine", usage=Usage(each, 1)) for each in tokens]


@pytest.mark.parametrize(
    ("prompt", "read"), [("due " * 30_000, 2050), ("逾期的发票" * 4000, 4096), ("due " * 4200, 4096)], ids="abc"
)
def test_an_answer_to_a_part_of_the_prompt_is_a_failure_with_the_remedy(app, server, protocol, prompt, read):
    app.models.save("local", server.form(protocol))
    server.turns = counts(read, read)
    with pytest.raises(Unavailable, match=f"read only {read:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
        app.models.get().reply(ModelRequest(messages=[user(prompt)]))


@pytest.mark.parametrize(
    ("prompt", "counted"),
    [
        pytest.param("due " * 30_000, [12], id="all but the end was cached"),
        pytest.param("due " * 30_000, [3000, 30_006], id="the start was cached"),
        pytest.param("due " * 4000, [4096, 4102], id="a window's size by chance"),
        pytest.param("due " * 30_000, [0], id="no count"),
        pytest.param("逾期的发票" * 4000, [8000], id="Chinese"),
        pytest.param("भुगतान की स्थिति " * 1000, [3000], id="Hindi"),
        pytest.param("ใบแจ้งหนี้ค้างชำระ" * 1000, [3000], id="Thai"),
        pytest.param(f"a{' ' * 80}{'-' * 80}\n" * 1000, [3000], id="padding"),
    ],
)
def test_a_prompt_that_was_read_whole_raises_no_alarm(app, server, prompt, counted):
    app.models.save("local", server.form())
    server.turns = counts(*counted)
    assert app.models.get().reply(ModelRequest(messages=[user(prompt)])).message.text == "Fine"
    assert len(server.requests) == len(counted)
