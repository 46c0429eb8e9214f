"""`sayflow run`."""

import glob
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

from builder.cli.context import FILE, open_app, open_workflow
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, ExitCode, failure, failure_fields
from builder.cli.terminal import show
from contract.errors import BadInput

if TYPE_CHECKING:
    from builder.app import App
    from builder.engine.engine import Engine
    from contract.runs import Run
    from contract.shape import Json, JsonObject
    from contract.workflow.definition import Workflow

EXIT_CODES = {
    "succeeded": ExitCode.OK,
    "partial_succeeded": ExitCode.OK,
    "waiting": ExitCode.NEEDS_PERSON,
    "paused": ExitCode.NEEDS_PERSON,
    "needs_reconciliation": ExitCode.NEEDS_PERSON,
}
NEXT_STEP_HINTS = {
    "waiting": "`sayflow runs inbox` shows what waits for a person.",
    "paused": "Go on with `sayflow runs resume {run}`.",
    "needs_reconciliation": "Find out what happened, and then: sayflow runs resolve {run} --as done|retry|failed",
    "partial_succeeded": "`sayflow runs show {run}` shows what failed.",
}

run_failure_fields = failure_fields(run_id=None, outputs={})
steps_option = click.option("--steps", type=click.IntRange(1, 2**31 - 1), metavar="N", help="Pause after N steps.")
wait_option = click.option(
    "--wait",
    type=click.FloatRange(0),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="Sit out the run's waits for this long in all.",
)


@sayflow.command(context_settings={"allow_extra_args": True})
@click.argument("file", type=FILE)
@click.option("--inputs", default="{}", metavar="JSON", help="An object with the inputs by name.")
@click.option("--query", metavar="TEXT", help="The message, for a chat workflow. The reply is the output `answer`.")
@click.option("--conversation", metavar="NAME", help="Begin or go on with the conversation of this name.")
@click.option("--input-file", "input_files", multiple=True, metavar="NAME=PATH", help="A file, folder or pattern.")
@click.option("--out-dir", type=FILE, metavar="FOLDER", help="Write the files among the outputs here.")
@steps_option
@wait_option
@run_failure_fields
def run(
    file: Path,
    inputs: str,
    query: str | None,
    conversation: str | None,
    input_files: tuple[str, ...],
    out_dir: Path | None,
    steps: int | None,
    wait: float,
) -> CommandResult:
    """Run the workflow in FILE for real."""
    from builder.engine.new_items.item_store import named_for_file

    given, paths = _inputs(inputs), _paths(input_files, click.get_current_context().args)
    workflow = named_for_file(open_workflow(file).workflow, file)
    given |= {name: _file_input(each, workflow, name) for name, each in paths.items()}
    given |= _message(workflow, query, given)
    app = open_app()
    if conversation is None:
        keep = app.engine.controls.keep_in_foreground
        run_id = app.engine.start(workflow, given, steps=steps, trigger="command_line", in_transaction=keep).run_id
    else:
        run_id = _send_message(app, workflow, given, conversation, steps)
    result = follow(app.engine, run_id, wait)
    if result.code == ExitCode.NEEDS_PERSON:
        app.engine.controls.hand_over(run_id)
    return with_saved_files(result, out_dir)


def _send_message(app: "App", workflow: "Workflow", given: "JsonObject", conversation: str, steps: int | None) -> str:
    from builder.publishing.chats import Participant, require_chat
    from contract.publishing import ChatMessage

    text = str(given.pop(require_chat(workflow).message))
    message = ChatMessage(message=text, inputs=given, conversation_id=conversation)
    return app.publishing.chats.send(Participant(workflow.name, "file", ""), workflow, message, steps=steps).run_id


def with_saved_files(result: CommandResult, folder: Path | None, other_files: "Json" = None) -> CommandResult:
    """Writes the files among the outputs to the folder. If that fails, the result still names the run."""
    from builder.files.saving import save_files
    from contract.files import labelled

    outputs = cast("Json", result.data["outputs"])
    command = f"sayflow runs files {result.data['run_id']} FOLDER"
    paths: list[Path] = []
    try:
        paths = save_files([outputs, other_files], folder) if folder else []
    except BadInput as error:
        return failure(f"{error} The run's files are kept: {command}", **result.data)

    def render() -> None:
        result.show()
        show(*(f"Wrote {path}" for path in paths), stderr=True)
        if not folder and labelled(outputs) != outputs:
            show(f"To save its files: {command}", stderr=True)

    saved = {"outputs": labelled(outputs), "files": list(map(str, paths))} if folder else {}
    return CommandResult({**result.data, **saved}, render, result.code)


def follow(engine: "Engine", run_id: str, max_wait: float) -> CommandResult:
    try:
        return run_result(engine.follow(run_id, max_wait))
    except KeyboardInterrupt:  # otherwise a server on this data folder would resume the run
        if engine.run(run_id).finished_at is None:
            engine.controls.cancel(run_id)
        return run_result(engine.follow(run_id))


