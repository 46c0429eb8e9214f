"""`sayflow runs`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from builder.cli.commands.run import (
    follow,
    json_value,
    run_failure_fields,
    run_result,
    steps_option,
    wait_option,
    with_saved_files,
)
from builder.cli.context import FILE, open_app
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, text_result, wants_json
from builder.cli.terminal import confirm, show, yes_option
from contract.errors import RepeatsWrites, explain
from contract.wording import TRIGGER_LABELS, count

if TYPE_CHECKING:
    from contract.api import StepAnswer
    from contract.runs import InboxItem, Run, StepRecord

A = TypeVar("A", bound="StepAnswer")

STATUSES = (
    "running", "waiting", "paused", "succeeded", "partial_succeeded", "failed", "cancelled", "needs_reconciliation",
)  # fmt: skip
SHOWN_CHARACTERS = 200

run_argument = click.argument("run_id", metavar="RUN")
step_option = click.option("--step", metavar="ID[N]", help="Which step, and item, if several wait.")
whole_option = click.option("--whole", is_flag=True, help="Give large values themselves, not their summaries.")
comment_option = click.option("--comment", default="", help="Kept with the decision.")


def continues_run(command: Callable[..., CommandResult]) -> Callable[..., CommandResult]:
    return run_argument(wait_option(run_failure_fields(command)))


@sayflow.group()
def runs() -> None:
    """Look at runs, and answer, resume, rerun, cancel, delete or prune them."""


@runs.command("list")
@click.option("--status", "statuses", type=click.Choice(STATUSES), multiple=True)
@click.option("--workflow", metavar="NAME", help="A name, title or id.")
@click.option("--limit", type=click.IntRange(1, 10_000), default=20, show_default=True)
@click.option("--before", metavar="RUN", help="List those older than this one.")
@whole_option
def listing(
    statuses: tuple[str, ...], workflow: str | None, limit: int, before: str | None, whole: bool
) -> CommandResult:
    """List runs, newest first."""
    from builder.resources.legacy_keys import hide_legacy_keys

    app = open_app()
    workflow_id = (app.workflows.published_as(workflow) or app.workflows.find(workflow).id) if workflow else None
    found = app.engine.list_runs(workflow_id, limit, statuses=statuses, before=before, whole=whole)
    found = [hide_legacy_keys(run, app.secrets) for run in found]
    renamed = {one.id: f" “{one.title}”" for one in app.workflows.listing() if one.renamed}
    lines = [
        f"{run.run_id}  {run.started_at.astimezone():%Y-%m-%d %H:%M:%S}  {run.status:<20}  {run.workflow_name}"
        f"{renamed.get(run.workflow_id or '', '')}  {_origin(run)}".rstrip()
        for run in found
    ]
    return text_result({"runs": [run.model_dump(mode="json") for run in found]}, *lines or ["No runs."])


@runs.command("show")
@run_argument
def show_run(run_id: str) -> CommandResult:
    """Show each attempt at each step."""
    from builder.resources.legacy_keys import hide_legacy_keys

    app = open_app()
    detail = hide_legacy_keys(app.engine.detail(run_id, whole=wants_json()), app.secrets)
    if detail is None:
        raise app.pruner.missing(run_id)

    def render() -> None:
        show(*filter(None, [_origin(detail.run)]), *map(_attempt_line, detail.steps))
        run_result(hide_legacy_keys(app.engine.run(run_id), app.secrets)).show()

    return CommandResult(detail.model_dump(mode="json"), render)


@runs.command()
@run_argument
@click.argument("folder", type=FILE)
@run_failure_fields
def files(run_id: str, folder: Path) -> CommandResult:
    """Write the files among a run's outputs, and those that its agents wrote, to FOLDER."""
    engine = open_app().engine
    return with_saved_files(run_result(engine.run(run_id)), folder, engine.agents_files(run_id))


@runs.command()
@whole_option
def inbox(whole: bool) -> CommandResult:
    """List the approvals, held writes and interrupted runs that wait for a person."""
    items = open_app().engine.controls.inbox(whole=whole)
    data = {"items": [item.model_dump(mode="json") for item in items]}
    return CommandResult(data, lambda: show(*[_inbox_line(item) for item in items] or ["Nothing waits for you."]))


@runs.command()
@steps_option
@continues_run
def resume(run_id: str, steps: int | None, wait: float) -> CommandResult:
    """Go on with a run that was interrupted, is paused or is due."""
    engine = open_app().engine
    engine.controls.resume(run_id, steps)
    return follow(engine, run_id, wait)


@runs.command()
@click.option("--live", is_flag=True, help="Start a new run of the live version, with the same inputs.")
@click.option("--repeat-writes", is_flag=True, help="With --live: go on, though the run has sent something already.")
@steps_option
@continues_run
def rerun(run_id: str, live: bool, repeat_writes: bool, steps: int | None, wait: float) -> CommandResult:
    """Go on with a failed or cancelled run from where it stopped. Finished steps are not run again."""
    app = open_app()
    if live:
        try:
            run_id = app.publishing.live.rerun(run_id, steps, repeat_writes=repeat_writes).run_id
        except RepeatsWrites as error:
            raise RepeatsWrites(f"{error} To go on all the same, add --repeat-writes.") from None
    else:
        app.engine.controls.rerun(run_id, steps)
        run = app.engine.run(run_id, whole=False)
        versions = app.workflows.versions(run.workflow_id) if run.workflow_id and run.version else []
        if any(version.live and version.number != run.version for version in versions):
            show(f"It goes on with version {run.version}. To use the live one, add --live.", stderr=True)
    return follow(app.engine, run_id, wait)


