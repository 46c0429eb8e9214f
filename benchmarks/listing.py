"""The time that each look at the runs takes among 25,000 and among 100,000 of them.

Run with `.venv/bin/python -m benchmarks.listing`. The runs are copies of a real one, written straight into the tables:
nine in ten are of one workflow, 2% failed, and the oldest 40 wait for an approval. Each figure is the median of 15.
"""

import statistics
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from sqlalchemy import select

from benchmarks.load import WORKFLOW
from builder.app import App
from builder.server.routes.monitoring import BacklogCollector
from builder.settings import Settings
from builder.store import runs as stored_runs
from builder.store.base import now
from builder.store.tables import run_steps, runs
from contract.runs import LIVE
from contract.workflow.definition import Workflow

SIZES = (25_000, 100_000)
ROUNDS = 15
WAITING = 40
BATCH = 5_000
APPROVAL = {"status": "waiting", "question": "Send it?", "outputs": '{"value":1}'}


def fill(app: App, numbers: range) -> None:
    run = app.engine.start(Workflow.model_validate(WORKFLOW), {"customer": "ada", "amount": 2})
    app.engine.execute(run.run_id)
    with app.db.write() as connection:
        model = dict(connection.execute(select(runs).filter_by(run_id=run.run_id)).mappings().one())
        steps = [dict(row) for row in connection.execute(select(run_steps).filter_by(run_id=run.run_id)).mappings()]
        for start in range(0, len(numbers), BATCH):
            batch = numbers[start : start + BATCH]
            connection.execute(runs.insert(), [model | _differences(number) for number in batch])
            rows = [step | {"run_id": f"run_{n}"} | (APPROVAL if n < WAITING else {}) for n in batch for step in steps]
            connection.execute(run_steps.insert(), rows)


def _differences(number: int) -> dict[str, object]:
    at = now() - timedelta(minutes=max(SIZES) - number)
    return {
        "run_id": f"run_{number}",
        "workflow_id": "wf_busy" if number % 10 else "wf_quiet",
        "status": "waiting" if number < WAITING else "succeeded" if number % 49 else "failed",
        "started_at": at,
        "finished_at": None if number < WAITING else at,
    }


def looks(app: App) -> dict[str, Callable[[], object]]:
    newest, ended = app.engine.list_runs, ("succeeded", "partial_succeeded")

    def failures() -> object:
        with app.db.read() as connection:
            return stored_runs.failed_since(connection, "wf_busy", now() - timedelta(minutes=1))

    return {
        "the newest 50": newest,
        "a page far back": lambda: newest(before="run_100"),
        "of a workflow": lambda: newest("wf_busy"),
        "failed": lambda: newest(statuses=["failed"]),
        "of two common statuses": lambda: newest(statuses=ended),
        "of a workflow and two common statuses": lambda: newest("wf_busy", statuses=ended),
        "of a workflow, and cancelled, of which there are none": lambda: newest("wf_busy", statuses=["cancelled"]),
        "of a workflow, and unfinished": lambda: newest("wf_busy", statuses=LIVE),
        "one run with its steps": lambda: app.engine.detail("run_100"),
        "the inbox": app.engine.controls.inbox,
        "the dispatcher's tick": lambda: (app.engine.unfinished(), app.engine.due()),
        "failures to notify of": failures,
        "the metrics": lambda: list(BacklogCollector(app).collect()),
    }


def milliseconds(look: Callable[[], object]) -> float:
    taken = []
    for _ in range(ROUNDS):
        began = perf_counter()
        look()
        taken.append(perf_counter() - began)
    return statistics.median(taken) * 1000


def main() -> None:
    with TemporaryDirectory() as data, App(Settings(data=Path(data))) as app:
        columns = []
        for have, size in zip((0, *SIZES), SIZES, strict=False):
            fill(app, range(have, size))
            columns.append({name: milliseconds(look) for name, look in looks(app).items()})
    few, many = columns
    print(f"{'ms, among':54} {SIZES[0]:>8,} {SIZES[1]:>8,}")
    for name in few:
        print(f"{name:54} {few[name]:8.2f} {many[name]:8.2f} {many[name] / few[name]:5.1f}x")


if __name__ == "__main__":
    main()
