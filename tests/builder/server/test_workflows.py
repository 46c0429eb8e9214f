"""The list of workflows: titles, duplicating, removing and restoring, and what the audit log says of them."""

from datetime import timedelta

import pytest
from freezegun import freeze_time

from builder.store.base import now
from contract.publishing import ScheduleForm
from contract.workspace import Policy
from tests.support.chat import Chat, retitle
from tests.support.command import sayflow, write_flow
from tests.support.publishing import multiplier, publish
from tests.support.server import client

ASKING = [{"id": "ask", "kind": "approval", "question": "Go on?", "value": "{{ inputs.n }}"}]


def asking():
    workflow = multiplier(name="asking", before=ASKING)
    workflow["steps"][-1]["after"] = ["ask.approved"]
    return workflow


def titles(http, query=""):
    return sorted(each["title"] for each in http.get(f"/api/workflows{query}").json()["workflows"])


def entries(http, *kinds):
    return [
        entry for entry in reversed(http.get("/api/audit").json()["entries"]) if not kinds or entry["kind"] in kinds
    ]


def test_a_declined_goal_leaves_no_row_until_another_is_taken_up(app, http, chat):
    chat.act("send_goal", goal="Make me a coffee")
    assert chat.cards("challenge") and titles(http) == []
    chat.act("send_goal", goal="Keep the big orders")
    assert titles(http) == ["Keep the big orders"]
    chat.act("say", text="never mind")
    assert titles(http) == []
    chat.act("say", text="Count the orders")
    assert len(titles(http)) == 1


def test_titles_do_not_repeat(app, http):
    for _ in range(2):
        Chat(app).plan()
        Chat(app).build()
        Chat(app).open(multiplier(name="untitled"))
    for title in ("Sums", "SUMS"):
        Chat(app).open(multiplier() | {"title": title})
    assert len(set(map(str.casefold, titles(http)))) == 8
    assert {"Sums", "SUMS (2)", "Untitled workflow (2)"} < set(titles(http))


def test_a_rename_keeps_the_test_the_plan_and_the_addresses_and_shows_everywhere(app, http, address, tmp_path):
    chat = Chat(app).plan()
    path = f"/api/workflows/{chat.view.workflow_id}"
    http.put(f"{path}/title", json={"title": "Before the plan"})
    chat.act("approve_plan").act("run_test")
    assert titles(http) == ["Before the plan"]
    tested = chat.draft
    assert (
        http.put(f"{path}/title", json={"title": "  Ventes\n été <b> "}).json()["workflow"]["title"] == "Ventes été <b>"
    )
    assert chat.act("publish_workflow").card("publish").hash == tested.workflow.hash()
    form, key = http.post(f"{path}/form").json()["path"], http.post(f"{path}/keys").json()["api_key"]
    sayflow("workflows", "rename", tested.workflow.name, "Totals")
    assert (chat.draft, titles(http)) == (tested, ["Totals"])
    with client(f"{address}/v1", key) as caller:
        assert caller.get(form).json()["title"] == caller.get("/openapi.json").json()["info"]["title"] == "Totals"
    assert "title: Totals" in http.get(f"{path}/file").text
    file = write_flow(tmp_path / "flow.json", tested.workflow.model_dump(mode="json"))
    assert sayflow("pull", file).code == 0 and "Totals" in file.read_text()
    chat.edit(retitle(tested.workflow.steps[0].id, "Changed since"))
    assert sayflow("pull", file, "--server", address).code == 0 and "Changed since" in file.read_text()


def test_a_newer_title_in_the_draft_is_listed_at_once_and_public_once_published(app, http):
    workflow_id = publish(app, multiplier() | {"title": "First"})
    app.workflows.rename(workflow_id, "Given")
    chat = Chat(app, workflow_id).open(multiplier(3) | {"title": "First"})
    assert titles(http) == ["Given"]
    chat.edit([{"op": "update", "fields": {"title": "Edited"}}])
    assert (titles(http), app.publishing.live.public_view(workflow_id)[1].title) == (["Edited"], "Given")
    chat.act("run_test").act("publish_workflow")
    assert app.publishing.live.public_view(workflow_id)[1].title == "Edited"


