import pytest
from freezegun import freeze_time

from contract.api import DecideRequest
from contract.errors import BadInput
from tests.support.flows import approval, flow, for_each, get, output, post
from tests.support.runs import decide, eventually


def paying(url, examples=(), **settings):
    return flow(
        approval("check", 100, **settings),
        post("pay", url, "{{ check.value }}", after=["check.approved"]),
        output(paid="{{ check.value }}", by="{{ check.by }}"),
        output("no", ["check.rejected", *(["check.timed_out"] if settings else [])], why="{{ check.decision }}"),
        examples=list(examples),
    )


@pytest.mark.parametrize(
    ("decision", "edit", "outputs", "paid"),
    [
        ("approved", {}, {"paid": 100, "by": "ada"}, [100]),
        ("approved", {"value": 80}, {"paid": 80, "by": "ada"}, [80]),
        ("approved", {"value": None}, {"paid": None, "by": "ada"}, [None]),
        ("rejected", {}, {"why": "rejected"}, []),
    ],
)
def test_a_person_decides_after_a_restart(make_engine, service, decision, edit, outputs, paid):
    service.routes = {"*": {}}
    first = make_engine()
    waiting = first.execute(first.start(paying(service.url), {}).run_id)
    first.close()
    engine = make_engine()
    (item,) = engine.controls.inbox()
    assert (waiting.status, waiting.wake_at, item.message, item.value) == ("waiting", None, "Send it?", 100)

    assert decide(engine, waiting, decision, comment="Fine", **edit).outputs == outputs
    assert [call["json"] for call in service.writes] == paid
    kept = engine.detail(waiting.run_id).steps[0].decision
    assert (kept.choice, kept.by, kept.comment) == (decision, "ada", "Fine")
    assert kept.at >= waiting.started_at
    with pytest.raises(BadInput, match="no approval to answer"):
        decide(engine, waiting, "approved")


def test_an_approval_times_out_and_can_then_no_longer_be_given(engine, run, service):
    with freeze_time("2030-01-01") as clock:
        waiting = run(paying(service.url, timeout=60))
        clock.tick(60)
        with pytest.raises(BadInput, match="timed out"):
            decide(engine, waiting, "approved")
        assert engine.execute(waiting.run_id).outputs == {"why": "timed_out"}


def test_a_decision_made_in_time_stands_though_the_run_wakes_late(engine, run, service):
    with freeze_time("2030-01-01") as clock:
        waiting = run(paying(service.url, timeout=60))
        engine.controls.decide(waiting.run_id, DecideRequest(decision="rejected"), "ada")
        with pytest.raises(BadInput, match="no unanswered"):
            decide(engine, waiting, "approved")
        clock.tick(600)
        assert engine.execute(waiting.run_id).outputs == {"why": "rejected"}


def test_a_decision_made_while_another_branch_runs_is_not_lost(engine, service):
    def decide_meanwhile(request):
        eventually(engine.controls.inbox)
        engine.controls.decide(run_id, DecideRequest(decision="approved"), "ada")
        return {}

    service.routes = {"*": decide_meanwhile}
    workflow = flow(approval("check"), get("read", service.url, after=[]), output(after=["check.approved"], x=1))
    run_id = engine.start(workflow, {}).run_id
    assert engine.follow(run_id).status == "succeeded"


def test_each_item_is_decided_by_itself(engine, run):
    each = for_each("each", ["a", "b"], approval("check", "{{ each.item }}"), collect="{{ check.decision }}")
    waiting = run(flow(each, output(x="{{ each.results }}")))
    with pytest.raises(BadInput, match=r"check\[1\]"):
        decide(engine, waiting, "approved")
    assert decide(engine, waiting, "rejected", path=[1]).status == "waiting"
    assert decide(engine, waiting, "approved").outputs == {"x": ["approved", "rejected"]}


def test_a_test_takes_its_decision_from_the_example(engine):
    examples = [
        {"approvals": {"check": {"decision": "approved", "value": 5}}, "expect": {"paid": 5}, "calls": [{"json": 5}]},
        {"approvals": {"check": {"decision": "rejected"}}, "expect": {"why": "rejected"}, "calls": []},
    ]
    report = engine.test(paying("http://pay.test", examples), key="k")
    assert ([result.verdict for result in report.results], engine.controls.inbox()) == (["passed"] * 2, [])


@pytest.mark.parametrize("expect", [{"paid": 100}, {"why": "rejected"}, None])
def test_a_test_with_no_decision_says_so(engine, expect):
    (result,) = engine.test(paying("http://pay.test", [{"expect": expect}]), key="k").results
    assert result.verdict == "unknown"
    assert "decided at check" in result.doubt


def test_no_real_write_follows_an_assumed_approval(engine, service):
    report = engine.test(paying(service.url, [{"expect": {"paid": 100}}]), key="k", real_writes=True)
    assert (report.verdict, service.requests) == ("unknown", [])
    assert "decided at check" in report.results[0].doubt


def test_an_example_made_from_a_run_keeps_its_decision(engine, run, service):
    service.routes = {"*": {}}
    done = decide(engine, run(paying(service.url)), "approved", value=80)
    assert engine.tester.as_example(done.run_id).approvals == {"check": {"decision": "approved", "value": 80}}


@pytest.mark.parametrize("value", ["eighty", True, [80]])
def test_an_edited_value_must_stay_of_its_type(engine, run, service, value):
    service.routes = {"*": {}}
    waiting = run(paying(service.url))
    with pytest.raises(BadInput, match="must stay a number"):
        decide(engine, waiting, "approved", value=value)
    assert decide(engine, waiting, "approved", value=80.5).outputs["paid"] == 80.5
