"""Retries, held writes, and what a failure leads to."""

import socket
import threading
from datetime import timedelta

import pytest
from freezegun import freeze_time

from builder.engine.connectors.http_client import HttpClient
from contract.errors import BadInput
from contract.workflow.diff import risk
from contract.workflow.validate import validate
from tests.support.flows import branch, flow, for_each, get, output, post, step
from tests.support.runs import HANG_UP, attempts, in_turn, resolve
from tests.support.web_service import HOST

QUICK = {"attempts": 3, "delay": 0}
OK = {"json": 7}


def calling(request):
    return flow(request, output(x="{{ call.json }}"))


def keys(service):
    return [request.headers["Idempotency-Key"] for request in service.requests]


def test_each_attempt_is_a_row_and_all_send_one_key(engine, run, service):
    service.routes = {"*": in_turn({"status": 503}, {"status": 429}, OK)}
    done = run(calling(post("call", service.url, retry=QUICK)))
    assert (done.status, done.outputs) == ("succeeded", {"x": 7})
    records = engine.detail(done.run_id).steps[:3]
    assert [(record.name, record.status) for record in records] == [
        (f"{done.run_id}/call/1", "failed"),
        (f"{done.run_id}/call/2", "failed"),
        (f"{done.run_id}/call/3", "succeeded"),
    ]
    assert len(keys(service)) == 3
    assert len(set(keys(service))) == 1


def test_each_item_and_each_run_has_a_key_of_its_own_unless_the_step_sets_one(run, service):
    service.routes = {"*": OK}
    workflow = flow(for_each("each", [1, 2], post("call", service.url)), output(x=1))
    run(workflow), run(workflow), run(calling(post("call", service.url, headers={"Idempotency-Key": "mine"})))
    assert len(set(keys(service))) == 5
    assert keys(service)[-1] == "mine"


@pytest.mark.parametrize(
    ("request_step", "settings", "reply", "sent", "status"),
    [
        (get, {}, {"status": 500}, 3, "failed"),
        (get, {}, HANG_UP, 3, "failed"),
        (get, {}, {"status": 502}, 3, "failed"),
        (get, {}, {"status": 404}, 1, "failed"),
        (post, {}, {"status": 503}, 3, "failed"),
        (post, {}, {"status": 500}, 1, "failed"),
        (post, {}, {"status": 400}, 1, "failed"),
        (post, {}, {"status": 504}, 1, "needs_reconciliation"),
        (post, {}, HANG_UP, 1, "needs_reconciliation"),
        (post, {"on_error": {"default": {}}}, HANG_UP, 1, "needs_reconciliation"),
        (post, {"idempotent": True}, {"status": 500}, 3, "failed"),
        (post, {"idempotent": True}, HANG_UP, 3, "needs_reconciliation"),
    ],
)
def test_a_write_is_retried_only_if_it_surely_did_not_happen_or_is_idempotent(
    run, service, request_step, settings, reply, sent, status
):
    service.routes = {"*": reply}
    assert run(calling(request_step("call", service.url, retry=QUICK, **settings))).status == status
    assert len(service.requests) == sent


def test_a_write_that_could_not_connect_is_retried(engine, run):
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        done = run(calling(post("call", f"http://{HOST}:{closed.getsockname()[1]}", retry=QUICK)))
    assert (done.status, attempts(engine, done, "call")) == ("failed", ["failed"] * 3)


def test_a_refusal_does_not_settle_an_earlier_attempt_whose_outcome_is_unknown(run, service):
    service.routes = {"*": in_turn(HANG_UP, {"status": 503})}
    assert run(calling(post("call", service.url, retry=QUICK, idempotent=True))).status == "needs_reconciliation"


def test_a_write_is_not_repeated_because_the_page_it_led_to_is_busy(run, service):
    service.routes = {"POST /": {"status": 303, "headers": {"Location": "/made"}}, "GET /made": {"status": 503}}
    assert run(calling(post("call", service.url, retry=QUICK))).status == "needs_reconciliation"
    assert len(service.writes) == 1


