"""Erasing a workflow, and deleting a run."""

from hashlib import sha256

import pytest

from builder.app import App
from builder.publishing.chats import Participant
from builder.store import archive, positions
from builder.store.tables import run_files
from contract.api import DecideRequest
from contract.editing import Position
from contract.errors import BadInput, NotFound
from contract.publishing import ChatMessage, Notify, ScheduleForm
from tests.support.chat import Chat, stored
from tests.support.command import sayflow
from tests.support.flows import flow, output, step
from tests.support.publishing import multiplier, publish
from tests.support.talking import echo
from tests.support.web_service import WebService

MARK = "zebra-crossing"
OF_NO_WORKFLOW = {
    "audit_log", "audits", "documents", "knowledge_bases", "passages", "preferences", "skills", "templates",
    "user_tokens", "users",
}  # fmt: skip


def large(seed):
    return [{"id": n, "text": sha256(f"{seed}{n}".encode()).hexdigest()} for n in range(1500)]


def sending(url, rows):
    """Sends each new row, and fails before it is done with the first if `n` is 0."""
    new = {"rows": "{{ inputs.rows }}", "operations": [{"op": "only_new", "by": ["{{ row.id }}"]}]}
    post = {"kind": "http", "method": "POST", "url": url, "body": "{{ fresh.rows[0] }}"}
    steps = [
        {"id": "fresh", "kind": "table", **new},
        {"id": "first", "after": ["fresh"], **post},
        {"id": "risk", "kind": "compute", "after": ["first"], "values": {"x": "{{ 1 // inputs.n }}"}},
        {"id": "second", "after": ["risk"], **post},
        {"id": "out", "kind": "output", "after": ["second"], "values": {"note": MARK}},
    ]
    inputs = {"rows": {"type": "list"}, "n": {"type": "number"}}
    return {"name": "sending", "inputs": inputs, "steps": steps, "examples": [{"inputs": {"rows": rows, "n": 1}}]}


def said(app, workflow_id, message, conversation_id=""):
    party, workflow = Participant(workflow_id, "api", "ann"), app.publishing.live.current(workflow_id)[1]
    turn = app.publishing.chats.send(
        party, workflow, ChatMessage(message=message, conversation_id=conversation_id), version=1
    )
    assert app.dispatcher.dispatch(turn.run_id, wait=True).trigger == "chat"
    return turn


def fill(app, url):
    """A workflow with rows in every table that can hold one's."""
    workflow_id, publishing = publish(app, echo(goal=MARK)), app.publishing
    said(app, workflow_id, MARK)
    ask = step("approval", "ask", question="Pay?", value="1")
    asking = flow(ask, output(after=["ask.approved"], paid="{{ ask.value }}"), examples=[{}])
    publish(app, asking.model_dump(mode="json"), workflow_id)
    asked = app.workflows.run_published(workflow_id, {}, wait=True).run_id
    app.engine.controls.decide(asked, DecideRequest(decision="approved", value=MARK, comment=MARK), "ann")
    app.engine.follow(asked)
    publish(app, sending(url, large("example")), workflow_id)
    publishing.keys.create(workflow_id)
    publishing.keys.upload(workflow_id, "notes.txt", MARK.encode())
    publishing.links.enable(workflow_id, "webhook", signed=True)
    publishing.schedules.set(workflow_id, ScheduleForm(cron="0 0 1 1 *", zone="UTC", inputs={"rows": [MARK], "n": 1}))
    publishing.notifications.set(workflow_id, Notify(webhook=url), "https://flows.test")
    app.workflows.run_published(workflow_id, {"rows": large("run"), "n": 1}, wait=True)
    failed = app.workflows.run_published(workflow_id, {"rows": [{"id": MARK}], "n": 0}, wait=True).run_id
    app.dispatcher.dispatch(
        publishing.deliveries.start(workflow_id, {"rows": [{"id": 0.5}], "n": 1}, "signature", ""), wait=True
    )
    publishing.notifications.report_missed_run(workflow_id, MARK)
    app.engine.follow(app.engine.list_runs()[0].run_id)
    publishing.notifications.send_due()
    app.engine.follow(app.engine.list_runs()[0].run_id)
    with app.db.write() as connection:
        run_files.put(connection, run_id=failed, name="plan.txt", text=MARK)
        positions.move(connection, workflow_id, {"out": Position(x=1, y=2)})
    return workflow_id


@pytest.fixture
def url():
    with WebService({"*": {"json": {}}}) as service:
        yield service.url


