"""What every contestant is asked to do, and how it is timed. It needs only the standard library.

A contestant is a module that is run with a scratch folder, and prints its figures as one line of JSON.
"""

import json
import sqlite3
import statistics
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from time import perf_counter, process_time
from typing import TypeAlias

STEPS, CHAINS, TURNS = 100, 15, 25
HISTORIES = (200, 2_000)
TEXT = "Please route the refund request to the billing team. " * 4

Figures: TypeAlias = dict[str, float]
Message: TypeAlias = dict[str, str]


def messages(count: int) -> list[Message]:
    """Not `role` and `content`, which LangGraph would turn into slower objects."""
    return [{"from": ("user", "assistant")[number % 2], "text": f"{number} {TEXT}"} for number in range(count)]


def measure(action: Callable[[], object], times: int, database: Path | None, per: int = 1) -> Figures:
    """Medians after one warm-up. CPU time is that of all threads; bytes are the growth of the pages in use."""
    action()
    before, wall, cpu = _bytes_used(database), [], []
    for _ in range(times):
        began, used = perf_counter(), process_time()
        action()
        wall.append(perf_counter() - began)
        cpu.append(process_time() - used)
    return {
        "ms": statistics.median(wall) * 1000 / per,
        "cpu_ms": statistics.median(cpu) * 1000 / per,
        "bytes": (_bytes_used(database) - before) / times / per,
    }


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise SystemExit(f"Wanted {wanted!r}, and got {found!r}.")


def expect_durable(connection: sqlite3.Connection) -> None:
    settings = [connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous")]
    expect(settings, ["wal", 2])  # 2 is FULL


def report(figures: dict[str, Figures]) -> None:
    print(json.dumps(figures))


def _bytes_used(database: Path | None) -> int:
    if database is None:
        return 0
    with closing(sqlite3.connect(database)) as connection:
        pages, free, size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
        )
    return int((pages - free) * size)