def json_value(text: str, option: str) -> "Json":
    from pydantic_core import from_json

    try:
        value: Json = from_json(text.encode(errors="replace"), allow_inf_nan=False)
    except ValueError as error:
        raise click.BadParameter(f"it is not JSON: {error}", param_hint=option) from error
    return value


def _inputs(inputs: str) -> "JsonObject":
    given = json_value(inputs, "--inputs")
    if not isinstance(given, dict):
        raise click.BadParameter('it must be an object, such as {"name": "Ada"}', param_hint="--inputs")
    return given


def _message(workflow: "Workflow", query: str | None, given: "JsonObject") -> "JsonObject":
    if workflow.chat is None:
        if query is not None:
            raise click.BadParameter("this is not a chat workflow, so give it --inputs", param_hint="--query")
        return {}
    if query is None and workflow.chat.message not in given:
        raise click.UsageError("This is a chat workflow. Give it a message with --query TEXT.")
    return {} if query is None else {workflow.chat.message: query}


def _paths(input_files: tuple[str, ...], extra: list[str]) -> dict[str, list[Path]]:
    """A shell turns `photos={a,b}.jpg` or `photos= *.jpg` into extra arguments, which belong to that input."""
    paths: dict[str, list[Path]] = {}
    for pair in input_files:
        name, equals, path = pair.partition("=")
        if not (name and equals and (path or extra)):
            raise click.BadParameter(f"{pair} is not NAME=PATH", param_hint="--input-file")
        paths.setdefault(name, []).extend(_matches(path) if path else [])
    for word in extra:
        name, _, path = word.partition("=")
        if name not in paths and len(paths) != 1:
            raise click.UsageError(f"Got the unexpected argument {word}. Give each file as --input-file NAME=PATH.")
        name, path = (name, path) if name in paths and path else (next(iter(paths)), word)
        paths[name] += _matches(path)
    return paths


def _matches(given: str) -> list[Path]:
    """Returns the file, or the files of a folder or a pattern, with page2 before page10."""
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (Path's own fails on a name such as ~$a.docx)
    if not (path.is_dir() or (glob.has_magic(given) and not path.exists())):
        return [path]
    pattern = f"{glob.escape(str(path))}/*" if path.is_dir() else str(path)
    is_hidden = re.compile(r"(?i)thumbs\.db|desktop\.ini|~\$.*").fullmatch  # files that Windows and Office leave
    found = [Path(one) for one in glob.glob(pattern, recursive=True)]  # noqa: PTH207 (this leaves hidden files out)
    if not (files := [one for one in found if one.is_file() and not is_hidden(one.name)]):
        raise BadInput(f"There are no files in {given}.")
    return sorted(files, key=lambda one: re.sub(r"\d+", lambda number: number[0].zfill(20), str(one).casefold()))


def _file_input(paths: list[Path], workflow: "Workflow", name: str) -> "Json":
    """The engine opens a file that is given for another type. An input of any type gets a text file's text."""
    from builder.engine.inputs import is_only_parsed
    from builder.files.formats import format_of
    from builder.files.text import decode, read_bytes
    from contract.files import file_value

    files = [(path.name.encode(errors="replace").decode(), read_bytes(path)) for path in paths]
    if len(files) != 1:
        return [file_value(*file) for file in files]
    ((file_name, data),) = files
    takes_any = name in workflow.inputs and workflow.inputs[name].type == "any"
    if takes_any and not is_only_parsed(workflow, name) and format_of(data, file_name) == "text":
        return decode(data, file_name)
    return file_value(file_name, data)


def run_result(run: "Run") -> CommandResult:
    error = run.fault.describe() if run.fault else None
    notes = [note.describe() for note in run.notes]

    def render() -> None:
        from builder.cli.rendering import output_lines

        show(*output_lines(run.outputs))
        show(*notes, stderr=True)
        show(f"Run {run.run_id} {run.status.replace('_', ' ')}" + (f". {error}" if error else "."), stderr=True)
        if run.wake_at:
            when = f"{run.wake_at.astimezone():%Y-%m-%d %H:%M:%S %Z}"
            show(f"It is due at {when}. `sayflow serve` wakes it, or: sayflow runs resume {run.run_id}", stderr=True)
        if run.status in NEXT_STEP_HINTS:
            show(NEXT_STEP_HINTS[run.status].format(run=run.run_id), stderr=True)

    data: dict[str, object] = {"run_id": run.run_id, "status": run.status, "outputs": run.outputs, "error": error}
    data |= {"notes": notes} if notes else {}
    return CommandResult(data, render, EXIT_CODES.get(run.status, ExitCode.FAILED))
