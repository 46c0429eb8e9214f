"""`sayflow run`."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

from builder.cli.context import FILE, open_app, open_workflow
from builder.cli.results import CommandResult, ExitCode, failure, failure_fields, json_option
from builder.cli.terminal import show

if TYPE_CHECKING:
    from builder.app import App
    from builder.engine.engine import Engine
    from contract.runs import Run
    from contract.shape import Json, JsonObject
    from contract.workflow.model import Workflow

EXITS = {
    "succeeded": ExitCode.OK,
    "partial_succeeded": ExitCode.OK,
    "waiting": ExitCode.NEEDS_PERSON,
    "paused": ExitCode.NEEDS_PERSON,
    "needs_reconciliation": ExitCode.NEEDS_PERSON,
}
NEXT = {
    "waiting": "`sayflow runs inbox` shows what waits for a person.",
    "paused": "Go on with `sayflow runs resume {run}`.",
    "needs_reconciliation": "Find out what happened, and then: sayflow runs resolve {run} --as done|retry|failed",
    "partial_succeeded": "`sayflow runs show {run}` shows what failed.",
}

failing_as_run = failure_fields(run_id=None, outputs={})
steps_option = click.option("--steps", type=click.IntRange(1, 2**31 - 1), metavar="N", help="Pause after N steps.")
wait_option = click.option(
    "--wait",
    type=click.FloatRange(0),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="Sit out the run's waits for this long in all.",
)


@click.command()
@click.argument("file", type=FILE)
@click.option("--inputs", default="{}", metavar="JSON", help="An object with the inputs by name.")
@click.option("--query", metavar="TEXT", help="The message, for a chat workflow. The reply is the output `answer`.")
@click.option("--conversation", metavar="NAME", help="Begin or go on with the conversation of this name.")
@click.option("--input-file", "input_files", multiple=True, metavar="NAME=PATH", help="A file as an input.")
@click.option("--out-dir", type=FILE, metavar="FOLDER", help="Write the files among the outputs here.")
@steps_option
@wait_option
@json_option
@failing_as_run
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
    given, paths = _inputs(inputs), _paths(input_files)
    workflow = open_workflow(file).workflow
    given |= {name: _file_input(path, workflow, name) for name, path in paths.items()}
    given |= _message(workflow, query, given)
    app = open_app()
    if conversation is None:
        keep = app.engine.controls.keep_in_foreground
        run_id = app.engine.start(workflow, given, steps=steps, trigger="command_line", in_transaction=keep).run_id
    else:
        run_id = _say(app, workflow, given, conversation, steps)
    ending = follow(app.engine, run_id, wait)
    if ending.code == ExitCode.NEEDS_PERSON:
        app.engine.controls.hand_over(run_id)
    return saving(ending, out_dir)


def _say(app: "App", workflow: "Workflow", given: "JsonObject", conversation: str, steps: int | None) -> str:
    from builder.publishing.chats import Participant, require_chat
    from contract.chat import ChatMessage

    said = ChatMessage(
        message=str(given.pop(require_chat(workflow).message)), inputs=given, conversation_id=conversation
    )
    return app.publishing.chats.send(Participant(workflow.name, "file", ""), workflow, said, steps=steps).run_id


def saving(ending: CommandResult, folder: Path | None, more: "Json" = None) -> CommandResult:
    """With the files among the outputs written to the folder. The run is over, so a failure here keeps its id."""
    from builder.files.saving import save_files
    from contract.errors import BadInput
    from contract.files import labelled

    outputs = cast("Json", ending.data["outputs"])
    again = f"sayflow runs files {ending.data['run_id']} FOLDER"
    paths: list[Path] = []
    try:
        paths = save_files([outputs, more], folder) if folder else []
    except BadInput as error:
        return failure(f"{error} The run's files are kept: {again}", **ending.data)

    def readable() -> None:
        ending.show()
        show(*(f"Wrote {path}" for path in paths), aside=True)
        if not folder and labelled(outputs) != outputs:
            show(f"To save its files: {again}", aside=True)

    saved = {"outputs": labelled(outputs), "files": list(map(str, paths))} if folder else {}
    return CommandResult({**ending.data, **saved}, readable, ending.code)


def follow(engine: "Engine", run_id: str, patience: float) -> CommandResult:
    try:
        return run_ending(engine.follow(run_id, patience))
    except KeyboardInterrupt:  # left as it is, a server on this data folder would carry it on
        if engine.run(run_id).finished_at is None:
            engine.controls.cancel(run_id)
        return run_ending(engine.follow(run_id))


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


def _paths(input_files: tuple[str, ...]) -> dict[str, Path]:
    paths = {}
    for pair in input_files:
        name, _, path = pair.partition("=")
        if not (name and path):
            raise click.BadParameter(f"{pair} is not NAME=PATH", param_hint="--input-file")
        paths[name] = Path(path)
    return paths


def _file_input(path: Path, workflow: "Workflow", name: str) -> "Json":
    """The engine opens a file that is given for another type. An input of any type gets a text file's text."""
    from builder.engine.inputs import is_only_parsed
    from builder.files.formats import format_of
    from builder.files.text import decode, read_bytes
    from contract.files import file_value

    data, file_name = read_bytes(path), path.name.encode(errors="replace").decode()
    takes_any = name in workflow.inputs and workflow.inputs[name].type == "any"
    if takes_any and not is_only_parsed(workflow, name) and format_of(data, file_name) == "text":
        return decode(data, file_name)
    return file_value(file_name, data)


def run_ending(ran: "Run") -> CommandResult:
    error = ran.fault.describe() if ran.fault else None
    notes = [note.describe() for note in ran.notes]

    def readable() -> None:
        from builder.cli.rendering import output_lines

        show(*output_lines(ran.outputs))
        show(*notes, aside=True)
        show(f"Run {ran.run_id} {ran.status.replace('_', ' ')}" + (f". {error}" if error else "."), aside=True)
        if ran.wake_at:
            when = f"{ran.wake_at.astimezone():%Y-%m-%d %H:%M:%S %Z}"
            show(f"It is due at {when}. `sayflow serve` wakes it, or: sayflow runs resume {ran.run_id}", aside=True)
        if ran.status in NEXT:
            show(NEXT[ran.status].format(run=ran.run_id), aside=True)

    data: dict[str, object] = {"run_id": ran.run_id, "status": ran.status, "outputs": ran.outputs, "error": error}
    data |= {"notes": notes} if notes else {}
    return CommandResult(data, readable, EXITS.get(ran.status, ExitCode.FAILED))
