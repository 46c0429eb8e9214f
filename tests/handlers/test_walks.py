import logging
import os
import sqlite3
import subprocess
import sys
from collections import deque
from contextlib import ExitStack, closing

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from builder.sessions.views import ACTIONS
from contract.machine import PLANNED, edges
from contract.workspace import Policy
from tests.support.chat import BIG_EXAMPLE, BIG_GOAL, big_orders, stored
from tests.support.planning import with_model
from tests.support.publishing import multiplier
from tests.support.scripted import disconnect
from tests.support.walking import BAD_INPUT, SAMPLE, WRONG, SlowChat, repertoire

PLANNING = ("initial_plan", "impact_analysis")


def situation(chat):
    """What decides where an action leads; a walk goes on only from a situation that is new."""
    standing, draft = chat.standing, chat.draft
    staged, steps = standing.ctx.staged, str(draft.workflow.steps)
    return (
        standing.session.state,
        standing.pending_turn is not None,
        staged and (staged.purpose, staged.base == draft.revision),
        staged and staged.confirmed if standing.session.state in PLANNING else None,
        standing.session.return_state if standing.session.state in (*PLANNING, *PLANNED) else None,
        standing.ctx.checkpoint is not None,
        standing.ctx.plan.request if standing.pending_turn else None,
        "Zorp" in standing.ctx.plan.brief.goal,
        standing.ctx.publish.waiver,
        any(example.inputs == BAD_INPUT["inputs"] for example in draft.workflow.examples),
        standing.ctx.proof and standing.ctx.proof.verdict,
        (bool(draft.workflow.examples), "amuont" in steps, "250" in steps) if draft.workflow.steps else None,
    )


def options(chat):
    if chat.view.busy:
        return [(None, {}), ("stop", {})]
    ways = repertoire(chat.draft.revision)
    own = [(action, fields) for action in chat.offers for fields in ways.get(action, [{}])]
    own += [("refresh_draft", {"undone": undone}) for undone in (False, True)]
    return [*own, ("interrupt", {}), *([("elsewhere", {})] if chat.standing.ctx.staged else [])]


def rare_edges(app):
    """Those that the search would meet only if it told many more situations apart."""

    def last(chat, action, **fields):
        assert chat.send(action, **fields).kind == "accepted"
        return chat.step()

    def refreshed(chat):
        chat.edit_elsewhere(undone=True)
        app.sessions.refresh(chat.id, timeout=0)
        return chat.step()

    def reverted(request):
        chat = SlowChat(app).build(BIG_GOAL, BIG_EXAMPLE)
        if request == "Zorp the blips":  # from a draft with steps, so that it rests in `execution`
            chat.act("say", text="Make it 120, not 100").act("approve_plan")
        return chat.act("revert").act("retry_after_revert", request=request)

    step = {"op": "add", "step": big_orders()["steps"][0]}
    choosing = SlowChat(app).build(BIG_GOAL, BIG_EXAMPLE).act("revert")
    choosing.send("retry_after_revert"), choosing.step(), choosing.step(), choosing.act("stop")
    template = SlowChat(app).open(big_orders() | {"sample_addresses": [SAMPLE]}).act("run_test")
    first, second = (SlowChat(app).open(multiplier(by)).act("run_test").act("keep_draft") for by in (2, 3))
    first.act("accept_learning")
    from_nowhere = {"revision": 9, "examples": [BIG_EXAMPLE]}
    with_model(app)
    fixing = SlowChat(app).open(big_orders("amuont"))
    found_first = last(fixing, "fix") and fixing.step()
    disconnect(app)
    return {
        found_first,
        last(SlowChat(app).open(big_orders(examples=[])).act("run_test"), "provide_testdata", **from_nowhere),
        last(second, "accept_learning", name="multiply"),
        refreshed(SlowChat(app).open(big_orders(examples=[WRONG])).act("run_test")),
        last(template, "set_address", sample=SAMPLE, url="https://mine.test"),
        last(SlowChat(app).act("send_goal", goal=BIG_GOAL), "edit_draft", revision=0, ops=[step]),
        last(reverted("Zorp them"), "redo"),
        last(SlowChat(app).edit([step]).act("revert").act("retry_after_revert").act("say", text="Never mind"), "redo"),
        last(reverted("Zorp the blips"), "redo"),
        last(reverted(None), "redo"),
        last(choosing, "redo"),
    }


