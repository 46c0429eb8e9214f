"""Errors whose message is meant for the user, and is shown without a traceback."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from contract.validation_text import clauses

if TYPE_CHECKING:  # `sayflow --help` imports this module, and pydantic is slow to import
    from pydantic import ValidationError

MOST_CAUSES_READ = 100_000  # pydantic gives all or none, at a kilobyte each
MOST_CAUSES_SHOWN = 5


class SayflowError(Exception):
    code = "error"


class BadInput(SayflowError):
    code = "bad_input"


class NotLive(BadInput):
    """The workflow was never published, or has been unpublished."""

    code = "not_live"


class NotChat(BadInput):
    code = "not_chat"


class OnlyChat(BadInput):
    code = "only_chat"


class StillAnswering(BadInput):
    """Nothing was stored, and the message may be sent again once the one before it is answered."""

    code = "still_answering"


class RepeatsWrites(BadInput):
    """Nothing was started, and the same may be asked again with consent."""

    code = "repeats_writes"


class Replayed(BadInput):
    code = "replayed"


class NotFound(SayflowError):
    code = "not_found"


class Removed(NotFound):
    def __init__(self, message: str = "This workflow was removed.") -> None:
        super().__init__(message)


class Unavailable(SayflowError):
    """Something outside the workflow, such as a model or the database, cannot be used now."""

    code = "unavailable"


class ModelFailed(Unavailable):
    """The planning model gave no usable answer, so the user may prefer to plan offline."""

    code = "model_failed"


class QueueFull(Unavailable):
    """Nothing was stored, and the same request may be sent again soon."""

    code = "queue_full"


class Stopped(Exception):
    """The user stopped this work, so there is no error to report."""


def explain(error: "ValidationError") -> str:
    """Each cause in plain words, in place of pydantic's report."""
    if error.error_count() > MOST_CAUSES_READ:
        return f"{error.error_count():,} of its values have the wrong form"
    causes = clauses(error.errors())
    more = len(causes) - MOST_CAUSES_SHOWN
    return "; ".join(causes[:MOST_CAUSES_SHOWN]) + (f"; and {more} more" if more > 0 else "")


@contextmanager
def refusing_invalid(lead: str = "") -> Iterator[None]:
    """Turns a ValidationError into BadInput. The causes follow `lead`, or without one make a sentence of their own."""
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as error:
        text = f"{lead}: {explain(error)}." if lead else f"{explain(error)}."
        raise BadInput(re.sub(r"^[a-z]", lambda first: first[0].upper(), text)) from None
