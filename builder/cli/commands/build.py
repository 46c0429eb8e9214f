"""`sayflow build`, `edit` and `fix`, which run the same session as the page."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from builder.cli.context import FILE, open_app, open_workflow
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, ExitCode, failure
from builder.cli.terminal import show
from contract.errors import BadInput, SayflowError

if TYPE_CHECKING:
    from builder.cli.build_driver import BuildOutcome
    from builder.cli.session import TerminalSession
    from contract.editing import Position
    from contract.workflow.definition import Workflow

EXIT_CODES = {"built": ExitCode.OK, "failed": ExitCode.FAILED, "needs_input": ExitCode.NEEDS_PERSON}


@dataclass(frozen=True)
class BuildOptions:
    examples: Path | None
    yes: bool
    out: Path | None
    record: Path | None
    prefer_audited: bool
    use: tuple[str, ...]


def build_options(command: Callable[..., CommandResult]) -> Callable[..., CommandResult]:
    @click.option("--examples", type=FILE, help="A JSON list of examples.")
    @click.option("--yes", is_flag=True, help="Accept plans and repairs; never a guess or a real write.")
    @click.option("--out", type=FILE, help="Where to write the workflow, once it is built.")
    @click.option("--record", type=FILE, help="Where to write the session, for `sayflow replay`.")
    @click.option("--prefer-audited", is_flag=True, help="Between rival resources, take the audited one.")
    @click.option("--use", multiple=True, metavar="NAME", help="Between rival resources, take this one.")
    @wraps(command)
    def with_options(**given: Any) -> CommandResult:
        options = BuildOptions(**{name: given.pop(name) for name in BuildOptions.__annotations__})
        return command(options, **given)

    return with_options


@sayflow.command()
@click.argument("goal")
@build_options
def build(options: BuildOptions, goal: str) -> CommandResult:
    """Build a workflow from GOAL, and test it."""
    return _run_session(options, None, "send_goal", goal=goal)


@sayflow.command()
@click.argument("file", type=FILE)
@click.argument("request")
@build_options
def edit(options: BuildOptions, file: Path, request: str) -> CommandResult:
    """Change the workflow in FILE as REQUEST says, and test it."""
    return _run_session(options, file, "continue_adjusting", request=request)


@sayflow.command()
@click.argument("file", type=FILE)
@build_options
def fix(options: BuildOptions, file: Path) -> CommandResult:
    """Repair the problems and failing examples of the workflow in FILE."""
    return _run_session(options, file, "fix")


def _run_session(options: BuildOptions, file: Path | None, action: str, **fields: object) -> CommandResult:
    from builder.cli.build_driver import BuildDriver
    from builder.cli.session import TerminalSession
    from builder.files.text import write_text
    from builder.files.workflows import read_examples
    from builder.sessions.failure_summary import found_faults

    for path in filter(None, (options.out, options.record)):
        _check_writable(path)
    session = None
    try:
        opened = open_workflow(file) if file else None
        examples = read_examples(options.examples) if options.examples else []
        session = TerminalSession(open_app())
        try:
            if opened:
                session.act("open_workflow", workflow=opened.workflow, positions=opened.positions)
            session.act(action, examples=examples, **fields)
            outcome = BuildDriver(session, options.yes, options.prefer_audited, options.use).run()
            return _finish(session, outcome, options.out, file, opened.positions if opened else {})
        except (KeyboardInterrupt, click.Abort):
            raise BadInput(f"Interrupted. {found_faults(session.latest)}".strip()) from None
        finally:
            if options.record:
                write_text(options.record, session.app.sessions.recording(session.view.id))
    except SayflowError as error:
        return failure(str(error), verdict=None, needs=[], message=str(error), session_id=session and session.view.id)


def _check_writable(path: Path) -> None:
    """Fails before any work is done or any model is called."""
    try:
        if path.is_dir() or not path.parent.is_dir():
            raise click.UsageError(f"{path} cannot be written: it is a folder, or its folder does not exist.")
        if not path.exists() and not os.access(path.parent, os.W_OK):
            raise click.UsageError(f"{path} cannot be written: its folder is read-only.")
    except OSError as error:
        raise click.UsageError(f"{path} cannot be written: {error.strerror}.") from error


def _with_comments(file: Path, workflow: "Workflow") -> str | None:
    """Returns the file's text with the fewest changes that give the workflow, or None if it must be rewritten."""
    from builder.dify import is_dify
    from builder.files.text import read_text
    from builder.files.yaml_editor import update_workflow_text
    from builder.files.yaml_reader import load

    text = read_text(file)
    return None if is_dify(load(text, str(file))) else update_workflow_text(text, workflow)


def _finish(
    session: "TerminalSession",
    outcome: "BuildOutcome",
    out: Path | None,
    file: Path | None,
    positions: "dict[str, Position]",
) -> CommandResult:
    from builder.files.text import write_text
    from builder.files.workflows import write_workflow
    from contract.cards import TestResultCard

    (status, message), workflow = outcome, session.draft().workflow
    needs = session.app.inventory.needs(workflow)
    verdicts = [card.report.verdict for card in session.cards if isinstance(card, TestResultCard)]
    lines = [f"{status.replace('_', ' ').capitalize()}: {message}", *(f"Needs: {need.reason}" for need in needs)]
    if status == "built" and out:
        if edited := file and _with_comments(file, workflow):
            write_text(out, edited)
        else:
            write_workflow(workflow, out, positions)
        lines.append(f"Written to {out}.")
    elif status == "built":
        lines.append("No file was written (see --out). It is listed on the page of `sayflow serve`.")
    data = {
        "status": status,
        "verdict": verdicts[-1] if verdicts else None,
        "needs": [need.model_dump() for need in needs],
        "message": message,
        "session_id": session.view.id,
    }
    return CommandResult(
        {**data, "error": message} if status == "failed" else data, lambda: show(*lines), EXIT_CODES[status]
    )
