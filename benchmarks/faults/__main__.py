"""Runs and building sessions over two servers and two workers, while things break. `make faults` runs it.

The seed fixes the order of the faults and each client's choices. What the processes make of them varies.
"""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from random import Random
from time import monotonic
from typing import NamedTuple

from benchmarks.faults import checks
from benchmarks.faults.clients import GOAL, Builder, Client
from benchmarks.faults.havoc import KINDS, Havoc
from benchmarks.faults.receiver import REFUSED
from benchmarks.faults.stage import OutOfTime, Stage
from contract.shape import JsonObject


class Size(NamedTuple):
    """A pass has a round for each fault, and a round starts its runs and sessions at once."""

    passes: int
    runs: int
    sessions: int
    lease: float
    seconds: float


CLIENTS = 200
FULL = Size(passes=4, runs=50, sessions=5, lease=4, seconds=1800)
SHORT = Size(passes=1, runs=9, sessions=2, lease=3, seconds=600)


def play(stage: Stage, size: Size, chance: Random, figures: dict[str, int]) -> Iterator[str]:
    """Yields what is wrong."""

    def builder(number: int) -> Builder:
        opened: JsonObject = {"kind": "open_workflow", "workflow": stage.receiver.workflow(f"pay-{number}")}
        builders.append(Builder(stage, Random(chance.random()), GOAL if number % 2 else opened))
        return builders[-1]

    def start_run() -> None:
        number = len(started) + 1
        started[number] = pool.submit(Client(stage, Random(chance.random())).start_run, key, number)

    builders: list[Builder] = []
    started: dict[int, Future[str]] = {}
    (first := builder(0)).build()
    key = first.call("POST", f"/workflows/{first.view['workflow_id']}/keys")["api_key"]
    havoc = Havoc(stage, Random(chance.random()), builders, start_run)
    pool = ThreadPoolExecutor(CLIENTS)
    for _ in range(size.passes):
        for fault in chance.sample(havoc.faults, len(havoc.faults)):
            print(fault.__name__, file=sys.stderr, flush=True)
            with stage.receiver.stalling():
                built = [pool.submit(builder(len(builders)).build) for _ in range(size.sessions)]
                for _ in range(size.runs):
                    start_run()
                afterwards = fault()
            afterwards()
            for session in built:
                session.result()
            wait(started.values())
        havoc.in_motion = not havoc.in_motion
    pool.shutdown()

    acknowledged = {number: run.result() for number, run in started.items()}
    figures |= havoc.done
    yield from (f"No fault of this kind happened: {kind}." for kind in KINDS if not havoc.done[kind])
    yield from checks.runs(stage, acknowledged, may_hold=True)
    figures["runs acknowledged"] = len(acknowledged)
    figures["writes held, and then resolved"] = checks.resolve(first)
    last = (len(acknowledged) // REFUSED + 1) * REFUSED + 1  # a run that is offered every row, and is refused nothing
    acknowledged[last] = first.start_run(key, last, rows=last)
    yield from checks.runs(stage, acknowledged, may_hold=False)
    yield from checks.items(stage, last)
    figures["items of only_new"] = last
    figures["half-done batches taken up"] = len(stage.ask("SELECT 1 FROM run_steps WHERE step LIKE 'earlier-%/fresh'"))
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
