"""Prints text for people, and reads what they type or pipe in."""

import sys
from typing import TYPE_CHECKING

import click

from contract.errors import BadInput

if TYPE_CHECKING:
    from rich.console import RenderableType

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def show(*parts: "RenderableType", stderr: bool = False) -> None:
    """Prints each part. Text is never interpreted as markup."""
    from rich.console import Console

    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, str))


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def confirm(question: str) -> None:
    """Ends the command unless a person agrees."""
    if not is_interactive():
        raise click.UsageError(f"{question} There is no terminal to ask on, so add --yes to go on.")
    if not click.confirm(question, err=True):
        raise BadInput("Nothing was changed.")


def read_stdin() -> str:
    from builder.files.text import decode
    from contract import limits

    return decode(sys.stdin.buffer.read(limits.UPLOAD_BYTES + 1), "The value").rstrip("\r\n")


def read_secret(prompt: str, *, twice: bool = False) -> str:
    """Prompts for a key or password, or reads it from standard input, to keep it out of the shell's history."""
    if not is_interactive():
        return read_stdin()
    return str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))
