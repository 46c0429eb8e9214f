import re
from datetime import timedelta

import pytest

from builder.app import App
from builder.store.runs import runs
from builder.store.schema import now
from builder.store.triggers import notifications
from contract.errors import BadInput
from contract.publishing import Notify
from tests.support.publishing import eventually, multiplier, publish
from tests.support.systems import MailServer, connect
from tests.support.web_service import WebService


def test_a_failure_and_a_held_write_are_each_told_once_by_two_servers(app):
    with WebService({"POST /pay": {"status": 504}, "*": {}}) as service, App(app.settings) as second:
        pay = {"id": "pay", "kind": "http", "method": "POST", "url": f"{service.url}/pay"}
        failing, holding = publish(app, multiplier()), publish(app, multiplier(name="pay", before=[pay]))
        app.run_published(failing, {"n": 0}, wait=True)  # before anyone asked to be told
        for workflow_id in (failing, holding):
            app.publishing.notifications.set(workflow_id, Notify(webhook=f"{service.url}/told"), "https://flows.test")
        app.run_published(failing, {"n": 1}, wait=True)
        app.run_draft(failing, {"n": 0}, wait=True, steps=None, real_writes=False)
        failed, held = (app.run_published(each, {"n": 0}, wait=True).run_id for each in (failing, holding))
        for server in (app, second, app):
            server.publishing.notifications.send_due()
        messages = [run for run in app.engine.list_runs() if run.workflow_name == "notification"]
        assert [app.engine.follow(run.run_id).status for run in messages] == ["succeeded"] * 2
    told = sorted((write["json"]["event"], write["json"]["link"]) for write in service.writes[1:])
    assert told == [("failed", f"https://flows.test/runs/{failed}"), ("held_write", f"https://flows.test/runs/{held}")]


def test_a_failure_that_shows_after_a_later_one_is_told_too(app, monkeypatch):
    workflow_id, told = publish(app, multiplier()), []
    monkeypatch.setattr(app.dispatch, "submit", told.append)
    app.publishing.notifications.set(workflow_id, Notify(webhook="https://told.test"), "https://flows.test")
    with app.db.write() as connection:
        connection.execute(notifications.update().values(since=now() - timedelta(hours=2)))
    for age in (timedelta(hours=1), timedelta(), timedelta(seconds=30)):
        run_id = app.run_published(workflow_id, {"n": 0}, wait=True).run_id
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
        run_id = app.run_published(workflow_id, {"n": 4}, wait=True).run_id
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
        (Notify(webhook="https://b.test/{{ now }}"), "cannot hold"),
    ]:
        with pytest.raises(BadInput, match=cause):
            app.publishing.notifications.set(workflow_id, notify, "https://flows.test")


def test_approvals_past_what_the_inbox_shows_are_told_too(app, monkeypatch):
    monkeypatch.setattr("contract.limits.INBOX_ITEMS", 1)
    workflow = multiplier(before=[{"id": "check", "kind": "approval", "question": "Pay?", "value": 1}])
    workflow["steps"][-1]["after"] = ["check.approved"]
    workflow_id = publish(app, workflow)
    with WebService({"*": {}}) as service:
        app.publishing.notifications.set(workflow_id, Notify(webhook=service.url), "https://flows.test")
        waiting = {app.run_published(workflow_id, {"n": n}, wait=True).run_id for n in (1, 2)}
        app.publishing.notifications.send_due()
        eventually(lambda: len(service.writes) == 2)
    assert {write["json"]["run_id"] for write in service.writes} == waiting


def test_a_viewer_of_a_notifications_run_does_not_learn_the_webhooks_key(app, workflow_id):
    with WebService({"*": {"status": 404}}) as service:
        notify = Notify(webhook=f"{service.url}/team/path-key?token=query-key")
        app.publishing.notifications.set(workflow_id, notify, "https://flows.test")
        app.run_published(workflow_id, {"n": 0}, wait=True)
        app.publishing.notifications.send_due()
        (run_id,) = (run.run_id for run in app.engine.list_runs() if run.workflow_name == "notification")
        assert "answered 404" in app.engine.follow(run_id).fault.message
    assert "path-key" in str(service.writes)
    readable = app.engine.detail(run_id).model_dump_json() + app.engine.as_example(run_id).model_dump_json()
    assert ("path-key" in readable, "query-key" in readable) == (False, False)
