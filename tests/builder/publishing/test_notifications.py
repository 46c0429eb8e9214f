import re
from datetime import timedelta

import pytest

from builder.app import App
from builder.engine.program import Program
from builder.engine.runs.repository import new_run
from builder.store.base import now, to_text
from builder.store.runs import add, keep_workflow
from builder.store.tables import notifications, runs
from contract.errors import BadInput
from contract.publishing import Notify
from tests.support.chat import stored
from tests.support.flows import flow, output, post
from tests.support.publishing import eventually, multiplier, publish
from tests.support.systems import MailServer, connect
from tests.support.web_service import WebService


def test_a_failure_and_a_held_write_are_each_told_once_by_two_servers(app):
    with WebService({"POST /pay": {"status": 504}, "*": {}}) as service, App(app.settings) as second:
        pay = {"id": "pay", "kind": "http", "method": "POST", "url": f"{service.url}/pay"}
        failing, holding = publish(app, multiplier()), publish(app, multiplier(name="pay", before=[pay]))
        app.workflows.run_published(failing, {"n": 0}, wait=True)  # before anyone asked to be told
        for workflow_id in (failing, holding):
            app.publishing.notifications.set(workflow_id, Notify(webhook=f"{service.url}/status"), "https://flows.test")
        app.workflows.run_published(failing, {"n": 1}, wait=True)
        app.workflows.run_draft(failing, {"n": 0}, wait=True, steps=None, real_writes=False)
        failed, held = (app.workflows.run_published(each, {"n": 0}, wait=True).run_id for each in (failing, holding))
        for server in (app, second, app):
            server.publishing.notifications.send_due()
        messages = [run for run in app.engine.list_runs() if run.workflow_name == "notification"]
        assert [app.engine.follow(run.run_id).status for run in messages] == ["succeeded"] * 2
    told = sorted((write["json"]["event"], write["json"]["link"]) for write in service.writes[1:])
    assert told == [("failed", f"https://flows.test/runs/{failed}"), ("held_write", f"https://flows.test/runs/{held}")]


def test_a_failure_that_shows_after_a_later_one_is_told_too(app, monkeypatch):
    workflow_id, told = publish(app, multiplier()), []
    monkeypatch.setattr(app.dispatcher, "submit", told.append)
    app.publishing.notifications.set(workflow_id, Notify(webhook="https://told.test"), "https://flows.test")
    with app.db.write() as connection:
        connection.execute(notifications.update().values(since=now() - timedelta(hours=2)))
    for age in (timedelta(hours=1), timedelta(), timedelta(seconds=30)):
        run_id = app.workflows.run_published(workflow_id, {"n": 0}, wait=True).run_id
        with app.db.write() as connection:
            connection.execute(runs.update().filter_by(run_id=run_id).values(finished_at=now() - age))
        app.publishing.notifications.send_due()
    assert len(told) == len(set(told)) == 3


def test_opening_the_link_in_an_approvals_mail_decides_nothing(app, owner, stranger):
    asking = {"id": "check", "kind": "approval", "question": "Pay {{ '{{ 1 + 1 }}' }}?", "value": 1}
    workflow = multiplier(before=[asking])
    workflow["steps"][-1]["after"] = ["check.approved"]
    workflow_id = publish(app, workflow)
    with MailServer() as server:
        connect(app, "post", **server.settings)
        owner.put(f"/api/workflows/{workflow_id}/notify", json={"mail_to": "ann@b.test", "connection": "post"})
        run_id = app.workflows.run_published(workflow_id, {"n": 4}, wait=True).run_id
        (mail,) = eventually(lambda: server.mails)
    assert (mail["To"], mail["Subject"]) == ("ann@b.test", "multiply waits for an approval")
    assert "Pay {{ 1 + 1 }}?" in mail.get_content()
    link = re.search(r"http://\S+", mail.get_content())[0]
    assert link == str(owner.base_url.join(f"/runs/{run_id}"))

    decide = f"/api/runs/{run_id}/decide?wait=1"
    for opener in (stranger, owner):
        opener.get(link)
        opener.get(f"{decide}&decision=approved")
    assert stranger.post(decide, json={"decision": "approved"}).status_code == 401
    assert app.engine.run(run_id).status == "waiting"
    assert owner.post(decide, json={"decision": "approved"}).json()["status"] == "succeeded"


