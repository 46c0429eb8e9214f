"""Runs tasks at a fixed interval in a background thread."""

import logging
from collections.abc import Callable
from threading import Event, Lock, Thread

log = logging.getLogger(__name__)


class PeriodicThread:
    """A task that raises is tried again at the next interval, and a repeated error is logged only once."""

    def __init__(self, name: str, seconds: float, *tasks: Callable[[], None]) -> None:
        self._seconds, self._tasks = seconds, tasks
        self._thread = Thread(target=self._loop, name=name, daemon=True)
        self._starting, self.closed = Lock(), Event()

    @property
    def has_started(self) -> bool:
        return self._thread.ident is not None

    def start(self) -> None:
        """The tasks first run after one interval. A second call does nothing."""
        with self._starting:
            if not self.has_started:
                self._thread.start()

    def close(self) -> None:
        self.closed.set()
        if self._thread.is_alive():
            self._thread.join()

    def _loop(self) -> None:
        failing: dict[Callable[[], None], type[Exception]] = {}
        while not self.closed.wait(self._seconds):
            for task in self._tasks:
                try:
                    task()
                except Exception as error:
                    if failing.get(task) is not type(error):
                        log.exception("%s failed, and will be tried again", task.__qualname__)
                    failing[task] = type(error)
                else:
                    failing.pop(task, None)
