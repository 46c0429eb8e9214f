"""Wakes the reader threads of sockets one at a time. This needs Linux, whose epoll can be changed while it waits.

When a proxy restarts, every socket closes at once. A thousand threads that all contend for the GIL would leave no CPU
time for other work.
"""

import select
import socket
from contextlib import suppress
from functools import cache
from threading import Event, Thread

HANDOVER_SECONDS = 0.1


class _Poller(Thread):
    def __init__(self) -> None:
        super().__init__(name="socket-poller", daemon=True)
        self.epoll = select.epoll()
        self.readers: dict[int, Event] = {}
        self.woke = Event()
        self.start()

    def run(self) -> None:
        while True:
            for descriptor, _ in self.epoll.poll():
                if reader := self.readers.get(descriptor):
                    self.woke.clear()
                    reader.set()
                    self.woke.wait(HANDOVER_SECONDS)


_poller = cache(_Poller)


class Selector:
    """Implements the part of the selector interface that simple-websocket uses, for one socket."""

    def __init__(self) -> None:
        self._poller, self._wakeup, self._poll = _poller(), Event(), select.poll()
        self._descriptor = -1

    def register(self, sock: socket.socket, _events: int, _data: object) -> None:
        self._descriptor = sock.fileno()
        self._poller.epoll.register(self._descriptor, select.EPOLLONESHOT)
        self._poll.register(self._descriptor, select.POLLIN)
        self._poller.readers[self._descriptor] = self._wakeup

    def select(self, timeout: float) -> bool:
        """Returns whether there is data to read. The rest of a long message is read without queueing again."""
        while not self._poll.poll(0):
            self._poller.epoll.modify(self._descriptor, select.EPOLLIN | select.EPOLLONESHOT)
            if not self._wakeup.wait(timeout):
                return bool(self._poll.poll(0))
            self._wakeup.clear()
            self._poller.woke.set()
        return True

    def close(self) -> None:
        self._poller.readers.pop(self._descriptor, None)
        with suppress(OSError, ValueError):
            self._poller.epoll.unregister(self._descriptor)