@pytest.mark.parametrize(
    ("title", "why"), [(" \n", "1 to 120"), ("x" * 121, "1 to 120"), ("OTHER", "Another workflow")]
)
def test_a_title_that_is_empty_long_or_taken_is_refused(app, title, why):
    own, _ = (Chat(app).open(multiplier(name=name)).view.workflow_id for name in ("own", "other"))
    assert why in sayflow("workflows", "rename", own, title, "--json").json["error"]


def test_a_duplicate_has_the_draft_and_its_own_name_and_nothing_public(app, http):
    workflow_id = publish(app, multiplier())
    app.publishing.keys.create(workflow_id)
    first, second = (http.post(f"/api/workflows/{workflow_id}/duplicate").json()["workflow"] for _ in range(2))
    assert (first["title"], second["title"], first["live_version"]) == (
        "Copy of multiply",
        "Copy of multiply (2)",
        None,
    )
    copy = Chat(app, session_id=first["session_id"]).act("run_test").act("publish_workflow")
    assert copy.draft.workflow.steps == app.workflows.draft(workflow_id).workflow.steps
    assert (app.workflows.published_as("multiply"), app.publishing.keys.listing(first["id"])) == (workflow_id, [])


def test_a_removed_workflow_does_nothing_and_comes_back_as_it_was(app, http, address):
    workflow_id = publish(app, asking())
    path, tab = f"/api/workflows/{workflow_id}", Chat(app, workflow_id).open(asking())
    form, hook = "/v1" + http.post(f"{path}/form").json()["path"], http.post(f"{path}/webhook").json()["path"]
    app.publishing.schedules.set(workflow_id, ScheduleForm(cron="0 * * * *", zone="UTC", inputs={"n": 1}))
    waiting = app.workflows.run_published(workflow_id, {"n": 2}, wait=True).run_id

    assert http.delete(path).json()["notes"] == ["Version 1 is no longer live.", "Cancelled 1 unfinished run."]
    assert (titles(http), titles(http, "?removed=1"), http.get("/api/inbox").json()["items"]) == ([], ["asking"], [])
    with client(address, None) as stranger:
        refused = [stranger.get(form), stranger.post(hook, json={"n": 1})]
    refused += [
        http.post(f"{path}/runs", json={"inputs": {"n": 1}, "version": 1}),
        http.post(f"{path}/keys"),
        http.post(f"/api/runs/{waiting}/rerun"),
        http.post(f"/api/sessions/{tab.id}/actions", json=tab.message("run_test")),
    ]
    assert [(reply.status_code, "was removed" in reply.text) for reply in refused] == [(404, True)] * 6

    with freeze_time(now() + timedelta(hours=2)):
        app.publishing.schedules.fire_due()
        assert app.workflows.restore(workflow_id).notes == ["Version 1 is live again."]
        app.publishing.schedules.fire_due()
    assert [run.status for run in app.engine.list_runs()] == ["cancelled"]
    assert http.get(form).status_code == 200 and app.publishing.schedules.get(workflow_id)
    assert http.post(f"/api/runs/{waiting}/rerun?wait=1").json()["status"] == "waiting"
    assert tab.act("run_test").state == "review"


def test_a_turn_under_way_cannot_publish_a_workflow_that_is_removed_meanwhile(app, chat, monkeypatch):
    chat.open(multiplier()).act("run_test")
    workflow_id, needs = chat.view.workflow_id, app.inventory.needs
    monkeypatch.setattr(app.inventory, "needs", lambda workflow: app.workflows.remove(workflow_id) and needs(workflow))
    assert "was removed" in chat.act("publish_workflow").card("error").message
    assert app.workflows.restore(workflow_id).workflow.live_version is None


def test_a_restored_workflow_gives_way_to_one_that_took_its_title_and_name(app):
    old = publish(app, multiplier())
    app.workflows.remove(old)
    assert app.workflows.published_as("multiply") is None
    new = publish(app, multiplier(3))
    back = sayflow("workflows", "restore", "multiply", "--json").json
    assert (back["workflow"]["title"], back["workflow"]["live_version"], len(back["notes"])) == (
        "multiply (2)",
        None,
        2,
    )
    assert app.workflows.published_as("multiply") == new


