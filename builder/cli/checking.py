"""`sayflow test`, `check` and `replay`: commands that change nothing outside."""

from pathlib import Path
from uuid import uuid4

import click

from builder.cli.output import FILE, Ending, Exit, json_option, open_app, show

WORST_FIRST = ("failed", "unknown", "ran", "passed")


@click.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option("--offline", is_flag=True, help="Use only pinned replies; send nothing.")
@json_option
def test(files: tuple[Path, ...], offline: bool) -> Ending:
    """Run the examples of each workflow in FILES. Writes are simulated."""
    from builder.files.workflows import read_workflow
    from contract.errors import BadInput
    from contract.runs import headline
    from contract.workflow.validate import validate

    workflows = {file: read_workflow(file) for file in files}
    for file, workflow in workflows.items():
        if problems := validate(workflow):
            raise BadInput(f"{file} cannot be tested. " + " ".join(problem.describe() for problem in problems))
    engine = open_app().engine
    reports = {file: engine.test(workflow, key=uuid4().hex, offline=offline) for file, workflow in workflows.items()}
    worst = min(reports.values(), key=lambda report: WORST_FIRST.index(report.verdict))

    def readable() -> None:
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
    if worst.verdict == "passed":
        return Ending(data, readable)
    return Ending({**data, "error": headline(worst)}, readable, Exit.FAILED)


@click.command()
@click.argument("file", type=FILE)
@json_option
def check(file: Path) -> Ending:
    """List the problems of the workflow in FILE, and what it needs connected. Nothing is run."""
    from builder.files.workflows import read_workflow
    from contract.errors import BadInput
    from contract.workflow.problems import Fault
    from contract.workflow.validate import validate

    try:
        workflow = read_workflow(file)
    except BadInput as error:
        problems, needs = [Fault(code="bad_setting", message=str(error))], []
    else:
        problems, needs = validate(workflow), open_app().needs(workflow)
    lines = [problem.describe() for problem in problems] or [f"{file} has no problems."]
    data = {
        "ok": not problems,
        "problems": [problem.model_dump() for problem in problems],
        "needs": [need.model_dump() for need in needs],
        **({"error": lines[0]} if problems else {}),
    }
    lines += [f"Needs: {need.reason}" for need in needs]
    return Ending(data, lambda: show(*lines), Exit.FAILED if problems else Exit.OK)


@click.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@json_option
def replay(files: tuple[Path, ...]) -> Ending:
    """Run each recording in FILES through today's handlers, with no outside call."""
    from builder.files.text import read_text
    from builder.sessions.recordings import load_recording
    from builder.sessions.replay import replay as first_difference

    found = {file: first_difference(load_recording(read_text(file), str(file))) for file in files}
    lines = [
        f"{file}: turn {left.turn}, in {left.state}. {left.message}" if left else f"{file}: the same."
        for file, left in found.items()
    ]
    divergences = [{"file": str(file), **left.model_dump(mode="json")} for file, left in found.items() if left]
    data = {"ok": not divergences, "divergences": divergences}
    if divergences:
        return Ending({**data, "error": "A replay left its recording."}, lambda: show(*lines), Exit.FAILED)
    return Ending(data, lambda: show(*lines))
