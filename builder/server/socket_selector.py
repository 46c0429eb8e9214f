"""Wakes the readers of sockets one after another. Only on Linux, whose epoll can be changed while it waits.

When a proxy restarts, every socket closes at once. Threads that queue for the interpreter poll it, and a thousand of
them leave no processor time for the work.
"""

import select
import socket
from contextlib import suppress
from functools import cache
from threading import Event, Thread

HANDOVER_SECONDS = 0.1


class _Turnstile(Thread):
    def __init__(self) -> None:
        super().__init__(name="turnstile", daemon=True)
        self.epoll = select.epoll()
        self.readers: dict[int, Event] = {}
        self.passed = Event()
        self.start()

    def run(self) -> None:
        while True:
            for descriptor, _ in self.epoll.poll():
                if reader := self.readers.get(descriptor):
                    self.passed.clear()
                    reader.set()
                    self.passed.wait(HANDOVER_SECONDS)


_turnstile = cache(_Turnstile)


class Selector:
    """As much of a selector as simple-websocket uses, for one socket."""

    def __init__(self) -> None:
        self._turnstile, self._called, self._own = _turnstile(), Event(), select.poll()
        self._descriptor = -1

    def register(self, sock: socket.socket, _events: int, _data: object) -> None:
        self._descriptor = sock.fileno()
        self._turnstile.epoll.register(self._descriptor, select.EPOLLONESHOT)
        self._own.register(self._descriptor, select.POLLIN)
        self._turnstile.readers[self._descriptor] = self._called

    def select(self, timeout: float) -> bool:
        """Whether there is something to read. The rest of a long message does not queue."""
        while not self._own.poll(0):
            self._turnstile.epoll.modify(self._descriptor, select.EPOLLIN | select.EPOLLONESHOT)
            if not self._called.wait(timeout):
                return bool(self._own.poll(0))
            self._called.clear()
            self._turnstile.passed.set()
        return True

    def close(self) -> None:
        self._turnstile.readers.pop(self._descriptor, None)
        with suppress(OSError, ValueError):
            self._turnstile.epoll.unregister(self._descriptor)
