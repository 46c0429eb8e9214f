"""Printing for people, and reading what they type or pipe in."""

import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import RenderableType

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def show(*parts: "RenderableType", aside: bool = False) -> None:
    """Print for people; `aside` is for progress. Text is never read as markup."""
    from rich.console import Console

    console = Console(stderr=aside, markup=False, highlight=False, emoji=False)
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, str))


def at_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def confirm(question: str) -> None:
    """Ends the command unless a person agrees."""
    if not at_a_terminal():
        raise click.UsageError(f"{question} There is no terminal to ask on, so add --yes to go on.")
    if not click.confirm(question, err=True):
        from contract.errors import BadInput

        raise BadInput("Nothing was changed.")


def piped() -> str:
    from builder.files.text import decode
    from contract import limits

    return decode(sys.stdin.buffer.read(limits.UPLOAD_BYTES + 1), "The value").rstrip("\r\n")


def hidden(prompt: str, *, twice: bool = False) -> str:
    """A key or password: asked for, or read from standard input, so that it stays out of the shell's history."""
    if not at_a_terminal():
        return piped()
    return str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))
