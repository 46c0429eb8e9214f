"""Parses the message that a client sends, and moves keys in it to secrets before it is stored or shown to a model."""

from collections.abc import Callable

from pydantic import ValidationError
from pydantic_core import from_json

from builder.files.values import check_json_size
from builder.resources.inline_keys import move_keys
from builder.resources.redaction import BEFORE_URL_PASSWORD, Redactor
from builder.resources.secrets import Secrets
from contract import limits
from contract.actions import Action
from contract.errors import BadInput, explain
from contract.frames import Submission
from contract.key_detection import first_key
from contract.shape import Json, nests_deeper, replace
from contract.summaries import SUMMARY
from contract.workflow.references import parts

WRITTEN = ("workflow", "ops", "examples", "url")
NOT_TYPED = (*WRITTEN, "positions", "file", "remarks")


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
    if nests_deeper(sent, limits.VALUE_NESTING):
        raise Malformed(f"The message is nested deeper than the limit of {limits.VALUE_NESTING}.", client_id)
    try:
        return Submission.model_validate(restore(sent) if SUMMARY in text else sent)
    except BadInput as error:
        raise Malformed(str(error), client_id) from error
    except ValidationError as error:
        raise Malformed(f"That cannot be used: {explain(error)}.", client_id) from error


class HoldsKey(BadInput):
    pass


def without_secrets(submission: Submission, secrets: Secrets) -> tuple[Submission, list[str]]:
    """Keys in steps and examples are moved unasked, and their secrets' names are given.

    Raises HoldsKey until the sender has said what to do with each key in their words.
    """
    action, name = _redacted(submission.action, secrets), submission.store_key_as
    key = None if submission.send_key else _key_in(action)
    if key and name is not None:
        if any(secret.name == name for secret in secrets.listing()):
            raise HoldsKey(f"There is a secret named {name} already. Choose another name.")
        try:
            secrets.set(name, key)
        except BadInput as error:
            raise HoldsKey(str(error)) from None
        action = _redacted(action, secrets)
        key = _key_in(action)
    if key:
        which = "another key" if name else "a key"
        raise HoldsKey(f"Your message seems to hold {which} or password, of {len(key)} characters. It was not sent.")
    written = {field: value for field, value in action if field in WRITTEN and value}
    written, moved = move_keys(written, secrets) if written else ({}, [])
    return replace(submission, action=action.model_copy(update=written)), moved


def _typed(action: Action) -> dict[str, object]:
    return {field: value for field, value in action if field not in NOT_TYPED}


def _redacted(action: Action, secrets: Secrets) -> Action:
    return action.model_copy(update=Redactor(secrets.redactor().values, BEFORE_URL_PASSWORD)(_typed(action)))


def _key_in(action: Action) -> str | None:
    texts = (part for _, part in parts(_typed(action), "") if isinstance(part, str))
    return next(filter(None, map(first_key, texts)), None)
