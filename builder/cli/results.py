"""How every command ends: one JSON object or readable text, and an exit code."""

import json
import logging
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import wraps
from io import TextIOWrapper
from typing import ParamSpec, TypeVar

import click

F = TypeVar("F", bound=Callable[..., object])
P = ParamSpec("P")


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    NEEDS_PERSON = 3


@dataclass(frozen=True)
class CommandResult:
    """What a command returns."""

    data: Mapping[str, object]
    show: Callable[[], None] = field(repr=False)
    code: ExitCode = ExitCode.OK


def json_option(command: F) -> F:
    def remember(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
        context.meta["json"] = wanted

    help = "Print one JSON object, also on failure."
    return click.option("--json", is_flag=True, expose_value=False, callback=remember, help=help)(command)


def failure_fields(**fields: object) -> Callable[[Callable[P, CommandResult]], Callable[P, CommandResult]]:
    """What the command's JSON holds when it cannot even begin, so that a script finds the same keys."""

    def decorate(command: Callable[P, CommandResult]) -> Callable[P, CommandResult]:
        @wraps(command)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> CommandResult:
            from contract.errors import SayflowError

            try:
                return command(*args, **kwargs)
            except SayflowError as error:
                return failure(str(error), **fields)

        return guarded

    return decorate


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def run_command(group: click.Group) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="replace")
    ending = _ending(group)
    if isinstance(ending, int):
        return ending
    if "--json" in sys.argv[1:]:
        click.echo(json.dumps(ending.data))
    else:
        ending.show()
    return ending.code


def _ending(group: click.Group) -> CommandResult | int:
    try:
        return group.main(standalone_mode=False) or ExitCode.OK
    except click.ClickException as error:
        return CommandResult({"error": error.format_message()}, error.show, ExitCode(error.exit_code))
    except click.Abort:
        return failure("Interrupted.")
    except Exception as error:
        from contract.errors import SayflowError

        if isinstance(error, SayflowError):
            return failure(str(error))
        logging.getLogger(__name__).exception("This is a bug in Sayflow")
        return failure(f"Sayflow hit a fault of its own: {error!r}")


def judged(data: Mapping[str, object], show: Callable[[], None], error: str | None) -> CommandResult:
    """For a command whose findings are shown whether or not they make it fail."""
    return (
        CommandResult(data, show) if error is None else CommandResult({**data, "error": error}, show, ExitCode.FAILED)
    )


def failure(why: str, **data: object) -> CommandResult:
    return CommandResult(
        {"status": "failed", **data, "error": why}, lambda: click.echo(f"Error: {why}", err=True), ExitCode.FAILED
    )
