"""Cancelling, stepping through and rerunning."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event
from time import sleep

import pytest

from builder.engine.context import StepType
from builder.engine.execution import attempts as attempting
from builder.engine.steps.registry import KINDS
from builder.progress import ProgressMonitor
from contract.errors import BadInput, Stopped
from tests.support.flows import flow, for_each, get, output, post, step, wait
from tests.support.runs import attempts, eventually, in_turn, resolve


def paths(service):
    return [request.path for request in service.requests]


def test_a_rerun_starts_at_the_failed_step_and_repeats_no_finished_one(engine, run, service):
    service.routes = {"POST /2": in_turn({"status": 400}, {}), "GET /gone": {"status": 404}, "*": {"json": 5}}
    failed = run(
        flow(
            get("paid", f"{service.url}/paid"),
            get("spare", f"{service.url}/gone", on_error={"default": {}}),
            for_each(
                "each",
                [1, 2, 3],
                post("send", service.url + "/{{ each.item }}"),
                step("variables", "add", set={"sum": "{{ vars.sum + each.item }}"}),
            ),
            output(x="{{ paid.json }}", sum="{{ vars.sum }}"),
            variables={"sum": 0},
        )
    )
    assert engine.execute(failed.run_id).status == "failed"
    engine.controls.rerun(failed.run_id)
    done = engine.execute(failed.run_id)
    assert (done.status, done.outputs, done.fault) == ("partial_succeeded", {"x": 5, "sum": 6}, None)
    assert paths(service) == ["/paid", "/gone", "/1", "/2", "/2", "/3"]
    assert attempts(engine, done, "send") == ["succeeded", "failed", "succeeded", "succeeded"]
    with pytest.raises(BadInput, match="nothing to rerun"):
        engine.controls.rerun(done.run_id)


def test_a_rerun_leaves_a_failure_alone_that_its_body_handled(engine, run, service):
    service.routes = {"GET /last": in_turn({"status": 400}, {})}
    body = [step("variables", "mark", set={"n": 1}), post("send", f"{service.url}/send")]
    each = for_each("each", [1], *body, on_error={"default": {}})
    failed = run(flow(each, get("last", f"{service.url}/last"), output(n="{{ vars.n }}"), variables={"n": 0}))
    engine.controls.rerun(failed.run_id)
    assert engine.execute(failed.run_id).outputs == {"n": 1}
    assert paths(service) == ["/send", "/last", "/last"]


def test_a_run_is_stepped_through(engine, service):
    service.routes = {"*": {}}
    workflow = flow(for_each("each", [1, 2, 3], get("read", service.url + "/{{ each.item }}")), output(x=1))
    run_id = engine.start(workflow, {}, steps=1).run_id
    seen = []
    for steps in (1, 1, 1):
        seen.append((engine.execute(run_id).status, len(service.requests)))
        assert (engine.execute(run_id).status, engine.unfinished()) == (seen[-1][0], [])
        engine.controls.resume(run_id, steps)
    assert seen == [("paused", 1), ("paused", 2), ("paused", 3)]
    assert engine.execute(run_id).status == "succeeded"


def test_stepping_goes_on_after_a_wait(engine):
    run_id = engine.start(flow(wait("rest", seconds=0.01), output(x=1)), {}, steps=1).run_id
    assert engine.follow(run_id, max_wait=5).status == "paused"


def test_no_write_begins_once_another_has_cancelled(make_engine, engine, service):
    service.routes = {"*": lambda request: make_engine().controls.cancel(run_id) or {}}
    run_id = engine.start(flow(post("one", service.url), post("two", service.url), output(x=1)), {}).run_id
    done = engine.execute(run_id)
    assert (done.status, len(service.writes)) == ("cancelled", 1)
    assert [(record.step, record.status) for record in engine.detail(run_id).steps] == [("one", "succeeded")]


def test_a_cancel_interrupts_a_step_that_watches(make_engine, engine, monkeypatch):
    def stream(step, context):
        begun.set()
        assert context.monitor.stopped.wait(30)
        raise Stopped

    begun = Event()
    monkeypatch.setitem(KINDS, "template", StepType(stream, slow=True))
    run_id = engine.start(flow(step("template", "talk", text=""), output(x=1)), {}).run_id
    with ThreadPoolExecutor() as threads:
        running = threads.submit(engine.execute, run_id)
        assert begun.wait(30)
        make_engine().controls.cancel(run_id)
        assert running.result(30).status == "cancelled"


def test_a_cancel_interrupts_a_backoff(make_engine, engine, service, monkeypatch):
    monkeypatch.setattr(attempting, "LONGEST_SLEEP", 100)
    service.routes = {"*": {"status": 503}}
    started = engine.start(flow(get("read", service.url, retry={"delay": 50}), output(x=1)), {})
    with ThreadPoolExecutor() as threads:
        running = threads.submit(engine.execute, started.run_id)
        eventually(lambda: attempts(engine, started, "read"))
        make_engine().controls.cancel(started.run_id)
        assert running.result(30).status == "cancelled"
    assert len(service.requests) == 1


def test_a_waiting_run_is_cancelled_at_once_and_a_finished_one_not_at_all(engine, run):
    waiting = run(flow(wait("rest", seconds=3600), output(x=1)))
    engine.controls.cancel(waiting.run_id)
    cancelled = engine.execute(waiting.run_id)
    assert (cancelled.status, cancelled.wake_at) == ("cancelled", None)
    with pytest.raises(BadInput, match="has succeeded"):
        engine.controls.cancel(run(flow(output(x=1))).run_id)


def test_a_test_cannot_be_rerun_for_real(engine, service):
    workflow = flow(get("read", service.url), post("send", service.url), output(x=1), examples=[{}])
    with pytest.raises(BadInput, match="is a test"):
        engine.controls.rerun(engine.test(workflow, key="k").results[0].run_id)


def test_a_process_that_saw_a_run_under_way_cannot_revive_it_once_it_is_cancelled(make_engine, service, monkeypatch):
    owner, latecomer, reading, looked = make_engine(), make_engine(), Event(), Event()
    service.routes = {"GET /": lambda request: reading.set() or (looked.wait(30) and {}), "*": {}}
    run_id = owner.start(flow(get("read", service.url), post("send", service.url), output(x=1)), {}).run_id
    with ThreadPoolExecutor() as threads:
        driven = threads.submit(owner.execute, run_id)
        assert reading.wait(30)

        def gone_meanwhile(name):
            owner.controls.cancel(run_id)
            looked.set()
            return driven.result().status == "cancelled"

        monkeypatch.setattr(latecomer.owners, "is_gone", gone_meanwhile)
        assert (latecomer.follow(run_id).status, service.writes) == ("cancelled", [])


@pytest.mark.parametrize("begun", [b"", b"HTTP/1.0 200 OK\r\n\r\nhalf"])
def test_a_stop_does_not_wait_for_a_slow_read_which_is_made_again_later(engine, service, begun):
    def slow_reply():
        yield begun
        monitor.stopped.set()
        over.wait(60)

    monitor, over = ProgressMonitor(), Event()
    service.routes = {"*": in_turn({"raw": slow_reply()}, {"text": "whole"})}
    run_id = engine.start(flow(get("read", service.url, timeout=60), output(x="{{ read.text }}")), {}).run_id
    with pytest.raises(Stopped):
        engine.execute(run_id, monitor)
    over.set()
    assert engine.detail(run_id).steps == []
    assert engine.execute(run_id).outputs == {"x": "whole"}


def test_a_stop_hears_a_write_out(engine, service):
    monitor = ProgressMonitor()
    service.routes = {"*": lambda request: monitor.stopped.set() or sleep(0.3) or {"json": 7}}
    run_id = engine.start(flow(post("send", service.url), output(x="{{ send.json }}")), {}).run_id
    with pytest.raises(Stopped):
        engine.execute(run_id, monitor)
    assert (engine.execute(run_id).outputs, len(service.writes)) == ({"x": 7}, 1)


def test_resolving_an_interrupted_run_says_to_resume_it_first(make_engine, engine):
    gone = make_engine()
    run = gone.start(flow(output(x=1)), {})
    gone.close()
    with pytest.raises(BadInput, match="Resume it first"):
        resolve(engine, run, "done")


def test_a_run_that_is_cancelled_just_after_its_start_is_not_driven_from_memory(engine, service):
    for workflow in (flow(output(x=1)), flow(get("read", service.url), output(x=1))):
        started = engine.start(workflow, {})
        engine.controls.cancel(started.run_id)
        assert engine.follow(started.run_id, stored=started).status == "cancelled"
        assert engine.detail(started.run_id).steps == []
    assert not service.requests
