import threading
from dataclasses import replace
from itertools import groupby

import pytest

from builder.llm.interface import ModelRequest, StreamStart, TextDelta, Usage, user
from builder.llm.loop import TurnLimitExceeded, converse
from builder.llm.model import Model
from builder.llm.scripted import HANG, ScriptedProvider, calls
from builder.llm.tools import Tool, ToolFailed
from builder.progress import ProgressMonitor
from contract import limits
from contract.errors import Stopped, Unavailable

GO = ModelRequest(messages=[user("Go")])
NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
DOUBLE = Tool("double", "Doubles.", NUMBER, lambda arguments: arguments["n"] * 2)
CALL = calls(("double", {"n": 1}))


def results(request):
    return [message for message in request.messages if message.role == "tool"]


def test_each_reply_streams_and_tokens_are_summed():
    events = []
    model = Model(ScriptedProvider(CALL, "It is two."))
    talk = converse(model, GO, tools=[DOUBLE], listen=events.append)
    names = " ".join(name for name, _ in groupby(type(event).__name__ for event in events))
    assert names == "StreamStart ToolCall StreamEnd StreamStart TextDelta StreamEnd"
    assert (talk.text, model.replies, model.used) == ("It is two.", 2, Usage(20, 10))


def test_calls_run_at_once_and_results_keep_their_order():
    second_ran = threading.Event()
    tools = [Tool("slow", "", {}, lambda _: second_ran.wait(10)), Tool("quick", "", {}, lambda _: second_ran.set())]
    provider = ScriptedProvider(calls(("slow", {}), ("quick", "")), "Done")
    converse(Model(provider), GO, tools=tools)
    assert [(m.call_id, m.text) for m in results(provider.requests[1])] == [("call_0", "true"), ("call_1", "null")]


def test_writes_run_one_by_one_and_none_starts_after_stop():
    monitor, ran = ProgressMonitor(), []

    def write(arguments):
        ran.append(threading.current_thread())
        monitor.stopped.set()

    provider = ScriptedProvider(calls(("send", {}), ("send", {})))
    with pytest.raises(Stopped):
        converse(Model(provider), GO, tools=[Tool("send", "", {}, write, writes=True)], monitor=monitor)
    assert ran == [threading.current_thread()]


def test_no_call_of_a_cut_reply_runs_even_a_whole_one():
    ran = []
    provider = ScriptedProvider(calls(("note", {"n": 1}), ("note", '{"n": 2'), stop="length"), "Sorry.")
    converse(Model(provider), GO, tools=[Tool("note", "", {}, ran.append)])
    assert ran == []
    assert [(m.failed, "cut off" in m.text) for m in results(provider.requests[1])] == [(True, True)] * 2


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("triple", {}), "no tool named 'triple'. The tools are: double, broken"),
        (("double", {"n": "x"}), "n: 'x' is not of type 'integer'"),
        (("double", "{n:"), "JSON is broken"),
        (("broken", "[1]"), "not of type 'object'"),
        (("broken", {}), "The page is gone."),
    ],
)
def test_a_bad_call_goes_back_to_the_model(call, told):
    def broken(_):
        raise ToolFailed("The page is gone.")

    provider = ScriptedProvider(calls(call), "Sorry.")
    converse(Model(provider), GO, tools=[DOUBLE, Tool("broken", "", {}, broken)])
    (result,) = results(provider.requests[1])
    assert result.failed and told in result.text


def test_a_bug_in_a_tool_is_not_hidden_from_the_caller():
    with pytest.raises(ZeroDivisionError):
        converse(Model(ScriptedProvider(CALL)), GO, tools=[replace(DOUBLE, run=lambda _: 1 / 0)])


@pytest.mark.parametrize("stall", [[HANG], [StreamStart(), TextDelta("Half"), HANG]])
def test_stop_interrupts_a_stream(stop_when, stall):
    provider = ScriptedProvider(stall)
    with pytest.raises(Stopped):
        converse(Model(provider), GO, monitor=stop_when(provider.hanging))


def test_stop_does_not_wait_for_a_tool_that_only_reads(stop_when):
    began, released, ended = threading.Event(), threading.Event(), threading.Event()
    slow = replace(DOUBLE, run=lambda _: [began.set(), released.wait(30), ended.set()])
    with pytest.raises(Stopped):
        converse(Model(ScriptedProvider(CALL)), GO, tools=[slow], monitor=stop_when(began))
    assert not ended.is_set()
    released.set()


def test_a_review_can_follow_up_an_answer():
    def review(talk):
        return [*talk.messages, user("Check it.")] if talk.text == "Draft" else []

    assert converse(Model(ScriptedProvider("Draft", "Checked")), GO, review=review).text == "Checked"


def test_a_model_that_never_finishes_runs_out_of_turns():
    model = Model(ScriptedProvider(then=CALL))
    with pytest.raises(TurnLimitExceeded, match="3 turns"):
        converse(model, GO, tools=[DOUBLE], max_turns=3)
    assert (model.replies, model.used) == (3, Usage(30, 15))


def test_an_endless_reply_is_refused():
    endless = [StreamStart(), *[TextDelta("a" * limits.MODEL_REPLY_CHARACTERS)] * 2, HANG]
    with pytest.raises(Unavailable, match="more than the limit"):
        converse(Model(ScriptedProvider(endless)), GO)


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>Hm.</think>\n\nYes.", "Yes."),
        ("Hm.\n</think>\nYes.", "Yes."),
        ("Write <think> and </think> around it.", "Write <think> and </think> around it."),
    ],
)
def test_reasoning_is_no_part_of_a_text_answer(written, answer):
    assert converse(Model(ScriptedProvider(written)), GO).text == answer
