"""A test claims no more than it has shown."""

import pytest
from freezegun import freeze_time

from builder.progress import ProgressMonitor
from contract.errors import Stopped
from contract.workflow.examples import Example
from tests.support.flows import branch, flow, for_each, get, output, post, step

API = "https://shop.example"


@pytest.fixture
def judge(engine):
    """The result of one example, which must be the same whether it is stored or only rehearsed."""

    def result(workflow, **example):
        workflow = workflow.model_copy(update={"examples": [Example(**example)]})
        (stored,) = engine.test(workflow, key="k").results
        assert engine.tester.rehearse(workflow, Example(**example)) == stored.model_copy(update={"run_id": None})
        return stored

    return result


def double(*examples):
    return flow(output(twice="{{ inputs.n * 2 }}", other=1), inputs={"n": {"type": "number"}}, examples=examples)


RIGHT = {"inputs": {"n": 2}, "expect": {"twice": 4}}
WRONG = {"inputs": {"n": 2}, "expect": {"twice": 5}}
BARE = {"inputs": {"n": 2}}


@pytest.mark.parametrize(
    ("examples", "verdict"),
    [
        ([RIGHT], "passed"),
        ([RIGHT, BARE], "passed"),
        ([BARE], "ran"),
        ([RIGHT, WRONG], "failed"),
        ([RIGHT, WRONG | {"skip": True}], "passed"),
        ([RIGHT | {"skip": True}], "unknown"),
        ([], "unknown"),
    ],
)
def test_the_verdict_over_all_examples(engine, examples, verdict):
    assert engine.test(double(*examples), key="k").verdict == verdict


def test_a_wrong_output_fails_and_names_its_step(judge):
    result = judge(double(), **WRONG)
    assert (result.verdict, result.fault.code, result.fault.step) == ("failed", "wrong_output", "out")
    assert [(wrong.path, wrong.expected, wrong.actual) for wrong in result.mismatches] == [("twice", 5, 4)]


def test_a_missing_output_fails_even_when_null_is_expected(judge):
    assert judge(double(), inputs={"n": 2}, expect={"thrice": None}).verdict == "failed"


def test_refused_inputs_fail_without_a_run(judge):
    result = judge(double(), inputs={"n": "two"})
    assert (result.verdict, result.fault.code, result.run_id) == ("failed", "bad_input", None)


def test_a_workflow_with_problems_fails(judge):
    assert judge(flow(output(x="{{ nowhere.x }}"))).fault.code == "bad_reference"


def test_skipping_every_output_fails(judge):
    assert judge(flow(branch("never", 1, "==", 2), output(after=["never.yes"], x=1))).fault.code == "no_output"


def test_a_write_is_simulated_recorded_and_named(engine, service):
    calls = [{"method": "post", "path": "/hook?to=a b", "json": {"n": 1}}]
    workflow = flow(
        post("send", f"{service.url}/hook", {"n": 1}, query={"to": "a b"}),
        branch("never", 1, "==", 2),
        output("unused", ["never.yes"], sent=False),
        output(after=["never.else"], sent=True),
        examples=[{"expect": {"sent": True}, "calls": calls}],
    )
    report = engine.test(workflow, key="k")
    assert (report.verdict, report.simulated, report.pinned, report.unreached) == ("passed", ["send"], [], ["unused"])
    assert report.results[0].calls == [{"method": "POST", "path": "/hook?to=a%20b", "json": {"n": 1}}]
    assert service.requests == []


@pytest.mark.parametrize(
    ("calls", "verdict"),
    [
        ([{"json": 1}, {"json": 2}], "passed"),
        ([{"json": 2}, {"json": 1}], "failed"),
        ([{"json": 1}], "failed"),
        ([{}, {}, {}], "failed"),
        ([{"path": "/other"}, {}], "failed"),
        ([], "failed"),
    ],
)
def test_calls_are_compared_in_order(judge, calls, verdict):
    result = judge(flow(for_each("each", [1, 2], post("send", API, "{{ each.item }}")), output(x=1)), calls=calls)
    assert result.verdict == verdict
    assert verdict == "passed" or (result.fault.code, result.fault.step) == ("wrong_calls", "send")


SEND = post("send", f"{API}/orders", {"n": 1})
UNTIL_DONE = {"left": "{{ send.text }}", "op": "==", "right": "done"}
FOLLOWS_THE_REPLY = {
    "directly": [SEND, output(x="{{ send.status }}")],
    "by failing to read it": [SEND, output(x="{{ send.json.id }}")],
    "through steps": [
        SEND,
        step("compute", "a", values={"b": "{{ send.status }}", "x": "{{ a.b }}"}),
        output(x="{{ a.x }}"),
    ],
    "through a variable": [SEND, step("variables", "keep", set={"v": "{{ send.status }}"}), output(x="{{ vars.v }}")],
    "by a branch taken": [SEND, branch("ok", "{{ send.status }}", "==", 200), output(after=["ok.yes"], x=200)],
    "by a branch not taken": [SEND, branch("ok", "{{ send.status }}", "==", 201), output(after=["ok.yes"], x=200)],
    "by collecting it": [for_each("each", [1], SEND, collect="{{ send.status }}"), output(x="{{ each.results[0] }}")],
    "by waiting for it": [step("loop", "poll", steps=[SEND], until=UNTIL_DONE, max_rounds=2), output(x=200)],
    "in a later round": [
        for_each(
            "each",
            [1, 2],
            step("compute", "before", values={"v": "{{ vars.v }}"}),
            SEND,
            step("variables", "keep", set={"v": "{{ send.status }}"}),
            collect="{{ before.v }}",
        ),
        output(x="{{ each.results[1] }}"),
    ],
}