def test_generated_walks_take_every_edge_through_the_real_handlers(app, caplog):
    """Breadth first. The database is copied at each new situation, so that a walk can fork there."""
    every_edge = {(edge.source, edge.action, edge.dest) for edge in edges()}
    emptied = SlowChat(app).open(big_orders()).act("restore", revision=0)  # so that there is a revision to restore
    chat, taken, seen = SlowChat(app, emptied.view.workflow_id), rare_edges(app), set()

    def worth_taking(state, action):
        action = "stop" if action == "interrupt" else action
        leads_nowhere_new = action in (
            "say",
            "restore",
            "edit_draft",
            "fix",
            "discard",
            "skip_learning",
            "refresh_draft",
        ) or (action == "stop" and state not in PLANNED)
        return not leads_nowhere_new or any(edge[:2] == (state, action) for edge in every_edge - taken)

    with closing(sqlite3.connect(app.db.path)) as database, ExitStack() as copies:

        def fork():
            copy = copies.enter_context(closing(sqlite3.connect(":memory:")))
            database.backup(copy)
            return copy, chat.state, options(chat)

        forks = deque([fork()])
        while forks and taken != every_edge:
            copy, state, choices = forks.popleft()
            for action, fields in (choice for choice in choices if worth_taking(state, choice[0])):
                copy.backup(database)
                if action == "elsewhere":
                    chat.edit_elsewhere()
                elif action == "refresh_draft":
                    chat.edit_elsewhere(**fields)
                    app.sessions.refresh(chat.id, timeout=0)
                    taken.add(chat.step())
                    continue
                elif action == "interrupt":
                    assert (chat.send("say", text="Hm").kind, chat.send("stop").kind) == ("accepted", "accepted")
                    taken.add(chat.step())
                else:
                    assert action is None or chat.send(action, **fields).kind == "accepted"
                    taken.add(chat.step())
                if (here := situation(chat)) not in seen:
                    seen.add(here)
                    forks.append(fork())
    assert not every_edge - taken, [" ".join(edge) for edge in every_edge - taken]
    assert [record.exc_text for record in caplog.records if record.levelno >= logging.ERROR] == []


def test_random_actions_never_crash_and_replay_the_same_elsewhere(app, caplog, tmp_path):
    files = []

    @settings(max_examples=10, phases=[Phase.generate])
    @given(st.randoms(use_true_random=True))
    def walk(rng):
        files.append(tmp_path / f"{len(files)}.yaml")
        files[-1].write_bytes(random_session(app, rng).encode())
        assert [record.exc_text for record in caplog.records if record.levelno >= logging.ERROR] == []

    walk()
    for zone, seed in (("Pacific/Kiritimati", "1"), ("America/St_Johns", "2")):
        command = [sys.executable, "-m", "builder.cli", "replay", *files]
        elsewhere = {**os.environ, "TZ": zone, "PYTHONHASHSEED": seed}
        done = subprocess.run(command, env=elsewhere, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stdout.count(": the same")) == (0, len(files)), done.stdout


def random_session(app, rng):
    """Its recording. On the way, an action that is refused must change nothing."""
    app.workspace.set_policy(
        Policy(learning=rng.choice(["ask", "automatic", "disabled"]), auto_repair=rng.random() < 0.5)
    )
    chat = SlowChat(app)
    for _ in range(25):
        offered = list(chat.offers)
        action = rng.choice(offered[:2] if rng.random() < 0.5 else offered if rng.random() < 0.7 else list(ACTIONS))
        message = chat.message(action, **rng.choice(repertoire(chat.draft.revision).get(action, [{}])))
        stale = action not in ("stop", "edit_draft") and rng.random() < 0.05
        message["version"] -= stale
        before = stored(app) if stale or action not in offered else None
        assert chat.submit(message).kind == ("accepted" if before is None else "refused")
        assert before is None or stored(app) == before
        while chat.view.busy and rng.random() < 0.9:
            chat.step()

    assert [frame.seq for frame in chat.frames] == list(range(1, len(chat.frames) + 1))
    return app.sessions.recording(chat.id)
