"""Saving a form of settings that someone else may have changed since it was opened."""

from typing import TypeVar

from pydantic import ValidationError

from contract.errors import BadInput, NotFound, explain
from contract.shape import Shape

S = TypeVar("S", bound=Shape)
REOPEN = "Close this form and open it again."


def merged(seen: Shape, edited: S, saved: Shape | None, name: str) -> S:
    """What is saved now, with the fields that were edited since `seen`."""
    if saved is None:
        raise NotFound(f"{name} was removed while this form was open.")
    if type(edited) is not type(seen):
        return edited
    if type(saved) is not type(seen):
        raise BadInput(f"{name} was replaced while this form was open. {REOPEN}")
    touched = {field: value for field, value in edited if value != getattr(seen, field)}
    try:
        return type(edited).model_validate({**dict(saved), **touched})
    except ValidationError as error:
        raise BadInput(f"Your change does not fit one made to {name} meanwhile: {explain(error)}. {REOPEN}") from None


def check_address(shown: str, saved: str, key: str | None, name: str) -> None:
    """A key goes only to the address that stood in the form beside it."""
    if key and shown != saved:
        raise BadInput(f"The address of {name} was changed to {saved} while this form was open. {REOPEN}")
