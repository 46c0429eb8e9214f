import base64
import html
import json
import logging
import os
from urllib.parse import quote, quote_plus

import pytest

from builder.app import App
from builder.llm.scripted import ScriptedProvider
from builder.resources.redaction import Redactor
from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay
from contract.errors import BadInput, NotFound, Unavailable
from tests.support.chat import GOAL, fetching, stored
from tests.support.flows import flow, output, step
from tests.support.scripted import use_provider
from tests.support.systems import connect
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


@pytest.mark.parametrize(
    "value",
    ["1234", "password", "postgres", "Summer2024!", "change-me", "12345678", "2024-01-31", "open sesame please"],
)
def test_a_secret_that_could_be_data_is_hidden_only_where_an_error_quotes_it(value):
    redact, data = Redactor({"a": value}), {value: f'Reset your {value}. It failed for user "{value}".'}
    assert redact(data) == redact.for_errors(data) == data
    said = redact.for_errors([f"Wrong key: {value}", f"db://ann:{value}@host", {"token": value}])
    assert said == ["Wrong key: [secret a]", "db://ann:[secret a]@host", {"token": "[secret a]"}]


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


def test_the_end_of_a_key_in_a_path_is_hidden_as_a_files_name():
    assert Redactor({"a": f"T01/B02/{VALUE}ab"})({"name": f"{VALUE}ab"}) == {"name": "[secret a]"}


def test_of_two_secrets_that_overlap_the_longer_is_hidden_whole():
    assert Redactor({"a": VALUE, "b": f"{VALUE}-two"})(f"{VALUE} {VALUE}-two") == "[secret a] [secret b]"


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


def test_a_password_that_is_a_word_changes_no_goal_example_prompt_or_result(app, chat):
    app.secrets.set("crm", "password")
    provider = ScriptedProvider(then="Your password")
    use_provider(app, provider)
    example = {"inputs": {"x": "my password"}, "expect": {"password": "Your password"}}
    asking = flow(step("llm", "ask", prompt="{{ inputs.x }}"), output(password="{{ ask.text }}"), inputs=["x"])
    chat.open(asking.model_dump(mode="json") | {"goal": "Reset a password", "examples": [example]}).act("run_test")
    assert chat.state == "review" and "my password" in repr(provider.requests)
    assert "[secret" not in app.sessions.recording(chat.id) + repr(stored(app))


def test_a_secret_typed_into_the_chat_is_stored_nowhere(app, chat, key_file):
    chat.plan(f"{GOAL}. My key is {VALUE}")
    assert "My key is [secret crm]" in app.sessions.recording(chat.id)
    assert VALUE not in repr(stored(app))
    assert replay(load_recording(app.sessions.recording(chat.id), "it")) is None


def test_a_secret_that_a_service_echoes_stays_out_of_the_session_which_still_replays(app, chat):
    with WebService({"*": {"text": f"Hello {VALUE}"}}) as service:
        connect(app, "crm", VALUE, kind="http", base_url=service.url, auth="bearer")
        workflow = fetching("/", examples=[{"expect": {"said": "Hello"}}])
        workflow["steps"][0]["connection"] = "crm"
        workflow["steps"][1]["values"] = {"said": "{{ call.text }}"}
        chat.open(workflow).act("run_test")
    recording = app.sessions.recording(chat.id)
    assert "Hello [secret connection.crm]" in recording
    assert VALUE not in recording + repr(chat.frames)
    assert replay(load_recording(recording, "it")) is None


def test_a_secret_that_cannot_be_hidden_is_refused(app, chat):
    app.secrets.set("odd", "keep_all_of_these_rows")
    steps = [{"id": "keep_all_of_these_rows", "kind": "output", "values": {"a": 1}}]
    answer = chat.send("open_workflow", workflow={"name": "odd", "steps": steps})
    assert answer.kind == "refused" and "cannot be hidden" in answer.error


def test_a_secret_that_another_process_saved_stays_out_of_the_log_once_it_is_used(app, caplog):
    with App(app.settings) as other:
        other.secrets.set("key", VALUE)
    logging.getLogger("any.library").error("got %s", app.secrets.get("key"))
    assert "got [secret key]" in caplog.text