@runs.command()
@run_argument
@run_failure_fields
def cancel(run_id: str) -> CommandResult:
    """Stop a run before its next step, whichever process is running it."""
    engine = open_app().engine
    engine.controls.cancel(run_id)
    run = engine.follow(run_id)
    result = run_result(run)
    return CommandResult(result.data, result.show) if run.status == "cancelled" else result


@runs.command()
@run_argument
@yes_option
def delete(run_id: str, yes: bool) -> CommandResult:
    """Delete a run that has ended, with its steps and files."""
    app = open_app()
    run = app.engine.run(run_id, whole=False)
    if not yes:
        confirm(f"Delete {run_id} of {run.workflow_name} for good?")
    app.workflows.delete_run(run_id)
    return text_result({"deleted": run_id}, f"Deleted {run_id}.")


@runs.command()
@click.option(
    "--as", "outcome", type=click.Choice(["done", "retry", "failed"]), required=True, help="What became of it."
)
@click.option("--outputs", default="{}", metavar="JSON", help="With done: what the write gave, by name.")
@step_option
@comment_option
@continues_run
def resolve(run_id: str, outcome: str, outputs: str, step: str | None, comment: str, wait: float) -> CommandResult:
    """Say what became of a write whose outcome is unknown, and go on."""
    from contract.access import LOCAL
    from contract.api import ResolveRequest

    answer = _answer(ResolveRequest, step, outcome=outcome, outputs=json_value(outputs, "--outputs"), comment=comment)
    engine = open_app().engine
    engine.controls.resolve(run_id, answer, LOCAL)
    return follow(engine, run_id, wait)


@runs.command()
@click.option("--value", metavar="JSON", help="Approve this value instead of the one shown.")
@step_option
@comment_option
@continues_run
def approve(run_id: str, value: str | None, step: str | None, comment: str, wait: float) -> CommandResult:
    """Approve what a run waits on, and go on."""
    edit = {} if value is None else {"value": json_value(value, "--value")}
    return _decide(run_id, step, wait, decision="approved", comment=comment, **edit)


@runs.command()
@step_option
@comment_option
@continues_run
def reject(run_id: str, step: str | None, comment: str, wait: float) -> CommandResult:
    """Reject what a run waits on, and go on."""
    return _decide(run_id, step, wait, decision="rejected", comment=comment)


def _decide(run_id: str, step: str | None, wait: float, **fields: Any) -> CommandResult:
    from contract.access import LOCAL
    from contract.api import DecideRequest

    answer = _answer(DecideRequest, step, **fields)
    engine = open_app().engine
    engine.controls.decide(run_id, answer, LOCAL)
    return follow(engine, run_id, wait)


def _answer(shape: type[A], step: str | None, **fields: Any) -> A:
    from pydantic import ValidationError

    name, *indices = (step or "").replace("]", "").split("[")
    try:
        return shape.model_validate({"step": name or None, "path": indices or None, **fields})
    except ValidationError as error:
        raise click.UsageError(explain(error)) from error


def _origin(run: "Run") -> str:
    if run.trigger == "person" and run.started_by != "local":
        return f"started by {run.started_by}"
    source = f" of {run.rerun_of}" if run.rerun_of else ""
    return f"started by {TRIGGER_LABELS[run.trigger]}{source}" if run.trigger else ""


def _step_label(step: str, path: list[int]) -> str:
    return step + "".join(f"[{index}]" for index in path)


def _preview(value: Any) -> str:
    from contract.files import labelled
    from contract.summaries import previewed

    text = json.dumps(labelled(previewed(value)), ensure_ascii=False)
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"


def _attempt_line(record: "StepRecord") -> str:
    parts = [f"{_step_label(record.step, record.path)}/{record.attempt}", record.status]
    if record.status != "skipped":
        parts.append(f"{record.milliseconds:,.1f} ms")
    if record.source != "real":
        parts.append(record.source)
    if record.input_tokens or record.output_tokens:
        parts.append(f"{record.input_tokens:,} + {record.output_tokens:,} tokens")
    if decision := record.decision:
        parts.append(f"{decision.choice} by {decision.by} at {decision.at.astimezone():%Y-%m-%d %H:%M:%S}")
    if record.fault or record.outputs:
        parts.append(record.fault.message if record.fault else _preview(record.outputs))
    return "  ".join(parts)


def _inbox_line(item: "InboxItem") -> str:
    if item.kind == "interrupted":
        return f"{item.workflow_name}: {item.message}\n  sayflow runs resume|cancel {item.run_id}"
    place = f"{item.run_id} --step '{_step_label(item.step, item.path)}'"
    if item.kind == "approval":
        shown = "" if item.value is None else f" {_preview(item.value)}"
        return f"{item.workflow_name}: {item.message}{shown}\n  sayflow runs approve|reject {place}"
    return f"{item.workflow_name}: {item.message}\n  sayflow runs resolve {place} --as done|retry|failed"


@runs.command()
@click.option("--days", type=click.IntRange(1, 36_500), help="Keep this many days of runs. [default: as in Settings]")
@click.option("--dry-run", is_flag=True, help="Only count.")
def prune(days: int | None, dry_run: bool) -> CommandResult:
    """Remove old runs that have ended, with their steps and files."""
    pruner = open_app().pruner
    if (days := days or pruner.policy().days) is None:
        raise click.UsageError("Runs are kept for ever. Give --days, or choose how long to keep them in Settings.")
    found = pruner.prune(days, dry_run=dry_run)
    parts = [f"{count(found.runs, 'run')} that ended before {found.before:%Y-%m-%d}"]
    parts += [count(found.uploads, "expired upload")] if found.uploads else []
    message = f"{'Would remove' if dry_run else 'Removed'} {', '.join(parts)}."
    return text_result({**found.model_dump(mode="json"), "dry_run": dry_run}, message)
