"""The one door from a file's text to a workflow, whichever program wrote it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from builder.dify import is_dify
from builder.files.text import read_text
from builder.files.workflows import parse_workflow_file
from builder.files.yaml_reader import load
from contract.editing import WorkflowFile
from contract.errors import BadInput
from contract.key_detection import moved_notice

if TYPE_CHECKING:
    from builder.dify.importing import Credential
    from builder.resources.connections import Connections

HOLDS_KEY = "The file holds a key, which is moved to a secret when it is opened, run, published or exported."


def open_text(text: str, source: str, store: "Callable[[], Connections] | None" = None) -> WorkflowFile:
    """With `store`, its keys are moved there. Without, those of another program's file are left out."""
    file, problems = inspect_text(text, source, store)
    return file.model_copy(update={"remarks": [*problems, *file.remarks]}) if problems else file


def open_file(path: str | Path, store: "Callable[[], Connections] | None" = None) -> WorkflowFile:
    return open_text(read_text(path), str(path), store)


def inspect_text(
    text: str, source: str, store: "Callable[[], Connections] | None" = None
) -> tuple[WorkflowFile, list[str]]:
    """As `open_text`, with what is broken in the file kept apart from the remarks."""
    document = load(text, source)
    if not is_dify(document):
        return _without_keys(parse_workflow_file(document, text, source), store), []
    from builder.dify.importing import imported

    opened = imported(document, text, source)
    keys = [key for key in opened.credentials if key.value]
    connections = store() if store and keys else None
    told = [_kept(key, connections) if connections else _not_kept(key) for key in keys]
    told += [_blank(key) for key in opened.credentials if not key.value]
    return opened.file.model_copy(update={"remarks": [*told, *opened.file.remarks]}), opened.problems


def _without_keys(file: WorkflowFile, store: "Callable[[], Connections] | None") -> WorkflowFile:
    from builder.resources.inline_keys import holds_keys, move_keys

    if not holds_keys(file.workflow):
        return file
    if store is None:
        return file.model_copy(update={"remarks": [HOLDS_KEY]})
    workflow, names = move_keys(file.workflow, store().secrets)
    told = [*map(moved_notice, names), "The file itself is not changed, so it still holds what was typed."]
    return file.model_copy(update={"workflow": workflow, "remarks": told})


def _place(key: "Credential") -> str:
    return f"the connection {key.name}, for {key.connection.base_url}" if key.connection else f"the secret {key.name}"


def _not_kept(key: "Credential") -> str:
    return f"A key in the file was left out. It becomes {_place(key)} when an admin opens or runs the file."


def _blank(key: "Credential") -> str:
    return f"The file has a place for a key, but no key. Add {_place(key)}."


def _kept(key: "Credential", connections: "Connections") -> str:
    """What is stored already stays: a live workflow may depend on it."""
    from contract.connections import ConnectionForm

    is_there = connections.has(key.name) if key.connection else connections.secrets.has(key.name)
    if is_there:
        return f"A key in the file was left out, since there is already {_place(key)}. To change it, use Settings."
    try:
        if key.connection:
            connections.save(key.name, ConnectionForm(settings=key.connection, secret=key.value))
        else:
            connections.secrets.set(key.name, key.value)
    except BadInput as error:
        return f"A key in the file was left out, and could not be stored as {_place(key)}. {error}"
    return f"A key in the file was moved to {_place(key)}."
