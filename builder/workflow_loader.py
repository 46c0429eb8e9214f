"""Loads a workflow from a Sayflow or Dify file, moving the keys in it to secrets, and exports one."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from builder.dify import is_dify
from builder.files.text import read_text
from builder.files.workflows import dump_workflow, parse_workflow_file
from builder.files.yaml_reader import load
from contract.editing import ExportedFile, Position, WorkflowFile
from contract.errors import BadInput
from contract.key_detection import moved_notice
from contract.shape import replace
from contract.workflow.definition import Workflow
from contract.workflow.steps import walk

if TYPE_CHECKING:
    from builder.dify.importing import Credential
    from builder.resources.connections import Connections

Store = Callable[[], "Connections"]

HOLDS_KEY = "The file holds a key, which is moved to a secret when it is opened, run, published or exported."


def open_text(text: str, source: str, store: Store | None = None) -> WorkflowFile:
    """Move the file's keys to `store`. Without a store, a Dify file's keys are left out."""
    file, problems = inspect_text(text, source, store)
    return replace(file, remarks=[*problems, *file.remarks]) if problems else file


def open_file(path: str | Path, store: Store | None = None) -> WorkflowFile:
    return open_text(read_text(path), str(path), store)


def inspect_text(text: str, source: str, store: Store | None = None) -> tuple[WorkflowFile, list[str]]:
    """Like `open_text`, but return the file's problems separately from its remarks."""
    document = load(text, source)
    if not is_dify(document):
        return _without_keys(parse_workflow_file(document, text, source), store), []
    from builder.dify.importing import imported

    opened = imported(document, text, source)
    connections = store() if store and any(key.value for key in opened.credentials) else None
    remarks = [_store_key(key, connections) for key in sorted(opened.credentials, key=lambda key: not key.value)]
    return replace(opened.file, remarks=[*remarks, *opened.file.remarks]), opened.problems


def export_file(workflow: Workflow, positions: dict[str, Position], target: str, store: Store) -> ExportedFile:
    """Write a workflow whose keys have been moved. `store` is opened only if a step uses a connection."""
    if target == "sayflow":
        from builder.resources.export_masking import mask_example_keys

        workflow, notes = mask_example_keys(workflow)
        return ExportedFile(name=f"{workflow.name}.yaml", text=dump_workflow(workflow, positions), notes=notes)
    from builder.dify import exporting

    is_connected = any(step.connections() for step in walk(workflow.steps))
    return exporting.export(workflow, positions, store().for_export() if is_connected else ())


def _without_keys(file: WorkflowFile, store: Store | None) -> WorkflowFile:
    from builder.resources.inline_keys import holds_keys, move_keys

    if not holds_keys(file.workflow):
        return file
    if store is None:
        return replace(file, remarks=[HOLDS_KEY])
    workflow, names = move_keys(file.workflow, store().secrets)
    remarks = [*map(moved_notice, names), "The file itself is not changed, so it still holds what was typed."]
    return replace(file, workflow=workflow, remarks=remarks)


def _store_key(key: "Credential", connections: "Connections | None") -> str:
    """Store the key and return a remark. An existing secret is kept, since a live workflow may depend on it."""
    from contract.connections import ConnectionForm

    place = f"the connection {key.name}, for {key.connection.base_url}" if key.connection else f"the secret {key.name}"
    if not key.value:
        return f"The file has a place for a key, but no key. Add {place}."
    if connections is None:
        return f"A key in the file was left out. It becomes {place} when an admin opens or runs the file."
    if connections.has(key.name) if key.connection else connections.secrets.has(key.name):
        return f"A key in the file was left out, since there is already {place}. To change it, use Settings."
    try:
        if key.connection:
            connections.save(key.name, ConnectionForm(settings=key.connection, secret=key.value))
        else:
            connections.secrets.set(key.name, key.value)
    except BadInput as error:
        return f"A key in the file was left out, and could not be stored as {place}. {error}"
    return f"A key in the file was moved to {place}."
