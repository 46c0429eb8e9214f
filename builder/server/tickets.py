"""What stands for the server's token in a link that others may see, in a log or among the processes."""

from math import inf
from time import time

from builder.resources.accounts import new_token
from builder.store.users import digest

VALID_SECONDS = 300


class Tickets:
    """They are good for a few minutes, and only in this process."""

    def __init__(self) -> None:
        self._single_use: dict[str, float] = {}
        self._reusable: dict[str, float] = {}

    def issue(self, *, single_use: bool) -> str:
        ticket = new_token()
        (self._single_use if single_use else self._reusable)[digest(ticket)] = time() + VALID_SECONDS
        return ticket

    def redeem(self, ticket: str) -> bool:
        return time() < (self._single_use.pop(digest(ticket), 0) or self._reusable.get(digest(ticket), 0))

    def keep(self, ticket: str) -> bool:
        """A script that started the server reads the link from it, and sends the ticket with every request."""
        if is_valid := time() < self._reusable.get(digest(ticket), 0):
            self._reusable[digest(ticket)] = inf
        return is_valid
