"""A key in what was typed is offered a place in the store before the text is kept or shown to a model."""

from builder.resources.inline_keys import move_keys
from builder.resources.redaction import BEFORE_URL_PASSWORD, Redactor
from builder.resources.secrets import Secrets
from contract.actions import Action
from contract.errors import BadInput
from contract.frames import Submission
from contract.keys import first_key
from contract.workflow.references import parts

WRITTEN = ("workflow", "ops", "examples", "url")
NOT_TYPED = (*WRITTEN, "positions", "file", "remarks")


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
    return submission.model_copy(update={"action": action.model_copy(update=written)}), moved


def _typed(action: Action) -> dict[str, object]:
    return {field: value for field, value in action if field not in NOT_TYPED}


def _redacted(action: Action, secrets: Secrets) -> Action:
    return action.model_copy(update=Redactor(secrets.redactor().values, BEFORE_URL_PASSWORD)(_typed(action)))


def _key_in(action: Action) -> str | None:
    texts = (part for _, part in parts(_typed(action), "") if isinstance(part, str))
    return next(filter(None, map(first_key, texts)), None)
