"""What a large CSV costs through parse, filter, group and sort, beside a plain `csv` loop that does the same.

Run with `.venv/bin/python -m benchmarks.tables`, on Linux. Each side is a command of its own, so start-up and worker
processes count. A time is the least of its rounds, in processor time. The loop's totals check Sayflow's.
"""

import json
import math
import os
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

SIZES = (100, 100_000, 1_000_000)
ROUNDS = 3
MB = 1024 * 1024
WORKFLOW = Path(__file__).parents[1] / "examples/sales-by-region.yaml"
PLAIN_LOOP = """
import collections, csv, json, sys
totals = collections.defaultdict(float)
for row in csv.DictReader(open(sys.argv[1], newline="")):
    if row["status"] != "refunded":
        totals[row["region"]] += float(row["amount"])
print(json.dumps(sorted(totals.items(), key=lambda pair: -pair[1])))
"""


class Cost(NamedTuple):
    seconds: float
    peak_mb: int
    result: Any


def write_orders(path: Path, size: int) -> None:
    chance = random.Random(size)
    with path.open("w") as file:
        print("id,date,customer,region,status,amount", file=file)
        for number in range(1, size + 1):
            day = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            who = f"C{chance.randrange(5000)},Area {chance.randrange(20)}"
            print(
                f"{number},{day},{who},{chance.choice(('paid', 'open', 'refunded'))},{chance.uniform(1, 900):.2f}",
                file=file,
            )


def cost(*arguments: str, data: str = "") -> Cost:
    """The peak is that of the largest process."""
    environment = os.environ | {"SAYFLOW_DATA": data}
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        result = json.load(process.stdout)
        use = os.wait4(process.pid, 0)[2]
    return Cost(use.ru_utime + use.ru_stime, use.ru_maxrss // 1024, result)


def measure(path: Path) -> tuple[Cost, Cost, float]:
    """Sayflow's cost, the loop's, and how many times the file's size the run stored."""
    with TemporaryDirectory() as data:
        cost("-m", "builder.cli", "runs", "list", "--json", data=data)  # makes the database
        before = _size(data)
        ours = cost("-m", "builder.cli", "run", str(WORKFLOW), "--input-file", f"orders={path}", "--json", data=data)
        stored = _size(data) - before
    plain = cost("-c", PLAIN_LOOP, str(path))
    rows = (ours.result.get("outputs") or {}).get("regions", [])
    pairs = zip(rows, plain.result, strict=False)
    is_right = all(row["region"] == region and math.isclose(row["total"], total) for row, (region, total) in pairs)
    if not (is_right and len(rows) == len(plain.result)):
        raise SystemExit(f"The totals are wrong. {ours.result.get('error')}")
    return ours, plain, stored / path.stat().st_size


def _size(folder: str) -> int:
    return sum(file.stat().st_size for file in Path(folder).rglob("*"))


def main() -> None:
    print("     rows      MB   CPU s  loop s  times the loop  peak MB  stored, times the file")
    with TemporaryDirectory() as folder:
        for size in SIZES:
            write_orders(path := Path(folder, "orders.csv"), size)
            ours, plain, stored = zip(*(measure(path) for _ in range(ROUNDS)), strict=True)
            seconds, loop = (min(each.seconds for each in side) for side in (ours, plain))
            peak = max(each.peak_mb for each in ours)
            times = f"{seconds:7.2f} {loop:7.2f} {seconds / loop:15.1f}"
            print(f"{size:9,} {path.stat().st_size / MB:7.1f} {times} {peak:8} {max(stored):23.2f}")


if __name__ == "__main__":
    main()