def test_erasing_leaves_every_table_as_if_the_workflow_had_never_been(app, url):
    """A new table fails this until `fill` reaches it, or it is named as of no workflow."""
    archive.tables()  # which imports them all
    other = publish(app, sending(url, large("example")) | {"name": "other", "steps": multiplier()["steps"]})
    before = stored(app)
    workflow_id = fill(app, url)
    filled = stored(app)
    assert {name for name in filled if filled[name] == before[name]} == OF_NO_WORKFLOW - {"audit_log"}

    app.workflows.erase(workflow_id)
    after = stored(app)
    assert after.pop("audit_log")[-1].text.startswith(f"Erased {workflow_id}")
    assert {name: set(map(repr, rows)) for name, rows in after.items()} == {
        name: set(map(repr, before[name])) for name in after
    }
    assert app.workflows.draft(other).workflow.examples[0].inputs["rows"] == large("example")


@pytest.mark.sqlite
def test_erased_text_is_not_in_the_files_though_a_server_has_them_open(app, url):
    def is_readable():
        return any(MARK.encode() in file.read_bytes() for file in app.settings.data.rglob("*") if file.is_file())

    workflow_id = fill(app, url)
    assert is_readable()
    with App(app.settings) as command:
        assert command.workflows.erase(workflow_id).notes == []
    assert not is_readable()
    with app.db.read() as connection:
        assert connection.exec_driver_sql("PRAGMA freelist_count").scalar() == 0  # It was rewritten.


def test_a_test_under_way_leaves_nothing_of_an_erased_workflow(app, chat, monkeypatch):
    chat.open(multiplier())
    workflow_id, test, ended = chat.view.workflow_id, app.engine.test, []

    def erasing_first(*args, **options):
        ended.append(app.workflows.erase(workflow_id))
        return test(*args, **options)

    monkeypatch.setattr(app.engine, "test", erasing_first)
    with pytest.raises(NotFound):
        chat.act("run_test")
    app.sessions.scheduler.close()
    assert ended and {name for name, rows in stored(app).items() if rows} <= OF_NO_WORKFLOW


def test_a_run_under_way_sends_no_more_once_its_workflow_is_erased(app):
    with WebService({"*": lambda _: app.workflows.erase(workflow_id) and {"json": {}}}) as service:
        workflow_id = publish(app, sending(service.url, [{"id": 1}]))
        with pytest.raises(NotFound):
            app.workflows.run_published(workflow_id, {"rows": [{"id": 2}], "n": 1}, wait=True)
    assert len(service.requests) == 1
    assert {name for name, rows in stored(app).items() if rows} <= OF_NO_WORKFLOW


def test_a_deleted_run_takes_its_values_and_notifications_and_its_items_stay_done(app, url):
    workflow_id = publish(app, sending(url, [{"id": 1}]))
    app.publishing.notifications.set(workflow_id, Notify(webhook=url), "https://flows.test")
    before = stored(app)
    done = app.workflows.run_published(workflow_id, {"rows": large("run"), "n": 1}, wait=True).run_id
    halfway = app.workflows.run_published(workflow_id, {"rows": [{"id": "x"}], "n": 0}, wait=True).run_id
    app.publishing.notifications.send_due()
    app.engine.follow(app.engine.list_runs()[0].run_id)
    with pytest.raises(BadInput, match="could be made again"):
        app.workflows.delete_run(halfway)
    last = app.workflows.run_published(workflow_id, {"rows": [{"id": "x"}], "n": 1}, wait=True).run_id
    assert sayflow("runs", "delete", done).code == 2
    for run_id in (done, halfway, last):
        assert sayflow("runs", "delete", run_id, "--yes", "--json").json == {"deleted": run_id}
    after = stored(app)
    assert all(len(after[name]) == len(before[name]) for name in ("runs", "run_steps", "blobs", "blob_uses"))
    assert (len(after["seen_items"]), after["audit_log"][-1].text) == (2, f"Deleted {last}")


def test_a_run_that_has_not_ended_is_not_deleted(app):
    paused = app.workflows.run_published(publish(app, multiplier()), {"n": 1}, wait=True, steps=0).run_id
    assert "Cancel it first" in sayflow("runs", "delete", paused, "--yes").err


def test_a_deleted_chat_run_takes_its_message(app):
    workflow_id = publish(app, echo())
    first = said(app, workflow_id, "Hello")
    second = said(app, workflow_id, MARK, first.conversation_id)
    app.workflows.delete_run(second.run_id)
    assert MARK not in repr(stored(app))
    third = said(app, workflow_id, "again", first.conversation_id)
    assert app.engine.run(third.run_id).outputs["answer"].endswith("Hello again")
    for turn in (first, third):
        app.workflows.delete_run(turn.run_id)
    assert stored(app)["conversations"] == []


def test_a_declined_goal_can_be_erased_by_its_id(app):
    workflow_id = Chat(app).act("send_goal", goal=f"Make me a coffee at the {MARK}").view.workflow_id
    assert sayflow("workflows", "remove", workflow_id, "--erase", "--yes").code == 0
    assert MARK not in repr(stored(app))
