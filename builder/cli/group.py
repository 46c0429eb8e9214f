"""Defines the `sayflow` command, to which each module of `commands` adds its own."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread
from typing import Any

import click

from builder.cli.results import json_option

STOP_SIGNALS = [number for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if (number := getattr(signal, name, None))]


class ResultCommand(click.Command):
    """Returns a `CommandResult`, and so takes `--json`."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        json_option(self)


class CommandGroup(click.Group):
    command_class = ResultCommand
    group_class = type  # a subgroup has this class too


@click.group(cls=CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sayflow")
def sayflow() -> None:
    """Say what you want done; Sayflow builds the workflow and proves it on your examples."""
    context = click.get_current_context()
    if context.invoked_subcommand not in ("serve", "worker"):  # these drain on a signal instead
        context.with_resource(signals_as_interrupt())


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
