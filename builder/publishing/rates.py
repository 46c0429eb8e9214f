"""How often one key, form or webhook may start a run or upload a file."""

from collections import defaultdict, deque
from datetime import timedelta
from math import ceil
from threading import Lock
from time import monotonic

from builder.store import attempt_counts
from builder.store.database import Database
from builder.store.schema import now

WINDOW_SECONDS = 60


class Rates:
    """Counted in a shared database. One server alone counts in memory, and spares each call a commit."""

    def __init__(self, db: Database, limit: int) -> None:
        self._db, self.limit = db, limit
        self._calls: defaultdict[str, deque[float]] = defaultdict(deque)
        self._lock = Lock()

    def take(self, caller: str) -> int:
        """0 if it may go ahead, and is counted; else the seconds until it may."""
        if self._db.is_shared:
            with self._db.write(only=attempt_counts.SCOPE) as connection:
                return attempt_counts.take(connection, {caller: self.limit}, now() + timedelta(seconds=WINDOW_SECONDS))
        with self._lock:
            calls, moment = self._calls[caller], monotonic()
            while calls and calls[0] <= moment - WINDOW_SECONDS:
                calls.popleft()
            if len(calls) >= self.limit:
                return ceil(calls[0] + WINDOW_SECONDS - moment)
            calls.append(moment)
            return 0
