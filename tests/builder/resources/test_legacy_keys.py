"""Keys in what an earlier version stored, and those that an example holds as data."""

import io
import json

import pytest
import xlsxwriter

from builder.app import App
from builder.files.workflows import load_workflow
from builder.llm.scripted import ScriptedProvider
from builder.resources.legacy_keys import KeySearch, LegacyKeys
from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay
from builder.settings import Settings
from builder.store import preferences
from contract.files import file_value
from tests.support.chat import Chat
from tests.support.command import sayflow
from tests.support.flows import flow, get, output, step
from tests.support.released import asking_as
from tests.support.scripted import use_provider
from tests.support.server import TOKEN
from tests.support.thinking import report_on
from tests.support.web_service import WebService

KEY, EARLIER, IN_EXAMPLE = "sk-proj-" + "Made0Up1Key2" * 3, "ghp_" + "Ab1" * 12, "9f86d081884c7d659a2feaa0c55ad015"
KEYS = (KEY, EARLIER, IN_EXAMPLE, "sunshine", "moonshine", "rainbow")


def among(*shown):
    return [key for key in KEYS if key in str(shown)]


@pytest.fixture
def service():
    with WebService({"*": {}}) as running:
        yield running


@pytest.fixture
def old(app, service, monkeypatch):
    """A published session, stored as a version that moved no keys did."""
    headers = {"Authorization": f"Bearer {EARLIER}", "X-Auth": "rainbow"}
    call = get("call", f"{service.url}/?api_key=moonshine", headers=headers)
    example = {"inputs": {"token": IN_EXAMPLE}, "expect": {"got": 200}}
    workflow = flow(call, output(got="{{ call.status }}"), inputs=["token"], examples=[example])
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr("builder.resources.inline_keys.names_for", lambda *_: {})
        earlier_version.setattr("builder.resources.legacy_keys._search", lambda _: LegacyKeys({}, None))
        chat = Chat(app).open(workflow.model_dump(mode="json"))
        headers = {"Authorization": f"Bearer {KEY}", "X-Auth": "sunshine"}
        chat.edit([{"op": "update", "step": "call", "fields": {"headers": headers}}])
        chat.act("run_test").act("publish_workflow")
        assert among(app.sessions.frames(chat.id)) == list(KEYS)
    return chat


@pytest.fixture
def upgraded(old):
    with App(Settings(allow_hosts="127.0.0.1")) as app:
        yield app


def test_they_are_shown_nowhere_and_the_session_still_replays(old, upgraded):
    ask, workflow = asking_as(upgraded, TOKEN), f"workflows/{old.view.workflow_id}"
    paths = [f"sessions/{old.id}/{part}" for part in ("frames", "moment", "recording")]
    paths += [f"{workflow}/{part}" for part in ("history", "compare?before=1&after=2", "file", "export?to=dify")]
    paths.append(f"runs/{old.card('test_result').report.results[0].run_id}")
    assert {path: keys for path in paths if (keys := among(ask(f"GET /api/{path}")))} == {}
    assert among(sayflow("runs", "show", paths[-1].removeprefix("runs/"), "--json").json["run"]["inputs"]) == []
    assert ask(f"GET /api/{workflow}/versions")["versions"][0]["workflow_hash"] == old.draft.workflow.hash()
    # Its last turn declined to save a skill because of the key.
    assert replay(recording := load_recording(upgraded.sessions.recording(old.id), "it")).turn == len(recording.turns)


def test_a_step_sent_back_as_shown_still_sends_its_key(old, upgraded, service):
    chat = Chat(upgraded, session_id=old.id)
    shown = [frame for frame in upgraded.sessions.frames(old.id) if frame.kind == "canvas"][-1].draft.steps[0]
    with upgraded.sessions.follow(old.id, 10**6) as feed:
        chat.edit([{"op": "update", "step": "call", "fields": {"headers": shown.headers | {"Accept": "*/*"}}}])
        pushed = feed.next(0)
    assert "canvas" in [frame.kind for frame in pushed] and among(pushed) == []
    chat.act("run_test")
    sent = service.requests[-1]
    assert (sent.path, sent.headers["x-auth"], sent.headers["accept"]) == ("/?api_key=moonshine", "sunshine", "*/*")


