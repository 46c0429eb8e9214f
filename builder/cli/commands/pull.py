"""`sayflow pull`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.context import FILE, open_app, open_remote, server_option
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, failure_fields, text_result
from contract.errors import BadInput, NotFound
from contract.shape import replace

if TYPE_CHECKING:
    from builder.cli.remote import RemoteClient
    from builder.workflows import Workflows


@sayflow.command()
@click.argument("file", type=FILE)
@click.option("--force", is_flag=True, help="Write over edits that only the file has.")
@server_option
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

    text = read_text(file)
    if is_dify(document := load(text, str(file))):
        raise BadInput(f"{file} is a Dify file, and is left as it is. Pull into the file that `sayflow export` writes.")
    opened = parse_workflow_file(document, text, str(file))
    local, source = opened.workflow, open_remote(server) if server else open_app()
    workflows = source if isinstance(source, RemoteClient) else source.workflows
    if (workflow_id := workflows.published_as(local.name)) is None:
        raise NotFound(f"No published workflow is named {local.name}. Publish the file first.")
    if isinstance(source, RemoteClient):  # a server has moved the keys already
        workflow, listed = source.draft(workflow_id), source.summary(workflow_id)
    else:
        draft, listed = source.workflows.titled_draft(workflow_id), source.workflows.get(workflow_id)
        local, workflow = legacy_keys.move_legacy_keys([local, draft], source.secrets)[0]
    workflow, notes = mask_example_keys(workflow)
    if workflow.hash() == mask_example_keys(local)[0].hash():
        return text_result({"changed": False}, f"{file} is the same as the draft already.")
    titles = {local.title, listed.draft_title, ""} if listed.renamed else {local.title}  # no revision holds a rename
    hashes = {replace(each, title=title).hash() for each in (local, opened.workflow) for title in titles}
    if local.steps and not force and hashes.isdisjoint(_revision_hashes(workflows, workflow_id)):
        raise BadInput(
            f"{file} is left as it is: it has edits that the workflow never had, and pulling would lose them. "
            "Publish them, or commit them and pass --force."
        )
    edited = update_workflow_text(text, workflow)
    write_text(file, edited or dump_workflow(workflow, opened.positions))
    message = f"{file} now holds the draft." + ("" if edited else " It had to be written afresh, without its comments.")
    return text_result({"changed": True}, message, *notes)


def _revision_hashes(workflows: "Workflows | RemoteClient", workflow_id: str) -> Iterator[str]:
    before = None
    while True:
        page = workflows.history(workflow_id, before)
        yield from (revision.hash for revision in page.revisions)
        if (before := page.next) is None:
            return
