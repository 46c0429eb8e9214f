import socket
import subprocess
import time
from pathlib import Path

import pytest

from builder.sessions import advance
from builder.sessions.recording_frames import open_recording
from builder.sessions.recordings import dump_recording, load_recording, read_recording
from builder.sessions.replay import replay, update
from builder.store import workflows
from builder.store.base import Conflict
from contract.actions import KeepDraft, SkipLearning
from contract.cards import NoticeCard, PlannedStep
from contract.machine import LABELS
from contract.planning import Coverage
from contract.shape import Shape, replace
from contract.states import PcState
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.ops import FieldChange
from tests.support.chat import big_orders
from tests.support.command import sayflow

KEPT = Path(__file__).parents[2] / "recordings"
STORY = KEPT / "build-and-publish.yaml"
WHOLE = [path for path in sorted(KEPT.rglob("*.yaml")) if path.stem != "must-fail"]
RELEASED = KEPT.parent / "released" / "0.1.0" / "session.recording"
NOT_SAYFLOWS = {
    "StepResult": ("context", "then"),
    "FormCard": ("goal", "requirements", "answers"),
    "Question": ("choices",),
    "PlanCard": ("title", "assumptions", "left_out"),
    "SummaryCard": ("title",),
    "OpenedCard": ("title",),
    "ExampleResult": ("name",),
    "PublishCard": ("waiver",),
    "PublishVersion": ("waiver",),
    "Parameter": ("said", "value"),
}


@pytest.fixture
def recording():
    return read_recording(STORY)


@pytest.fixture
def file(tmp_path):
    copy = tmp_path / "story.yaml"
    copy.write_bytes(STORY.read_bytes())
    return copy


@pytest.fixture
def alter(monkeypatch):
    """Changes what the handler of a state does, given its env and its usual result."""

    def change(state, how):
        usual = advance.HANDLERS[state]
        monkeypatch.setitem(advance.HANDLERS, state, lambda env, *rest: how(env, usual(env, *rest)))

    return change


def turn_in(recording, state):
    """The number of the first turn that is taken in this state."""
    return next(recorded.turn.number + 1 for recorded in recording.turns if recorded.outcome.state == state)


def setting(**changes):
    return lambda env, result: result.model_copy(update=changes)


def by_another(env, result):
    first = result.cards[0].model_copy(update={"actor": "another"})
    return result.model_copy(update={"cards": [first, *result.cards[1:]]})


def reworded(value):
    """Finds sentences by their spaces, not by their marks, so that a field with no mark fails the test."""
    if isinstance(value, list):
        return [reworded(item) for item in value]
    if isinstance(value, str):
        return value.upper() if " " in value else value
    if not isinstance(value, Shape) or isinstance(value, Workflow | Example | FieldChange | PlannedStep | Coverage):
        return value
    own = {name: reworded(item) for name, item in value if name not in NOT_SAYFLOWS.get(type(value).__name__, ())}
    return value.model_copy(update=own)


def asking(question):
    def ask(env, result):
        question(env)
        return result

    return ask


def test_another_fact_on_a_card_fails_at_its_turn_with_a_diff(recording, alter):
    alter(PcState.plan_approval, by_another)
    left = replay(recording)
    assert (left.turn, left.state) == (turn_in(recording, "plan_approval"), "plan_approval")
    assert "-    actor: tester\n+    actor: another" in left.message


@pytest.mark.parametrize("path", [*WHOLE, RELEASED], ids=lambda path: path.name)
def test_a_recording_replays_with_every_sentence_of_the_handlers_reworded(path, alter, monkeypatch):
    monkeypatch.setitem(LABELS, "submit_requirements", "Plan it")
    recording = read_recording(path)
    for state in PcState:
        alter(state, lambda env, result: reworded(result))
    assert replay(recording) is None


def test_the_words_of_the_user_are_facts(file):
    before, found, after = file.read_text("utf-8").partition("- kind: user\n          text: ")
    assert found
    assert replay(load_recording(f"{before}{found}Now {after}", "it")).turn == 1


@pytest.mark.parametrize("made_now", [True, False])
def test_an_answer_is_not_given_to_another_question(app, chat, made_now):
    text = app.sessions.recording(chat.build().id) if made_now else RELEASED.read_text("utf-8")
    recording = load_recording(text, "it")
    first = recording.turns[0]
    turn = first.turn.model_copy(update={"action": first.turn.action.model_copy(update={"goal": "Do another thing"})})
    left = replay(recording.model_copy(update={"turns": [first.model_copy(update={"turn": turn})]}))
    assert left.message.startswith("The handler now asks planner.analyse with other arguments")


def test_another_move_fails_at_its_turn(recording, alter):
    alter(PcState.governance_feedback, setting(move="finished"))
    left = replay(recording)
    assert left.turn == turn_in(recording, "governance_feedback")
    assert "-state: await_learning\n+state: complete" in left.message


def test_going_on_where_it_used_to_wait_fails_at_that_turn(recording, alter):
    alter(PcState.test_and_repair, setting(then=KeepDraft()))
    left = replay(recording)
    assert left.turn == turn_in(recording, "test_and_repair")
    assert left.message == "The session used to wait for the user, and would now go on with keep_draft."


def test_another_graph_fails_although_the_cards_are_the_same(recording, alter):
    def renamed(env, result):
        staged = result.context.staged
        plan = staged.plan.model_copy(update={"workflow": staged.plan.workflow.model_copy(update={"title": "Other"})})
        return result.model_copy(
            update={"context": replace(result.context, staged=staged.model_copy(update={"plan": plan}))}
        )

    alter(PcState.initial_plan, renamed)
    left = replay(recording)
    assert left.turn == turn_in(recording, "initial_plan")
    assert "difference in the graph" in left.message