def test_the_live_version_runs_and_follows_its_secret_after_a_restart(old, upgraded, service):
    def sends(app):
        run = app.workflows.run_published(old.view.workflow_id, {"token": IN_EXAMPLE}, wait=True)
        assert asking_as(app, TOKEN)(f"GET /api/runs/{run.run_id}")["run"]["inputs"] == {"token": IN_EXAMPLE}
        return service.requests[-1].headers["authorization"]

    assert sends(upgraded) == f"Bearer {KEY}"
    (name,) = [name for name, value in upgraded.secrets.redactor().values.items() if value == KEY]
    upgraded.secrets.set(name, "another-key-1")
    with App(Settings(allow_hosts="127.0.0.1")) as again:
        assert sends(again) == "Bearer another-key-1" and among(again.sessions.frames(old.id)) == []


def test_with_no_usable_key_for_secrets_it_still_runs_and_is_hidden(old, service):
    with App(Settings(allow_hosts="127.0.0.1", secret_key="")) as app:
        (app.settings.data / "secret.key").write_text("damaged")
        assert app.workflows.run_published(old.view.workflow_id, {"token": "a"}, wait=True).status == "succeeded"
        assert service.requests[-1].headers["x-auth"] == "sunshine"
        assert among(app.sessions.frames(old.id), app.sessions.recording(old.id)) == []


def test_a_planning_model_is_not_sent_them(old, upgraded):
    use_provider(upgraded, provider := ScriptedProvider(then=json.dumps({"cannot": "No."})))
    Chat(upgraded, session_id=old.id).act("continue_adjusting", request="Call it twice")
    assert "[secret workflow." in provider.requests[0].text and among(provider.requests) == []


def workbook(key):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        book.add_worksheet().write_column(0, 0, ["note", f"Use {key}", "Call Ann"])
        hidden = book.add_worksheet()
        hidden.write(0, 0, EARLIER)
        hidden.hide()
    return file_value("notes.xlsx", data.getvalue())


@pytest.mark.parametrize(
    ("given", "first"),
    [
        pytest.param("note\n" + "".join(f"Use {KEY}{n}\n" for n in range(30)), f"Use {KEY}0", id="many"),
        pytest.param(workbook(KEY), f"Use {KEY}", id="packed"),
        pytest.param(workbook("it"), "Use it", id="hidden sheet"),
    ],
)
def test_keys_that_an_example_holds_as_data_leave_as_stand_ins(app, chat, given, first):
    read = step("parse", "read", format="csv", text="{{ inputs.notes }}")
    example = {"inputs": {"notes": given}, "expect": {"first": {"$pattern": "^Use "}, "size": len(first)}}
    done = output(first="{{ read.data[0].note }}", size="{{ read.data[0].note | length }}")
    workflow = flow(
        read, done, inputs={"notes": {"type": "file" if isinstance(given, dict) else "text"}}, examples=[example]
    )
    chat.open(workflow.model_dump(mode="json")).act("run_test")
    assert chat.draft.workflow.examples[0].inputs["notes"] == given

    exported = asking_as(app, TOKEN)(f"GET /api/workflows/{chat.view.workflow_id}/export")
    recording, opened = app.sessions.recording(chat.id), load_workflow(exported["text"], "it")
    report = report_on(app, opened)
    assert "xxxx" in exported["notes"][0] and report.verdict == "passed"
    assert among(exported, recording, report) == [] and "UEsDB" not in exported["text"] + recording
    assert replay(load_recording(recording, "it")) is None


def test_erasing_drops_the_sealed_keys_that_no_other_workflow_holds(old, upgraded):
    def sealed():
        with upgraded.db.read() as connection:
            return upgraded.secrets.unseal(bytes.fromhex(preferences.get(connection, KeySearch).sealed))

    upgraded.sessions.frames(old.id)
    upgraded.workflows.erase(Chat(upgraded).view.workflow_id)
    assert among(sealed()) == list(KEYS)
    upgraded.workflows.erase(old.view.workflow_id)
    assert among(sealed()) == []
