"""Short ways to write workflows in the engine's tests."""

from contract.workflow.definition import Workflow


def flow(*steps, inputs=(), **fields):
    """A workflow whose steps follow one another, unless one says what it comes `after`. Inputs take any value."""
    declared = inputs if isinstance(inputs, dict) else {name: {"type": "any"} for name in inputs}
    return Workflow.model_validate({"steps": chain(*steps), "inputs": declared, **fields})


def chain(*steps):
    return [{"after": [steps[place - 1]["id"]] if place else [], **step} for place, step in enumerate(steps)]


def step(kind, id, **fields):
    return {"kind": kind, "id": id, **fields}


def output(id="out", after=None, **values):
    return step("output", id, values=values) | ({} if after is None else {"after": after})


def branch(id, left, op, right=None, **fields):
    """Leaves by `yes` or by `else`."""
    return step("branch", id, cases=[{"name": "yes", "when": {"left": left, "op": op, "right": right}}], **fields)


def for_each(id, items, *body, **fields):
    return step("for_each", id, items=items, steps=chain(*body), **fields)


def get(id, url, **fields):
    return step("http", id, url=url, **fields)


def post(id, url, body=None, **fields):
    return step("http", id, method="POST", url=url, body=body, **fields)


def wait(id, **fields):
    return step("wait", id, **fields)


def approval(id, value=None, **fields):
    return step("approval", id, question="Send it?", value=value, **fields)


def call(id, skill, version=1, **fields):
    return step("skill", id, skill=skill, version=version, **fields)
