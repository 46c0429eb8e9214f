"""`sayflow connections`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from builder.cli.commands.resources import confirm_removal, force_removal_option
from builder.cli.context import open_app
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, text_result
from builder.cli.terminal import is_interactive, read_secret, read_stdin, show
from contract.errors import refusing_invalid
from contract.shape import replace

if TYPE_CHECKING:
    from contract.connections import ConnectionForm, ConnectionInfo


@sayflow.group()
def connections() -> None:
    """Connect web services, mail servers, databases and MCP servers, for workflows to use by name."""


@connections.group()
def add() -> None:
    """Save a connection, or replace one, and test it. Its key is asked for, or read from standard input."""


def add_options(command: Callable[..., CommandResult]) -> Callable[..., CommandResult]:
    command = click.option("--no-test", is_flag=True, help="Save it without contacting it.")(command)
    return click.argument("name")(command)


from_secret = click.option("--from-secret", metavar="NAME", help="Move this stored secret to the connection.")


@add.command()
@add_options
@click.argument("base_url")
@click.option("--auth", type=click.Choice(["none", "bearer", "basic", "header", "query", "path"]), default="none")
@click.option("--user", default="", help="For basic.")
@click.option("--key-name", default="", help="The header or query field that carries the key.")
@click.option("--test-path", default="", help="What the test reads, such as /me.")
@from_secret
def http(name: str, no_test: bool, from_secret: str | None, **settings: Any) -> CommandResult:
    """A web service."""
    return _save(name, _form({"kind": "http", **settings}, from_secret), no_test)


@add.command()
@add_options
@click.argument("service")
@from_secret
def preset(name: str, service: str, no_test: bool, from_secret: str | None) -> CommandResult:
    """One of the services that `sayflow connections presets` lists."""
    from builder.resources.connection_catalog import presets

    if service not in presets():
        raise click.BadParameter(f"choose from {', '.join(presets())}", param_hint="SERVICE")
    return _save(name, _form(dict(presets()[service].settings), from_secret), no_test)


@add.command()
@add_options
def curl(name: str, no_test: bool) -> CommandResult:
    """A web service and a request, from a curl line on standard input."""
    from builder.resources.curl import from_curl

    if is_interactive():
        show("Paste the curl line, then press Enter and Ctrl-D.", stderr=True)
    return _save(name, from_curl(read_stdin()), no_test)


@add.command()
@add_options
@click.argument("host")
@click.option("--sender", required=True, help="The From address.")
@click.option("--security", type=click.Choice(["starttls", "tls", "none"]), default="starttls", show_default=True)
@click.option("--port", type=int, help="By default 587, 465 or 25, to suit --security.")
@click.option("--user", default="")
@from_secret
def smtp(name: str, no_test: bool, from_secret: str | None, port: int | None, **settings: Any) -> CommandResult:
    """A mail server."""
    port = port or {"starttls": 587, "tls": 465, "none": 25}[settings["security"]]
    return _save(name, _form({"kind": "smtp", "port": port, **settings}, from_secret), no_test)


@add.command()
@add_options
@click.argument("url")
@click.option("--allow-changes", is_flag=True, help="Otherwise it is read-only.")
@click.option("--password", is_flag=True, help="Ask for one, which keeps it out of the shell's history.")
@from_secret
def sql(name: str, no_test: bool, from_secret: str | None, password: bool, **settings: Any) -> CommandResult:
    """A database, by its SQLAlchemy URL."""
    return _save(name, _form({"kind": "sql", **settings}, from_secret, prompt=password), no_test)


@add.command()
@add_options
@click.argument("server", nargs=-1, required=True)
@click.option("--bearer", is_flag=True, help="Ask for a bearer token.")
@click.option("--key-name", default="", help="The header, or the program's variable, that carries a key.")
@from_secret
def mcp(
    name: str, server: tuple[str, ...], no_test: bool, from_secret: str | None, bearer: bool, key_name: str
) -> CommandResult:
    """An MCP server: its address, or after `--` the command that starts it."""
    transport = (
        {"url": server[0]}
        if len(server) == 1 and "://" in server[0]
        else {"command": [*map(_absolute_if_path, server)]}
    )
    return _save(name, _form({"kind": "mcp", "key_name": key_name, **transport}, from_secret, prompt=bearer), no_test)


@connections.command("list")
def listing() -> CommandResult:
    """Name the connections, with what each offers."""
    found = open_app().connections.list()
    lines = [line for each in found for line in (_headline(each), each.description, "")]
    data = {"connections": [each.model_dump(mode="json") for each in found]}
    return text_result(data, *lines[:-1] or ["There are no connections."])


@connections.command("presets")
def list_presets() -> CommandResult:
    """The services that need only a key, and how to get it."""
    from builder.resources.connection_catalog import presets

    found = presets().values()
    lines = [line for each in found for line in (each.name, *(f"  {n}. {s}" for n, s in enumerate(each.set_up, 1)))]
    return text_result({"presets": [each.model_dump(mode="json") for each in found]}, *lines)


@connections.command()
@click.argument("name")
@click.option("--test-path", help="For a web service: what this and later tests read, such as /me.")
def test(name: str, test_path: str | None) -> CommandResult:
    """Really connect, changing nothing, and read its tables or tools afresh. Exits 1 if that fails."""
    app = open_app()
    if test_path is not None:
        if (settings := app.connections.get(name).settings).kind != "http":
            raise click.UsageError("Only a web service has a test path.")
        app.connections.save(name, _validated({**dict(settings), "test_path": test_path}))
    return _test_result(app.workspace.test_connection(name))


@connections.command()
@click.argument("name")
@force_removal_option
def remove(name: str, yes: bool) -> CommandResult:
    """Delete a connection and its key."""
    if (app := open_app()).connections.has(name):
        confirm_removal(app, "connection", name, yes)
    app.connections.remove(name)
    return text_result({"name": name}, f"Removed {name}.")


def _absolute_if_path(word: str) -> str:
    """Makes a path in a command absolute, because the program is later started from other folders."""
    is_path = ("." in word or os.sep in word) and os.path.exists(word)  # noqa: PTH110 (a long word is no error here)
    return str(Path(word).absolute()) if is_path else word


def _validated(settings: dict[str, Any], from_secret: str | None = None) -> "ConnectionForm":

    from contract.connections import ConnectionForm

    with refusing_invalid("The connection cannot be saved"):
        return ConnectionForm.model_validate({"settings": settings, "from_secret": from_secret})


def _form(settings: dict[str, Any], from_secret: str | None, prompt: bool = False) -> "ConnectionForm":
    form = _validated(settings, from_secret)
    if from_secret or not (prompt or form.settings.needs_secret()):
        return form
    return replace(form, secret=read_secret("Key or password") or None)


def _save(name: str, form: "ConnectionForm", no_test: bool) -> CommandResult:
    app = open_app()
    app.connections.save(name, form)
    if no_test:
        return text_result(app.connections.get(name).model_dump(mode="json"), f"Saved {name}, untested.")
    return _test_result(app.workspace.test_connection(name), "Saved ")


def _test_result(tested: "ConnectionInfo", prefix: str = "") -> CommandResult:
    return text_result(tested.model_dump(mode="json"), prefix + _headline(tested), error=tested.problem)


def _headline(info: "ConnectionInfo") -> str:
    state = f"not ready. {info.problem}" if info.problem else f"ready. {info.test and info.test.message}"
    return f"{info.name}{' (audited)' * info.audited}: {state}"
