"""Runs outlive their process, their viewers and their owners."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from sqlalchemy import func, select

from builder.engine import step_log
from builder.engine.execution.runner import WorkflowRunner
from builder.progress import ProgressMonitor
from builder.store import runs
from contract.errors import NotFound, Stopped, Unavailable
from tests.support.flows import branch, flow, for_each, get, output, post, step
from tests.support.web_service import HOST

DRIVE = """
import sys
from tests.support.engines import open_engine
from builder.settings import Settings
from builder.store.database import Database
settings = Settings(allow_hosts=sys.argv[2])
with open_engine(Database(settings.data, settings.database_url), settings) as engine:
    engine.execute(sys.argv[1])
"""


@pytest.fixture(autouse=True)
def commits_ignore_the_clock(monkeypatch):
    monkeypatch.setattr(step_log, "BATCH_SECONDS", 3600)


class Crash(BaseException):
    """Stands for the end of the process: nothing handles it."""


@contextmanager
def commits(db, before=lambda number: None):
    """Counts the commits made, and calls `before` ahead of each."""
    made, write = [], db.write

    def counted(only=""):
        before(len(made))
        made.append(True)
        return write(only)

    db.write = counted
    try:
        yield made
    finally:
        del db.write


def invoices(service):
    service.routes = {"GET /due": {"json": [5, 50, 70]}, "POST /invoice": {"json": {"ok": True}}}
    body = [
        branch("large", "{{ each.item }}", ">", 10),
        post("send", f"{service.url}/invoice", {"amount": "{{ each.item }}"}, after=["large.yes"]),
        step("variables", "note", set={"sent": "{{ vars.sent + [each.item] }}"}),
    ]
    return flow(
        get("due", f"{service.url}/due"),
        for_each("each", "{{ due.json }}", *body, collect="{{ large.case }}"),
        get("again", f"{service.url}/due"),
        output(sent="{{ vars.sent }}", ways="{{ each.results }}"),
        variables={"sent": []},
    )


@pytest.mark.parametrize("stretch_rows", [1, 1000])
def test_a_crash_at_any_commit_ends_as_if_undisturbed_or_holds(db, make_engine, service, monkeypatch, stretch_rows):
    monkeypatch.setattr(step_log, "BATCH_ROWS", stretch_rows)
    endings = []
    for fatal in count():

        def crash(number, fatal=fatal):
            if number >= fatal:
                raise Crash

        service.requests.clear()
        first, second = make_engine(), make_engine()
        run_id = first.start(invoices(service), {}).run_id
        with commits(db, crash), suppress(Crash):
            first.execute(run_id)
            break
        first.close()

        assert second.unfinished() == [run_id]
        done = second.execute(run_id)
        amounts = [call["json"]["amount"] for call in service.writes]
        if done.status == "succeeded":
            assert done.outputs == {"sent": [50, 70], "ways": ["else", "yes", "yes"]}
            assert amounts == [50, 70]
        else:
            assert (done.status, done.fault.step) == ("needs_reconciliation", "send")
            assert amounts in ([50], [50, 70])
        asked = len(service.requests)
        assert second.execute(run_id) == done
        assert len(service.requests) == asked
        endings.append(done.status)
    assert endings.count("needs_reconciliation") == 2
    assert endings.count("succeeded") >= 6


@pytest.mark.parametrize(("request_step", "status", "sent"), [(get, "succeeded", 2), (post, "needs_reconciliation", 1)])
def test_after_a_kill_a_read_runs_again_and_a_write_holds(engine, service, request_step, status, sent):
    arrived, killed = threading.Event(), threading.Event()

    def slow(request):
        arrived.set()
        killed.wait(30)
        return {"json": 1}

    service.routes = {"*": slow}
    run_id = engine.start(flow(request_step("call", service.url), output(x="{{ call.json }}")), {}).run_id
    with subprocess.Popen([sys.executable, "-c", DRIVE, run_id, HOST]) as process:
        try:
            assert arrived.wait(30)
            assert engine.unfinished() == []
            with pytest.raises(Unavailable, match="already being run"):
                engine.execute(run_id)
        finally:
            process.kill()
    killed.set()

    assert engine.unfinished() == [run_id]
    assert engine.execute(run_id).status == status
    assert len(service.requests) == sent
    assert engine.unfinished() == []


def test_an_owner_that_was_replaced_can_neither_commit_nor_write(db, engine, service):
    def take_over(request):
        with db.write() as connection:
            assert runs.claim(connection, run_id, 1, "another")
        return {}

    service.routes = {"GET /": take_over}
    run_id = engine.start(flow(get("read", service.url), post("send", service.url), output(x=1)), {}).run_id
    assert engine.execute(run_id).status == "running"
    assert engine.detail(run_id).steps == []
    assert service.writes == []


def test_two_threads_cannot_drive_one_run(engine, service):
    def resume_meanwhile(request):
        errors.append(threads.submit(engine.execute, run_id).exception())
        return {}

    errors = []
    service.routes = {"*": resume_meanwhile}
    run_id = engine.start(flow(post("send", service.url), output(x=1)), {}).run_id
    with ThreadPoolExecutor() as threads:
        assert engine.execute(run_id).status == "succeeded"
    assert [isinstance(error, Unavailable) for error in errors] == [True]


def test_a_stopped_run_keeps_its_results_and_can_be_resumed(engine, service):
    monitor = ProgressMonitor()
    service.routes = {"*": lambda request: monitor.stopped.set() or {"json": 7}}
    run_id = engine.start(flow(post("send", service.url), output(x="{{ send.json }}")), {}).run_id
    with pytest.raises(Stopped):
        engine.execute(run_id, monitor)
    assert engine.unfinished() == [run_id]
    assert engine.execute(run_id).outputs == {"x": 7}
    assert len(service.requests) == 1


@pytest.mark.parametrize("failing", [1, 2], ids=["the intent", "the result"])
def test_a_database_that_fails_once_neither_fails_a_step_nor_repeats_a_write(db, engine, service, failing):
    def fail_once(number):
        if number == failing and not failed:
            failed.append(number)
            raise Unavailable("The disk is full.")

    failed = []
    service.routes = {"*": {}}
    run_id = engine.start(flow(for_each("each", [1], post("send", service.url)), output(x=1)), {}).run_id
    with commits(db, fail_once), pytest.raises(Unavailable, match="disk"):
        engine.execute(run_id)
    assert len(service.writes) == failing - 1
    assert engine.execute(run_id).status == "succeeded"
    assert len(service.writes) == 1


def test_a_recorded_failure_stays_a_failure(db, make_engine, service):
    def crash_after_the_reply(number):
        if number > 1:
            raise Crash

    first = make_engine()
    run_id = first.start(flow(get("read", service.url), output(x=1)), {}).run_id
    with commits(db, crash_after_the_reply), pytest.raises(Crash):
        first.execute(run_id)
    first.close()
    service.routes = {"*": {}}
    assert make_engine().execute(run_id).fault.code == "http_status"


def test_a_run_ends_though_its_viewer_has_gone(engine, service):
    def gone(run_id, events):
        raise ConnectionError

    assert engine.execute(engine.start(invoices(service), {}).run_id, ProgressMonitor(steps=gone)).status == "succeeded"


def test_events_follow_their_commit_and_a_slow_step_is_announced(engine, service):
    def steps(run_id, events):
        stored = {record.step for record in engine.detail(run_id).steps}
        seen.extend((event.step, event.status, event.step in stored) for event in events)

    seen = []
    service.routes = {"*": {}}
    workflow = flow(step("template", "text", text="x"), get("read", service.url), output(x=1))
    engine.execute(engine.start(workflow, {}).run_id, ProgressMonitor(steps=steps))
    assert seen == [
        ("text", "succeeded", True),
        ("read", "running", False),
        ("read", "succeeded", True),
        ("out", "succeeded", True),
    ]


def test_a_quick_stretch_of_steps_commits_together(db, engine):
    workflow = flow(*(step("template", f"s{number}", text="x") for number in range(200)), output(x=1))
    run_id = engine.start(workflow, {}).run_id
    with commits(db) as made:
        engine.execute(run_id)
    assert len(engine.detail(run_id).steps) == 201
    assert len(made) == 1  # the claim too


def test_runs_are_listed_newest_first_and_share_one_copy_of_their_workflow(db, engine):
    workflow = flow(output(x=1), examples=[{}])
    ids = [engine.start(workflow, {}, workflow_id=owner, version=2).run_id for owner in ("a", "b", "a")]
    engine.test(workflow, key="k", workflow_id="a")
    assert [run.run_id for run in engine.list_runs()] == ids[::-1]
    assert [(run.run_id, run.version) for run in engine.list_runs("a", limit=1)] == [(ids[2], 2)]
    with db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(runs.run_workflows)) == 1


def test_an_unknown_run_is_not_found(engine):
    assert engine.detail("run_none") is None
    assert engine.tester.as_example("run_none") is None
    with pytest.raises(NotFound):
        engine.execute("run_none")


@pytest.mark.parametrize("meanwhile", ["succeeded", "cancelled"])
def test_a_quick_run_that_another_ends_before_its_first_commit_is_stored_once(make_engine, monkeypatch, meanwhile):
    first, second = make_engine(), make_engine()
    run_id = first.start(flow(output("end", value=1)), {}).run_id
    walk = WorkflowRunner.run

    def overtaken(runner):
        monkeypatch.setattr(WorkflowRunner, "run", walk)
        (second.execute if meanwhile == "succeeded" else second.controls.cancel)(run_id)
        return walk(runner)

    monkeypatch.setattr(WorkflowRunner, "run", overtaken)
    counted = []
    monkeypatch.setattr("builder.monitoring.metrics.record_run", counted.append)
    assert first.execute(run_id).status == meanwhile
    assert len(first.detail(run_id).steps) == len(counted) == (meanwhile == "succeeded")
