"""How long table operations and list filters take on rows that are already read.

Run with `.venv/bin/python -m benchmarks.table_operations [ROWS]`. A figure is the least CPU time of its rounds, beside
that of a `csv.reader` loop that filters, groups and sorts the same rows from their text, which also checks the sums.
"""

import csv
import math
import random
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

from builder.engine.language.expressions import evaluate
from builder.engine.steps import table
from contract.workflow.data_steps import TableStep

ROUNDS = 2
SUMS = {name: {"fn": "sum", "of": f"{{{{ row.{name} }}}}"} for name in ("qty", "price")}
OPERATIONS: dict[str, list[Any]] = {
    "filter, group, sort": [
        {"op": "filter", "where": {"left": "{{ row.status }}", "op": "!=", "right": "refunded"}},
        {"op": "group", "by": {"customer": "{{ row.customer }}"}, "aggregates": SUMS},
        {"op": "sort", "by": [{"value": "{{ row.price }}", "descending": True}]},
    ],
    "filter by a number": [{"op": "filter", "where": {"left": "{{ row.price }}", "op": ">", "right": 100}}],
    "filter by a time": [{"op": "filter", "where": {"left": "{{ row.at }}", "op": ">", "right": "2026-07-01T00:00Z"}}],
    "sort by a number": [{"op": "sort", "by": [{"value": "{{ row.price }}"}]}],
    "sort by a name": [{"op": "sort", "by": [{"value": "{{ row.customer }}"}]}],
    "sort by a time": [{"op": "sort", "by": [{"value": "{{ row.at }}"}]}],
    "dedupe": [{"op": "dedupe", "by": ["{{ row.customer }}", "{{ row.status }}"]}],
    "a computed column": [{"op": "columns", "set": {"cost": "{{ row.qty * row.price }}"}}],
}
EXPRESSIONS = ("{{ rows | sum(attribute='price') }}", "{{ rows | length }}")


def orders(size: int) -> list[str]:
    draw = random.Random(size).randint
    return [
        f"{number},2026-{draw(1, 12):02}-{draw(1, 28):02}T{draw(0, 23):02}:{draw(0, 59):02}Z,Customer {draw(1, 5000)},"
        f"{('paid', 'open', 'refunded')[draw(0, 2)]},{draw(1, 20)},{draw(100, 90_000) / 100}"
        for number in range(size)
    ]


def plain(lines: list[str]) -> list[tuple[str, list[float]]]:
    totals: dict[str, list[float]] = defaultdict(lambda: [0, 0])
    for _, _, customer, status, qty, price in csv.reader(lines):
        if status != "refunded":
            sums = totals[customer]
            sums[0] += int(qty)
            sums[1] += float(price)
    return sorted(totals.items(), key=lambda item: -item[1][1])


def timed(work: Callable[[], Any]) -> float:
    def once() -> float:
        start = process_time()
        work()
        return process_time() - start

    return min(once() for _ in range(ROUNDS))


def main(size: int) -> None:
    lines = orders(size)
    rows: Any = [
        {"id": int(id), "at": at, "customer": customer, "status": status, "qty": int(qty), "price": float(price)}
        for id, at, customer, status, qty, price in ([*map(sys.intern, cells)] for cells in csv.reader(lines))
    ]
    jobs: dict[str, Callable[[], Any]] = {"a csv.reader loop": partial(plain, lines)}
    for name, operations in OPERATIONS.items():
        jobs[name] = partial(table.apply_all, TableStep(id="t", rows="{{ rows }}", operations=operations), rows, {})
    jobs |= {text: partial(evaluate, text, {"rows": rows}) for text in EXPRESSIONS}
    totals = zip(jobs["filter, group, sort"](), plain(lines), strict=True)
    if not all(math.isclose(row["price"], sums[1]) for row, (_, sums) in totals):
        raise SystemExit("The totals are wrong.")
    seconds = {name: timed(job) for name, job in jobs.items()}
    print(f"{f'{size:,} rows':38}  CPU s  times the loop")
    for name, took in seconds.items():
        print(f"{name:38} {took:6.2f} {took / seconds['a csv.reader loop']:15.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
