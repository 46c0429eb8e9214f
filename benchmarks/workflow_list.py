"""The CPU time of the workflow list and its actions, among 100 and among 1,000 workflows.

Run with `.venv/bin/python -m benchmarks.workflow_list`. Each figure is the median of 15.
"""

import statistics
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat

from benchmarks.load import WORKFLOW
from builder.app import App
from builder.settings import Settings
from contract.actions import OpenWorkflow
from contract.frames import Submission
from contract.workflow.definition import Workflow

SIZES = (100, 1_000)


def add(app: App) -> str:
    session, opening = app.sessions.create(), OpenWorkflow(workflow=Workflow.model_validate(WORKFLOW))
    app.sessions.submit(session.id, Submission(id="open", version=session.version, action=opening), "local")
    return app.sessions.settle(session.id).workflow_id


def main() -> None:
    milliseconds: dict[str, list[float]] = {}
    with TemporaryDirectory() as data, App(Settings(data=Path(data))) as app:
        first, known, numbers = add(app), app.workflows, count()
        actions: dict[str, Callable[[], object]] = {
            "list": known.listing,
            "one row": partial(known.get, first),
            "rename": lambda: known.rename(first, f"Title {next(numbers)}"),
            "remove and restore": lambda: (known.remove(first), known.restore(first)),
        }
        for size in SIZES:
            for _ in range(size - len(known.listing())):
                add(app)
            for name, action in actions.items():
                taken = repeat(action, timer=process_time, repeat=15, number=1)
                milliseconds.setdefault(name, []).append(statistics.median(taken) * 1000)
    print(f"{'ms, among':20} {SIZES[0]:>8,} {SIZES[1]:>8,}")
    for name, (few, many) in milliseconds.items():
        print(f"{name:20} {few:8.2f} {many:8.2f} {many / few:5.1f}x")


if __name__ == "__main__":
    main()
