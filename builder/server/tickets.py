"""What stands for the server's token in the link that `serve` opens, which other users can see among the processes."""

import hmac
from time import time

VALID_SECONDS = 120


def new_ticket(token: str) -> str:
    return _signed(token, str(int(time()) + VALID_SECONDS))


def is_valid(ticket: str, token: str) -> bool:
    expiry = ticket.partition(".")[0]
    return hmac.compare_digest(ticket.encode(), _signed(token, expiry).encode()) and time() < int(expiry)


def _signed(token: str, expiry: str) -> str:
    return f"{expiry}.{hmac.new(token.encode(), expiry.encode(), 'sha256').hexdigest()}"
