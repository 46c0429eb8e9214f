import pytest

from contract.workflow.examples import Example
from contract.workflow.validate import validate
from tests.support.flows import branch, flow, for_each, get, output, step

SAID = "12 is too many."


def guard(value, **fields):
    refuse = step("fail", "refuse", message=f"{value} is too many.", after=["fork.yes"], **fields)
    return branch("fork", value, ">", 9), refuse


GUARDED = flow(*guard("{{ inputs.n }}"), output(after=["fork.else"], n="{{ inputs.n }}"), inputs=["n"])


def test_it_ends_the_run_in_its_own_words(run):
    failed = run(GUARDED, n=12)
    assert (failed.status, failed.fault.step, failed.fault.describe()) == ("failed", "refuse", SAID)
    assert run(GUARDED, n=1).outputs == {"n": 1}


def test_a_mistake_in_the_message_is_not_taken_for_the_message(run):
    fault = run(flow(step("fail", "f", message="{{ inputs.n.x }}"), output(after=[], a=1), inputs=["n"]), n=1).fault
    assert (fault.code, fault.field, fault.own_words()) == ("unknown_name", "message", None)


def test_it_needs_a_message_and_nothing_follows_it():
    faults = validate(flow(step("fail", "f", message=" "), output(a=1)))
    assert [fault.message for fault in faults] == [
        "Say why the run fails.",
        "Nothing can follow 'f', since it ends the run.",
    ]


def test_its_failure_can_be_handled(run):
    handled = output(after=["refuse.failed"], why="{{ refuse.error }}")
    assert run(flow(*guard("{{ inputs.n }}", on_error="branch"), handled, inputs=["n"]), n=12).outputs == {"why": SAID}


def test_in_a_for_each_it_fails_the_item(run):
    def each(**fields):
        loop = for_each("each", [1, 12], *guard("{{ each.item }}"), collect="{{ each.item }}", **fields)
        return run(flow(loop, output(each="{{ each }}")))

    assert each().fault.message == SAID
    assert each(on_item_error="skip").outputs["each"] == {"results": [1], "errors": [f"{SAID} (Item 2 of 2.)"]}


@pytest.mark.parametrize(
    ("n", "example", "verdict"),
    [
        (12, {"fails": "too many"}, "passed"),
        (12, {"fails": "too few"}, "failed"),
        (1, {"fails": "too many"}, "failed"),
        ("x", {"fails": "x"}, "failed"),  # another step's fault
        (12, {"expect": {"n": 12}}, "failed"),
        (12, {}, "failed"),
        (12, {"generated": True}, "ran"),
    ],
)
def test_an_example_can_expect_it(engine, n, example, verdict):
    assert engine.tester.rehearse(GUARDED, Example(inputs={"n": n}, **example)).verdict == verdict


def test_a_failure_that_hangs_on_a_simulated_reply_is_not_judged(engine):
    asked = get("ask", "https://shop.example/n", method="POST")
    workflow = flow(asked, *guard("{{ ask.status }}"), output(after=["fork.else"], n=1))
    assert engine.tester.rehearse(workflow, Example(fails="too many")).verdict == "unknown"
