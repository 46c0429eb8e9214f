"""Prints a command's result, as one JSON object or as text, and gives its exit code."""

import json
import logging
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import wraps
from io import TextIOWrapper
from typing import TYPE_CHECKING, ParamSpec, TypeVar

import click

from builder.cli.terminal import show
from contract.errors import SayflowError

if TYPE_CHECKING:
    from rich.console import RenderableType

F = TypeVar("F", bound=Callable[..., object])
P = ParamSpec("P")


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    NEEDS_PERSON = 3


@dataclass(frozen=True)
class CommandResult:
    """What every command returns. `data` is printed for `--json`, and otherwise `show` is called."""

    data: Mapping[str, object]
    show: Callable[[], None]
    code: ExitCode = ExitCode.OK


def json_option(command: F) -> F:
    def remember(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
        context.meta["json"] = wanted

    help = "Print one JSON object, also on failure."
    return click.option("--json", is_flag=True, expose_value=False, callback=remember, help=help)(command)


def failure_fields(**fields: object) -> Callable[[Callable[P, CommandResult]], Callable[P, CommandResult]]:
    """Adds these fields to the JSON of a command that fails, so that a script always finds the same keys."""

    def decorate(command: Callable[P, CommandResult]) -> Callable[P, CommandResult]:
        @wraps(command)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> CommandResult:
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
    result = _invoke(group)
    if isinstance(result, int):
        return result
    if "--json" in sys.argv[1:]:
        click.echo(json.dumps(result.data))
    else:
        result.show()
    return result.code


def _invoke(group: click.Group) -> CommandResult | int:
    try:
        return group.main(standalone_mode=False) or ExitCode.OK
    except click.ClickException as error:
        return CommandResult({"error": error.format_message()}, error.show, ExitCode(error.exit_code))
    except click.Abort:
        return failure("Interrupted.")
    except SayflowError as error:
        return failure(str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("This is a bug in Sayflow")
        return failure(f"Sayflow hit a fault of its own: {error!r}")


def checked_result(data: Mapping[str, object], render: Callable[[], None], error: str | None) -> CommandResult:
    """Returns a result that is shown in full even if `error` makes the command fail."""
    if error is None:
        return CommandResult(data, render)
    return CommandResult({**data, "error": error}, render, ExitCode.FAILED)


def text_result(data: Mapping[str, object], *lines: "RenderableType", error: str | None = None) -> CommandResult:
    return checked_result(data, lambda: show(*lines), error)


def failure(why: str, **data: object) -> CommandResult:
    return checked_result({"status": "failed", **data}, lambda: click.echo(f"Error: {why}", err=True), why)
