"""Asking before something that live workflows depend on is removed."""

from typing import TYPE_CHECKING

import click

from builder.cli.terminal import at_a_terminal, show

if TYPE_CHECKING:
    from builder.app import App

yes_option = click.option("--yes", is_flag=True, help="Do not ask, even if live workflows use it.")


def users_of(app: "App", kind: str, name: str) -> list[str]:
    from builder.resources.dependents import find_dependents
    from contract.workspace import Used

    found = find_dependents(app.inventory, Used.model_validate({"kind": kind, "name": name}))
    return [f"  {use.title} ({use.workflow_id}), version {use.version}: {'; '.join(use.ways)}" for use in found]


def confirm_removal(app: "App", kind: str, name: str, yes: bool) -> None:
    from contract.errors import BadInput

    if not (users := users_of(app, kind, name)):
        return
    show(f"Without {name}, these live workflows break:", *users, aside=True)
    if at_a_terminal() and not (yes or click.confirm("Remove it all the same?", err=True)):
        raise BadInput("Nothing was removed.")
