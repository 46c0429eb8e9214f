"""The one door from a file's text to a workflow, whichever program wrote it."""

from pathlib import Path

from builder.files.text import read_text
from builder.files.workflows import own_file
from builder.files.yaml_reader import load
from contract.editing import WorkflowFile


def open_text(text: str, source: str) -> WorkflowFile:
    return own_file(load(text, source), text, source)


def open_file(path: str | Path) -> WorkflowFile:
    return open_text(read_text(path), str(path))