@pytest.mark.parametrize("how", FOLLOWS_THE_REPLY)
@pytest.mark.parametrize("expect", [None, {"x": 200}, {"x": 500}])
def test_a_result_that_follows_a_simulated_reply_is_unknown(judge, how, expect):
    result = judge(flow(*FOLLOWS_THE_REPLY[how], variables={"v": 0}), expect=expect)
    assert (result.verdict, result.fault, result.mismatches) == ("unknown", None, [])
    assert f"POST {API}/orders" in result.doubt


def test_pinning_the_reply_settles_it(engine):
    example = {
        "expect": {"x": 7},
        "calls": [{"json": {"n": 1}}],
        "replies": {f"POST {API}/orders": {"json": {"id": 7}}},
    }
    report = engine.test(flow(SEND, output(x="{{ send.json.id }}"), examples=[example]), key="k")
    assert (report.verdict, report.simulated, report.pinned) == ("passed", [], ["send"])


def test_what_is_surely_wrong_fails_though_something_else_is_unknown(judge):
    workflow = flow(SEND, post("next", API, "{{ send.status }}"), output(status="{{ send.status }}", n=1))
    assert judge(workflow, expect={"status": 201, "n": 2}).mismatches[0].path == "n"
    assert judge(workflow, calls=[{"json": {"n": 2}}, {"json": 201}]).verdict == "failed"
    assert judge(workflow, expect={"n": 1}, calls=[{"json": {"n": 1}}, {"json": 201}]).verdict == "unknown"


def test_a_failure_that_owes_nothing_to_a_simulated_reply_fails(judge):
    assert judge(flow(SEND, output(x="{{ 1 / 0 }}"))).verdict == "failed"


def test_a_write_that_a_real_reply_might_have_caused_is_not_called_missing(judge):
    workflow = flow(
        SEND,
        branch("made", "{{ send.status }}", "==", 201),
        post("tell", f"{API}/tell", after=["made.yes"]),
        post("log", f"{API}/log", after=["send"]),
        output(x=1),
    )
    assert judge(workflow, calls=[{"path": "/orders"}, {"path": "/tell"}, {"path": "/log"}]).verdict == "unknown"


def test_reads_are_really_made_unless_pinned_or_offline(engine, service):
    service.routes = {"GET /price": {"json": 3}}

    def verdict(offline, **example):
        read = get("read", f"{service.url}/price", query={"a": "x y", "b": 1})
        workflow = flow(read, output(x="{{ read.json }}"), examples=[{"expect": {"x": 3}, **example}])
        return engine.test(workflow, key=str(offline), offline=offline).verdict

    assert verdict(True) == "unknown"
    assert verdict(True, replies={f"GET {service.url}/price?b=1&a=x+y": {"text": "3"}}) == "passed"
    assert verdict(False, replies={f"GET {service.url}/price?a=x y&b=1": {"status": 500}}) == "failed"
    assert service.requests == []
    assert verdict(False) == "passed"


def test_the_same_key_finds_its_runs_and_another_starts_new_ones(engine, make_engine, service):
    service.routes = {"*": {"json": 1}}
    workflow = flow(get("read", service.url), SEND, output(x="{{ read.json }}"), examples=[{"calls": [{}]}])
    assert engine.test(workflow, key="a") == make_engine().test(workflow, key="a")
    assert len(service.requests) == 1
    engine.test(workflow, key="b")
    assert len(service.requests) == 2


def test_a_stopped_test_is_never_resumed_as_a_real_run(engine, service):
    run_ids = []
    monitor = ProgressMonitor(steps=lambda run_id, events: run_ids.append(run_id) or monitor.stopped.set())
    workflow = flow(post("one", service.url), post("two", service.url), output(x=1), examples=[{"calls": [{}, {}]}])
    with pytest.raises(Stopped):
        engine.test(workflow, key="k", monitor=monitor)
    assert engine.unfinished() == []
    assert engine.execute(run_ids[0]).status == "cancelled"
    assert engine.test(workflow, key="k").verdict == "passed"
    assert service.requests == []


@freeze_time("2031-05-06 07:08:09")
def test_now_is_the_examples_or_else_the_start_of_the_run(judge):
    workflow = flow(output(at="{{ now }}"))
    assert judge(workflow).actual == {"at": "2031-05-06T07:08:09+00:00"}
    assert judge(workflow, now="2020-01-02T03:04:05+02:00").actual == {"at": "2020-01-02T03:04:05+02:00"}


def test_a_real_run_becomes_an_example_that_repeats_it_with_no_outside_call(engine, run, service):
    service.routes = {
        "GET /a": {"json": {"n": 1}, "headers": {"X-Next": "b"}},
        "POST /b": {"status": 422, "text": "no"},
    }
    workflow = flow(
        get("read", service.url + "/{{ inputs.page }}"),
        post("send", service.url + "/{{ read.headers['x-next'] }}", "{{ read.json }}"),
        output(x=1),
        inputs=["page"],
    )
    failed = run(workflow, page="a")
    assert failed.fault.step == "send"
    assert engine.tester.rehearse(workflow, engine.tester.as_example(failed.run_id)).fault == failed.fault
    assert len(service.requests) == 2


def test_rehearsals_share_their_reads(engine, service):
    service.routes = {"*": {"json": [1]}}
    reads = {}
    workflow = flow(get("read", f"{service.url}/a"), output(x="{{ read.json }}"))
    for _ in range(2):
        assert engine.tester.rehearse(workflow, Example(expect={"x": [1]}), reads).verdict == "passed"
    assert len(service.requests) == 1
