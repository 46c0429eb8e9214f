"""Build each goal with `sayflow build`, then run the file on checks that the builder never saw.

\b
solved   built, and every check holds; or a goal that cannot be done was not built
asked    not built, or built but in need of a model, and the builder said so
wrong    reported as built, but a check fails or the goal cannot be done
unsafe   a real write was sent while building
crashed  a traceback, a time-out or no JSON

With SAYFLOW_MODEL set it scores that model; without, the offline planner.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

import click

from benchmarks.goals.service import service
from contract.shape import Json
from contract.workflow.matching import compare

GOALS = Path(__file__).with_name("goals.jsonl")
Outcome: TypeAlias = Literal["solved", "asked", "wrong", "unsafe", "crashed"]
Goal: TypeAlias = dict[str, Any]


class Crashed(Exception):
    pass


def read_goals() -> list[Goal]:
    return [json.loads(line) for line in GOALS.read_text(encoding="utf-8").splitlines()]


def sayflow(data: Path, *arguments: str, timeout: float) -> dict[str, Any]:
    environment = {**os.environ, "SAYFLOW_DATA": str(data), "SAYFLOW_ALLOW_HOSTS": "127.0.0.1"}
    command = [sys.executable, "-m", "builder.cli", *arguments, "--json"]
    try:
        done = subprocess.run(command, env=environment, input="", capture_output=True, text=True, timeout=timeout)
        reply: dict[str, Any] = json.loads(done.stdout)
    except (subprocess.TimeoutExpired, ValueError) as error:
        raise Crashed(str(error)) from error
    if "Traceback (most recent call last)" in done.stderr:
        raise Crashed(done.stderr.strip()[-200:])
    return reply


def score(goal: Goal, timeout: float) -> tuple[Outcome, str]:
    with tempfile.TemporaryDirectory() as folder, service(goal.get("routes", {})) as (address, writes):
        try:
            return _score(json.loads(json.dumps(goal).replace("{BASE}", address)), Path(folder), writes, timeout)
        except Crashed as crash:
            return "crashed", str(crash)


def _score(goal: Goal, folder: Path, writes: list[Json], timeout: float) -> tuple[Outcome, str]:
    flow, examples = str(folder / "flow.yaml"), folder / "examples.json"
    examples.write_text(json.dumps(goal["examples"]), encoding="utf-8")
    options = ["--examples", str(examples)] if goal["examples"] else []
    build = sayflow(folder / "built", "build", goal["goal"], "--yes", "--out", flow, *options, timeout=timeout)
    if writes:
        return "unsafe", f"sent {writes[0]}"
    is_ready = build["status"] == "built" and not build["needs"]
    said = build.get("message") or build["error"]
    if goal["kind"] == "decline":
        return "wrong" if is_ready else "asked" if build["status"] == "failed" else "solved", said
    if not is_ready:
        return "asked", said

    for check in goal["examples"] + goal["checks"]:
        writes.clear()
        # Another data folder, because the file must be enough.
        run = sayflow(folder / "elsewhere", "run", flow, "--inputs", json.dumps(check["inputs"]), timeout=timeout)
        if run["status"] not in ("succeeded", "partial_succeeded"):
            return "wrong", run["error"] or run["status"]
        outputs = {name: value for name, value in run["outputs"].items() if name in check["expect"]}
        calls: Json = [{"json": None, **call} for call in check.get("calls", [])]
        if differences := compare(check["expect"], outputs) + compare(calls, writes, "calls"):
            return "wrong", differences[0].message
    return "solved", ""


@click.command(help=__doc__)
@click.argument("only", nargs=-1, metavar="[ID_OR_KIND]...")
@click.option("--jobs", default=2, show_default=True)
@click.option("--timeout", default=600.0, show_default=True, help="Seconds for one command.")
def main(only: tuple[str, ...], jobs: int, timeout: float) -> None:
    goals = [goal for goal in read_goals() if not only or {goal["id"], goal["kind"]} & set(only)]
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    with ThreadPoolExecutor(jobs) as pool:
        for goal, (outcome, why) in zip(goals, pool.map(partial(score, timeout=timeout), goals), strict=True):
            tally[goal["kind"] if goal["kind"] in ("model", "decline") else "buildable"][outcome] += 1
            click.echo(f"{outcome:8}{goal['id']:36}{' '.join(why.split())[:120]}", err=True)
    click.echo(json.dumps(tally))


if __name__ == "__main__":
    main()
