"""The gate's policies, and the audit log."""

import csv
import io

import pytest
from sqlalchemy.exc import IntegrityError

from builder.store import audit_log
from contract.errors import Unavailable
from contract.workspace import Policy
from tests.support import dify_files
from tests.support.command import sayflow, write_flow
from tests.support.server import SEND_GOAL, Conversation

FORMULA = '=HYPERLINK("x"),\n<b>é</b>'


def card(frames, kind):
    return [frame["card"] for frame in frames if frame.get("card", {}).get("kind") == kind][-1]


def reviewed(http, workflow):
    talk = Conversation(http)
    talk.act({"kind": "open_workflow", "workflow": workflow})
    return talk, card(talk.take("run_test"), "summary")


def unproven(workflow):
    return {**workflow, "examples": [{"inputs": {"n": 2}}]}


def log(http):
    return [(each["actor"], each["kind"], each["text"]) for each in reversed(http.get("/api/audit").json()["entries"])]


def test_a_waiver_is_refused_by_the_policy_of_the_moment_at_every_door(app, http, doubler, tmp_path):
    talk, _ = reviewed(http, unproven(doubler))
    app.workspace.set_policy(Policy(forbid_waivers=True))
    assert "forbids waivers" in card(talk.act({"kind": "publish_workflow", "waiver": "Please"}), "error")["message"]
    assert not card(talk.take("run_test"), "summary")["needs_waiver"]
    done = sayflow("publish", write_flow(tmp_path / "flow.json", unproven(doubler)), "--waive", "Please", "--json")
    assert (done.json["version"], "forbids waivers" in done.out) == (None, True)
    assert card(reviewed(http, doubler)[0].take("publish_workflow"), "publish")["version"] == 1

    app.workspace.set_policy(Policy())
    talk.act({"kind": "publish_workflow", "waiver": "Please"})
    app.workspace.set_policy(Policy(forbid_waivers=True))
    assert http.put(f"{talk.workflow}/live", json={"version": None}).status_code == 200
    assert "forbids" in http.put(f"{talk.workflow}/live", json={"version": 1}).json()["error"]


def test_a_second_person_cannot_be_required_of_one_alone(http):
    assert "sayflow users add" in http.put("/api/policy", json={"second_person": True}).json()["error"]


def test_a_second_person_approves_by_naming_the_hash(app, team, doubler):
    team["admin"].put("/api/policy", json={"second_person": True})
    talk, review = reviewed(team["publisher"], doubler)
    assert review["not_by"] == ["publisher"]
    for _ in range(2):
        assert card(talk.take("publish_workflow"), "decision")["text"] == "Asked to publish"
    talk.http = team["admin"]
    for named in ({}, {"hash": "another"}):
        assert "does not name" in card(talk.act({"kind": "publish_workflow", **named}), "error")["message"]
    assert app.workflows.versions(talk.view["workflow_id"]) == []

    approval = card(talk.take("publish_workflow"), "decision")
    assert (approval["actor"], approval["hash"]) == ("admin", review["hash"])
    assert log(team["admin"])[-2:] == [
        ("admin", "approval", "Approved it for publishing"),
        ("admin", "publish", "Published version 1"),
    ]


def test_whoever_asked_stays_barred_when_another_touches_the_draft(app, team, doubler):
    app.workspace.set_policy(Policy(second_person=True))
    talk, _ = reviewed(team["publisher"], doubler)
    talk.take("publish_workflow")
    talk.http = team["builder"]
    talk.act({"kind": "edit_draft", "revision": 1, "ops": [{"op": "update", "fields": {"goal": "Another"}}]})
    talk.act({"kind": "restore", "revision": 1})
    assert card(talk.take("run_test"), "summary")["not_by"] == ["builder", "publisher"]


