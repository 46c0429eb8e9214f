"""Searches take turns. Side by side they would finish no sooner, and every other thread would wait behind each."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock

HEAD_START_SECONDS = 0.5  # one that takes longer may be waiting for a web service, and holds up no other


class Pacer:
    def __init__(self) -> None:
        self._queue = Lock()
        self._last_is_over = Event()
        self._last_is_over.set()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._queue:
            self._last_is_over.wait(HEAD_START_SECONDS)
            self._last_is_over = is_over = Event()
        try:
            yield
        finally:
            is_over.set()
