"""Limits how often something may be attempted, for API calls and for sign-ins."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from math import ceil
from threading import Lock
from time import monotonic

from werkzeug.exceptions import TooManyRequests

from builder.store import attempt_counts
from builder.store.base import now
from builder.store.database import Database


class RateLimiter:
    """Counts attempts in a sliding window.

    Counts in the database hold for every server and survive a restart. Counts `in_memory` save each attempt a commit.
    """

    def __init__(self, db: Database, window_seconds: int, *, in_memory: bool = False) -> None:
        self._db, self._window_seconds, self._in_memory = db, window_seconds, in_memory
        self._expiries: defaultdict[str, deque[float]] = defaultdict(deque)
        self._lock = Lock()

    def hit(self, limits: Mapping[str, int], message: str) -> datetime:
        """Counts one attempt for each key and returns when it expires, or raises `message` with `{wait}` filled in."""
        expires_at = now() + timedelta(seconds=self._window_seconds)
        if self._in_memory:
            wait = self._hit_in_memory(limits)
        else:
            with self._db.write(only=attempt_counts.SCOPE) as connection:
                wait = attempt_counts.take(connection, limits, expires_at)
        if wait:
            raise TooManyRequests(message.format(wait=wait), retry_after=wait)
        return expires_at

    def refund(self, keys: Collection[str], expires_at: datetime) -> None:
        """Takes back an attempt that was counted in the database."""
        with self._db.write(only=attempt_counts.SCOPE) as connection:
            attempt_counts.forgive(connection, keys, expires_at)

    def _hit_in_memory(self, limits: Mapping[str, int]) -> int:
        with self._lock:
            moment = monotonic()
            for key, limit in limits.items():
                expiries = self._expiries[key]
                while expiries and expiries[0] <= moment:
                    expiries.popleft()
                if len(expiries) >= limit:
                    return ceil(expiries[0] - moment)
            for key in limits:
                self._expiries[key].append(moment + self._window_seconds)
            return 0
