"""A key in what was typed is offered a place in the store before the text is kept or shown to a model."""

from builder.resources.secrets import Secrets
from contract.actions import Action
from contract.errors import BadInput
from contract.frames import Submission
from contract.keys import first_key
from contract.workflow.references import parts

NOT_TYPED = ("workflow", "positions", "file", "remarks", "ops", "examples")


class HoldsKey(BadInput):
    pass


def without_secrets(submission: Submission, secrets: Secrets) -> Submission:
    """Raises HoldsKey until the sender has said what to do with each key, and BadInput if it cannot be done."""
    action, name = secrets.redact(submission.action), submission.store_key_as
    key = None if submission.send_key else _key_in(action)
    if key and name is not None:
        if any(secret.name == name for secret in secrets.listing()):
            raise HoldsKey(f"There is a secret named {name} already. Choose another name.")
        try:
            secrets.set(name, key)
        except BadInput as error:
            raise HoldsKey(str(error)) from None
        action = secrets.redact(action)
        key = _key_in(action)
    if key:
        which = "another key" if name else "a key"
        raise HoldsKey(f"Your message seems to hold {which} or password, of {len(key)} characters. It was not sent.")
    return submission.model_copy(update={"action": action})


def _key_in(action: Action) -> str | None:
    typed = {name: value for name, value in action if name not in NOT_TYPED}
    return next((key for _, part in parts(typed, "") if isinstance(part, str) and (key := first_key(part))), None)
