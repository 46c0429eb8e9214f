from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay
from tests.support.chat import big_orders, retitle
from tests.support.command import sayflow, write_flow


def look(chat):
    chat.app.sessions.refresh(chat.id)
    assert (chat.canvas.revision, chat.canvas.draft) == (chat.draft.revision, chat.draft.workflow)
    assert replay(load_recording(chat.app.sessions.recording(chat.id), "it")) is None
    return chat


def test_a_conversation_shows_what_a_command_published_and_claims_no_test_of_it(chat, tmp_path):
    chat.open(big_orders()).act("run_test").act("publish_workflow").act("skip_learning").act("run_test")
    assert sayflow("publish", write_flow(tmp_path / "flow.yml", big_orders() | {"title": "New"})).code == 0
    assert (look(chat).state, chat.offers.keys() & {"publish_workflow", "revert"}) == ("execution", set())
    version = chat.view.version
    assert look(chat).view.version == version


def test_a_repair_of_an_earlier_draft_is_withdrawn(chat):
    chat.open(big_orders("amuont")).act("run_test").beside().edit(retitle("result", "Theirs"))
    assert ("approve_repair" in look(chat).offers, chat.canvas.ghost) == (False, None)


def test_a_plan_is_carried_over(chat):
    chat.open(big_orders()).act("say", text="Make it 250, not 100").beside().edit(retitle("result", "Theirs"))
    assert (look(chat).state, chat.canvas.ghost.steps[1].title) == ("plan_approval", "Theirs")


def test_a_test_of_the_new_draft_stands(chat):
    chat.open(big_orders()).beside().edit(retitle("result", "Theirs"))
    assert look(chat.act("run_test")).act("publish_workflow").card("publish").hash == chat.draft.workflow.hash()


def test_a_refused_edit_leaves_no_review_of_the_earlier_draft(chat):
    chat.open(big_orders()).act("run_test").beside().edit(retitle("result", "Theirs"))
    chat.act("edit_draft", revision=1, ops=retitle("result", "Too late"))
    assert look(chat).state == "execution"


def test_redo_outlasts_a_change_made_elsewhere_and_keeps_it(chat):
    chat.open(big_orders()).edit(retitle("keep_big", "Mine")).act("revert").beside().edit(retitle("result", "Theirs"))
    assert [step.title for step in look(chat).act("redo").draft.workflow.steps] == ["Mine", "Theirs"]


def test_a_redo_that_conflicts_with_a_change_made_elsewhere_changes_nothing(chat):
    chat.open(big_orders()).edit(retitle("result", "Mine")).act("revert").beside().edit(retitle("result", "Theirs"))
    assert look(chat).act("redo").draft.workflow.steps[1].title == "Theirs"
    assert "conflicts" in chat.card("error").message