def test_the_command_line_only_asks_and_its_refusal_does_not_change_the_editor(app, team, doubler, tmp_path):
    talk = Conversation(team["publisher"])
    talk.publish(doubler)
    app.workspace.set_policy(Policy(second_person=True))
    wrong = {**doubler, "examples": [{"inputs": {"n": 2}, "expect": {"twice": 5}}]}
    assert sayflow("publish", write_flow(tmp_path / "flow.json", wrong)).code != 0
    talk.take("skip_learning")
    assert card(talk.take("run_test"), "summary")["not_by"] == ["publisher"]

    asked = sayflow("publish", write_flow(tmp_path / "flow.json", {**doubler, "goal": "Double it"}), "--json")
    assert asked.code != 0 and len(app.workflows.versions(talk.view["workflow_id"])) == 1
    talk.path = "/api" + asked.json["error"].split()[-1].rstrip(".")
    talk.view = talk.http.get(talk.path).json()
    assert card(talk.take("publish_workflow"), "publish")["version"] == 2


def test_the_log_names_who_did_what_and_its_export_keeps_text_as_text(app, team, doubler):
    admin, talk = team["admin"], Conversation(team["builder"])
    assert ("local", "account", "Added, as viewer") in log(admin)
    start = len(log(admin))
    talk.act(SEND_GOAL)
    talk.take("approve_plan")
    talk.take("revert")
    reviewed(team["publisher"], unproven(doubler))[0].act({"kind": "publish_workflow", "waiver": FORMULA})
    for _ in range(2):
        admin.put("/api/secrets/mail", json={"value": "not-for-the-log"})
        admin.put("/api/policy", json={"auto_repair": True})
    admin.delete("/api/secrets/mail")
    sayflow("users", "role", "viewer", "builder")
    assert log(admin)[start:] == [
        ("builder", "approval", "Approved plan 1"),
        ("builder", "revert", "Reverted to the checkpoint"),
        ("publisher", "waiver", f"Version 1 has no passed test: {FORMULA}"),
        ("publisher", "publish", "Published version 1"),
        ("admin", "secret", "Added the secret"),
        ("admin", "policy", "Changed from False to True"),
        ("admin", "secret", "Replaced the secret"),
        ("admin", "secret", "Removed the secret"),
        ("local", "account", "Role changed from viewer to builder"),
    ]

    with app.db.write() as connection:
        for _ in range(100):
            audit_log.record(connection, "revert", FORMULA, "Filler")
    first = admin.get("/api/audit").json()
    second = admin.get("/api/audit", params={"before": first["next"]}).json()
    exported = admin.get("/api/audit/export").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(exported)))
    assert [int(row["number"]) for row in reversed(rows)] == [e["number"] for e in first["entries"] + second["entries"]]
    assert (rows[-1]["subject"], second["next"], "not-for-the-log" in exported) == (f"'{FORMULA}", None, False)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit_log SET actor = 'another'",
        "DELETE FROM audit_log",
        pytest.param(
            "REPLACE INTO audit_log SELECT number, at, 'another', kind, subject, text, hash FROM audit_log",
            marks=pytest.mark.sqlite,
        ),
        pytest.param("TRUNCATE audit_log", marks=pytest.mark.postgres),
    ],
)
def test_the_database_takes_nothing_but_appends(app, statement):
    app.workspace.set_policy(Policy(auto_repair=True))
    with pytest.raises(IntegrityError, match="append-only"), app.db.write() as connection:
        connection.exec_driver_sql(statement)


def test_a_change_that_cannot_be_logged_is_not_made(app, http, doubler):
    talk, _ = reviewed(http, doubler)
    with app.db.write() as connection:
        connection.exec_driver_sql("DROP TABLE audit_log")
    for change in (
        lambda: app.secrets.set("mail", "a long value"),
        lambda: app.workspace.set_policy(Policy(auto_repair=True)),
    ):
        with pytest.raises(Unavailable):
            change()
    http.post(f"{talk.path}/actions?wait=1", json=talk.submission({"kind": "publish_workflow"}))
    assert (app.secrets.listing(), app.workspace.info().policy, app.workflows.versions(talk.view["workflow_id"])) == (
        [],
        Policy(),
        [],
    )


def test_only_an_admins_file_adds_a_connection(app, team):
    key = {"type": "api-key", "config": {"type": "bearer", "api_key": "Zk3v9Qw81LmPx7Tt"}}
    text = dify_files.dify([dify_files.start(), dify_files.http("https://api.example.com", authorization=key)])
    assert "when an admin opens" in team["publisher"].post("/api/read/workflow", content=text).json()["remarks"][0]
    assert app.connections.list() == []
    team["admin"].post("/api/read/workflow", content=text)
    assert len(app.connections.list()) == 1
