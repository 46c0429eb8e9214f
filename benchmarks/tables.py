"""How long a large CSV takes through parse, filter and group, and how that grows.

Run with `.venv/bin/python -m benchmarks.tables`. Each run is real and stored, from its start to its outputs. A figure
is the median of its rounds, in CPU time, beside the same sums by the standard library alone, which also checks them.
"""

import csv
import math
import random
import statistics
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any

from builder.app import App
from builder.files.workflows import load_workflow
from builder.settings import Settings
from contract.files import file_value

SIZES = (25_000, 50_000, 100_000)
ROUNDS = 3
WORKFLOW = """
sayflow: 1
inputs: {orders: file}
steps:
  - {id: read, kind: parse, text: "{{ inputs.orders }}", columns: {amount: number}}
  - id: sums
    kind: table
    after: [read]
    rows: "{{ read.data }}"
    operations:
      - {op: filter, where: {left: "{{ row.status }}", op: "!=", right: refunded}}
      - {op: group, by: {region: "{{ row.region }}"}, aggregates: {total: {fn: sum, of: "{{ row.amount }}"}}}
  - {id: result, kind: output, after: [sums], values: {totals: "{{ sums.rows }}"}}
"""


def orders(size: int) -> str:
    chance = random.Random(size)
    lines = (
        f"{number},2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02},Customer {chance.randrange(5000)},"
        f"Region {chance.randrange(20)},{chance.choice(('paid', 'open', 'refunded'))},{chance.uniform(1, 900):.2f}"
        for number in range(1, size + 1)
    )
    return "\n".join(("id,date,customer,region,status,amount", *lines))


def plain_totals(text: str) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for row in csv.DictReader(text.splitlines()):
        if row["status"] != "refunded":
            totals[row["region"]] += float(row["amount"])
    return totals


def measure(app: App, text: str) -> tuple[float, float, float]:
    """The run's CPU and wall seconds, and the CPU seconds of the plain sums."""
    workflow, file = load_workflow(WORKFLOW, "The workflow"), file_value("orders.csv", text.encode())
    start, wall = process_time(), perf_counter()
    run = app.engine.execute(app.engine.start(workflow, {"orders": file}).run_id)
    middle, wall = process_time(), perf_counter() - wall
    wanted = plain_totals(text)
    end = process_time()
    rows: Any = run.outputs.get("totals", [])
    if len(rows) != len(wanted) or not all(math.isclose(row["total"], wanted[row["region"]]) for row in rows):
        raise SystemExit(f"The totals are wrong. {run.fault or ''}")
    return middle - start, wall, end - middle


def main() -> None:
    texts = {size: orders(size) for size in SIZES}
    with TemporaryDirectory() as folder, App(Settings(data=Path(folder))) as app:
        measure(app, orders(100))  # loads what a first run loads
        rounds = [{size: measure(app, text) for size, text in texts.items()} for _ in range(ROUNDS)]
    medians = {size: [statistics.median(each[size][at] for each in rounds) for at in range(3)] for size in SIZES}
    print("   rows   CPU s  wall s  times the smallest  times csv alone")
    for size, (cpu, wall, plain) in medians.items():
        print(f"{size:7,} {cpu:7.2f} {wall:7.2f} {cpu / medians[SIZES[0]][0]:19.2f} {cpu / plain:16.1f}")


if __name__ == "__main__":
    main()
