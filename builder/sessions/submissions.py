"""Reading what a client sent."""

from pydantic import ValidationError
from pydantic_core import from_json

from contract import limits
from contract.errors import BadInput, explain
from contract.frames import Submission


class Malformed(BadInput):
    def __init__(self, why: str, client_id: str | None = None) -> None:
        super().__init__(why)
        self.client_id = client_id


def read_submission(raw: str | bytes) -> Submission:
    if len(raw) > limits.UPLOAD_BYTES:
        raise Malformed(f"The message is over the limit of {limits.UPLOAD_BYTES // limits.MB} MB.")
    try:
        sent = from_json(raw, allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        raise Malformed(f"The message is not JSON: {error}.") from error
    client_id = sent["id"] if isinstance(sent, dict) and isinstance(sent.get("id"), str) else None
    if _depth(sent) > limits.VALUE_NESTING:
        raise Malformed(f"The message is nested deeper than the limit of {limits.VALUE_NESTING}.", client_id)
    try:
        return Submission.model_validate(sent)
    except ValidationError as error:
        raise Malformed(f"The message cannot be used: {explain(error)}.", client_id) from error


def _depth(value: object) -> int:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if members is None else 1 + max(map(_depth, members), default=0)
