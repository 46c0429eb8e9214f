"""Loads and saves workflow files and files of examples."""

from collections.abc import Mapping
from pathlib import Path

from builder.files.text import read_text, write_text
from builder.files.validation_errors import validated
from builder.files.yaml_reader import load
from builder.files.yaml_writer import dump
from contract import limits
from contract.editing import Position, Positions, WorkflowFile
from contract.errors import BadInput
from contract.shape import Json, JsonObject, without_defaults
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.steps import walk

MARKER = "sayflow"
FORMAT = 1


def load_workflow(text: str, source: str) -> Workflow:
    """Reads YAML or JSON. Only the shape is checked: `validate` finds what is wrong with the graph."""
    return parse_workflow_file(load(text, source), text, source).workflow


def parse_workflow_file(document: Json, text: str, source: str) -> WorkflowFile:
    """Validates `document`, which was loaded from `text`."""
    if document is None:
        raise BadInput(f"{source} is empty.")
    if not isinstance(document, dict) or MARKER not in document:
        raise BadInput(f"{source} is not a Sayflow workflow: it should start with the line `{MARKER}: {FORMAT}`.")
    version = document.pop(MARKER)
    if type(version) is int and version > FORMAT:
        raise BadInput(
            f"{source} was written by a newer Sayflow, in format {version}; this one reads format {FORMAT}. "
            "Update Sayflow to open it."
        )
    if type(version) is not int or version != FORMAT:
        raise BadInput(f"{source} has no known format number: it should start with the line `{MARKER}: {FORMAT}`.")
    if isinstance(inputs := document.get("inputs"), dict):
        document["inputs"] = {name: {"type": spec} if isinstance(spec, str) else spec for name, spec in inputs.items()}
    placed = validated(Positions, {"positions": document.pop("positions", {})}, text, source)
    return WorkflowFile(workflow=validated(Workflow, document, text, source), positions=placed.positions)


def dump_workflow(workflow: Workflow, positions: Mapping[str, Position] | None = None) -> str:
    document: JsonObject = {MARKER: FORMAT, "name": workflow.name, **without_defaults(workflow)}
    if workflow.inputs:
        document["inputs"] = {
            name: spec.type
            if without_defaults(spec).keys() <= {"type"}
            else {"type": spec.type, **without_defaults(spec)}
            for name, spec in workflow.inputs.items()
        }
    ids = [*(step.id for step in walk(workflow.steps)), *(note.id for note in workflow.notes)]
    if placed := {id: positions[id] for id in ids if positions and id in positions}:
        document["positions"] = {id: {"x": round(at.x), "y": round(at.y)} for id, at in placed.items()}
    if workflow.examples:  # Examples go last, so that users can append one.
        document["examples"] = document.pop("examples")
    return dump(document)


def load_examples(text: str, source: str) -> list[Example]:
    """Reads a list of examples, or a single one, in JSON or YAML."""
    document = load(text, source)
    if isinstance(document, dict):
        return [validated(Example, document, text, source)]
    if not isinstance(document, list):
        raise BadInput(f'{source} should hold a list of examples, as in [{{"inputs": {{...}}, "expect": {{...}}}}].')
    if len(document) > limits.EXAMPLES:
        raise BadInput(f"{source} has {len(document):,} examples; the limit is {limits.EXAMPLES}.")
    return validated(list[Example], document, text, source)


def read_workflow(path: str | Path) -> Workflow:
    return load_workflow(read_text(path), str(path))


def write_workflow(workflow: Workflow, path: str | Path, positions: Mapping[str, Position] | None = None) -> None:
    write_text(path, dump_workflow(workflow, positions))


def read_examples(path: str | Path) -> list[Example]:
    return load_examples(read_text(path), str(path))
