from datetime import UTC, datetime

import pytest
from freezegun import freeze_time

from tests.support.flows import flow, for_each, output, post, wait
from tests.support.runs import HANG_UP, attempts, in_turn

READY = {"left": "{{ job.json.state }}", "op": "==", "right": "ready"}


@pytest.fixture
def clock():
    with freeze_time("2030-01-01") as frozen:
        yield frozen


def sit_out(engine, run, clock):
    while run.status == "waiting":
        clock.move_to(run.wake_at)
        run = engine.execute(run.run_id)
    return run


@pytest.mark.parametrize(
    "setting", [{"seconds": "{{ 60 * 60 }}"}, {"seconds": "3600"}, {"at": "2030-01-01T02:00+01:00"}]
)
def test_a_wait_is_a_row_that_another_process_finishes(make_engine, clock, setting):
    first = make_engine()
    run = first.execute(first.start(flow(wait("rest", **setting), output(x="{{ rest.waited }}")), {}).run_id)
    first.close()
    assert (run.status, run.wake_at) == ("waiting", datetime(2030, 1, 1, 1, tzinfo=UTC))

    second = make_engine()
    clock.tick(3599)
    assert (second.due(), second.unfinished(), second.execute(run.run_id)) == ([], [], run)
    clock.tick(1)
    assert second.due() == [run.run_id]
    assert second.execute(run.run_id).outputs == {"x": 3600}
    assert attempts(second, run, "rest") == ["succeeded"]


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ({"seconds": "soon"}, "number of seconds"),
        ({"seconds": -1}, "0 or more"),
        ({"at": "noon"}, "a date such as"),
        ({"at": "2030-01-31 09:00"}, "names no time zone"),
        ({"at": "2030-01-31 09:00 CST"}, "zone CST, which is not known"),
        ({"seconds": 1e12}, "400 days"),
    ],
)
def test_a_time_that_makes_no_sense_fails_the_step(run, setting, said):
    assert said in run(flow(wait("rest", **setting), output(x=1))).fault.message


def test_a_poll_goes_on_through_errors_until_its_condition_holds(engine, run, service, clock):
    service.routes = {"*": in_turn({"status": 404}, HANG_UP, {"json": {"state": "busy"}}, {"json": {"state": "ready"}})}
    workflow = flow(
        wait("job", url=service.url, until=READY, every=30), output(x="{{ job.json.state }}", t="{{ job.waited }}")
    )
    assert sit_out(engine, run(workflow), clock).outputs == {"x": "ready", "t": 90}


def test_a_poll_that_times_out_can_take_the_failure_branch(engine, run, service, clock):
    service.routes = {"*": {"json": {"state": "busy"}}}
    job = wait("job", url=service.url, until=READY, every=40, timeout=100, on_error="branch")
    done = sit_out(engine, run(flow(job, output(after=["job.failed"], why="{{ job.error }}"))), clock)
    assert "not met after 100 seconds" in done.outputs["why"]
    assert len(service.requests) == 4


def test_a_poll_of_a_refused_host_fails_at_once(make_engine, service):
    engine = make_engine(allow_hosts="")
    run = engine.start(flow(wait("job", url=service.url, until=READY), output(x=1)), {})
    assert engine.execute(run.run_id).fault.code == "refused_host"


def test_an_expression_can_be_waited_for(engine, run, clock):
    late = {"left": "{{ rest.waited }}", "op": ">=", "right": 25}
    done = sit_out(engine, run(flow(wait("rest", until=late), output(at="{{ rest.now }}"))), clock)
    assert done.outputs == {"at": "2030-01-01T00:00:30+00:00"}


def test_the_waits_of_items_overlap_unless_the_body_writes(engine, run, service, clock):
    service.routes = {"*": {}}
    for rest, seconds in (([], 60), ([post("send", service.url)], 720)):
        done = sit_out(
            engine, run(flow(for_each("each", [0] * 12, wait("rest", seconds=60), *rest), output(x=1))), clock
        )
        assert (done.finished_at - done.started_at).total_seconds() == seconds
    assert len(service.writes) == 12


@pytest.mark.parametrize(("state", "verdict"), [("ready", "passed"), ("busy", "unknown")])
def test_a_test_skips_waits_and_does_not_vouch_for_a_reply_it_did_not_see(engine, state, verdict):
    example = {"expect": {"x": "ready"}, "replies": {"GET http://jobs.test/1": {"json": {"state": state}}}}
    steps = [wait("rest", seconds=9999), wait("job", url="http://jobs.test/1", until=READY)]
    assert engine.test(flow(*steps, output(x="{{ job.json.state }}"), examples=[example]), key="k").verdict == verdict
