"""Short ways to write a workflow in a test."""

from contract.workflow.definition import Workflow


def step(id, kind, *after, **settings):
    return {"id": id, "kind": kind, "after": list(after), **settings}


def say(id, text, *after):
    return step(id, "template", *after, text=text)


def out(value, *after):
    return step("out", "output", *after, values={"result": value})


def branch(id, left, *after):
    return step(id, "branch", *after, cases=[{"name": "yes", "when": {"left": left, "op": ">", "right": 100}}])


def graph(*steps, **fields):
    """A workflow with the one input `x`, unless others are given."""
    return Workflow.model_validate({"inputs": {"x": {}}, "steps": list(steps), **fields})