def test_an_address_that_could_not_be_told_is_refused(app, workflow_id):
    for notify, cause in [
        (Notify(mail_to="ann"), "not one mail address"),
        (Notify(mail_to="ann@b.test", connection="none"), "mail connection"),
        (Notify(webhook="ftp://b.test"), "not an http"),
        *(
            (Notify(webhook=f"http://{host}"), "not an http")
            for host in ("[x", "x]", "[::1", "a b", "a..b", "a,b", ".")
        ),
        (Notify(webhook="https://b.test/{{ now }}"), "cannot hold"),
    ]:
        with pytest.raises(BadInput, match=cause):
            app.publishing.notifications.set(workflow_id, notify, "https://flows.test")


def test_any_well_formed_host_is_accepted(app, workflow_id):
    for host in ("[::1]:8080", "127.0.0.1", "my_service", "bücher.test", "ann:pw@B.test."):
        app.publishing.notifications.set(workflow_id, Notify(webhook=f"http://{host}/in"), "https://flows.test")
        assert app.secrets.get(f"notification.{workflow_id}") == f"http://{host}/in"


def test_approvals_past_what_the_inbox_shows_are_told_too(app, monkeypatch):
    monkeypatch.setattr("contract.limits.INBOX_ITEMS", 1)
    workflow = multiplier(before=[{"id": "check", "kind": "approval", "question": "Pay?", "value": 1}])
    workflow["steps"][-1]["after"] = ["check.approved"]
    workflow_id = publish(app, workflow)
    with WebService({"*": {}}) as service:
        app.publishing.notifications.set(workflow_id, Notify(webhook=service.url), "https://flows.test")
        waiting = {app.workflows.run_published(workflow_id, {"n": n}, wait=True).run_id for n in (1, 2)}
        app.publishing.notifications.send_due()
        eventually(lambda: len(service.writes) == 2)
    assert {write["json"]["run_id"] for write in service.writes} == waiting


def test_a_viewer_of_a_notifications_run_does_not_learn_the_webhooks_key(app, workflow_id):
    with WebService({"*": lambda request: {"status": 404, "text": f"No {request.path}"}}) as service:
        notify = Notify(webhook=f"{service.url}/team/path-key?token=query-key")
        app.publishing.notifications.set(workflow_id, notify, "https://flows.test")
        app.workflows.run_published(workflow_id, {"n": 0}, wait=True)
        app.publishing.notifications.send_due()
        (run_id,) = (run.run_id for run in app.engine.list_runs() if run.workflow_name == "notification")
        assert "answered 404" in app.engine.follow(run_id).fault.message
    assert "path-key" in str(service.writes)
    assert "-key" not in repr(stored(app)) + app.publishing.get(workflow_id).model_dump_json()


def test_a_webhook_is_kept_when_it_is_sent_back_as_shown_and_goes_when_it_is_left_out(app, workflow_id):
    told, name = app.publishing.notifications, f"notification.{workflow_id}"
    told.set(workflow_id, Notify(webhook="https://told.test/a"), "https://flows.test")
    told.set(workflow_id, told.get(workflow_id), "https://flows.test")
    assert app.secrets.get(name) == "https://told.test/a"
    told.set(workflow_id, Notify(), "https://flows.test")
    assert not app.secrets.has(name)


def test_a_webhook_that_was_stored_in_the_clear_is_encrypted_and_still_told(app, workflow_id):
    with WebService({"*": {}}) as service:
        url = f"{service.url}/path-key"
        with app.db.write() as connection:
            content = to_text(Notify(webhook=url))
            connection.execute(notifications.insert(), {"workflow_id": workflow_id, "content": content, "address": ""})
            old = flow(post("send", url), output(sent=True))
            begun = new_run("notice_1", Program(old, old.hash()), inputs={}, workflow_id=None)
            keep_workflow(connection, old.hash(), old)
            add(connection, begun._replace(run=begun.run.model_copy(update={"status": "succeeded"})), {})
        with App(app.settings) as upgraded:
            upgraded.workflows.run_published(workflow_id, {"n": 0}, wait=True)
            upgraded.publishing.notifications.send_due()
            eventually(lambda: service.writes)
    assert service.writes[0]["path"] == "/path-key" and "path-key" not in repr(stored(app))
