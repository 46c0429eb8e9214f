"""How `serve` and `worker` end. docs/deployment.md states the times."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Thread, Timer
from time import monotonic, sleep
from types import FrameType

from builder.app import App

LAST_WRITES_SECONDS = 5
CLOSING_SECONDS = 5
LOOK_SECONDS = 0.05


class ShutdownSignal:
    """SIGTERM gives the work under way its time. Ctrl-C gives it none, also after a SIGTERM.

    A signal's handler may take no lock, so all who wait for this poll it.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.is_asked, self.deadline = False, float("inf")

    def ask(self, number: int, _frame: FrameType | None = None) -> None:
        self.deadline = min(self.deadline, monotonic() + (self._seconds if number == signal.SIGTERM else 0))
        self.is_asked = True

    @contextmanager
    def by_signals(self) -> Iterator[None]:
        before = {each: signal.signal(each, self.ask) for each in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for each, handler in before.items():
                signal.signal(each, handler)

    def wait(self) -> None:
        while not self.is_asked:
            sleep(LOOK_SECONDS)


def drain(app: App, stop: ShutdownSignal, is_answering: Callable[[], bool] = lambda: False) -> None:
    """Take no new work, let that under way go on until the deadline, and hand over the rest."""

    def is_busy() -> bool:
        return bool(app.engine.active) or app.sessions.is_busy() or is_answering()

    app.draining.set()
    while is_busy() and monotonic() < stop.deadline:
        sleep(LOOK_SECONDS)
    last = monotonic() + LAST_WRITES_SECONDS
    app.engine.active.halt()
    Thread(target=app.sessions.close, daemon=True).start()
    while (app.engine.active or app.sessions.is_busy()) and monotonic() < last:
        sleep(LOOK_SECONDS)
    app.engine.owners.close()


def exit_soon() -> None:
    """Whatever still hangs has been handed over, and must not keep the process alive."""
    timer = Timer(CLOSING_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()
