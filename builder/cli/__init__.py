"""The `sayflow` command. Each command imports the application when it runs, so that `--help` is quick."""

import gc

import click

from builder.cli.commands import (
    backup,
    build,
    check,
    connections,
    export,
    knowledge,
    models,
    publish,
    pull,
    replay,
    resources,
    run,
    runs,
    secrets,
    serve,
    skills,
    users,
    workflows,
)
from builder.cli.endings import run_command
from builder.cli.signals import as_ctrl_c

COMMANDS = [
    serve.serve,
    serve.worker,
    build.build,
    build.edit,
    build.fix,
    workflows.workflows,
    run.run,
    runs.runs,
    check.test,
    check.check,
    export.export,
    replay.replay,
    replay.pytest_plugin,
    publish.publish,
    pull.pull,
    models.models,
    connections.connections,
    secrets.secrets,
    users.users,
    knowledge.knowledge,
    resources.resources,
    skills.skills,
    backup.backup,
    backup.restore,
]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sayflow")
def sayflow() -> None:
    """Say what you want done; Sayflow builds the workflow and proves it on your examples."""
    context = click.get_current_context()
    if context.invoked_subcommand not in ("serve", "worker"):  # they hand their work over instead
        context.with_resource(as_ctrl_c())


def main() -> None:
    code = run_command(sayflow)
    gc.freeze()  # or Python would search all that was imported for garbage as it exits
    raise SystemExit(code)
