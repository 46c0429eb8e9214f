"""`sayflow export`."""

from pathlib import Path

import click

from builder.cli.endings import Ending, failing_with, json_option
from builder.cli.opening import FILE, open_app
from builder.cli.terminal import show


@click.command()
@click.argument("file", type=FILE)
@click.option("--to", "target", type=click.Choice(["sayflow", "dify"]), required=True, help="Whose format to write.")
@click.option("--out", type=FILE, required=True, help="The file to write.")
@json_option
@failing_with(out=None, notes=[])
def export(file: Path, target: str, out: Path) -> Ending:
    """Write the workflow in FILE in Sayflow's format or in Dify's. If any of it cannot be, nothing is written."""
    from builder.files.text import write_text
    from builder.files.workflows import dump_workflow
    from builder.resources.export_masking import mask_example_keys
    from builder.resources.inline_keys import holds_keys, move_keys
    from builder.workflow_loader import HOLDS_KEY, open_file
    from contract.keys import moved_notice

    opened = open_file(file)
    workflow, notes = opened.workflow, [remark for remark in opened.remarks if remark != HOLDS_KEY]
    if holds_keys(workflow):
        workflow, moved = move_keys(workflow, open_app().secrets)
        notes += map(moved_notice, moved)
    if target == "sayflow":
        workflow, replaced = mask_example_keys(workflow)
        notes += replaced
        text = dump_workflow(workflow, opened.positions)
    else:
        from builder.dify.exporting import export as to_dify
        from contract.workflow.steps import walk

        is_connected = any(step.connections() for step in walk(workflow.steps))
        exported = to_dify(workflow, opened.positions, open_app().connections.for_export() if is_connected else ())
        text, notes = exported.text, notes + exported.notes
    write_text(out, text)
    return Ending({"out": str(out), "notes": notes}, lambda: show(f"Wrote {out}.", *(f"Note: {n}" for n in notes)))
