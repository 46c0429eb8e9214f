"""Shuts `serve` and `worker` down gracefully. docs/deployment.md states the times."""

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
POLL_SECONDS = 0.05


class ShutdownSignal:
    """SIGTERM gives running work a grace period, and Ctrl-C ends that period at once.

    A signal handler must not take a lock, so waiters poll instead of using an event.
    """

    def __init__(self, grace_seconds: float) -> None:
        self._grace_seconds = grace_seconds
        self.is_requested, self.deadline = False, float("inf")

    def request(self, number: int, _frame: FrameType | None = None) -> None:
        self.deadline = min(self.deadline, monotonic() + (self._grace_seconds if number == signal.SIGTERM else 0))
        self.is_requested = True

    @contextmanager
    def installed(self) -> Iterator[None]:
        previous = {number: signal.signal(number, self.request) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def wait(self) -> None:
        while not self.is_requested:
            sleep(POLL_SECONDS)


def drain(app: App, shutdown: ShutdownSignal, has_requests: Callable[[], bool] = lambda: False) -> None:
    """Refuse new work, let running work continue until the deadline, and release the rest to other processes."""

    def is_busy() -> bool:
        return bool(app.engine.active) or app.sessions.scheduler.is_busy()

    app.draining.set()
    while (is_busy() or has_requests()) and monotonic() < shutdown.deadline:
        sleep(POLL_SECONDS)
    deadline = monotonic() + LAST_WRITES_SECONDS
    app.engine.active.halt()
    Thread(target=app.sessions.scheduler.close, daemon=True).start()
    while is_busy() and monotonic() < deadline:
        sleep(POLL_SECONDS)
    app.engine.owners.close()


def exit_soon() -> None:
    """Force an exit shortly, so that a hanging thread cannot keep a drained process alive."""
    timer = Timer(CLOSING_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()
