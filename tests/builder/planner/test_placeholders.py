"""Opening a workflow with a placeholder, and replacing that by chat or by hand."""

import pytest

from builder.store import positions
from contract import limits
from tests.support.planning import with_model

ASK = "Replace the placeholder tool with: "
SHOUT = {"id": "tool", "kind": "template", "text": "{{ clean.text | upper }}"}


def imported(name="text", **more):
    tool = {
        "id": "tool",
        "kind": "placeholder",
        "title": "Loudhailer",
        "after": ["clean"],
        "was": "A plugin's tool",
        "reason": "Plugins do not run here.",
        "reads": {"words": "{{ clean.text }}"},
        "outputs": [name],
        "settings": {"tool_name": "loud_hailer"},
    }
    values = {"said": f"{{{{ tool.{name} }}}}"}
    return {
        "name": "imported",
        "inputs": {"line": {"type": "text"}},
        "steps": [
            {"id": "clean", "kind": "template", "text": "{{ inputs.line | trim }}"},
            tool | more,
            {"id": "end", "kind": "output", "after": ["tool"], "lenient": True, "values": values},
        ],
    }


def said(chat):
    run = chat.app.workflows.run_draft(
        chat.view.workflow_id, {"line": " ab c "}, wait=True, steps=None, real_writes=False
    )
    assert run.status == "succeeded", run.fault
    return run.outputs["said"]


def wiring(chat):
    return [(step.id, step.kind, step.after) for step in chat.draft.workflow.steps]


def test_a_file_opens_with_its_positions_and_a_card(chat):
    at = {"inputs": {"x": 0, "y": 5}, "tool": {"x": 600, "y": 5}}
    chat.act("open_workflow", workflow=imported(), positions=at, file="loud.yml", remarks=["The icon is not kept."])
    card = chat.card("opened")
    assert (card.file, card.steps, card.placeholders, card.remarks) == ("loud.yml", 3, 1, ["The icon is not kept."])
    with chat.app.db.read() as connection:
        assert {id: dict(one) for id, one in positions.every(connection, chat.view.workflow_id).items()} == at


def test_a_model_is_shown_the_placeholder_and_replaces_it_in_place(chat):
    provider = with_model(chat.app, {"ops": [{"op": "replace", "step": SHOUT}]})
    chat.open(imported()).act("continue_adjusting", request=ASK + "shout it").act("approve_plan")
    shown = str(provider.requests[0].messages)
    assert "loud_hailer" in shown
    assert '{"text":["end"]}' in shown
    assert "- placeholder" not in provider.requests[0].system
    assert wiring(chat) == [("clean", "template", []), ("tool", "template", ["clean"]), ("end", "output", ["tool"])]
    assert said(chat) == "AB C"


@pytest.mark.parametrize(
    ("op", "complaint"),
    [
        ({"op": "replace", "step": {"id": "tool", "kind": "compute", "values": {"x": 1}}}, "tool.text is no longer"),
        ({"op": "add", "step": {"id": "new", "kind": "placeholder", "was": "", "reason": ""}}, "only an import"),
    ],
)
def test_a_models_bad_replacement_is_sent_back(chat, op, complaint):
    provider = with_model(chat.app, {"ops": [op]}, {"ops": [{"op": "replace", "step": SHOUT}]})
    chat.open(imported()).act("continue_adjusting", request=ASK + "shout it")
    assert complaint in str(provider.requests[1].messages[-1])
    assert [step.kind for step in chat.canvas.ghost.steps] == ["template", "template", "output"]


def test_a_workflow_too_large_for_a_model_is_refused_before_it_is_sent(chat, monkeypatch):
    monkeypatch.setattr(limits, "SHOWN_WORKFLOW_CHARACTERS", 100)
    provider = with_model(chat.app)
    chat.open(imported()).act("continue_adjusting", request=ASK + "shout it")
    assert "too large to show to a model" in chat.card("error").message
    assert provider.requests == []


@pytest.mark.parametrize(
    ("workflow", "goal", "result", "steps"),
    [
        (imported(), "make the text upper case", "AB C", 3),
        (imported("result"), "count the words in the text", 2, 4),
        (imported(reads={"words": "Oh {{ clean.text }}"}), "trim the text and make it upper case", "OH AB C", 5),
        (imported(reads={}), "make the line upper case", " AB C ", 4),
    ],
)
def test_offline_it_is_replaced_with_what_can_be_built(chat, workflow, goal, result, steps):
    before = chat.open(workflow).draft.workflow.steps
    after = chat.act("say", text=ASK + goal).act("approve_plan").draft.workflow.steps
    assert (after[0], after[-1], after[1].after, len(after)) == (before[0], before[-1], ["clean"], steps)
    assert said(chat) == result


def test_offline_it_asks_which_value_is_meant(chat):
    chat.open(imported(reads={"words": "{{ clean.text }}", "voice": "Deep {{ clean.text }}"}))
    chat.act("say", text=ASK + "make the text upper case")
    assert chat.card("challenge").questions[0].choices == ["words", "voice"]
    assert said(chat.act("say", text="voice").act("approve_plan")) == "DEEP AB C"


def test_offline_it_is_removed_and_the_plan_says_who_misses_it(chat):
    chat.open(imported()).act("say", text="Remove the Loudhailer step")
    assert chat.card("plan").assumptions == ["Where end read tool.text, there is now nothing."]
    assert wiring(chat.act("approve_plan", waive=True)) == [("clean", "template", []), ("end", "output", ["clean"])]
    assert said(chat) is None


@pytest.mark.parametrize(
    ("goal", "why"), [("draw a picture", "I do not know how to build “draw a picture”"), ("", "you did not say")]
)
def test_offline_it_says_what_it_cannot_build(chat, goal, why):
    chat.open(imported()).act("say", text=ASK + goal)
    assert why in chat.card("assistant_turn").text
    assert chat.canvas.ghost is None


def test_by_hand_a_name_that_is_no_longer_given_is_pointed_out(chat):
    chat.open(imported("result")).edit([{"op": "replace", "step": SHOUT}])
    assert wiring(chat)[1:] == [("tool", "template", ["clean"]), ("end", "output", ["tool"])]
    assert "tool.result is no longer given" in chat.card("notice").text
