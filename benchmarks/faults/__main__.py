"""Runs and building sessions over two servers and two workers, while things break. `make faults` runs it.

The seed fixes the order of the faults and each client's choices. What the processes make of them varies.
"""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from random import Random
from time import monotonic
from typing import NamedTuple

from benchmarks.faults import checks
from benchmarks.faults.clients import GOAL, Builder, Client
from benchmarks.faults.havoc import KINDS, Havoc
from benchmarks.faults.stage import OutOfTime, Stage
from contract.shape import JsonObject


class Size(NamedTuple):
    """Each round starts its runs and sessions at once, and has one fault."""

    rounds: int
    runs: int
    sessions: int
    lease: float
    seconds: float


FULL = Size(rounds=20, runs=50, sessions=5, lease=4, seconds=1800)
SHORT = Size(rounds=5, runs=9, sessions=2, lease=3, seconds=600)


def play(stage: Stage, size: Size, chance: Random, figures: dict[str, int]) -> Iterator[str]:
    """Yields what is wrong."""

    def builder(number: int) -> Builder:
        opened: JsonObject = {"kind": "open_workflow", "workflow": stage.receiver.workflow(f"pay-{number}")}
        builders.append(Builder(stage, Random(chance.random()), GOAL if number % 2 else opened))
        return builders[-1]

    builders: list[Builder] = []
    (first := builder(0)).build()
    key = first.call("POST", f"/workflows/{first.view['workflow_id']}/keys")["api_key"]
    havoc, numbers, acknowledged = Havoc(stage, chance, builders), iter(range(1, sys.maxsize)), dict[int, str]()
    faults = havoc.faults * (size.rounds // len(havoc.faults))
    with ThreadPoolExecutor(size.runs + size.sessions) as pool:
        for fault in chance.sample(faults, len(faults)):
            print(fault.__name__, file=sys.stderr, flush=True)
            with stage.receiver.stalling():
                built = [pool.submit(builder(len(builders)).build) for _ in range(size.sessions)]
                clients = {number: Client(stage, Random(chance.random())) for number in islice(numbers, size.runs)}
                started = {number: pool.submit(client.start_run, key, number) for number, client in clients.items()}
                afterwards = fault()
            afterwards()
            acknowledged |= {number: run.result() for number, run in started.items()}
            for session in built:
                session.result()

    figures |= havoc.done
    yield from (f"No fault of this kind happened: {kind}." for kind in KINDS if not havoc.done[kind])
    yield from checks.runs(stage, acknowledged, may_hold=True)
    figures["runs acknowledged"] = len(acknowledged)
    figures["writes held, and then resolved"] = checks.resolve(first, acknowledged)
    yield from checks.runs(stage, acknowledged, may_hold=False)
    figures["writes received"] = stage.receiver.writes.total()
    figures["sessions, besides the first"] = len(builders) - 1
    figures["turns acknowledged"] = sum(len(each.acknowledged) for each in builders)
    figures["frames received"] = sum(len(each.frames) for each in builders)
    yield from checks.sessions(stage, builders)
    yield from checks.leftovers(stage)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="one fault of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--logs", type=Path, help="a folder to keep the processes' logs in")
    asked = parser.parse_args(arguments)
    size, began, figures, wrong = SHORT if asked.short else FULL, monotonic(), dict[str, int](), list[str]()
    with Stage(size.lease, size.seconds) as stage:
        try:
            for problem in play(stage, size, Random(asked.seed), figures):
                wrong.append(problem)
        except OutOfTime as error:
            wrong.append(str(error))
        finally:
            for name, log in stage.logs().items() if asked.logs else ():
                asked.logs.mkdir(parents=True, exist_ok=True)
                (asked.logs / f"{name}.log").write_text(log)
    for name, figure in (figures | {"seconds": round(monotonic() - began)}).items():
        print(f"{name:36} {figure:6,}")
    print(*dict.fromkeys(wrong), "FAILED" if wrong else "Nothing was lost or doubled.", sep="\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
