from datetime import timedelta

import pytest
from sqlalchemy import func, select

from builder.maintenance import pruning
from builder.store import audit_log, seen_items, tables
from builder.store.base import now
from builder.store.tables import run_files, run_steps, runs
from contract.workflow.definition import Workflow
from contract.workspace import Retention
from tests.support.command import sayflow
from tests.support.publishing import multiplier, publish

FLOW = Workflow.model_validate(multiplier())
LONG_AGO = now() - timedelta(days=40)


def run(app, run_id, ended=LONG_AGO, started=LONG_AGO, **changes):
    app.engine.execute(app.engine.start(FLOW, {"n": 2}, run_id=run_id).run_id)
    with app.db.write() as connection:
        connection.execute(
            runs.update().filter_by(run_id=run_id).values(started_at=started, finished_at=ended, **changes)
        )


def left(app, table=runs):
    with app.db.read() as connection:
        return set(connection.scalars(select(table.c.run_id)))


def logged(app):
    with app.db.read() as connection:
        return [(entry.kind, entry.text) for entry in reversed(audit_log.entries(connection))]


def test_only_old_runs_that_nothing_needs_are_removed(app, monkeypatch):
    monkeypatch.setattr(pruning, "BATCH", 2)
    for status in ("succeeded", "partial_succeeded", "failed", "cancelled"):
        run(app, f"old_{status}", status=status)
    run(app, "notice_old", started=LONG_AGO - timedelta(days=1))
    kept = {"running", "waiting", "paused", "needs_reconciliation"}
    for status in kept:
        run(app, status, ended=None, status=status)
    run(app, "ended_lately", ended=now() - timedelta(days=30))
    run(app, "test", is_test=True)
    run(app, "notice_of_a_waiting_run")
    run(app, "remembers")
    with app.db.write() as connection:
        seen_items.add_write(connection, "feed", ["item"], "post", seen_items.ItemWrite("remembers", "post", "[]"))
    kept |= {"ended_lately", "test", "notice_of_a_waiting_run", "remembers"}

    assert app.pruner.prune(30, dry_run=True).runs == 5
    assert (len(left(app)), logged(app)) == (len(kept) + 5, [])
    pruned = app.pruner.prune(30)
    assert (pruned.runs, left(app), left(app, run_steps)) == (5, kept, kept)
    assert app.pruner.prune(30).runs == 0
    assert logged(app) == [("retention", f"Removing 5 runs that ended before {pruned.before:%Y-%m-%d}")]


def test_a_run_that_is_rerun_during_pruning_stays(app, monkeypatch):
    run(app, "failed", status="failed")
    write = app.db.write

    def rerun_first():
        monkeypatch.setattr(app.db, "write", write)
        app.engine.controls.rerun("failed")
        return write()

    monkeypatch.setattr(app.db, "write", rerun_first)
    assert (app.pruner.prune(1).runs, left(app), logged(app)) == (0, {"failed"}, [])


def test_files_and_uploads_go_too(app):
    workflow_id = publish(app, multiplier())
    run(app, "old")
    run(app, "held", ended=None, status="needs_reconciliation")
    with app.db.write() as connection:
        for name in ("old", "held"):
            run_files.put(connection, run_id=name, name="notes.txt", text="notes")
    expired, _ = (app.publishing.keys.upload(workflow_id, "a.txt", b"a") for _ in range(2))
    with app.db.write() as connection:
        connection.execute(tables.uploads.update().filter_by(id=expired).values(at=LONG_AGO))

    pruned = app.pruner.prune(30)
    assert (pruned.uploads, len(app.engine.agents_files("old")), len(app.engine.agents_files("held"))) == (1, 0, 1)
    with app.db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.uploads)) == 1


def test_nothing_goes_until_there_is_a_policy(app):
    run(app, "old")
    app.pruner.follow_policy()
    app.pruner.set_policy(Retention(days=90))
    app.pruner.follow_policy()
    assert left(app) == {"old"}
    app.pruner.set_policy(Retention(days=1))
    app.pruner.follow_policy()
    assert left(app) == set()
    assert [text for _, text in logged(app)[:2]] == [
        "Changed from for ever to 90 days",
        "Changed from 90 days to 1 day",
    ]


def test_the_command_prunes_and_a_removed_run_says_so(app):
    run(app, "old")
    unsure = sayflow("runs", "prune")
    assert (unsure.code, "Give --days" in unsure.err) == (2, True)
    assert sayflow("runs", "prune", "--days", 30, "--dry-run").out.startswith("Would remove 1 run that ended before")
    assert "removed" not in sayflow("runs", "show", "other").err
    app.pruner.set_policy(Retention(days=30))
    assert sayflow("runs", "prune", "--json").json["runs"] == 1
    assert "were removed as old" in sayflow("runs", "show", "old").err


@pytest.mark.parametrize("days", [0, -1, 1.5, True, "", 10**6])
def test_a_policy_is_a_whole_number_of_days(days):
    with pytest.raises(ValueError, match="days"):
        Retention(days=days)
