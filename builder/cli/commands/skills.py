"""`sayflow skills`."""

import click

from builder.cli.commands.resources import dependent_lines
from builder.cli.context import open_app
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, text_result
from contract.wording import count

version_option = click.option("--version", type=click.IntRange(min=1), help="The newest, unless given.")


@sayflow.group()
def skills() -> None:
    """Inspect, test and retire saved skills. `sayflow resources audit skill NAME` marks one audited."""


@skills.command("list")
def listing() -> CommandResult:
    """Name each, with its newest version and its goal."""
    found = open_app().skills.listing()
    lines = [
        f"{one.name}  version {one.versions[0].number}{'  audited' * one.audited}{'  retired' * one.retired}"
        f"  {one.goal}"
        for one in found.skills
    ]
    return text_result(found.model_dump(mode="json"), *lines or ["No skill is saved yet."])


@skills.command("show")
@click.argument("name")
@version_option
def detail(name: str, version: int | None) -> CommandResult:
    """Show a version's parameters, steps and examples."""
    from contract.workflow.steps import walk

    found = open_app().skills.detail(name, version)
    skill, workflow = found.skill, found.skill.workflow
    lines = [
        f"{name}, version {skill.version} of {len(found.summary.versions)}{', retired' * found.summary.retired}",
        workflow.goal,
        *([f"Parameter {one.name} = {one.value}" for one in skill.parameters] or [skill.unlifted or "No parameters."]),
        *(f"Step {step.id} ({step.kind}) {step.title}" for step in walk(workflow.steps)),
        f"It is tested by {count(len(workflow.examples), 'example')}.",
    ]
    return text_result(found.model_dump(mode="json"), *lines)


@skills.command()
@click.argument("name")
@version_option
def test(name: str, version: int | None) -> CommandResult:
    """Run a skill's examples. Writes are simulated."""
    from builder.cli.rendering import report_lines
    from contract.runs import headline

    report = open_app().skills.test(name, version)
    error = None if report.verdict == "passed" else headline(report)
    return text_result(report.model_dump(mode="json"), *report_lines(report), error=error)


@skills.command()
@click.argument("name")
@click.option("--undo", is_flag=True, help="Put it back in use.")
def retire(name: str, undo: bool) -> CommandResult:
    """Stop recommending a skill and building from it. Steps that call it keep working."""
    (app := open_app()).skills.set_retired(name, not undo)
    callers = [] if undo else dependent_lines(app, "skill", name)
    message = f"{name} is in use." if undo else f"{name} is retired. Steps that call it keep working."
    return text_result({"name": name, "retired": not undo}, message, *callers)
