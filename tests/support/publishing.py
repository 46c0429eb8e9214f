"""Workflows that are live, and waiting for what they do by themselves."""

import time

from tests.support.chat import Chat

PATIENCE = 30


def multiplier(by=2, name="multiply", before=()):
    steps = [*before, {"id": "out", "kind": "output", "after": [step["id"] for step in before[-1:]]}]
    steps[-1]["values"] = {"product": f"{{{{ inputs.n * {by} }}}}", "part": "{{ 8 // inputs.n }}"}
    return {
        "name": name,
        "inputs": {"n": {"type": "number"}},
        "steps": steps,
        "examples": [{"inputs": {"n": 2}, "expect": {"product": 2 * by}}],
    }


def publish(app, workflow, workflow_id=None):
    chat = Chat(app, workflow_id).open(workflow).act("run_test").act("publish_workflow", waiver="A test needs it")
    assert any(version.live for version in app.workflows.versions(chat.view.workflow_id)), chat.cards()[-1]
    return chat.view.workflow_id


def eventually(find):
    for _ in range(PATIENCE * 50):
        if found := find():
            return found
        time.sleep(0.02)
    raise AssertionError("It never happened.")
