"""`sayflow test`, `check` and `export`, which read workflow files and change nothing outside."""

from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

import click

from builder.cli.context import FILE, open_app, open_workflow
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, checked_result, failure_fields, text_result
from builder.cli.terminal import show
from contract.errors import BadInput

if TYPE_CHECKING:
    from contract.workflow.definition import Workflow

WORST_FIRST = ("failed", "unknown", "ran", "passed")


@sayflow.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option("--offline", is_flag=True, help="Use only pinned replies; send nothing.")
@click.option("--list", "only_list", is_flag=True, help="Name the examples, and run nothing.")
@failure_fields(verdict="failed", results=[], steps={})
def test(files: tuple[Path, ...], offline: bool, only_list: bool) -> CommandResult:
    """Run the examples of each workflow in FILES. Writes are simulated."""
    from contract.runs import headline

    if only_list:
        return _list_examples(files)
    workflows = {file: _testable(file) for file in files}
    engine = open_app().engine
    reports = {file: engine.test(workflow, key=uuid4().hex, offline=offline) for file, workflow in workflows.items()}
    worst = min(reports.values(), key=lambda report: WORST_FIRST.index(report.verdict))

    def render() -> None:
        from builder.cli.rendering import report_lines

        for file, report in reports.items():
            show(str(file), *report_lines(report))

    results = [
        {"file": str(file), **result.model_dump(mode="json")}
        for file, report in reports.items()
        for result in report.results
    ]
    steps = {str(file): r.model_dump(include={"simulated", "pinned", "unreached"}) for file, r in reports.items()}
    data = {"verdict": worst.verdict, "results": results, "steps": steps}
    return checked_result(data, render, None if worst.verdict == "passed" else headline(worst))


def _testable(file: Path, *, keep_keys: bool = True) -> "Workflow":
    from contract.workflow.validate import validate

    workflow = open_workflow(file, keep_keys=keep_keys).workflow
    if problems := validate(workflow):
        raise BadInput(f"{file} cannot be tested. " + " ".join(problem.describe() for problem in problems))
    return workflow


def _list_examples(files: tuple[Path, ...]) -> CommandResult:
    examples: list[dict[str, object]] = []
    unreadable: dict[str, str] = {}
    for file in files:
        try:
            examples += [
                {"file": str(file), "index": at, "name": example.name or f"Example {at + 1}", "skip": example.skip}
                for at, example in enumerate(_testable(file, keep_keys=False).examples)
            ]
        except BadInput as error:
            unreadable[str(file)] = str(error)
    lines = [*(f"{example['file']}: {example['name']}" for example in examples), *unreadable.values()]
    data = {"examples": examples, "unreadable": unreadable}
    return text_result(data, *lines, error=next(iter(unreadable.values()), None))


@sayflow.command()
@click.argument("file", type=FILE)
def check(file: Path) -> CommandResult:
    """List the problems of the workflow in FILE, and what it needs connected. Nothing is run or stored."""
    from builder.files.text import read_text
    from builder.workflow_loader import inspect_text
    from contract.workflow.problems import Fault
    from contract.workflow.validate import validate

    try:
        opened, broken = inspect_text(read_text(file), str(file))
    except BadInput as error:
        problems, needs, remarks = [Fault(code="bad_setting", message=str(error))], [], []
    else:
        problems = [*(Fault(code="bad_reference", message=each) for each in broken), *validate(opened.workflow)]
        needs, remarks = open_app().inventory.needs(opened.workflow), opened.remarks
    lines = [problem.describe() for problem in problems] or [f"{file} has no problems."]
    data = {
        "ok": not problems,
        "problems": [problem.model_dump() for problem in problems],
        "needs": [need.model_dump() for need in needs],
        "remarks": remarks,
    }
    lines += [*(f"Needs: {need.reason}" for need in needs), *(f"Remark: {remark}" for remark in remarks)]
    return text_result(data, *lines, error=lines[0] if problems else None)


@sayflow.command()
@click.argument("file", type=FILE)
@click.option("--to", "target", type=click.Choice(["sayflow", "dify"]), required=True, help="Whose format to write.")
@click.option("--out", type=FILE, required=True, help="The file to write.")
@failure_fields(out=None, notes=[])
def export(file: Path, target: str, out: Path) -> CommandResult:
    """Write the workflow in FILE in Sayflow's format or in Dify's. If any of it cannot be, nothing is written."""
    from builder.files.text import write_text
    from builder.resources.inline_keys import holds_keys, move_keys
    from builder.workflow_loader import HOLDS_KEY, export_file, open_file
    from contract.key_detection import moved_notice

    opened = open_file(file)
    workflow, notes = opened.workflow, [remark for remark in opened.remarks if remark != HOLDS_KEY]
    if holds_keys(workflow):
        workflow, moved = move_keys(workflow, open_app().secrets)
        notes += map(moved_notice, moved)
    exported = export_file(workflow, opened.positions, target, lambda: open_app().connections)
    notes += exported.notes
    write_text(out, exported.text)
    return text_result({"out": str(out), "notes": notes}, f"Wrote {out}.", *(f"Note: {n}" for n in notes))
