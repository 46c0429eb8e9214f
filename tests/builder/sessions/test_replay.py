import socket
import subprocess
import time
from pathlib import Path

import pytest

from builder.sessions import advance
from builder.sessions.recordings import dump_recording, load_recording, read_recording
from builder.sessions.replay import replay, update
from builder.sessions.viewing import viewing
from builder.store import workflows
from builder.store.schema import Conflict
from contract.actions import KeepDraft, SkipLearning
from contract.cards import NoticeCard
from contract.offers import LABELS
from contract.states import PcState
from tests.support.chat import big_orders
from tests.support.command import sayflow

KEPT = Path(__file__).parents[2] / "recordings"
STORY = KEPT / "build-and-publish.yaml"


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


def reworded(env, result):
    first = result.cards[0].model_copy(update={"text": "Fine, then"})
    return result.model_copy(update={"cards": [first, *result.cards[1:]]})


def asking(question):
    def ask(env, result):
        question(env)
        return result

    return ask


def test_other_wording_fails_at_its_turn_with_a_diff(recording, alter):
    alter(PcState.plan_approval, reworded)
    left = replay(recording)
    assert (left.turn, left.state) == (turn_in(recording, "plan_approval"), "plan_approval")
    assert "-    text: Approved plan 1\n+    text: Fine, then" in left.message


def test_other_wording_of_an_echo_fails_too(monkeypatch):
    monkeypatch.setitem(LABELS, "submit_requirements", "Plan it")
    assert replay(read_recording(KEPT / "example-given-in-the-form.yaml")).turn == 2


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
            update={"context": result.context.but(staged=staged.model_copy(update={"plan": plan}))}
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
        "The handler asked workspace.policy, which was not recorded.",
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
    files = [path for path in KEPT.glob("*.yaml") if path.stem != "must-fail"]
    with monkeypatch.context() as without:
        for module, name in ((socket, "socket"), (socket, "getaddrinfo"), (subprocess, "Popen"), (time, "time")):
            without.setattr(module, name, None)
        assert [replay(read_recording(file)) for file in files] == [None] * len(files)
    assert sayflow("replay", *files).code == 0
    assert not (tmp_path / "data").exists()


def test_an_update_of_an_unchanged_recording_is_that_recording():
    for path in KEPT.glob("*.yaml"):
        if path.stem != "must-fail":
            assert dump_recording(update(read_recording(path))) == path.read_text(encoding="utf-8")


def test_an_update_accepts_new_wording_and_changes_only_that_line(file, alter):
    alter(PcState.plan_approval, reworded)
    assert sayflow("replay", file).code == 1
    assert "updated" in sayflow("replay", file, "--update").out
    assert sayflow("replay", file).code == 0
    assert file.read_text("utf-8") == STORY.read_text("utf-8").replace("text: Approved plan 1", "text: Fine, then")


def test_an_update_may_read_the_workspace_again(recording, alter):
    alter(PcState.plan_approval, asking(lambda env: env.workspace.draft()))
    assert replay(recording) is not None
    assert replay(update(recording)) is None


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
    opened = viewing(load_recording(app.sessions.recording(chat.id), "it"))

    def shown(frames):
        return [frame.model_dump(exclude={"seq"}) for frame in frames if frame.kind in ("card", "canvas")]

    assert (shown(opened.frames), opened.divergence) == (shown(chat.frames), None)
    assert {len(frame.session.offers) for frame in opened.frames if frame.kind == "state"} == {0}
