"""Duties that a process sees to again and again, in the background."""

import logging
from collections.abc import Callable
from threading import Event, Lock, Thread

log = logging.getLogger(__name__)


class PeriodicThread:
    """No failure ends it or holds up another duty. One that repeats, as in an outage, is logged once."""

    def __init__(self, name: str, seconds: float, *duties: Callable[[], None]) -> None:
        self._seconds, self._duties = seconds, duties
        self._thread = Thread(target=self._tick, name=name, daemon=True)
        self._starting, self.closed = Lock(), Event()

    @property
    def has_started(self) -> bool:
        return self._thread.ident is not None

    def start(self) -> None:
        """The first tick comes after one pause. Starting again does nothing."""
        with self._starting:
            if not self.has_started:
                self._thread.start()

    def close(self) -> None:
        self.closed.set()
        if self._thread.is_alive():
            self._thread.join()

    def _tick(self) -> None:
        failing: dict[Callable[[], None], type[Exception]] = {}
        while not self.closed.wait(self._seconds):
            for duty in self._duties:
                try:
                    duty()
                except Exception as error:
                    if failing.get(duty) is not type(error):
                        log.exception("%s failed, and will be tried again", duty.__qualname__)
                    failing[duty] = type(error)
                else:
                    failing.pop(duty, None)
