"""`sayflow workflows`."""

from typing import TYPE_CHECKING

import click

from builder.cli.context import open_app
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, text_result
from builder.cli.terminal import confirm, show, yes_option
from contract.wording import count

if TYPE_CHECKING:
    from contract.api import WorkflowChange, WorkflowSummary

workflow_argument = click.argument("workflow", metavar="ID")


@sayflow.group()
def workflows() -> None:
    """List, rename, duplicate, remove and restore workflows. ID may also be a name or a title."""


@workflows.command("list")
@click.option("--removed", is_flag=True, help="List those that can be restored.")
def listing(removed: bool) -> CommandResult:
    """List workflows, the most recently changed first."""
    found = open_app().workflows.listing(removed=removed)
    data = {"workflows": [one.model_dump(mode="json") for one in found]}
    return CommandResult(data, lambda: show("\n".join(map(_line, found)) or "No workflows."))


@workflows.command()
@workflow_argument
@click.argument("title")
def rename(workflow: str, title: str) -> CommandResult:
    """Change a title. The name, the test result and the live version stay as they are."""
    service = open_app().workflows
    return _result("Renamed it to", service.rename(service.find(workflow).id, title))


@workflows.command()
@workflow_argument
def duplicate(workflow: str) -> CommandResult:
    """Make a new workflow from a draft and its examples."""
    service = open_app().workflows
    return _result("Made", service.duplicate(service.find(workflow).id))


@workflows.command()
@workflow_argument
@click.option("--erase", is_flag=True, help="Delete it for good, with its sessions, runs and files.")
@yes_option
def remove(workflow: str, erase: bool, yes: bool) -> CommandResult:
    """Take a workflow out of use. It asks first if that stops anything, or cannot be undone."""
    service = open_app().workflows
    found = service.find(workflow)
    losses = ["Its sessions, runs and files will be gone for good."] if erase else []
    if found.live_version:
        losses.append(
            f"Version {found.live_version} is live: its addresses{' and schedule' * found.scheduled} will stop."
        )
    if found.unfinished_runs:
        losses.append(f"{count(found.unfinished_runs, 'unfinished run')} will be cancelled.")
    if losses and not yes:
        confirm(" ".join([f"{'Erase' if erase else 'Remove'} “{found.title}” ({found.id})?", *losses]))
    if erase:
        return _result("Erased", service.erase(found.id))
    return _result("Removed", service.remove(found.id), f"To undo: sayflow workflows restore {found.id}")


@workflows.command()
@workflow_argument
def restore(workflow: str) -> CommandResult:
    """Bring a removed workflow back, live if it was."""
    service = open_app().workflows
    return _result("Restored", service.restore(service.find(workflow, removed_first=True).id))


def _result(done: str, change: "WorkflowChange", *more: str) -> CommandResult:
    message = f"{done} “{change.workflow.title}” ({change.workflow.id})."
    return text_result(change.model_dump(mode="json"), message, *change.notes, *more)


def _line(one: "WorkflowSummary") -> str:
    state = "removed" if one.removed_at else f"version {one.live_version} live" if one.live_version else "draft"
    name = f"  [{one.name}]" if one.name not in ("", one.title) else ""
    return f"{one.id}  {one.updated_at.astimezone():%Y-%m-%d %H:%M}  {state:<15}  {one.title}{name}"