def test_one_changed_answer_fails_at_its_turn():
    recording = read_recording(KEPT / "must-fail.yaml")
    assert replay(recording).turn == turn_in(recording, "test_and_repair")


def test_true_is_not_one(app, chat):
    chat.open(big_orders()).act("run_test")
    before, found, after = app.sessions.recording(chat.id).rpartition("                  - id: 1\n")
    assert replay(load_recording(before + found.replace("1", "true") + after, "it")).turn == 3


def test_an_ask_that_was_not_recorded_fails(recording, alter):
    alter(PcState.plan_approval, asking(lambda env: env.workspace.policy()))
    left = replay(recording)
    assert (left.state, left.message) == (
        "plan_approval",
        "The handler now asks workspace.policy, and that answer was never recorded.",
    )


def test_an_unused_answer_fails_and_an_update_drops_it(recording):
    first = recording.turns[0]
    padded = first.model_copy(update={"asks": first.asks * 2})
    spoiled = recording.model_copy(update={"turns": [padded, *recording.turns[1:]]})
    assert replay(spoiled).message == "The recorded answer of planner.analyse was never asked for."
    assert update(spoiled) == recording


def test_a_turn_whose_result_could_not_be_saved_replays(app, chat, monkeypatch):
    def conflict(*_):
        raise Conflict

    monkeypatch.setattr(workflows, "save_draft", conflict)
    assert chat.open(big_orders()).card("error")
    recording = load_recording(app.sessions.recording(chat.id), "it")
    assert (replay(recording), update(recording)) == (None, recording)


def test_a_replay_needs_no_network_process_clock_or_data_folder(tmp_path, monkeypatch):
    with monkeypatch.context() as without:
        for module, name in ((socket, "socket"), (socket, "getaddrinfo"), (subprocess, "Popen"), (time, "time")):
            without.setattr(module, name, None)
        assert [replay(read_recording(file)) for file in WHOLE] == [None] * len(WHOLE)
    assert sayflow("replay", *WHOLE).code == 0
    assert not (tmp_path / "data").exists()


def test_an_update_of_an_unchanged_recording_is_that_recording(app, chat):
    text = app.sessions.recording(chat.build().act("revert").act("redo").id)
    assert dump_recording(update(load_recording(text, "it"))) == text


def test_an_update_accepts_a_new_fact_and_changes_only_that_line(file, alter):
    alter(PcState.plan_approval, by_another)
    assert sayflow("replay", file).code == 1
    assert "updated" in sayflow("replay", file, "--update").out
    assert sayflow("replay", file).code == 0
    lines = zip(STORY.read_text("utf-8").splitlines(), file.read_text("utf-8").splitlines(), strict=True)
    assert [now.strip() for then, now in lines if then != now] == ["actor: another"]


@pytest.mark.parametrize("state", [PcState.capability_check, PcState.plan_approval])
def test_a_handler_may_read_the_draft_more_often_than_was_recorded(recording, alter, state):
    alter(state, asking(lambda env: env.workspace.draft()))
    assert replay(recording) is None


def test_an_update_follows_turns_that_are_no_longer_taken(app, chat, alter):
    recording = load_recording(app.sessions.recording(chat.build().id), "it")
    alter(PcState.plan_approval, setting(then=None, cards=[NoticeCard(text="Built.")]))
    updated = update(recording)
    assert (len(updated.turns), updated.turns[-1].outcome.state) == (len(recording.turns) - 2, "execution")
    assert replay(updated) is None


def test_an_update_says_when_an_answer_was_never_recorded_and_writes_nothing(file, alter):
    alter(PcState.plan_approval, asking(lambda env: env.workspace.policy()))
    done = sayflow("replay", file, "--update")
    assert (done.code, file.read_bytes()) == (1, STORY.read_bytes())
    assert "in plan_approval. The handler now asks workspace.policy, and that answer was never recorded" in done.out


def test_an_update_does_not_read_back_a_draft_that_is_no_longer_saved(recording, alter):
    alter(PcState.plan_approval, setting(effects=[]))
    approval = turn_in(recording, "plan_approval")
    left = update(recording)
    assert left.turn == approval + 1
    assert left.message.startswith(f"Turn {approval} now saves something else")


def test_an_update_adds_a_turn_that_is_now_taken_if_it_needs_no_answer(app, chat, alter):
    recording = load_recording(app.sessions.recording(chat.build().act("keep_draft").id), "it")
    alter(PcState.governance_feedback, setting(then=SkipLearning()))
    updated = update(recording)
    assert (len(updated.turns), updated.turns[-1].outcome.state) == (len(recording.turns) + 1, "complete")
    assert replay(updated) is None


def test_a_bad_file_does_not_hide_the_others(tmp_path):
    done = sayflow("replay", tmp_path / "absent.yaml", STORY, KEPT / "must-fail.yaml", "--json")
    assert (done.code, [file["ok"] for file in done.json["files"]]) == (1, [False, True, False])
    assert [(left["turn"], left["state"]) for left in done.json["divergences"]] == [(3, "test_and_repair")]


def test_an_opened_recording_shows_the_cards_and_canvases_of_its_session(app, chat):
    chat.build().act("revert").act("redo")
    opened = open_recording(load_recording(app.sessions.recording(chat.id), "it"))

    def shown(frames):
        return [frame.model_dump(exclude={"seq"}) for frame in frames if frame.kind in ("card", "canvas")]

    assert (shown(opened.frames), opened.divergence) == (shown(chat.frames), None)
    assert {len(frame.session.offers) for frame in opened.frames if frame.kind == "state"} == {0}
