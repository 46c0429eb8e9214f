"""The `sayflow` command. Each command imports the application when it runs, so that `--help` is quick."""

import click

from builder.cli import (
    backups,
    building,
    checking,
    connections,
    exporting,
    knowledge,
    models,
    publishing,
    pulling,
    replaying,
    resources,
    running,
    runs,
    secrets,
    serving,
    skills,
    users,
)
from builder.cli.output import run_command

COMMANDS = [
    serving.serve,
    serving.worker,
    building.build,
    building.edit,
    building.fix,
    running.run,
    runs.runs,
    checking.test,
    checking.check,
    exporting.export,
    replaying.replay,
    replaying.pytest_plugin,
    publishing.publish,
    pulling.pull,
    models.models,
    connections.connections,
    secrets.secrets,
    users.users,
    knowledge.knowledge,
    resources.resources,
    skills.skills,
    backups.backup,
    backups.restore,
]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sayflow")
def sayflow() -> None:
    """Say what you want done; Sayflow builds the workflow and proves it on your examples."""


def main() -> None:
    raise SystemExit(run_command(sayflow))