def test_restoring_does_not_get_round_the_policy_on_waivers(app):
    workflow_id = publish(app, multiplier() | {"examples": [{"inputs": {"n": 1}}]})
    app.workflows.remove(workflow_id)
    app.workspace.set_policy(Policy(forbid_waivers=True))
    assert app.workflows.restore(workflow_id).workflow.live_version is None


def test_what_is_live_takes_a_publisher_and_erasing_an_admin(app, team):
    live, draft = publish(app, multiplier()), Chat(app).open(multiplier(name="draft")).view.workflow_id

    def statuses(role, workflow_id):
        http, path = team[role], f"/api/workflows/{workflow_id}"
        replies = http.put(f"{path}/title", json={"title": role}), http.delete(path), http.post(f"{path}/restore")
        return [reply.status_code for reply in (*replies, http.post(f"{path}/erase"))]

    assert statuses("builder", draft) == statuses("publisher", live) == [200, 200, 200, 403]
    app.workflows.remove(live)
    assert statuses("builder", live) == [403] * 4


def test_the_command_asks_before_it_stops_or_erases_anything(app):
    live = publish(app, multiplier())
    twins = [Chat(app).open(multiplier(name="twin")).view.workflow_id for _ in range(2)]
    assert all(each in sayflow("workflows", "remove", "twin").err for each in twins)
    assert "Did you mean 'multiply'" in sayflow("workflows", "remove", "multiplu").err
    assert sayflow("workflows", "remove", "Twin (2)").code == 0
    for more in ([live], [twins[1], "--erase"]):
        unasked = sayflow("workflows", "remove", *more, "--json")
        assert (unasked.code, "--yes" in unasked.json["error"]) == (2, True)
        assert sayflow("workflows", "remove", *more, typed="n\n").code == 1
    assert len(sayflow("workflows", "list").out.splitlines()) == 2
    assert sayflow("workflows", "remove", "multiply", typed="y\n").code == 0
    assert sayflow("workflows", "remove", twins[1], "--erase", "--yes").code == 0
    assert [each["id"] for each in sayflow("workflows", "list", "--removed", "--json").json["workflows"]] == [live]


def test_the_log_names_a_workflow_and_a_key_one_way_and_records_edits_and_cancels(app, http):
    workflow_id = publish(app, asking())
    path = f"/api/workflows/{workflow_id}"
    key = http.post(f"{path}/keys").json()["api_key"]
    edited, kept, dropped = (app.workflows.run_published(workflow_id, {"n": 2}, wait=True).run_id for _ in range(3))
    http.put(f"{path}/title", json={"title": "Refunds"})
    publish(app, asking() | {"name": "other-name"}, workflow_id)
    http.delete(f"{path}/keys/{app.publishing.keys.listing(workflow_id)[0].id}")
    for run_id, value in ((edited, 4321), (kept, 2)):
        http.post(f"/api/runs/{run_id}/decide?wait=1", json={"decision": "approved", "value": value})
    for _ in range(2):
        http.post(f"/api/runs/{dropped}/cancel")
    texts = [entry["text"] for entry in entries(http)]
    assert {entry["subject"] for entry in entries(http)} == {"asking"}
    assert [text for text in texts if "key" in text] == [
        f"{did} the key that ends with {key[-4:]}" for did in ("Made", "Revoked")
    ]
    assert texts[-3:] == [
        f"Answered approved at step ask of {edited}, with the value changed to 4321.",
        f"Answered approved at step ask of {kept}.",
        f"Cancelled {dropped}",
    ]
    app.workflows.rename(workflow_id, "Returns")
    assert {entry["title"] for entry in entries(http)} == {"Returns"}
    app.workflows.erase(workflow_id)
    namesake = publish(app, asking())
    assert entries(http)[-1]["subject"] == f"asking ({namesake})"


def test_the_log_records_saved_and_audited_skills(app, http, chat):
    chat.build().act("run_test").act("publish_workflow").act("accept_learning")
    (skill,) = app.skills.listing().skills
    for audited in (True, True, False):
        http.put("/api/resources/audit", json={"kind": "skill", "name": skill.name, "audited": audited})
    assert [(entry["subject"], entry["text"]) for entry in entries(http, "policy")] == [
        (skill.name, text)
        for text in ("Saved version 1 of the skill", "Marked the skill as audited", "Marked the skill as not audited")
    ]
