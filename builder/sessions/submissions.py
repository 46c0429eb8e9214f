"""Reading what a client sent."""

from collections.abc import Callable

from pydantic import ValidationError
from pydantic_core import from_json

from builder.files.values import check_json_size
from contract import limits
from contract.errors import BadInput, explain
from contract.frames import Submission
from contract.shape import Json
from contract.summaries import SUMMARY


class Malformed(BadInput):
    def __init__(self, why: str, client_id: str | None = None) -> None:
        super().__init__(why)
        self.client_id = client_id


def read_submission(raw: str | bytes, restore: Callable[[Json], Json] = lambda sent: sent) -> Submission:
    """`restore` puts the values in the place of their summaries."""
    if len(raw) > limits.REQUEST_BYTES:
        raise Malformed(f"The message is over the limit of {limits.REQUEST_BYTES // limits.MB} MB.")
    try:
        text = raw if isinstance(raw, str) else raw.decode()
        check_json_size(text)
        sent = from_json(text, allow_inf_nan=False)
    except BadInput as error:
        raise Malformed(str(error)) from error
    except (ValueError, TypeError) as error:
        raise Malformed(f"The message is not JSON: {error}.") from error
    client_id = sent["id"] if isinstance(sent, dict) and isinstance(sent.get("id"), str) else None
    if _depth(sent) > limits.VALUE_NESTING:
        raise Malformed(f"The message is nested deeper than the limit of {limits.VALUE_NESTING}.", client_id)
    try:
        return Submission.model_validate(restore(sent) if SUMMARY in text else sent)
    except BadInput as error:
        raise Malformed(str(error), client_id) from error
    except ValidationError as error:
        raise Malformed(f"That cannot be used: {explain(error)}.", client_id) from error


def _depth(value: object) -> int:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if members is None else 1 + max(map(_depth, members), default=0)
