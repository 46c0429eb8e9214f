"""`sayflow models`."""

import click

from builder.cli.endings import Ending, json_option, judged
from builder.cli.opening import open_app
from builder.cli.terminal import show


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def models(context: click.Context) -> Ending | None:
    """Show or test the models. They are set up in the page, or with SAYFLOW_MODEL."""
    return None if context.invoked_subcommand else context.invoke(show_models)


@models.command("show")
@json_option
def show_models() -> Ending:
    """Say which model is in use and why, and name the saved ones."""
    settings = open_app().models.settings()
    saved = [f"  {m.name}: {m.model} at {m.base_url}{', with a key' if m.has_key else ''}" for m in settings.saved]
    failed = {f"{m.name} is not ready. {m.problem}" for m in (settings.in_use, *settings.saved) if m and m.problem}
    data = settings.model_dump(mode="json", exclude={"presets"})
    how = [] if settings.in_use else ["Connect one in the page's Settings, or set SAYFLOW_MODEL."]
    return Ending(data, lambda: show(settings.summary, *how, *(["Saved:", *saved] if saved else []), *sorted(failed)))


@models.command()
@click.argument("name", required=False)
@json_option
def test(name: str | None) -> Ending:
    """Try the model in use, or the one saved as NAME, with a short and a long prompt (about 8,000 tokens)."""
    from contract.models import ModelTrial

    result = open_app().models.test(ModelTrial(name=name))
    lines = filter(None, [result.message, result.remedy])
    return judged(result.model_dump(mode="json"), lambda: show(*lines), None if result.ok else result.message)
