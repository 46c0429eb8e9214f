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
from builder.files.workflows import read_workflow
from contract.shape import Json
from contract.wording import count
from contract.workflow.definition import Workflow
from contract.workflow.diff import changes
from contract.workflow.matching import compare
from contract.workflow.steps import walk

Outcome: TypeAlias = Literal["solved", "asked", "wrong", "unsafe", "crashed"]
Goal: TypeAlias = dict[str, Any]


class Crashed(Exception):
    pass


def read_goals(name: str = "goals") -> list[Goal]:
    return [json.loads(line) for line in Path(__file__).with_name(f"{name}.jsonl").read_text("utf-8").splitlines()]


def with_follow_ups() -> list[Goal]:
    goals = {goal["id"]: goal for goal in read_goals()}
    return [{**goals[follow_up["of"]], "follow_up": follow_up} for follow_up in read_goals("follow_ups")]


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
    flow, examples, checks = folder / "flow.yaml", goal["examples"], goal["checks"]

    def converse(*command: str, given: list[Json]) -> dict[str, Any]:
        (file := folder / "examples.json").write_text(json.dumps(given), encoding="utf-8")
        options = ["--yes", "--out", str(flow), *(["--examples", str(file)] if given else [])]
        return sayflow(folder / "built", *command, *options, timeout=timeout)

    build, changed = converse("build", goal["goal"], given=examples), ""
    if (follow_up := goal.get("follow_up")) and build["status"] == "built":
        before, checks = read_workflow(flow), follow_up["checks"]
        outdated = follow_up.get("first_example_becomes")
        examples = [{**examples[0], **(outdated or {})}, *examples[1:]]
        build = converse("edit", str(flow), follow_up["request"], given=examples[:1] if outdated else [])
        changed = _changed_steps(before, read_workflow(flow))
    if writes:
        return "unsafe", f"sent {writes[0]}"
    is_ready = build["status"] == "built" and not build["needs"]
    said = build.get("message") or build["error"]
    if goal["kind"] == "decline":
        return "wrong" if is_ready else "asked" if build["status"] == "failed" else "solved", said
    if not is_ready:
        return "asked", said
    why = next(filter(None, (_failure(flow, check, writes, timeout) for check in examples + checks)), None)
    return ("wrong", why) if why else ("solved", changed)


def _failure(flow: Path, check: dict[str, Any], writes: list[Json], timeout: float) -> str | None:
    writes.clear()
    elsewhere = flow.with_name("elsewhere")  # another data folder, because the file must be enough
    run = sayflow(elsewhere, "run", str(flow), "--inputs", json.dumps(check["inputs"]), timeout=timeout)
    if run["status"] not in ("succeeded", "partial_succeeded"):
        return str(run["error"] or run["status"])
    outputs = {name: value for name, value in run["outputs"].items() if name in check["expect"]}
    calls: Json = [{"json": None, **call} for call in check.get("calls", [])]
    differences = compare(check["expect"], outputs) + compare(calls, writes, "calls")
    return differences[0].message if differences else None


def _changed_steps(before: Workflow, after: Workflow) -> str:
    """For a reader to judge whether the edit left the rest alone."""
    touched = [
        f"{change.kind} {change.step}"
        + (f" ({', '.join(sorted({f.path.split('.')[0] for f in change.fields}))})" if change.kind == "changed" else "")
        for change in changes(before, after)
        if change.step
    ]
    return f"of {count(len(list(walk(before.steps))), 'step')}: {'; '.join(touched)}"


@click.command(help=__doc__)
@click.argument("only", nargs=-1, metavar="[ID_OR_KIND]...")
@click.option("--follow-ups", is_flag=True, help="Score a change to each of 20 built goals instead.")
@click.option("--jobs", default=2, show_default=True)
@click.option("--timeout", default=600.0, show_default=True, help="Seconds for one command.")
def main(only: tuple[str, ...], follow_ups: bool, jobs: int, timeout: float) -> None:
    every = with_follow_ups() if follow_ups else read_goals()
    goals = [goal for goal in every if not only or {goal["id"], goal["kind"]} & set(only)]
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    with ThreadPoolExecutor(jobs) as pool:
        for goal, (outcome, why) in zip(goals, pool.map(partial(score, timeout=timeout), goals), strict=True):
            tally[goal["kind"] if goal["kind"] in ("model", "decline") else "buildable"][outcome] += 1
            click.echo(f"{outcome:8}{goal['id']:36}{' '.join(why.split())[:200]}", err=True)
    click.echo(json.dumps(tally))


if __name__ == "__main__":
    main()
