"""`sayflow pull`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.context import FILE, open_app, open_remote, server_option
from builder.cli.results import CommandResult, failure_fields, json_option
from builder.cli.terminal import show

if TYPE_CHECKING:
    from builder.cli.remote import RemoteClient
    from builder.workflows import Workflows


@click.command()
@click.argument("file", type=FILE)
@click.option("--force", is_flag=True, help="Write over edits that only the file has.")
@server_option
@json_option
@failure_fields(changed=False)
def pull(file: Path, force: bool, server: str | None) -> CommandResult:
    """Write the draft of the published workflow with FILE's name back to FILE, changing as little as it can."""
    from builder.cli.remote import RemoteClient
    from builder.dify import is_dify
    from builder.files.text import read_text, write_text
    from builder.files.workflows import dump_workflow, parse_workflow_file
    from builder.files.yaml_editor import update_workflow_text
    from builder.files.yaml_reader import load
    from builder.resources import legacy_keys
    from builder.resources.export_masking import mask_example_keys
    from contract.api import WorkflowSummary
    from contract.errors import BadInput, NotFound

    text = read_text(file)
    if is_dify(document := load(text, str(file))):
        raise BadInput(f"{file} is a Dify file, and is left as it is. Pull into the file that `sayflow export` writes.")
    opened = parse_workflow_file(document, text, str(file))
    own, source = opened.workflow, open_remote(server) if server else open_app()
    place = source if isinstance(source, RemoteClient) else source.workflows
    if (workflow_id := place.published_as(own.name)) is None:
        raise NotFound(f"No published workflow is named {own.name}. Publish the file first.")
    if isinstance(source, RemoteClient):  # a server has moved the keys already
        workflow = source.draft(workflow_id)
        listed = source.ask(WorkflowSummary, "GET", f"/workflows/{workflow_id}")
    else:
        own, workflow = legacy_keys.move_legacy_keys([own, source.workflows.titled_draft(workflow_id)], source.secrets)[
            0
        ]
        listed = source.workflows.get(workflow_id)
    workflow, notes = mask_example_keys(workflow)
    if workflow.hash() == mask_example_keys(own)[0].hash():
        return CommandResult({"changed": False}, lambda: show(f"{file} is the same as the draft already."))
    titles = {own.title, listed.draft_title, ""} if listed.renamed else {own.title}  # a given one is in no revision
    hashes = {each.model_copy(update={"title": title}).hash() for each in (own, opened.workflow) for title in titles}
    if own.steps and not force and hashes.isdisjoint(_revisions(place, workflow_id)):
        raise BadInput(
            f"{file} is left as it is: it has edits that the workflow never had, and pulling would lose them. "
            "Publish them, or commit them and pass --force."
        )
    kept = update_workflow_text(text, workflow)
    write_text(file, kept or dump_workflow(workflow, opened.positions))
    said = f"{file} now holds the draft." + ("" if kept else " It had to be written afresh, without its comments.")
    return CommandResult({"changed": True}, lambda: show(said, *notes))


def _revisions(place: "Workflows | RemoteClient", workflow_id: str) -> Iterator[str]:
    """The hash of each, newest first."""
    before = None
    while True:
        page = place.history(workflow_id, before)
        yield from (revision.hash for revision in page.revisions)
        if (before := page.next) is None:
            return
