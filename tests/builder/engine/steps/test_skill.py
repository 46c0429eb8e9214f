import pytest

from contract import limits
from contract.errors import BadInput
from contract.shape import without_defaults
from contract.workflow.diff import risk
from tests.support.flows import approval, call, flow, for_each, output, post
from tests.support.runs import HANG_UP, decide, in_turn, resolve, save_skill


def using(*steps, **fields):
    return flow(*steps, output(x="{{ use.outputs.x }}"), **fields)


def sender(url, x="{{ inputs.n }}"):
    return flow(post("send", url, "{{ inputs.n }}"), output(x=x), inputs=["n"])


def test_the_pinned_version_runs_with_its_inputs(db, run):
    for version in (1, 2, 3):
        save_skill(
            db, "times", flow(output(x=f"{{{{ inputs.n * {version} }}}}"), inputs={"n": {"type": "number"}}), version
        )
    each = for_each(
        "each", [1, "5"], call("use", "times", 2, inputs={"n": "{{ each.item }}"}), collect="{{ use.outputs.x }}"
    )
    assert run(flow(each, output(all="{{ each.results }}"))).outputs == {"all": [2, 10]}


def test_a_write_in_a_skill_holds_and_the_ones_before_it_are_not_repeated(db, engine, run, service):
    service.routes = {"*": in_turn({}, HANG_UP)}
    save_skill(db, "two", flow(post("one", service.url), post("two", service.url), output(x="{{ two.json }}")))
    held = run(using(call("use", "two")))
    assert (held.status, held.fault.step) == ("needs_reconciliation", "use")
    assert resolve(engine, held, "done", step="use/two", outputs={"json": 4}).outputs == {"x": 4}
    assert len(service.writes) == 2


def test_a_failure_in_a_skill_is_laid_at_the_calling_step_and_reruns_from_within(db, engine, run, service):
    service.routes = {"*": in_turn({}, {"status": 400}, {})}
    save_skill(db, "two", flow(post("one", service.url), post("two", service.url), output(x=1)))
    failed = run(using(call("use", "two")))
    assert failed.fault.step == "use"
    assert "Step two" in failed.fault.message
    engine.controls.rerun(failed.run_id)
    assert (engine.execute(failed.run_id).status, len(service.writes)) == ("succeeded", 3)


def test_an_approval_in_a_skill_waits_and_is_pinned_by_its_full_name(db, engine, run):
    save_skill(db, "ask", flow(approval("check", 1), output(after=["check.approved"], x="{{ check.value }}")))
    pinned = {"expect": {"x": 1}, "approvals": {"use/check": {"decision": "approved"}}}
    workflow = using(call("use", "ask"), examples=[pinned, {"expect": {"x": 1}}])
    assert decide(engine, run(workflow), "approved", value=2).outputs == {"x": 2}
    assert [result.verdict for result in engine.test(workflow, key="k").results] == ["passed", "unknown"]


@pytest.mark.parametrize(("x", "verdict"), [("{{ inputs.n }}", "passed"), ("{{ send.json }}", "unknown")])
def test_a_test_simulates_a_skills_writes_and_doubts_only_what_reads_them(db, engine, service, x, verdict):
    save_skill(db, "send", sender(service.url, x))
    workflow = using(call("use", "send", inputs={"n": 3}), examples=[{"expect": {"x": 3}, "calls": [{"json": 3}]}])
    report = engine.test(workflow, key="k")
    assert (report.verdict, report.simulated, service.requests) == (verdict, ["use"], [])


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (call("use", "absent"), "is not saved here"),
        (call("use", "send", 2), "version 2, is not saved"),
        (call("use", "ping"), "in a circle: ping → pong → ping"),
        (call("use", "deep0"), "nested more than"),
        (call("use", "send"), "needs the input 'n'"),
        (call("use", "send", inputs={"n": 1, "m": 2}), "no input 'm'"),
        (call("use", "wrap", only_reads=True), "marked `only_reads`"),
    ],
)
def test_a_skill_that_cannot_be_called_is_a_need_and_nothing_starts(app, step, said):
    save_skill(app.db, "send", sender("http://a.test"))
    save_skill(app.db, "wrap", using(call("use", "send", inputs={"n": 1})))
    save_skill(app.db, "ping", using(call("use", "pong")))
    save_skill(app.db, "pong", using(call("use", "ping")))
    for depth in range(limits.SKILL_NESTING + 1):
        save_skill(app.db, f"deep{depth}", using(call("use", f"deep{depth + 1}")))
    workflow = using(step, examples=[{}])
    (need,) = app.inventory.needs(workflow)
    assert (need.kind, need.steps) == ("skill", ["use"])
    with pytest.raises(BadInput, match=said):
        app.engine.start(workflow, {})
    assert app.engine.test(workflow, key="k").verdict == "failed"


def test_the_review_and_the_risk_see_a_skills_writes(app, chat):
    save_skill(app.db, "send", sender("http://pay.test/now"))
    save_skill(app.db, "wrap", using(call("use", "send", inputs={"n": 1})))
    chat.open(without_defaults(using(call("use", "wrap"), examples=[{"expect": {"x": 1}}]))).act("run_test")
    assert "POST http://pay.test/now (in send)" in chat.card("summary").writes
    assert risk(using(call("use", "wrap")), using(call("use", "wrap", 2))) == "high"
