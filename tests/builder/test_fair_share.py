"""No workflow waits behind another: for a thread, a worker process, or a place in the queue."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from builder import dispatcher
from builder.app import App
from builder.fair_queue import FairQueue
from builder.progress import STOP, working_for
from builder.settings import Settings
from builder.subprocesses.pool import ProcessPool
from contract.errors import QueueFull, Stopped
from tests.support.flows import flow, get, output
from tests.support.publishing import PATIENCE, eventually, multiplier, publish
from tests.support.web_service import WebService


def begun(queue):
    return Counter(workflow for workflow, _ in iter(queue.next, None))


def test_one_workflow_fills_its_places_and_each_newcomer_still_gets_a_share_up_to_the_most():
    queue, shares = FairQueue(per_workflow=4, slots=6, limit=11), []
    for workflow in "abcdef":
        for item in range(10):
            queue.add(workflow, item)
        shares.append(begun(queue)[workflow])
    assert shares == [4, 3, 2, 1, 1, 0]
    queue.done("a")
    assert list(iter(queue.next, None)) == [("f", 0)]


def test_with_one_place_workflows_take_turns_and_each_keeps_its_order():
    queue, order = FairQueue(per_workflow=1, slots=1, limit=1), []
    for workflow, item in ["a1", "a2", "a3", "b1", "b2", "c1"]:
        queue.add(workflow, item)
    queue.withdraw("c", "1")
    for workflow, item in iter(queue.next, None):
        order.append(workflow + item)
        queue.done(workflow)
    assert order == ["a1", "b1", "a2", "b2", "a3"]


def test_a_quick_run_passes_the_backlogs_of_slow_workflows_which_then_run_once_each(monkeypatch):
    monkeypatch.setattr(dispatcher, "RUNS_PER_WORKFLOW", 2)
    monkeypatch.setattr(dispatcher, "SHARED_THREADS", 2)
    release = Event()
    with (
        WebService({"*": lambda _: release.wait(PATIENCE) and {}}) as web,
        App(Settings(allow_hosts="127.0.0.1")) as app,
    ):

        def start(name, *steps):
            workflow = flow(*steps, output(x=1)).model_copy(update={"name": name})
            return app.dispatcher.dispatch(app.engine.start(workflow, {}).run_id, wait=False).run_id

        slow = [start(name, get("read", web.url)) for name in "ab" for _ in range(4)]
        quick = start("quick")
        eventually(lambda: app.engine.run(quick).status == "succeeded" and len(web.requests) == 3)
        release.set()
        eventually(lambda: {app.engine.run(run_id).status for run_id in slow} == {"succeeded"})
        assert len(web.requests) == len(slow)


def test_a_queue_that_one_workflow_filled_keeps_a_tenth_for_another():
    with App(Settings(queue_limit=10)) as app:
        first, second = (publish(app, multiplier(name=name)) for name in ("first", "second"))
        for workflow_id, room in ((first, 10), (second, 1)):
            for _ in range(room):
                app.publishing.live.start_run(workflow_id, {"n": 1})
            with pytest.raises(QueueFull):
                app.publishing.live.start_run(workflow_id, {"n": 1})


def test_a_workflow_that_holds_every_worker_process_holds_up_only_itself():
    workers, stop = ProcessPool(begun, size=1), Event()

    def place_for(workflow):
        STOP.set(stop)
        with working_for(workflow), workers._slot():
            return workflow

    with working_for("slow"), workers._slot(), ThreadPoolExecutor() as threads:
        behind, other = threads.submit(place_for, "slow"), threads.submit(place_for, "other")
        assert other.result(PATIENCE) == "other"
        stop.set()
        assert isinstance(behind.exception(PATIENCE), Stopped)
