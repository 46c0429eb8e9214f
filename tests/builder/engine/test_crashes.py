"""Work that kills its process, and the work beside it."""

import os
import subprocess
import sys
from threading import Event

import pytest

from builder.app import App
from builder.engine.errors import RecoveryDeferred
from builder.progress import ProgressMonitor
from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay
from builder.settings import Settings
from contract.errors import Stopped
from tests.support.chat import Chat
from tests.support.flows import flow, output, post, step
from tests.support.runs import resolve

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks.")


def steps(*names):
    return flow(*(step("template", name, text="x") for name in names), output(x=1))


def deaths():
    done = subprocess.run([sys.executable, "-m", "tests.support.crasher"], capture_output=True, text=True, check=True)
    count, code = map(int, done.stdout.split())
    assert code == 0, done.stderr
    return count


def left_behind(*workflows):
    """As a process leaves them that dies at once."""
    with App(Settings()) as app:
        return [app.engine.start(workflow, {}).run_id for workflow in workflows]


def test_a_run_fails_at_its_third_death_and_its_neighbours_go_on():
    fatal, *others = left_behind(steps("fatal"), steps("slow"), steps("slow"), steps("quick"))
    assert deaths() == 2  # and the one that left them
    with App(Settings()) as app:
        run = app.engine.run(fatal)
        assert (run.status, "died 3 times" in run.fault.message) == ("failed", True)
        assert {app.engine.run(other).status for other in others} == {"succeeded"}
        app.engine.controls.rerun(fatal)
        assert app.engine.execute(fatal).status == "succeeded"


def test_deaths_with_progress_between_them_do_not_add_up():
    (run_id,) = left_behind(steps(*(name for n in range(4) for name in (f"fatal{n}_once", f"step{n}"))))
    assert deaths() == 4
    with App(Settings()) as app:
        assert app.engine.run(run_id).status == "succeeded"


def test_a_write_in_doubt_is_held_and_not_failed(service):
    (run_id,) = left_behind(flow(post("fatal", service.url, idempotent=True), output(x="{{ fatal.status }}")))
    assert deaths() == 3
    with App(Settings()) as app:
        run = app.engine.run(run_id)
        assert (run.status, "died 3 times" in run.fault.message) == ("needs_reconciliation", True)
        assert resolve(app.engine, run, "done", outputs={"status": 201}).outputs == {"x": 201}


def test_a_turn_that_kills_each_start_ends_with_an_error_card(monkeypatch):
    workflow = steps("fatal").model_dump(mode="json") | {"examples": [{"expect": {"x": 1}}]}
    with App(Settings()) as app:
        chat = Chat(app).open(workflow)
        monkeypatch.setattr(app.sessions.scheduler, "start", lambda *_: None)
        chat.send("run_test")
    assert deaths() == 3
    with App(Settings()) as app:
        chat = Chat(app, session_id=chat.id)
        assert ("died 3 times" in chat.card("error").model_dump_json(), "run_test" in chat.offers) == (True, True)
        assert replay(load_recording(app.sessions.recording(chat.id), "it")) is None


def test_orderly_stops_do_not_add_up(engine):
    (run_id,), stopped = left_behind(steps("quick")), Event()
    stopped.set()
    for _ in range(4):
        with App(Settings()) as app, pytest.raises(Stopped):
            app.engine.execute(run_id, ProgressMonitor(stopped=stopped))
    assert engine.execute(run_id).status == "succeeded"


def test_a_last_try_is_made_apart_from_other_work_in_doubt(engine, monkeypatch):
    crashes = engine.crashes
    monkeypatch.setattr(crashes, "_count", lambda key: 2 if key == "last" else 1)

    def resuming(key):
        return crashes.resuming(key, ProgressMonitor(), lambda _: None)

    for first, second in (("last", "other"), ("other", "last")):
        with resuming(first), pytest.raises(RecoveryDeferred), resuming(second):
            pass
    with resuming("one"), resuming("other"):
        pass
