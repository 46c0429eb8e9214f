"""`sayflow resources`."""

from typing import TYPE_CHECKING

import click

from builder.cli.endings import Ending, json_option
from builder.cli.opening import open_app
from builder.cli.terminal import show

if TYPE_CHECKING:
    from contract.workspace import ResourceKind


@click.group()
def resources() -> None:
    """See the models, knowledge, connections and skills, and mark them audited."""


@resources.command("list")
@json_option
def listing() -> Ending:
    """Name each, with its state."""
    found = open_app().inventory.listing()
    lines = [
        f"{one.kind:<11}{one.name}{'  audited' if one.audited else ''}  {one.problem or 'ready'}"
        for one in found.resources
    ]
    return Ending(found.model_dump(mode="json"), lambda: show(*lines or ["The workspace has no resources yet."]))


@resources.command()
@click.argument("kind", type=click.Choice(["model", "knowledge", "connection", "skill"]))
@click.argument("name")
@click.option("--undo", is_flag=True, help="Take the mark away.")
@json_option
def audit(kind: "ResourceKind", name: str, undo: bool) -> Ending:
    """Vouch for a resource as it is now, so that `--prefer-audited` picks it over its rivals."""
    from contract.access import LOCAL

    open_app().inventory.set_audited(kind, name, not undo, LOCAL)
    said = f"{name} is not marked audited." if undo else f"{name} is marked audited, until it is changed."
    return Ending({"kind": kind, "name": name, "audited": not undo}, lambda: show(said))
