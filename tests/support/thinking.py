"""Running model steps in the real application."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from builder.llm.scripted import ScriptedProvider
from builder.progress import ProgressMonitor
from builder.store import skills
from contract.errors import Stopped
from contract.workspace import Skill
from tests.support.flows import flow, output, step
from tests.support.scripted import use_provider

CLASSES = {"billing": "Money", "bug report": ""}


def connect(app, *turns, name=None, then=None):
    provider = ScriptedProvider(*turns, then=then)
    use_provider(app, provider, name)
    return provider


def asking(kind="llm", examples=(), **fields):
    """One model step, `ask`, over the input `text`. All that it gives is the output `got`."""
    reading = "prompt" if kind in ("llm", "agent") else "text"
    ask = step(kind, "ask", **{reading: "{{ inputs.text }}", **fields})
    inputs = {"text": {"required": False, "default": "Hello"}}
    return flow(ask, output(got="{{ ask }}"), inputs=inputs, examples=list(examples))


def routing(*examples):
    return flow(
        step("classify", "route", text="{{ inputs.text }}", classes=CLASSES),
        output("to_finance", after=["route.billing"], team="finance"),
        output("to_makers", after=["route.bug report"], team="makers"),
        output("always", after=["route"], label="{{ route.label }}"),
        inputs={"text": {"required": False, "default": "Hello"}},
        examples=list(examples),
    )


def ran(app, workflow, monitor=None, **inputs):
    return app.engine.execute(app.engine.start(workflow, inputs).run_id, monitor)


def stopped_mid_reply(app, workflow, provider):
    """The id of a run that was stopped while the provider hung."""
    run_id, monitor = app.engine.start(workflow, {}).run_id, ProgressMonitor()
    with ThreadPoolExecutor(1) as pool:
        driving = pool.submit(app.engine.execute, run_id, monitor)
        assert provider.hanging.wait(10)
        monitor.stopped.set()
        with pytest.raises(Stopped):
            driving.result(10)
    return run_id


def report_on(app, workflow, **options):
    return app.engine.test(workflow, key=uuid4().hex, **options)


def record(app, run, step="ask"):
    return [one for one in app.engine.detail(run.run_id).steps if one.step == step][-1]


def tokens_read(app, run):
    return sum(one.input_tokens for one in app.engine.detail(run.run_id).steps)


def save_skill(app, name, workflow):
    with app.db.write() as connection:
        skills.save(connection, Skill(name=name, version=1, workflow=workflow), "wf_test", "tester")
