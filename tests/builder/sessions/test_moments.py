import pytest

from builder.store.sessions import snapshot
from contract import limits
from tests.support.chat import retitle


@pytest.fixture
def long(chat, monkeypatch):
    monkeypatch.setattr(limits, "CARDS_A_PAGE", 3)
    chat.build().act("publish_workflow")
    for number in range(5):
        chat.edit(retitle(chat.draft.workflow.steps[0].id, f"Title {number}"))
    return chat


def moment_of(chat, **when):
    with chat.app.db.read() as connection:
        return snapshot(connection, chat.id, **when)


def newest(frames):
    return {(frame.kind, frame.kind == "card" and frame.card.kind): frame for frame in frames}


def test_paging_back_gives_every_card_once(long):
    pages = [moment_of(long)]
    while pages[0].since:
        pages.insert(0, moment_of(long, before=pages[0].since))
    shown = [frame for page in pages for frame in page.frames if frame.kind == "card" and frame.seq >= page.since]
    assert len(pages) > 3
    assert shown == [frame for frame in long.frames if frame.kind == "card"]


def test_the_moment_of_each_turn_holds_its_last_frame_its_whole_test_and_the_newest_of_each_kind(long):
    long.act("run_test")
    frames = long.frames
    for turn in range(frames[-1].turn + 1):
        so_far = [frame for frame in frames if frame.turn <= turn]
        found = moment_of(long, turn=turn)
        assert (found.frames[-1], found.last_turn) == (so_far[-1], frames[-1].turn)
        assert newest(found.frames) == newest(so_far)
        runs = [frame for frame in so_far if frame.kind == "run"]
        assert [f for f in found.frames if f.kind == "run"] == [f for f in runs if f.turn == runs[-1].turn]
    assert len(found.frames) < len(frames) / 2


def test_a_test_comes_with_the_canvas_that_it_was_of(long):
    tested, now = [frame.hash for frame in moment_of(long).frames if frame.kind == "canvas"]
    assert (tested, now) == (long.card("test_result").report.workflow_hash, long.canvas.hash)
