from builder.sessions.ports import StoredWorkspace
from tests.support.thinking import asking, connect, routing


def test_with_no_model_it_cannot_be_published_and_with_one_it_needs_no_rebuild(app, chat):
    chat.open(routing({"expect": {"team": "finance"}}).model_dump(mode="json")).act("run_test")
    revision, review = chat.draft.revision, chat.card("summary")
    assert (review.verdict, review.reads) == ("unknown", ["Sends text to the model in use"])
    assert review.blockers == ["No model is connected, for “route”. Connect one in Settings."]
    chat.act("publish_workflow", waiver="I am sure")
    assert app.workflows.versions(chat.view.workflow_id) == []

    connect(app, then={"label": "billing"})
    chat.act("run_test").act("publish_workflow")
    (version,) = app.workflows.versions(chat.view.workflow_id)
    assert (version.verdict, version.revision) == ("passed", revision)


def test_each_model_is_listed_as_missing_or_ready(app):
    workflow = asking(sub_agents=[{"prompt": "Risks", "model": "big"}])
    workspace = StoredWorkspace(app.db, app.inventory, "")
    assert [(need.kind, need.name, need.steps) for need in app.inventory.needs(workflow)] == [
        ("model", "any", ["ask"]),
        ("model", "big", ["ask"]),
    ]
    connect(app)
    assert [need.name for need in app.inventory.needs(workflow)] == ["big"]
    assert [(one.name, one.state) for one in workspace.resources(workflow)] == [
        ("scripted", "ready"),
        ("big", "missing"),
    ]
