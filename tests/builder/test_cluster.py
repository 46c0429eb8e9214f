"""Several applications on one PostgreSQL database, each with a data folder of its own."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from subprocess import Popen
from threading import Event

import pytest
from sqlalchemy import text

from builder.app import App
from builder.settings import Settings
from contract.frames import DeltaFrame, ProgressFrame
from tests.support.chat import Chat, fetching
from tests.support.flows import flow, get, output, post
from tests.support.publishing import PATIENCE, eventually
from tests.support.web_service import WebService

pytestmark = pytest.mark.postgres
LISTENERS = "FROM pg_stat_activity WHERE datname = current_database() AND query = 'LISTEN sayflow'"


@pytest.fixture
def machines(tmp_path):
    from builder.worker import working

    def machine(role=None, lease=600):
        settings = Settings(data=tmp_path / f"machine{next(numbers)}", allow_hosts="127.0.0.1", lease_seconds=lease)
        app = stack.enter_context(App(settings))
        if role == "worker":
            stack.enter_context(working(app))
            eventually(app.cluster.has_workers)
        elif role == "server":
            app.recover()
        return app

    numbers = count()
    with ExitStack() as stack:
        yield machine


@pytest.fixture
def slow(machines):
    """A service whose answers to `/slow` wait for `release`."""

    def hang(request):
        service.asked.set()
        service.release.wait(PATIENCE)
        return {"json": 1}

    with WebService({"GET /slow": hang, "POST /slow": hang, "*": {}}) as service:
        service.asked, service.release = Event(), Event()
        yield service
        service.release.set()


def ask(app, query):
    with app.db.read() as connection:
        return connection.execute(text(query)).all()


def let_lease_run_out(app):
    with app.db.write() as connection:
        connection.execute(
            text("UPDATE leases SET until = '2000-01-01' WHERE owner = :me"), {"me": app.engine.owners.name}
        )


def test_a_waiting_caller_is_answered_from_a_worker_whose_slow_step_shows_on_the_server(machines, slow):
    worker, server = machines("worker"), machines("server")
    eventually(lambda: len(ask(server, f"SELECT 1 {LISTENERS}")) == 2)
    run_id = server.engine.start(flow(get("read", f"{slow.url}/slow"), output(x="{{ read.json }}")), {}).run_id
    with ThreadPoolExecutor() as threads:
        answer = threads.submit(server.dispatcher.dispatch, run_id, wait=True)
        (shown,) = eventually(lambda: server.engine.live_steps.shown_in(server.engine.detail(run_id)).steps)
        assert (shown.step, shown.status, run_id in worker.engine.active) == ("read", "running", True)
        slow.release.set()
        assert answer.result(PATIENCE).outputs == {"x": 1}
    eventually(lambda: not ask(server, "SELECT 1 FROM procrastinate_jobs"))


@pytest.mark.parametrize("role", ["worker", "server"])
def test_a_run_whose_job_was_never_sent_is_found_by_its_row(machines, role):
    starter = machines()
    machines(role)
    run_id = starter.engine.start(flow(output(x=1)), {}).run_id
    eventually(lambda: starter.engine.run(run_id).status == "succeeded")


@pytest.mark.parametrize(("call", "status"), [(get, "succeeded"), (post, "needs_reconciliation")])
def test_after_its_lease_an_owner_commits_nothing_even_if_nobody_took_over(machines, slow, call, status):
    stalled, other = machines(), machines()
    workflow = flow(call("call", f"{slow.url}/slow"), post("send", slow.url), output(x=1))
    run_id = stalled.engine.start(workflow, {}).run_id
    with ThreadPoolExecutor() as threads:
        driven = threads.submit(stalled.engine.execute, run_id)
        assert slow.asked.wait(PATIENCE)
        assert other.engine.unfinished() == []
        let_lease_run_out(stalled)
        slow.release.set()
        assert driven.result(PATIENCE).status == "running"
    assert "succeeded" not in [step.status for step in other.engine.detail(run_id).steps]
    assert (other.engine.follow(run_id).status, len(slow.writes)) == (status, 1)


def test_a_lease_that_ran_out_is_not_renewed_and_its_process_goes_on_under_another_name(machines):
    app = machines()
    before = app.engine.owners.register()
    let_lease_run_out(app)
    app.engine.owners.renew()
    assert app.engine.owners.is_gone(before) and not app.engine.owners.is_gone(app.engine.owners.register())


def test_a_server_stops_counting_on_a_worker_that_misses_its_heartbeats_or_shuts_down(machines, caplog):
    worker, server = machines("worker"), machines("server")

    def last_heartbeat(at):
        with server.db.write() as connection:
            connection.execute(text(f"UPDATE procrastinate_workers SET last_heartbeat = {at}"))

    eventually(lambda: len(ask(server, "SELECT 1 FROM procrastinate_workers")) == 2 and server.cluster.has_workers())
    last_heartbeat("'2000-01-01'")
    eventually(lambda: not server.cluster.has_workers())
    assert caplog.messages == ["No worker is running any more, so this server does the work itself."]
    last_heartbeat("now()")
    eventually(server.cluster.has_workers)
    worker.draining.set()
    eventually(lambda: not server.cluster.has_workers())


def test_a_job_whose_end_a_live_worker_could_not_report_is_deleted(machines):
    worker = machines("worker", lease=1)
    with worker.db.write() as connection:
        connection.exec_driver_sql("""
            INSERT INTO procrastinate_jobs (queue_name, task_name, status, worker_id)
            SELECT 'turn', 'turn', 'doing', min(id) FROM procrastinate_workers
        """)
    eventually(lambda: not ask(worker, "SELECT 1 FROM procrastinate_jobs"))


def test_a_worker_takes_jobs_outside_transactions_so_that_a_frozen_one_holds_no_lock(machines):
    worker = machines("worker")
    last = "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle'"
    eventually(lambda: ask(worker, f"{last} AND application_name = 'sayflow worker' AND query LIKE '%fetch_job%'"))


def test_a_killed_worker_is_missed_at_once_and_a_waiting_job_is_not_doubled(machines):
    server = machines("server")
    with Popen([Path(sys.executable).with_name("sayflow"), "worker"]) as worker:
        try:
            eventually(server.cluster.has_workers)
            assert all(server.cluster.enqueue("unserved", ["a", "b"]) for _ in range(2))
            assert ask(server, "SELECT queueing_lock FROM procrastinate_jobs ORDER BY id") == [("a",), ("b",)]
        finally:
            worker.kill()
    eventually(lambda: not server.cluster.has_workers())  # Its heartbeat counts for 600 seconds more.


def test_a_turn_whose_lease_ran_out_stores_nothing_more_and_another_process_finishes_it(machines, slow):
    chat = Chat(machines()).open(fetching(f"{slow.url}/slow"))
    chat.send("run_test")
    assert slow.asked.wait(PATIENCE)
    let_lease_run_out(chat.app)
    frames = chat.frames
    slow.release.set()
    eventually(lambda: not chat.app.sessions.scheduler.is_busy())
    assert chat.frames == frames

    again = Chat(machines("server"), session_id=chat.id).settle()
    assert [card.verdict for card in again.cards("summary")] == ["passed"]


def test_a_working_state_goes_to_a_worker_and_a_stop_reaches_it_from_another_server(machines, slow):
    worker, chat = machines("worker"), Chat(machines("server"))
    chat.open(fetching(f"{slow.url}/slow")).send("run_test")
    assert slow.asked.wait(PATIENCE)
    assert worker.sessions.scheduler.is_busy()
    assert Chat(machines("server"), session_id=chat.id).act("stop").state == "execution"
    eventually(lambda: not worker.sessions.scheduler.is_busy())
    assert not slow.release.is_set() and chat.cards("test_result") == []


def test_frames_and_long_deltas_reach_another_server_and_a_lost_listener_catches_up(machines):
    chat, follower, heard = Chat(machines()), machines("server"), []

    def hear(until):
        while not until():
            assert feed._woken.wait(PATIENCE)  # or the feed would read the store unasked
            heard.extend(feed.next(0))

    eventually(lambda: ask(follower, f"SELECT 1 {LISTENERS}"))
    with follower.sessions.follow(chat.id) as feed:
        heard.extend(feed.next(0))
        passing = [ProgressFrame(text="Thinking"), *[DeltaFrame(text='é"\0' * 9_000)] * 2]
        chat.app.sessions._broker.publish(chat.id, passing)
        hear(lambda: heard[-3:] == passing)

        chat.app.cluster._pubsub.close()  # so that no news of these frames comes
        frames = chat.build().frames
        assert ask(follower, f"SELECT pg_terminate_backend(pid) {LISTENERS}") == [(True,)]
        hear(lambda: heard[-1] == frames[-1])
    assert [frame for frame in heard if frame not in passing] == frames
