"""`sayflow secrets`."""

import click

from builder.cli.endings import Ending, json_option
from builder.cli.opening import open_app
from builder.cli.removing import confirm_removal, yes_option
from builder.cli.terminal import hidden, show


@click.group()
def secrets() -> None:
    """Keep keys and passwords, encrypted. A value is never shown again."""


@secrets.command("set")
@click.argument("name")
@json_option
def save(name: str) -> Ending:
    """Ask for the value, or read it from standard input, so that it stays out of the shell's history."""
    store = open_app().secrets
    store.set(name, hidden("Value"))
    problem = next(secret.problem for secret in store.listing() if secret.name == name)
    return Ending({"name": name, "problem": problem}, lambda: show(f"Saved {name}. {problem or ''}".strip()))


@secrets.command("list")
@json_option
def listing() -> Ending:
    """Name the secrets."""
    found = open_app().secrets.listing()
    lines = [
        "  ".join(filter(None, [secret.name, secret.address and f"only for {secret.address}", secret.problem]))
        for secret in found
    ]
    data = {"secrets": [secret.model_dump(mode="json") for secret in found]}
    return Ending(data, lambda: show(*lines or ["There are no secrets."]))


@secrets.command()
@click.argument("name")
@yes_option
@json_option
def remove(name: str, yes: bool) -> Ending:
    """Delete a secret."""
    app = open_app()
    if any(secret.name == name for secret in app.secrets.listing()):
        confirm_removal(app, "secret", name, yes)
    app.secrets.remove(name)
    return Ending({"name": name}, lambda: show(f"Removed {name}."))
