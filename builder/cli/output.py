"""How every command ends: one JSON object or readable text, and an exit code."""

import json
import logging
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import wraps
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec, TypeVar

import click

if TYPE_CHECKING:
    from rich.console import RenderableType

    from builder.app import App
    from builder.settings import Settings
    from contract.editing import WorkflowFile

F = TypeVar("F", bound=Callable[..., object])
P = ParamSpec("P")
FILE = click.Path(path_type=Path)


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2
    NEEDS_PERSON = 3


@dataclass(frozen=True)
class Ending:
    """What a command returns."""

    data: Mapping[str, object]
    show: Callable[[], None] = field(repr=False)
    code: Exit = Exit.OK


def json_option(command: F) -> F:
    def remember(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
        context.meta["json"] = wanted

    help = "Print one JSON object, also on failure."
    return click.option("--json", is_flag=True, expose_value=False, callback=remember, help=help)(command)


def failing_with(**fields: object) -> Callable[[Callable[P, Ending]], Callable[P, Ending]]:
    """What the command's JSON holds when it cannot even begin, so that a script finds the same keys."""

    def decorate(command: Callable[P, Ending]) -> Callable[P, Ending]:
        @wraps(command)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> Ending:
            from contract.errors import SayflowError

            try:
                return command(*args, **kwargs)
            except SayflowError as error:
                return failure(str(error), **fields)

        return guarded

    return decorate


def at_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def apply_settings() -> "Settings":
    from builder.monitoring import logs
    from builder.settings import read_settings

    logs.configure(settings := read_settings())
    return settings


def open_app() -> "App":
    """The application, closed when the command ends."""
    from builder.app import App

    return click.get_current_context().with_resource(App(apply_settings()))


def open_workflow(path: Path, *, keep_keys: bool = True) -> "WorkflowFile":
    """A Sayflow or a Dify file. What did not carry over is said at once."""
    from builder.opening import open_file

    opened = open_file(path, (lambda: open_app().connections) if keep_keys else None)
    if opened.remarks:
        show(*(f"Remark: {remark}" for remark in opened.remarks), aside=True)
    return opened


def show(*parts: "RenderableType", aside: bool = False) -> None:
    """Print for people; `aside` is for progress. Text is never read as markup."""
    from rich.console import Console

    console = Console(stderr=aside, markup=False, highlight=False, emoji=False)
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, str))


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


def _ending(group: click.Group) -> Ending | int:
    try:
        return group.main(standalone_mode=False) or Exit.OK
    except click.ClickException as error:
        return Ending({"error": error.format_message()}, error.show, Exit(error.exit_code))
    except click.Abort:
        return failure("Interrupted.")
    except Exception as error:
        from contract.errors import SayflowError

        if isinstance(error, SayflowError):
            return failure(str(error))
        logging.getLogger(__name__).exception("This is a bug in Sayflow")
        return failure(f"Sayflow hit a fault of its own: {error!r}")


def failure(why: str, **data: object) -> Ending:
    return Ending(
        {"status": "failed", **data, "error": why}, lambda: click.echo(f"Error: {why}", err=True), Exit.FAILED
    )
