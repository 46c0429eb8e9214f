"""How long a code step takes to sum many rows, beside the same function in CPython.

Run with `.venv/bin/python -m benchmarks.code_step`, or name other sizes. A figure is the least of its rounds, in wall
time, since three processes share the work. It covers sending the rows in and the result out, but no storing.
"""

import json
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from time import perf_counter
from typing import Any

from builder.engine.sandbox import Sandbox

SIZES = (20_000, 200_000)
ROUNDS = 3
CODE = """
def main(rows):
    totals = {}
    for row in rows:
        totals[row["region"]] = totals.get(row["region"], 0) + row["amount"]
    return {"totals": totals}
"""


def orders(size: int) -> list[Any]:
    return [
        {
            "id": n,
            "date": f"2026-01-{n % 28 + 1:02}",
            "customer": f"Customer {n}",
            "region": f"R{n % 20}",
            "amount": n / 4,
        }
        for n in range(size)
    ]


def timed(work: Callable[[], object]) -> tuple[float, object]:
    times = []
    for _ in range(ROUNDS):
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return min(times), result


def main() -> None:
    names: dict[str, Any] = {}
    exec(CODE, names)
    sandbox, now = Sandbox(), datetime.now(UTC)

    def through_json(rows: list[Any]) -> object:
        return names["main"](json.loads(json.dumps(rows)))

    print("   rows  sandbox s  times CPython  times CPython given the rows as JSON")
    try:
        for size in map(int, sys.argv[1:] or SIZES):
            rows = orders(size)
            ours, got = timed(partial(sandbox.call_main, CODE, {"rows": rows}, now))
            plain, wanted = timed(partial(names["main"], rows))
            sent, _ = timed(partial(through_json, rows))
            if got != wanted:
                raise SystemExit("The totals are wrong.")
            print(f"{size:7,} {ours:10.2f} {ours / plain:14.1f} {ours / sent:37.1f}")
    finally:
        sandbox.close()


if __name__ == "__main__":
    main()
