"""Build each goal that reads or makes files, change it twice, and run every round on real files.

It needs SAYFLOW_MODEL: a model that sees, at an endpoint that also hears, speaks and draws.
The builder never sees the checks. It is given the files only if it asks a question, and a right round is then `shown`.
"""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.goals.score import Crashed, Goal, read_goals, sayflow
from builder.files.contents import file_text
from builder.files.formats import media_type, suffix
from builder.files.saving import save_files
from contract.files import NAME, file_bytes, file_value, is_file

FILES = Path(__file__).with_name("files")


def play(goal: Goal, folder: Path, timeout: float) -> list[tuple[str, str]]:
    """Returns each round's outcome, and why."""
    outcomes = []
    for number, turn in enumerate(goal["rounds"], 1):
        try:
            outcomes.append(_play_round(turn, folder / goal["id"], number, timeout))
        except Crashed as crash:
            outcomes.append(("crashed", str(crash)))
    return outcomes


def _play_round(turn: dict[str, Any], folder: Path, number: int, timeout: float) -> tuple[str, str]:
    flow, example, solved = folder / "flow.yaml", folder / "example.json", "solved"
    folder.mkdir(parents=True, exist_ok=True)
    command = partial(sayflow, folder / "data", timeout=timeout)
    say = [*(["edit", str(flow)] if number > 1 else ["build"]), turn["say"], "--yes", "--out", str(flow)]
    if (build := command(*say))["status"] == "needs_input":
        files = {
            name: [file_value(p, (FILES / p).read_bytes()) for p in paths] for name, paths in turn["files"].items()
        }
        inputs = turn["inputs"] | {name: each if each[1:] else each[0] for name, each in files.items()}
        example.write_text(json.dumps([{"inputs": inputs}]), encoding="utf-8")
        build, solved = command(*say, "--examples", str(example)), "shown"
    if build["status"] != "built":
        return "asked", build.get("message") or build["error"]
    given = [f"--input-file={name}={FILES / path}" for name, paths in turn["files"].items() for path in paths]
    run = command("run", str(flow), "--inputs", json.dumps(turn["inputs"]), *given)
    if run["status"] != "succeeded":
        return "failed", str(run["error"])
    save_files(outputs := run["outputs"], folder / str(number))
    faults = [f"{name} {why}" for name, check in turn["expect"].items() for why in _faults(outputs.get(name), check)]
    return "wrong" if faults else solved, "; ".join(faults)


def _faults(value: Any, check: dict[str, Any]) -> Iterator[str]:
    items = value if isinstance(value, list) else [value]
    files = [item for item in items if is_file(item)]
    if value is None or value != check.get("is", value):
        yield f"is {value!r:.80}"
    if len(items) != check.get("count", len(items)):
        yield f"has {len(items)} items"
    if "kind" in check and {_kind(item) if is_file(item) else "" for item in items} != {check["kind"]}:
        yield f"is not {check['kind']}"
    if "has" in check or "lacks" in check:
        text = _squeezed(" ".join(map(file_text, files)) if files else json.dumps(value, ensure_ascii=False))
        yield from (f"lacks {part!r}" for part in check.get("has", []) if _squeezed(part) not in text)
        yield from (f"has {part!r}" for part in check.get("lacks", []) if _squeezed(part) in text)
    if "pictures" in check and any(_pictures(file) < check["pictures"] for file in files):
        yield "has too few pictures"


def _kind(file: dict[str, str]) -> str:
    return "audio" if media_type(file_bytes(file)).startswith("audio/") else suffix(file[NAME])[1:]


def _pictures(file: dict[str, str]) -> int:
    import anydoc

    data = file_bytes(file)
    if _kind(file) in ("docx", "pptx"):
        return len(anydoc.to_document(data).assets)
    return len(re.findall(rb"/Subtype ?/Image|data:image/", data))


def _squeezed(text: str) -> str:
    return re.sub(r"[\s,]", "", text).casefold()


@click.command(help=__doc__)
@click.argument("only", nargs=-1, metavar="[ID]...")
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for the workflows and the files made.")
@click.option("--jobs", default=2, show_default=True)
@click.option("--timeout", default=900.0, show_default=True, help="Seconds for one command.")
def main(only: tuple[str, ...], keep: Path | None, jobs: int, timeout: float) -> None:
    goals = [goal for goal in read_goals("documents") if not only or goal["id"] in only]
    tally = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:
        played = pool.map(partial(play, folder=keep or Path(scratch), timeout=timeout), goals)
        for goal, outcomes in zip(goals, played, strict=True):
            for number, (outcome, why) in enumerate(outcomes, 1):
                tally[outcome] += 1
                click.echo(f"{outcome:8}{goal['id']:30}{number} {' '.join(why.split())[:400]}", err=True)
    click.echo(json.dumps(tally))


if __name__ == "__main__":
    main()
