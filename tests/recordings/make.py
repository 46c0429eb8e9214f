"""Makes the recordings of this folder again: `.venv/bin/python -m tests.recordings.make [NAME...]`.

They are answered by the offline planner, or by a script in place of a model. Those in model/ are left alone.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from builder.app import App
from builder.llm.interface import ProviderError
from builder.settings import Settings
from contract.workspace import Policy
from tests.support.chat import AMOUNTS, BIG_EXAMPLE, BIG_GOAL, Chat, big_orders, fetching, retitle
from tests.support.planning import READING, plan_of, set_threshold, with_model
from tests.support.walking import SlowChat

FOLDER = Path(__file__).parent
MUST_FAIL = "must-fail"
STORIES = {}


def story(tell):
    STORIES[tell.__name__.replace("_", "-")] = tell
    return tell


@story
def build_and_publish(app):
    return Chat(app).build().act("publish_workflow").act("accept_learning")


@story
def example_given_in_the_form(app):
    chat = Chat(app).act("send_goal", goal=BIG_GOAL).act("submit_requirements", examples=[BIG_EXAMPLE])
    return chat.act("approve_plan").act("keep_draft").act("skip_learning")


@story
def plan_revised_and_discarded(app):
    chat = Chat(app).plan(BIG_GOAL, BIG_EXAMPLE).act("say", text="Make it 250, not 100")
    return chat.act("say", text="What does it do?").act("discard")


@story
def started_from_a_skill(app):
    skill = build_and_publish(app).card("build_learning").name
    return Chat(app).plan().act("confirm_resources", skill=skill).act("approve_plan")


@story
def bad_test_data(app):
    chat = Chat(app).open(big_orders(examples=[])).act("run_test")
    chat.act("provide_testdata", examples=[{"inputs": {"orders": 7}}])
    return chat.act("provide_testdata", examples=[BIG_EXAMPLE])


@story
def failed_run_repaired(app):
    app.workspace.set_policy(Policy(learning="disabled"))
    chat = Chat(app).open(big_orders("amuont", [{"inputs": {"orders": []}, "expect": {"big": []}}]))
    chat.act("run_test").act("publish_workflow")
    run = app.workflows.run_published(chat.view.workflow_id, {"orders": AMOUNTS}, wait=True)
    return chat.act("fix", run_id=run.run_id).act("approve_repair").act("publish_workflow")


@story
def change_accepted_and_reverted(app):
    chat = Chat(app).open(big_orders()).act("say", text="Make it 250, not 100").act("approve_plan")
    return chat.act("accept_outputs").act("revert").act("redo")


@story
def edited_in_two_sessions(app):
    chat = Chat(app).open(big_orders()).beside().edit(retitle("result", "Mine"))
    chat.beside().edit(retitle("keep_big", "Theirs"))
    chat.act("edit_draft", revision=2, ops=retitle("result", "Too late"))
    return chat.act("restore", revision=1).act("run_test")


@story
def stopped_during_a_test(app):
    chat = SlowChat(app).open(big_orders())
    chat.send("run_test")
    chat.step()
    return chat.act("stop").act("run_test")


@story
def simulated_write(app):
    example = {"calls": [{"method": "POST", "path": "/orders"}], "expect": {"status": 201}}
    example["replies"] = {"POST https://shop.example/orders": {"status": 201}}
    return Chat(app).open(fetching("https://shop.example/orders", "POST", [example])).act("run_test")


@story
def scripted_model_fails_then_repairs(app):
    wrong = big_orders()
    wrong["steps"][0]["operations"][0]["where"]["op"] = ">="
    edge = {"inputs": {"orders": [{"id": 9, "amount": 100}, *AMOUNTS]}, "expect": BIG_EXAMPLE["expect"]}
    with_model(app, ProviderError("is down."))
    chat = Chat(app).plan(BIG_GOAL, edge)
    with_model(app, READING, then=plan_of(wrong))
    chat.plan(BIG_GOAL, edge)
    with_model(app, {"cause": "100 itself is not over 100.", "ops": set_threshold(100)})
    return chat.act("approve_plan", waive=True).act("approve_repair")


@story
def must_fail(app):
    """Spoiled by `record`, to show that a replay can fail."""
    return Chat(app).open(big_orders()).act("run_test")


def record(name):
    with TemporaryDirectory() as folder, App(Settings(data=Path(folder), model="")) as app:
        text = app.sessions.recording(STORIES[name](app).id)
    return text.replace("verdict: passed", "verdict: ran", 1) if name == MUST_FAIL else text


if __name__ == "__main__":
    for name in sys.argv[1:] or STORIES:
        (FOLDER / f"{name}.yaml").write_bytes(record(name).encode())
