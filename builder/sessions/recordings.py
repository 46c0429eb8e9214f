"""The recording's file form."""

import json

from pydantic import ValidationError

from contract.errors import BadInput, explain
from contract.recording import FORMAT, Recording
from contract.shape import brief


def dump_recording(recording: Recording) -> str:
    return json.dumps(brief(recording), indent=1, ensure_ascii=False) + "\n"


def load_recording(text: str, source: str) -> Recording:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{source} is not a whole recording: {error}.") from error
    found = content.get("sayflow_recording") if isinstance(content, dict) else None
    if not isinstance(found, int):
        raise BadInput(f"{source} is not a Sayflow recording.")
    if found > FORMAT:
        raise BadInput(f"{source} has format {found}, from a newer Sayflow; this one reads up to {FORMAT}.")
    try:
        return Recording.model_validate(content)
    except ValidationError as error:
        raise BadInput(f"{source}: {explain(error)}") from error
