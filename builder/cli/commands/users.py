"""`sayflow users`."""

from typing import TYPE_CHECKING

import click

from builder.cli.context import open_app
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, text_result
from builder.cli.terminal import read_secret

if TYPE_CHECKING:
    from builder.resources.accounts import Accounts
    from contract.access import Role

ROLE = click.Choice(["viewer", "builder", "publisher", "admin"])  # the contract's list is slow to import


@sayflow.group()
def users() -> None:
    """Manage accounts. Once there is one, the server asks everyone to sign in."""


@users.command()
@click.argument("name")
@click.option("--role", type=ROLE, help="By default admin for the first user, and builder after.")
def add(name: str, role: "Role | None") -> CommandResult:
    """Add a user. The password is asked for, or read from standard input."""
    accounts = _accounts()
    first = not accounts.exist()
    user = accounts.add(name, role or ("admin" if first else "builder"), read_secret("Password", twice=True))
    note = " From now on everyone signs in, and the server's token lets nobody in." if first else ""
    return text_result(user.model_dump(), f"Added {user.name}, as {user.role}.{note}")


@users.command("list")
def listing() -> CommandResult:
    """Name the users and their roles."""
    found = _accounts().listing()
    lines = [f"{user.name}  {user.role}" for user in found] or ["There are no accounts."]
    return text_result({"users": [user.model_dump() for user in found]}, *lines)


@users.command("role")
@click.argument("name")
@click.argument("role", type=ROLE)
def set_role(name: str, role: "Role") -> CommandResult:
    """Change a user's role, also on pages that are open."""
    _accounts().set_role(name, role)
    return text_result({"name": name, "role": role}, f"{name} now has the role {role}.")


@users.command()
@click.argument("name")
def password(name: str) -> CommandResult:
    """Set a new password, and end the user's sign-ins and personal token."""
    _accounts().set_password(name, read_secret("Password", twice=True))
    return text_result({"name": name}, f"{name} has a new password, and is signed out everywhere.")


@users.command()
@click.argument("name")
def token(name: str) -> CommandResult:
    """Print a personal token for scripts, only this once. The one before stops working."""
    made = _accounts().personal_token(name)
    return CommandResult({"name": name, "token": made}, lambda: click.echo(made))


@users.command()
@click.argument("name")
def remove(name: str) -> CommandResult:
    """Delete an account. What the user did stays on record."""
    _accounts().remove(name)
    return text_result({"name": name}, f"Removed {name}.")


def _accounts() -> "Accounts":
    from builder.resources.accounts import Accounts

    return Accounts(open_app().db)
