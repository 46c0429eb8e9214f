"""Builds a request that the live version accepts, for the curl example."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress

from builder.engine.inputs import validate_inputs
from builder.engine.modes import mode_of
from builder.files.values import as_text
from builder.planner.samples import sample_inputs
from contract.errors import BadInput
from contract.files import NAME, file_bytes, is_file
from contract.key_detection import moved_secrets
from contract.publishing import SampleRequest
from contract.shape import Json, JsonObject
from contract.workflow.definition import Input, Workflow

MAX_INLINE_LENGTH = 4_000  # characters of JSON; a longer value is uploaded


def sample_request(workflow: Workflow, upload: Callable[[str, bytes], str]) -> SampleRequest:
    """`upload` stores a file and returns its id."""
    uploads: list[str] = []

    def shortened(name: str, value: Json, wanted: str) -> Json:
        if len(json.dumps(value)) <= MAX_INLINE_LENGTH:
            return value
        if is_file(value):
            name, content = value[NAME], file_bytes(value)
        elif isinstance(value, list) and any(map(is_file, value)):
            return [shortened(name, item, "any") for item in value]
        elif wanted == "any" or (wanted == "list" and not mode_of(workflow).reads_files_as_tables):
            # A file would stay a file.
            return value
        else:
            name, content = f"{name}.txt", as_text(value).encode()
        uploads.append(name)
        return {"transfer_method": "local_file", "upload_file_id": upload(name, content)}

    given = _inputs(workflow)
    inputs: JsonObject = {
        name: shortened(name, given[name], wanted.type)
        for name, wanted in workflow.inputs_beside_message().items()
        if name in given
    }
    body: JsonObject = {"inputs": inputs, "user": "me"}
    if workflow.chat:
        body = {"query": as_text(given.get(workflow.chat.message)).strip() or "Hello", **body}
    return SampleRequest(path="chat-messages" if workflow.chat else "workflows/run", body=body, uploads=uploads)


def _inputs(workflow: Workflow) -> JsonObject:
    for inputs in _example_inputs(workflow):
        with suppress(BadInput):
            validate_inputs(workflow, inputs)
            return inputs
    generated = sample_inputs(workflow)[0].inputs
    return {
        name: _within_limits(generated[name], wanted) for name, wanted in workflow.inputs.items() if wanted.required
    }


def _example_inputs(workflow: Workflow) -> Iterator[JsonObject]:
    """For a chat, this takes the first message. An input that held a key is left out."""
    for example in sorted(workflow.examples, key=lambda one: (one.skip, one.fails is not None, one.generated)):
        inputs = example.earlier[0].inputs if example.earlier else example.inputs
        yield {name: value for name, value in inputs.items() if not moved_secrets(str(value))}


def _within_limits(value: Json, wanted: Input) -> Json:
    if wanted.options:
        return wanted.options[0]
    return value[: wanted.max_length] if isinstance(value, str) else value
