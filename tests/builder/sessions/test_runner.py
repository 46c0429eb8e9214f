from threading import Event

import pytest

from builder.app import App
from builder.sessions import transactions
from builder.sessions.advance import advance
from builder.store import sessions
from contract.errors import Stopped, Unavailable
from tests.support.chat import EXAMPLE, GOAL, Chat, fetching, stored
from tests.support.walking import SlowChat
from tests.support.web_service import WebService


def test_stop_ends_a_test_that_hangs_and_its_late_result_is_fenced_out(chat):
    asked, release = Event(), Event()

    def slow(request):
        asked.set()
        release.wait(30)
        return {"json": {}}

    with WebService({"GET /slow": slow}) as service:
        chat.open(fetching(f"{service.url}/slow")).send("run_test")
        assert asked.wait(30)
        late = chat.app.sessions.scheduler.threads[chat.id]
        assert list(chat.offers) == ["stop"]
        assert chat.submit({"id": "halt", "version": 0, "action": {"kind": "stop"}}).kind == "accepted"
        frames = chat.settle().frames
        release.set()
        late.join(30)
    assert chat.state == "execution"
    assert chat.frames == frames
    assert chat.cards("test_result") == []


def test_a_result_worked_out_before_a_stop_cannot_commit_after_it(app):
    chat = SlowChat(app)
    chat.act("send_goal", goal=GOAL).send("submit_requirements", examples=[EXAMPLE])
    standing = chat.standing
    with app.db.read() as connection:
        turn = sessions.turn(connection, chat.id, standing.pending_turn)
    done = advance(None, turn, standing.session, standing.ctx)

    before = stored(chat.act("stop").app)
    with pytest.raises(Stopped), app.db.write() as connection:
        transactions.commit(connection, standing, turn, done, [])
    assert stored(app) == before


@pytest.mark.parametrize("turns_done", range(3))
def test_a_restart_after_any_turn_finishes_the_work(app, turns_done):
    chat = SlowChat(app).plan()
    chat.send("approve_plan")
    for _ in range(turns_done):
        chat.step()
    app.engine.owners.close()

    with App(app.settings) as restarted:
        restarted.recover()
        again = Chat(restarted, session_id=chat.id).settle()
        assert (again.state, again.draft.revision, len(again.cards("test_result"))) == ("review", 1, 1)
        assert again.canvas.draft == again.draft.workflow


def refuse_writes(app, table, when="true"):
    """Make the real database turn down a write, as a full disk would."""
    with app.db.write() as connection:
        action = "BEGIN SELECT abs(-1 << 63); END"
        if app.db.is_shared:
            action = "EXECUTE FUNCTION broken()"
            connection.exec_driver_sql(
                "CREATE FUNCTION broken() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql"
            )
        connection.exec_driver_sql(
            f"CREATE TRIGGER broken BEFORE INSERT ON {table} FOR EACH ROW WHEN ({when}) {action}"
        )


def allow_writes(app):
    with app.db.write() as connection:
        connection.exec_driver_sql("DROP FUNCTION broken CASCADE" if app.db.is_shared else "DROP TRIGGER broken")


def test_a_result_commits_whole_or_not_at_all(app):
    chat = SlowChat(app).plan()
    chat.send("approve_plan")
    before = stored(app)
    refuse_writes(app, "frames")  # the last write of a result
    with pytest.raises(Unavailable):
        chat.step()
    assert stored(app) == before

    allow_writes(app)
    assert chat.settle().state == "review"


def test_a_turn_that_is_picked_up_again_finds_its_test_run(app):
    with WebService({"GET /price": {"json": {}}}) as service:
        chat = SlowChat(app).open(fetching(f"{service.url}/price"))
        chat.send("run_test")
        chat.step()
        refuse_writes(app, "frames", "substr(NEW.kind, 1, 4) = 'card'")
        with pytest.raises(Unavailable):
            chat.step()
        allow_writes(app)
        assert chat.settle().card("summary").verdict == "passed"
    assert len(service.requests) == 1


def test_a_result_that_cannot_be_saved_is_reported_and_can_be_stopped(chat):
    chat.plan()
    refuse_writes(chat.app, "revisions")
    chat.send("approve_plan")
    with pytest.raises(Unavailable, match="could not be saved"):
        chat.settle()
    allow_writes(chat.app)
    assert chat.act("stop").act("approve_plan").state == "review"


def test_a_follower_gets_every_frame_once_whenever_it_joins(chat):
    chat.plan()
    with chat.app.sessions.follow(chat.id, after=3) as feed:
        chat.act("approve_plan")
        got = feed.next(0) + feed.next(0)
    assert [frame for frame in got if hasattr(frame, "seq")] == chat.frames[3:]
