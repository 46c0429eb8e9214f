"""Defines the `sayflow` command. Each subcommand imports the application only when it runs, to keep `--help` fast."""

import gc
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread

import click

from builder.cli.commands import (
    backup,
    build,
    connections,
    files,
    knowledge,
    publish,
    pull,
    replay,
    resources,
    run,
    runs,
    serve,
    skills,
    users,
    workflows,
)
from builder.cli.results import run_command

COMMANDS = [
    serve.serve,
    serve.worker,
    build.build,
    build.edit,
    build.fix,
    workflows.workflows,
    run.run,
    runs.runs,
    files.test,
    files.check,
    files.export,
    replay.replay,
    replay.pytest_plugin,
    publish.publish,
    pull.pull,
    resources.models,
    connections.connections,
    resources.secrets,
    users.users,
    knowledge.knowledge,
    resources.resources,
    skills.skills,
    backup.backup,
    backup.restore,
]
STOP_SIGNALS = [number for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if (number := getattr(signal, name, None))]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sayflow")
def sayflow() -> None:
    """Say what you want done; Sayflow builds the workflow and proves it on your examples."""
    context = click.get_current_context()
    if context.invoked_subcommand not in ("serve", "worker"):  # these drain on a signal instead
        context.with_resource(signals_as_interrupt())


def main() -> None:
    code = run_command(sayflow)
    gc.freeze()  # skips a slow garbage collection of every imported module at exit
    raise SystemExit(code)


@contextmanager
def signals_as_interrupt() -> Iterator[None]:
    """Turns a stop signal or a closed terminal into Ctrl-C. A signal that is ignored, as under nohup, stays ignored."""
    available = STOP_SIGNALS if current_thread() is main_thread() else []
    handled = [number for number in available if signal.getsignal(number) == signal.SIG_DFL]

    def interrupt(*_: object) -> None:
        for number in handled:  # a closing terminal may send two, and the second must not interrupt the cleanup
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in handled:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
