"""Opens what a command works on: the application, a remote server or a workflow file."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.terminal import show

if TYPE_CHECKING:
    from builder.app import App
    from builder.cli.remote import RemoteClient
    from builder.settings import Settings
    from contract.editing import WorkflowFile

FILE = click.Path(path_type=Path)

server_option = click.option("--server", metavar="URL", help="Use that Sayflow, signing in with SAYFLOW_TOKEN.")


def apply_settings() -> "Settings":
    from builder.monitoring import logs
    from builder.settings import read_settings

    logs.configure(settings := read_settings())
    return settings


def open_app() -> "App":
    """Opens the application, and closes it when the command ends."""
    from builder.app import App

    return click.get_current_context().with_resource(App(apply_settings()))


def open_remote(server: str) -> "RemoteClient":
    from builder.cli.remote import RemoteClient
    from builder.settings import read_settings

    return click.get_current_context().with_resource(closing(RemoteClient(server, read_settings().token)))


def open_workflow(path: Path, *, keep_keys: bool = True) -> "WorkflowFile":
    """Opens a Sayflow or Dify file, and prints the remarks on its conversion."""
    from builder.workflow_loader import open_file

    opened = open_file(path, (lambda: open_app().connections) if keep_keys else None)
    if opened.remarks:
        show(*(f"Remark: {remark}" for remark in opened.remarks), stderr=True)
    return opened
