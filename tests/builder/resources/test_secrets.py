import base64
import html
import json
import logging
import os
from urllib.parse import quote, quote_plus

import pytest

from builder.app import App
from builder.llm import Request, ScriptedProvider, Tool, converse, user
from builder.llm.scripted import calls
from builder.resources.redaction import Redactor
from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay
from contract.errors import BadInput, NotFound, Unavailable
from tests.support.chat import GOAL, fetching, stored
from tests.support.web_service import WebService

VALUE = "marker-5f2c9e71"
AWKWARD = 'pä/ss "wo>rd"?&+~~~'


@pytest.fixture
def key_file(app):
    app.secrets.set("crm", VALUE)
    return app.settings.data / "secret.key"


@pytest.mark.sqlite
def test_a_value_is_kept_encrypted_with_a_key_that_only_its_owner_reads(app, key_file):
    with App(app.settings) as again:
        assert again.secrets.get("crm") == VALUE
    on_disk = b"".join(path.read_bytes() for path in app.settings.data.glob("sayflow.db*"))
    assert b"crm" in on_disk and VALUE.encode() not in on_disk and key_file.read_bytes() not in on_disk
    assert os.name == "nt" or key_file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "is missing"), (b"junk", "is damaged"), (base64.b64encode(bytes(32)), "is not the one")],
)
@pytest.mark.sqlite
def test_a_lost_key_file_is_named_and_can_be_put_back(app, key_file, content, cause):
    key = key_file.read_bytes()
    key_file.write_bytes(content) if content else key_file.unlink()
    with App(app.settings) as again:
        for use in (lambda: again.secrets.get("crm"), lambda: again.secrets.set("other", VALUE)):
            with pytest.raises(Unavailable, match=f"secret.key {cause}.*backup"):
                use()
        assert "cannot be read" in again.secrets.listing()[0].problem
        key_file.write_bytes(key)
        assert again.secrets.redact(VALUE) == "[secret crm]"


@pytest.mark.sqlite
def test_after_a_lost_key_the_store_can_start_again(app, key_file):
    key_file.unlink()
    app.secrets.remove("crm")
    app.secrets.set("crm", "a-new-value")
    assert app.secrets.get("crm") == "a-new-value"


def test_a_secret_saved_for_an_address_is_given_for_no_other(app):
    app.secrets.set("crm", "the-first-value", "https://crm.test")
    app.secrets.set("crm", VALUE)
    assert app.secrets.get("crm", "https://crm.test") == VALUE
    for address in (None, "https://other.test"):
        with pytest.raises(BadInput, match=r"only to https://crm.test"):
            app.secrets.get("crm", address)


@pytest.mark.parametrize(
    ("name", "value"), [("a b", VALUE), ("a", " "), ("a", "x" * 20_001), ("a", "\ud800")], ids=range(4)
)
def test_a_faulty_secret_is_refused(app, name, value):
    with pytest.raises(BadInput):
        app.secrets.set(name, value)
    with pytest.raises(NotFound):
        app.secrets.get(name)


def test_a_short_value_is_kept_but_says_that_it_cannot_be_hidden(app):
    app.secrets.set("pin", "1234")
    assert app.secrets.redact("order 1234") == "order 1234"
    assert "too few" in app.secrets.listing()[0].problem


@pytest.mark.parametrize(
    "encode",
    [
        str,
        quote,
        quote_plus,
        html.escape,
        lambda value: json.dumps(value)[1:-1],
        lambda value: value.encode().hex(),
        lambda value: base64.b64encode(value.encode()).decode(),
        lambda value: base64.urlsafe_b64encode(value.encode()).decode(),
    ],
)
def test_common_encodings_are_hidden(encode):
    assert Redactor({"a": AWKWARD})({encode(AWKWARD): [f"x {encode(AWKWARD)} y", 3]}) == {
        "[secret a]": ["x [secret a] y", 3]
    }


@pytest.mark.parametrize("name", ["a", "ab", "abc"])
def test_a_password_is_hidden_inside_basic_authentication(name):
    before, after = Redactor({"a": VALUE})(base64.b64encode(f"{name}:{VALUE}".encode()).decode()).split("[secret a]")
    assert len(before) <= 6 and len(after) <= 3


def test_redacting_twice_changes_nothing():
    redact = Redactor({"password": "password", "longer": "password-two"})
    assert redact(redact("password password-two")) == "[secret password] [secret longer]"


def test_a_secret_that_another_process_added_is_hidden(app):
    with App(app.settings) as other:
        other.secrets.set("crm", VALUE)
    assert app.secrets.redact(VALUE) == "[secret crm]"


def test_logs_are_redacted_with_their_tracebacks(app, key_file, caplog):
    try:
        raise ValueError(VALUE)
    except ValueError:
        logging.getLogger("any.library").exception("Sent %s", {"key": VALUE})
    assert VALUE not in caplog.text
    assert "ValueError: [secret crm]" in caplog.text and "{'key': '[secret crm]'}" in caplog.text


def test_no_part_of_a_prompt_holds_a_secret(app, key_file):
    provider = ScriptedProvider(calls(("look", {"for": VALUE})), f"It is {VALUE}")
    app.models.use(provider)
    look = Tool("look", VALUE, {"description": VALUE}, lambda _: {"found": VALUE})
    talk = converse(app.models.get(), Request(system=VALUE, messages=[user(VALUE)]), tools=[look])
    assert VALUE not in repr(provider.requests)
    assert talk.text == "It is [secret crm]"


def test_a_secret_typed_into_the_chat_is_stored_nowhere(app, chat, key_file):
    chat.plan(f"{GOAL}. My key is {VALUE}")
    assert "My key is [secret crm]" in app.sessions.recording(chat.id)
    assert VALUE not in repr(stored(app))
    assert replay(load_recording(app.sessions.recording(chat.id), "it")) is None


def test_a_secret_that_a_service_echoes_stays_out_of_the_session_which_still_replays(app, chat, key_file):
    with WebService({"*": {"text": f"Hello {VALUE}"}}) as service:
        workflow = fetching(service.url, examples=[{"expect": {"said": "Hello"}}])
        workflow["steps"][1]["values"] = {"said": "{{ call.text }}"}
        chat.open(workflow).act("run_test")
    recording = app.sessions.recording(chat.id)
    assert "Hello [secret crm]" in recording
    assert VALUE not in recording + repr(chat.frames)
    assert replay(load_recording(recording, "it")) is None


def test_a_secret_that_cannot_be_hidden_is_refused(app, chat):
    app.secrets.set("odd", "keep_all")
    steps = [{"id": "keep_all", "kind": "output", "values": {"a": 1}}]
    answer = chat.send("open_workflow", workflow={"name": "odd", "steps": steps})
    assert answer.kind == "refused" and "cannot be hidden" in answer.error


def test_a_secret_that_another_process_saved_is_hidden_from_the_moment_it_is_used(app):
    with App(app.settings) as other:
        other.secrets.set("key", "saved-meanwhile")
    assert app.secrets.get("key") == "saved-meanwhile"
    assert app.secrets.latest()("got saved-meanwhile") == "got [secret key]"
