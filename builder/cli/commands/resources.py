"""`sayflow resources`, `models` and `secrets`, and the check before a resource that is in use is removed."""

from typing import TYPE_CHECKING

import click

from builder.cli.context import open_app
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, json_option, text_result
from builder.cli.terminal import is_interactive, read_secret, show
from contract.errors import BadInput, refusing_invalid

if TYPE_CHECKING:
    from builder.app import App
    from contract.workspace import ResourceKind

force_removal_option = click.option("--yes", is_flag=True, help="Do not ask, even if live workflows use it.")


@sayflow.group()
def resources() -> None:
    """See the models, knowledge, connections and skills, and mark them audited."""


@resources.command("list")
def list_resources() -> CommandResult:
    """Name each, with its state."""
    found = open_app().inventory.listing()
    lines = [
        f"{one.kind:<11}{one.name}{'  audited' if one.audited else ''}  {one.problem or 'ready'}"
        for one in found.resources
    ]
    return text_result(found.model_dump(mode="json"), *lines or ["The workspace has no resources yet."])


@resources.command()
@click.argument("kind", type=click.Choice(["model", "knowledge", "connection", "skill"]))
@click.argument("name")
@click.option("--undo", is_flag=True, help="Take the mark away.")
def audit(kind: "ResourceKind", name: str, undo: bool) -> CommandResult:
    """Vouch for a resource as it is now, so that `--prefer-audited` picks it over its rivals."""
    from contract.access import LOCAL

    open_app().inventory.set_audited(kind, name, not undo, LOCAL)
    message = f"{name} is not marked audited." if undo else f"{name} is marked audited, until it is changed."
    return text_result({"kind": kind, "name": name, "audited": not undo}, message)


@sayflow.group(invoke_without_command=True)
@json_option
@click.pass_context
def models(context: click.Context) -> CommandResult | None:
    """Connect, show or test the models."""
    return None if context.invoked_subcommand else context.invoke(show_models)


@models.command("show")
def show_models() -> CommandResult:
    """Say which model is in use and why, and name the saved ones."""
    from builder.llm.connecting import offers

    settings = open_app().models.settings()
    saved = [f"  {m.name}: {m.model} at {m.base_url}{', with a key' if m.has_key else ''}" for m in settings.saved]
    failed = {f"{m.name} is not ready. {m.problem}" for m in (settings.in_use, *settings.saved) if m and m.problem}
    data = settings.model_dump(mode="json", exclude={"presets"})
    how = [] if settings.in_use else ["Connect one with `sayflow models connect`, or set SAYFLOW_MODEL."]
    found = [offer for offer in offers() if offer.key_variable and not settings.in_use]
    how += [f"To use {offer.key_variable}: sayflow models connect {offer.name} --from-env" for offer in found]
    return text_result(data, settings.summary, *how, *(["Saved:", *saved] if saved else []), *sorted(failed))


@models.command("connect")
@click.argument("provider", required=False)
@click.option("--from-env", is_flag=True, help="Take the key from the provider's variable, such as GEMINI_API_KEY.")
@click.option("--model", default="", help="Otherwise one is picked from the provider's list.")
def connect_model(provider: str | None, from_env: bool, model: str) -> CommandResult:
    """Test a provider's model and make it the default. The key is asked for, or read from standard input.

    PROVIDER is openai, anthropic, gemini, deepseek, openrouter or ollama. Leave it out if the key's start tells it.
    """
    from builder.llm.connecting import connect, offers, provider_of
    from contract.models import ConnectRequest

    found = [offer for offer in offers() if offer.key_variable and provider in (None, offer.name)]
    for offer in found if is_interactive() and not from_env else ():
        if from_env := click.confirm(f"Use {offer.key_variable} at {offer.base_url}?", err=True):
            provider = offer.name
            break
    key = "" if from_env or provider == "ollama" else read_secret("Key").strip()
    if not provider and (maker := provider_of(key)):
        provider = maker.name
    elif not provider and key and is_interactive():
        show(*(f"{offer.name}: {offer.base_url}" for offer in offers() if offer.needs_key), stderr=True)
        provider = click.prompt("Whose key is it?", err=True)
    elif from_env and not provider and len(found) == 1:
        provider = found[0].name
    with refusing_invalid("That cannot be used"):
        request = ConnectRequest(provider=provider or "", key=key, key_from_environment=from_env, model=model)

    registry = open_app().models
    result = connect(registry, request)
    test = result.test
    lines = filter(None, [test.message, test.remedy, registry.settings().summary if test.ok else "Nothing was saved."])
    return text_result(result.model_dump(mode="json"), *lines, error=None if test.ok else test.message)


@models.command("test")
@click.argument("name", required=False)
def test_model(name: str | None) -> CommandResult:
    """Try the model in use, or the one saved as NAME, with a short and a long prompt (about 8,000 tokens)."""
    from contract.models import ModelTrial

    result = open_app().models.test(ModelTrial(name=name))
    lines = filter(None, [result.message, result.remedy])
    return text_result(result.model_dump(mode="json"), *lines, error=None if result.ok else result.message)


@sayflow.group()
def secrets() -> None:
    """Keep keys and passwords, encrypted. A value is never shown again."""


@secrets.command("set")
@click.argument("name")
def set_secret(name: str) -> CommandResult:
    """Ask for the value, or read it from standard input, so that it stays out of the shell's history."""
    store = open_app().secrets
    store.set(name, read_secret("Value"))
    problem = next(secret.problem for secret in store.listing() if secret.name == name)
    return text_result({"name": name, "problem": problem}, f"Saved {name}. {problem or ''}".strip())


@secrets.command("list")
def list_secrets() -> CommandResult:
    """Name the secrets."""
    found = open_app().secrets.listing()
    lines = [
        "  ".join(filter(None, [secret.name, secret.address and f"only for {secret.address}", secret.problem]))
        for secret in found
    ]
    data = {"secrets": [secret.model_dump(mode="json") for secret in found]}
    return text_result(data, *lines or ["There are no secrets."])


@secrets.command("remove")
@click.argument("name")
@force_removal_option
def remove_secret(name: str, yes: bool) -> CommandResult:
    """Delete a secret."""
    app = open_app()
    if any(secret.name == name for secret in app.secrets.listing()):
        confirm_removal(app, "secret", name, yes)
    app.secrets.remove(name)
    return text_result({"name": name}, f"Removed {name}.")


def dependent_lines(app: "App", kind: str, name: str) -> list[str]:
    from builder.resources.dependents import find_dependents
    from contract.workspace import ResourceRef

    found = find_dependents(app.inventory, ResourceRef.model_validate({"kind": kind, "name": name}))
    return [f"  {use.title} ({use.workflow_id}), version {use.version}: {'; '.join(use.ways)}" for use in found]


def confirm_removal(app: "App", kind: str, name: str, yes: bool) -> None:
    if not (users := dependent_lines(app, kind, name)):
        return
    show(f"Without {name}, these live workflows break:", *users, stderr=True)
    if is_interactive() and not (yes or click.confirm("Remove it all the same?", err=True)):
        raise BadInput("Nothing was removed.")
