"""`sayflow run`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.output import FILE, Ending, Exit, json_option, open_app, show

if TYPE_CHECKING:
    from contract.runs import Run
    from contract.shape import JsonObject

EXITS = {
    "succeeded": Exit.OK,
    "partial_succeeded": Exit.OK,
    "waiting": Exit.NEEDS_PERSON,
    "needs_reconciliation": Exit.NEEDS_PERSON,
}


@click.command()
@click.argument("file", type=FILE)
@click.option("--inputs", default="{}", metavar="JSON", help="An object with the inputs by name.")
@click.option("--input-file", "input_files", multiple=True, metavar="NAME=PATH", help="A file's content as an input.")
@json_option
def run(file: Path, inputs: str, input_files: tuple[str, ...]) -> Ending:
    """Run the workflow in FILE for real."""
    from builder.files.workflows import read_workflow

    given = _inputs(inputs, input_files)
    workflow = read_workflow(file)
    engine = open_app().engine
    return run_ending(engine.execute(engine.start(workflow, given).run_id))


def _inputs(inputs: str, input_files: tuple[str, ...]) -> "JsonObject":
    from pydantic_core import from_json

    from builder.files.text import read_text

    try:
        given = from_json(inputs.encode(errors="replace"), allow_inf_nan=False)
    except ValueError as error:
        raise click.BadParameter(f"it is not JSON: {error}", param_hint="--inputs") from error
    if not isinstance(given, dict):
        raise click.BadParameter('it must be an object, such as {"name": "Ada"}', param_hint="--inputs")
    for pair in input_files:
        name, _, path = pair.partition("=")
        if not (name and path):
            raise click.BadParameter(f"{pair} is not NAME=PATH", param_hint="--input-file")
        given[name] = read_text(Path(path))
    return given


def run_ending(ran: "Run") -> Ending:
    error = ran.fault.describe() if ran.fault else None

    def readable() -> None:
        from builder.cli.rendering import output_lines

        show(*output_lines(ran.outputs))
        show(f"Run {ran.run_id} {ran.status.replace('_', ' ')}" + (f". {error}" if error else "."), aside=True)

    data = {"run_id": ran.run_id, "status": ran.status, "outputs": ran.outputs, "error": error}
    return Ending(data, readable, EXITS.get(ran.status, Exit.FAILED))
