from datetime import UTC, datetime

from freezegun import freeze_time

from contract.workspace import Policy
from tests.support.chat import BIG_EXAMPLE, BIG_GOAL, EXAMPLE, GOAL, TOTALS, Chat, big_orders, retitle


def test_from_a_goal_to_a_published_version_that_runs(chat, app):
    chat.act("send_goal", goal=GOAL)
    assert chat.state == "goal_analysis"
    assert len(chat.card("form").requirements) == 3

    chat.act("submit_requirements", examples=[EXAMPLE])
    assert chat.state == "plan_approval"
    assert chat.canvas.draft.steps == []
    assert chat.canvas.ghost.hash() == chat.card("plan").hash

    chat.act("approve_plan")
    assert chat.draft.workflow.hash() == chat.card("plan").hash
    assert chat.canvas.ghost is None
    assert chat.card("test_result").report.results[0].actual == {"totals": TOTALS}
    lit = [e.step for frame in chat.frames if frame.kind == "run" for e in frame.events if e.status == "succeeded"]
    assert lit == [step.id for step in chat.draft.workflow.steps]

    built = chat.draft.workflow
    assert chat.act("revert").draft.workflow.steps == []
    assert chat.act("redo").draft.workflow == built

    with freeze_time("2031-02-03 04:05:06"):
        chat.act("publish_workflow")
    [version] = app.workflows.versions(chat.view.workflow_id)
    assert (version.number, version.verdict, version.published_by) == (1, "passed", "tester")
    assert version.published_at == datetime(2031, 2, 3, 4, 5, 6, tzinfo=UTC)
    other = "order,region,amount,status\n7,North,4,paid\n8,North,9,refunded"
    run = app.workflows.run_published(chat.view.workflow_id, {"orders": other}, wait=True)
    assert run.outputs == {"totals": [{"region": "North", "total": 4}]}


def test_with_no_example_it_asks_for_one_and_can_go_on_to_ran(chat):
    chat.act("send_goal", goal=BIG_GOAL).act("submit_requirements").act("approve_plan")
    assert (chat.state, chat.card("form").purpose) == ("await_testdata", "testdata")

    report = chat.act("provide_testdata").card("test_result").report
    assert report.verdict == "ran"
    assert all(result.generated for result in report.results)


def test_a_weaker_verdict_is_published_only_with_a_recorded_waiver(chat, app):
    chat.open(big_orders(examples=[{"inputs": BIG_EXAMPLE["inputs"]}])).act("run_test").act("publish_workflow")
    assert (chat.state, chat.card("error").title) == ("review", "Not published")
    assert app.workflows.versions(chat.view.workflow_id) == []

    chat.act("publish_workflow", waiver="Checked by eye")
    assert [(v.verdict, v.waiver) for v in app.workflows.versions(chat.view.workflow_id)] == [("ran", "Checked by eye")]


def test_a_failed_test_cannot_be_waived(chat, app):
    chat.open(big_orders("amuont")).act("run_test").act("keep_draft").act("publish_workflow", waiver="Please")
    assert "The last test failed" in chat.card("error").message
    assert app.workflows.versions(chat.view.workflow_id) == []


def test_a_draft_that_changed_after_its_test_is_not_published_until_tested_again(chat, app):
    chat.open(big_orders()).act("run_test")
    chat.beside().edit(retitle("keep_big", "Changed elsewhere"))

    chat.act("publish_workflow")
    assert "not been tested as it now stands" in chat.card("error").message
    assert app.workflows.versions(chat.view.workflow_id) == []
    assert chat.act("run_test").act("publish_workflow").card("publish").version == 1


def test_a_broken_reference_blocks_publishing_and_names_step_and_field(chat, app):
    broken = big_orders()
    broken["steps"][1]["values"] = {"big": "{{ nowhere.rows }}"}
    chat.open(broken).act("run_test").act("keep_draft").act("publish_workflow", waiver="Please")
    assert "Step result, field values.big" in chat.card("error").message
    assert app.workflows.versions(chat.view.workflow_id) == []


def test_publishing_the_same_content_again_makes_no_version(chat, app):
    chat.build().act("publish_workflow").act("skip_learning").act("run_test").act("publish_workflow")
    assert len(app.workflows.versions(chat.view.workflow_id)) == 1


def test_approving_again_after_a_loop_back_gives_exactly_the_plan(chat):
    chat.build().act("revert").act("retry_after_revert")
    plan = chat.canvas.ghost
    assert chat.act("approve_plan").draft.workflow == plan


def test_a_saved_skill_is_offered_as_a_starting_point_for_a_like_goal(chat, app):
    chat.build().edit(retitle(chat.draft.workflow.steps[0].id, "My own title")).act("run_test")
    chat.act("keep_draft").act("accept_learning", name="region-totals")
    assert chat.card("build_learning").saved_version == 1

    again = Chat(app).plan()
    assert [resource.name for resource in again.card("resource_select").resources] == ["region-totals"]
    again.act("confirm_resources", skill="region-totals").act("approve_plan")
    assert again.draft.workflow.steps == chat.draft.workflow.steps
    assert again.card("summary").verdict == "passed"
    assert Chat(app).plan(BIG_GOAL, BIG_EXAMPLE).cards("resource_select") == []


def test_the_learning_policy_decides_without_asking(app):
    app.workspace.set_policy(Policy(learning="disabled"))
    assert Chat(app).build().act("keep_draft").cards("build_learning") == []
    app.workspace.set_policy(Policy(learning="automatic"))
    chat = Chat(app).build().act("keep_draft")
    assert (chat.state, chat.card("build_learning").saved_version) == ("complete", 1)


def test_a_goal_that_is_not_understood_keeps_the_form_filled(chat):
    chat.act("send_goal", goal=GOAL).act("submit_requirements", goal="Zorp the blips", examples=[EXAMPLE])
    form = chat.card("form")
    assert (chat.state, form.goal, form.examples[0].inputs) == ("goal_analysis", "Zorp the blips", EXAMPLE["inputs"])
    assert chat.draft.revision == 0
