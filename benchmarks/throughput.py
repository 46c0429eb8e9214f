"""Compares published three-step runs a second on one SQLite server and on PostgreSQL with zero, one and two workers.

Run with `.venv/bin/python -m benchmarks.throughput`. It needs PostgreSQL's programs. The setups take turns in short
rounds, and each has its own database, which syncs to disk. The clients and all processes share this machine's cores.
"""

import argparse
import os
import sys
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import isnan
from pathlib import Path
from secrets import token_bytes
from subprocess import Popen
from tempfile import TemporaryDirectory
from time import sleep

from benchmarks.load import CLIENTS, runs_a_second
from benchmarks.served import SAYFLOW, Served, print_table, served
from tools.postgres import TemporaryPostgres

SQLITE = "SQLite, one server"
NO_RATE_LIMIT = {"SAYFLOW_CALLS_A_MINUTE": "1000000"}


@contextmanager
def worker(settings: dict[str, str]) -> Iterator[None]:
    with TemporaryDirectory() as data:
        environment, log = os.environ | settings | {"SAYFLOW_DATA": data}, Path(data, "log")
        with log.open("w") as errors, Popen([SAYFLOW, "worker"], env=environment, stderr=errors) as process:
            try:
                while "is ready" not in log.read_text():
                    if process.poll() is not None:
                        sys.exit(f"The worker did not start:\n{log.read_text()}")
                    sleep(0.05)
                yield
            finally:
                process.kill()


@contextmanager
def served_on_postgres(workers: int) -> Iterator[Served]:
    with TemporaryPostgres() as postgres, ExitStack() as stack:
        key = urlsafe_b64encode(token_bytes(32)).decode()
        settings = {"SAYFLOW_DATABASE_URL": postgres.url, "SAYFLOW_SECRET_KEY": key, **NO_RATE_LIMIT}
        for _ in range(workers):
            stack.enter_context(worker(settings))
        yield stack.enter_context(served(**settings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2_000)
    parser.add_argument("--clients", type=int, default=CLIENTS)
    parser.add_argument("--workers", type=int, nargs="+", default=[0, 1, 2])
    options = parser.parse_args()
    with ExitStack() as stack:
        servers = {SQLITE: stack.enter_context(served(SAYFLOW_DATABASE_URL="", **NO_RATE_LIMIT))}
        for workers in options.workers:
            servers[f"PostgreSQL, one server, workers: {workers}"] = stack.enter_context(served_on_postgres(workers))
        loads = runs_a_second(servers, options.runs, options.clients)
        print("\nRuns a second, over SQLite's; runs that the server executed itself, warm-up included")
        for name, load in loads.items():
            own = load.server.metric('sayflow_runs_total{status="succeeded"}')
            print_table({name: f"{loads[SQLITE].seconds / load.seconds:.2f}x; {0 if isnan(own) else own:,.0f}"})


if __name__ == "__main__":
    main()