def test_a_write_that_times_out_after_sending_holds(run, service):
    over = threading.Event()
    service.routes = {"*": lambda request: over.wait(30) and OK}
    done = run(calling(post("call", service.url, timeout=0.5, retry=QUICK)))
    over.set()
    assert (done.status, done.fault.step, len(service.requests)) == ("needs_reconciliation", "call", 1)


def test_a_long_backoff_holds_no_thread_grows_and_ends_at_the_deadline(engine, run, service):
    service.routes = {"*": {"status": 503}}
    with freeze_time("2030-01-01") as clock:
        done = run(calling(get("call", service.url, retry={"attempts": 9, "delay": 60, "within": 300})))
        waits = []
        while done.status == "waiting":
            assert engine.execute(done.run_id) == done
            waits.append((done.wake_at - done.started_at).total_seconds())
            clock.move_to(done.wake_at)
            done = engine.execute(done.run_id)
    assert (waits, done.status, len(service.requests)) == ([60, 180], "failed", 3)


def test_no_attempt_is_made_after_the_deadline(engine, run, service):
    service.routes = {"*": {"status": 503}}
    with freeze_time("2030-01-01") as clock:
        done = run(calling(post("call", service.url, retry={"delay": 60})))
        clock.tick(timedelta(days=1))
        assert engine.execute(done.run_id).fault.code == "timeout"
    assert len(service.requests) == 1


def test_an_idempotent_write_that_was_cut_off_is_sent_again_with_its_key(engine, service, monkeypatch):
    def send_and_die(client, request):
        send(client, request)
        raise KeyboardInterrupt

    service.routes, send = {"*": OK}, HttpClient.send
    run_id = engine.start(calling(post("call", service.url, idempotent=True)), {}).run_id
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(HttpClient, "send", send_and_die)
        engine.execute(run_id)
    assert engine.execute(run_id).outputs == {"x": 7}
    assert keys(service) == [keys(service)[0]] * 2


@pytest.fixture
def held(run, service):
    service.routes = {"*": in_turn(HANG_UP, OK)}
    return run(calling(post("call", service.url)))


@pytest.mark.parametrize(
    ("outcome", "outputs", "status", "result", "sent"),
    [
        ("done", {"json": 3}, "succeeded", {"x": 3}, 1),
        ("retry", {}, "succeeded", {"x": 7}, 2),
        ("failed", {}, "failed", {}, 1),
    ],
)
def test_a_person_resolves_a_held_write(engine, service, held, outcome, outputs, status, result, sent):
    assert engine.execute(held.run_id) == held
    assert [(item.kind, item.step) for item in engine.controls.inbox()] == [("held_write", "call")]
    done = resolve(engine, held, outcome, outputs=outputs)
    assert (done.status, done.outputs, len(service.requests)) == (status, result, sent)
    decision = engine.detail(done.run_id).steps[0].decision
    assert (decision.choice, decision.by) == (outcome, "ada")
    assert engine.controls.inbox() == []
    with pytest.raises(BadInput, match="no held write"):
        resolve(engine, held, "retry")


def test_outputs_that_the_step_does_not_give_are_refused_and_it_still_holds(engine, held):
    with pytest.raises(BadInput, match="Did you mean 'json'"):
        resolve(engine, held, "done", outputs={"jsn": 1})
    assert engine.execute(held.run_id) == held


def test_cancelling_and_rerunning_does_not_get_past_a_hold(engine, service, held):
    engine.controls.cancel(held.run_id)
    assert "may have received" in engine.run(held.run_id).fault.message
    engine.controls.rerun(held.run_id)
    assert (engine.execute(held.run_id).status, len(service.requests)) == ("needs_reconciliation", 1)


