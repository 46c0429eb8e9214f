"""How often one key, form or webhook may start a run or upload a file."""

from collections import defaultdict, deque
from math import ceil
from threading import Lock
from time import monotonic

WINDOW_SECONDS = 60


class Rates:
    """Counted in this process."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._calls: defaultdict[str, deque[float]] = defaultdict(deque)
        self._lock = Lock()

    def take(self, caller: str) -> int:
        """0 if it may go ahead, and is counted; else the seconds until it may."""
        with self._lock:
            calls, moment = self._calls[caller], monotonic()
            while calls and calls[0] <= moment - WINDOW_SECONDS:
                calls.popleft()
            if len(calls) >= self.limit:
                return ceil(calls[0] + WINDOW_SECONDS - moment)
            calls.append(moment)
            return 0
