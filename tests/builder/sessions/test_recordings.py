import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder.files import validation_errors
from builder.sessions.recording_frames import open_recording
from builder.sessions.recordings import dump_recording, load_recording, read_recording
from builder.sessions.replay import replay
from contract import errors, limits
from contract.errors import BadInput
from contract.recording import Recording
from contract.shape import without_defaults
from contract.states import PcState
from tests.support.chat import GOAL, big_orders

KEPT = Path(__file__).parents[2] / "recordings"
MARKER = "marker-0f3a-not-for-sharing"


@pytest.fixture(scope="module")
def text():
    return (KEPT / "must-fail.yaml").read_text(encoding="utf-8")


def test_the_kept_recordings_pass_through_every_state():
    recordings = [read_recording(path) for path in KEPT.glob("*.yaml") if path.stem != "must-fail"]
    reached = {turn.outcome.state for recording in recordings for turn in recording.turns if turn.outcome}
    assert reached == set(PcState)


def test_it_says_what_it_holds_and_writes_each_workflow_once_without_defaults(app, chat):
    text = app.sessions.recording(chat.build().id)
    assert "your own data" in text.partition("sayflow_recording")[0]
    assert text.count("\n    steps:\n") == 1 < text.count("workflow: $")
    assert "orders: |-\n" in text
    assert "skip:" not in text
    assert dump_recording(load_recording(text, "it")) == text


def test_it_holds_the_draft_that_the_session_began_with(app, chat):
    draft = chat.open(big_orders()).draft
    assert load_recording(app.sessions.recording(chat.beside().id), "it").start == draft


@pytest.mark.parametrize("saved", ["before", "after"])
def test_a_secret_is_left_out_whenever_it_was_saved(app, chat, saved):
    if saved == "before":
        app.secrets.set("crm", MARKER)
    chat.submit({**chat.message("send_goal", goal=f"{GOAL}. My key is {MARKER}"), "send_key": True})
    chat.settle()
    app.secrets.set("crm", MARKER)
    text = app.sessions.recording(chat.id)
    assert MARKER not in text
    assert "[secret crm]" in text
    assert load_recording(text, "it").turns


def test_long_data_is_written_once(app, chat):
    rows = [{"id": number, "amount": 1000 + number} for number in range(50)]
    chat.open(big_orders(examples=[{"inputs": {"orders": rows}, "expect": {"big": rows}}]))
    sizes = [app.sessions.recording(chat.act("run_test").id).count("amount: 1049") for _ in range(2)]
    assert sizes[0] == sizes[1]
    assert replay(load_recording(app.sessions.recording(chat.id), "it")) is None


VALUES = st.recursive(
    st.sampled_from(["$", "$$", "$data-1", "$untitled/1", "x" * 500, "no", "1e3", " a\n b \n", 1, 1.0, True, None]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["workflow", "inputs", "name", "end"]), inner),
    max_leaves=8,
)


@settings(max_examples=100)
@given(VALUES)
def test_data_that_looks_like_a_reference_or_a_workflow_comes_back_as_it_was(value):
    turn = {"number": 1, "actor": "a", "action": {"kind": "stop"}}
    asks = [{"port": "a.b", "question": "", "answer": {"workflow": value, "inputs": value}}]
    session = {"id": "s", "workflow_id": "w"}
    recording = Recording(sayflow_recording=1, session=session, turns=[{"turn": turn, "asks": asks}])
    assert load_recording(dump_recording(recording), "it").model_dump_json() == recording.model_dump_json()


def test_a_file_that_is_cut_anywhere_is_refused(text):
    for length in range(text.index("session:"), len(text) - 1, 37):
        with pytest.raises(BadInput, match=r"it, line \d+: the recording is cut off"):
            load_recording(text[:length], "it")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("sayflow_recording: 1", "sayflow_recording: 2", "a newer Sayflow wrote this, in format 2"),
        ("sayflow_recording: 1", "sayflow_recording: true", "the number of the format"),
        ("state: review", "state: reveiw", "at turns[2].outcome.state"),
        ("actor: tester", "acter: tester", "'acter' is not a known key"),
        ("number: 2", "number: 3", "turn 2 should come here"),
        ("workflow: $big-orders/1", "workflow: $big-orders/7", "$big-orders/7 is not listed"),
        ("kind: table", "kind: tabel", "there is no kind 'tabel'"),
        ("      actor: tester", "\tactor: tester", "tab"),
    ],
)
def test_a_hand_edit_gets_its_line_and_cause(text, old, new, cause):
    edited = text.replace(old, new, 1)
    with pytest.raises(BadInput) as refused:
        load_recording(edited, "it")
    line = text.count("\n", 0, text.index(old)) + 1
    assert f"it, line {line}" in str(refused.value)
    assert cause in str(refused.value)


def test_references_cannot_grow_past_the_limit(text, monkeypatch):
    monkeypatch.setattr(limits, "RECORDING_BYTES", 1000)
    with pytest.raises(BadInput, match="passes the limit"):
        load_recording(text, "it")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_is_the_same(tmp_path, encoding):
    original = KEPT / "build-and-publish.yaml"
    (tmp_path / "saved.yaml").write_text(original.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert read_recording(tmp_path / "saved.yaml") == read_recording(original)


def test_the_size_limit_is_of_each_turn_and_the_count_of_values_is_of_all(app, chat, monkeypatch):
    """Every turn names the draft, so a long session with a large example would otherwise never open."""
    text = app.sessions.recording(chat.build().id)
    recording = load_recording(text, "it")
    monkeypatch.setattr(
        limits, "RECORDING_BYTES", max(len(json.dumps(without_defaults(turn))) for turn in recording.turns)
    )
    assert load_recording(text, "it") == recording
    monkeypatch.setattr(limits, "RECORDING_VALUES", 1000)
    with pytest.raises(BadInput, match="limit of 1,000 values"):
        load_recording(text, "it")


def test_the_page_is_not_sent_a_large_example_with_every_frame(app, chat):
    example = {"inputs": {"notes": "word " * 100_000}}
    session = chat.open({"inputs": {"notes": {}}, "examples": [example]})
    viewed = open_recording(load_recording(app.sessions.recording(session.id), "it"))
    assert viewed.divergence is None
    assert len(shown := viewed.model_dump_json()) < 100_000
    assert "[500,000 characters, too large to show here]" in shown


def test_countless_mistakes_are_counted_and_not_listed(text, monkeypatch):
    for module in (validation_errors, errors):
        monkeypatch.setattr(module, "MOST_CAUSES_READ", 2)
    with pytest.raises(BadInput, match="it: 3 of its values have the wrong form"):
        load_recording(text.replace("\nend: true", "\na: 1\nb: 1\nc: 1\nend: true"), "it")