@pytest.mark.parametrize(
    ("reply", "status", "value"), [(OK, "succeeded", 7), ({"status": 500, "json": 0}, "partial_succeeded", "spare")]
)
def test_a_failure_can_take_a_branch(run, service, reply, status, value):
    service.routes = {"*": reply}
    done = run(
        flow(
            get("call", service.url, on_error="branch"),
            step("template", "spare", text="spare", after=["call.failed"]),
            step("merge", "join", values=["{{ call.json }}", "{{ spare.text }}"], after=["call", "spare"]),
            output(x="{{ join.value }}"),
        )
    )
    assert (done.status, done.outputs) == (status, {"x": value})


def test_a_failure_can_give_a_default_and_a_later_step_can_test_for_it(run, service):
    done = run(
        flow(
            get("call", service.url, on_error={"default": {"json": []}}),
            branch("worked", "{{ call.succeeded }}", "==", True),
            output(after=["worked.else"], x="{{ call.json }}", status="{{ call.status }}", why="{{ call.error }}"),
        )
    )
    assert (done.status, done.outputs["x"], done.outputs["status"]) == ("partial_succeeded", [], None)
    assert "404" in done.outputs["why"]


def test_a_handled_failure_in_a_finished_body_still_counts_after_a_pause(engine):
    body = step("compute", "half", values={"x": "{{ 1 / each.item }}"}, on_error={"default": {"x": 0}})
    workflow = flow(for_each("each", [0, 2], body, collect="{{ half.x }}"), output(x="{{ each.results }}"))
    run_id = engine.start(workflow, {}, steps=2).run_id
    assert engine.execute(run_id).status == "paused"
    engine.controls.resume(run_id)
    done = engine.execute(run_id)
    assert (done.status, done.outputs) == ("partial_succeeded", {"x": [0, 0.5]})


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([get("a", "http://a.test"), output(x="{{ a.succeeded }}")], "does not give 'succeeded'"),
        ([get("a", "http://a.test"), output(after=["a.failed"], x=1)], "not a way out"),
        ([get("a", "http://a.test", on_error={"default": {"jsn": 1}}), output(x=1)], "Did you mean 'json'"),
        ([branch("a", 1, "==", 1, on_error={"default": {}}), output(after=["a.yes"], x=1)], "which way out"),
        ([step("compute", "a", values={"error": 1}, on_error="branch"), output(x=1)], "another name"),
        ([for_each("a", [], retry={}), output(x=1)], "only runs others"),
        ([step("wait", "a"), output(x=1)], "exactly one"),
    ],
)
def test_settings_that_cannot_work_are_problems(steps, said):
    (problem,) = validate(flow(*steps))
    assert said in problem.message


def test_hiding_a_failure_is_never_a_low_risk_and_calling_a_write_idempotent_is_high():
    url = "http://a.test"
    assert risk(calling(get("call", url)), calling(get("call", url, on_error={"default": {}}))) == "medium"
    assert risk(calling(post("call", url)), calling(post("call", url, idempotent=True))) == "high"


@pytest.mark.parametrize(
    ("header", "status", "seconds"),
    [
        ("120", "waiting", 120),
        ("Tue, 01 Jan 2030 00:05:00 GMT", "waiting", 300),
        ("1", "waiting", 10),
        ("soon", "waiting", 10),
        ("Tue, 01 Jan 99999 00:05:00 GMT", "waiting", 10),
        ("9" * 400, "failed", None),
    ],
)
def test_a_retry_comes_no_sooner_than_the_service_asks(run, service, header, status, seconds):
    service.routes = {"*": {"status": 429, "headers": {"Retry-After": header}}}
    with freeze_time("2030-01-01"):
        rested = run(calling(post("call", service.url, retry={"delay": 10})))
    delay = rested.wake_at and (rested.wake_at - rested.started_at).total_seconds()
    assert (rested.status, delay, len(service.requests)) == (status, seconds, 1)
