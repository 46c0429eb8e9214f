"""What `only_new` costs, beside a plain loop that hashes each key and keeps it in SQLite.

Run with `.venv/bin/python -m benchmarks.new_items`. Each run is real and stored, and outputs the new rows' ids.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from builder.app import App
from builder.files.workflows import load_workflow
from builder.settings import Settings
from contract.shape import Json

SIZES = (10_000, 100_000)
WORKFLOW = """
sayflow: 1
inputs: {rows: list}
steps:
  - {id: fresh, kind: table, rows: "{{ inputs.rows }}", operations: [{op: only_new, by: ["{{ row.id }}"]}]}
  - {id: result, kind: output, after: [fresh], values: {ids: "{{ fresh.rows | column('id') }}"}}
"""


def in_a_run(app: App, ids: list[int]) -> Json:
    rows: list[Json] = [{"id": id} for id in ids]
    run = app.engine.start(load_workflow(WORKFLOW, "The workflow"), {"rows": rows})
    return app.engine.execute(run.run_id).outputs["ids"]


def in_a_loop(db: sqlite3.Connection, ids: list[int]) -> Json:
    add = "INSERT OR IGNORE INTO seen VALUES (?)"
    with db:
        return [id for id in ids if db.execute(add, [sha256(str(id).encode()).hexdigest()[:16]]).rowcount]


def measure(keep_new: Callable[[list[int]], Json], ids: list[int], expected: list[int]) -> float:
    start = process_time()
    if keep_new(ids) != expected:
        raise SystemExit("The wrong rows came through.")
    return process_time() - start


def main() -> None:
    print("   rows  of them new   CPU s  loop s  times the loop")
    for size in SIZES:
        with (
            TemporaryDirectory() as folder,
            App(Settings(data=Path(folder))) as app,
            closing(sqlite3.connect(Path(folder) / "plain.db")) as db,
        ):
            db.execute("CREATE TABLE seen (key TEXT PRIMARY KEY)")
            in_a_run(app, [-1])  # loads what a first run loads
            for ids, new in ((list(range(size)), size), (list(range(100, size + 100)), 100)):
                cpu, plain = (measure(way, ids, ids[-new:]) for way in (partial(in_a_run, app), partial(in_a_loop, db)))
                print(f"{size:7,} {new:12,} {cpu:7.2f} {plain:7.2f} {cpu / plain:15.1f}", flush=True)


if __name__ == "__main__":
    main()
