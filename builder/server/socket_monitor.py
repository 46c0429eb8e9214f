"""Polls for changes on behalf of all idle sockets, in one thread.

If each socket polled for itself, a thousand threads would contend for the GIL, which costs more than the work.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse
from threading import Lock, Thread
from time import sleep
from typing import NamedTuple

from builder.server.authentication import Authenticator
from builder.server.sockets import WebSocket
from builder.sessions.feeds import Feed, FramesStored
from builder.store import sessions
from builder.store.database import Database
from contract.errors import NotFound, Unavailable

POLL_SECONDS = 2  # how soon a socket sees frames that another process stored, or a sign-out

log = logging.getLogger(__name__)


class Subscriber(NamedTuple):
    session_id: str
    credential: str
    feed: Feed
    connection: WebSocket


class SocketMonitor:
    def __init__(self, db: Database, auth: Authenticator, refresh: Callable[[str, float], None]) -> None:
        self._db, self._auth, self._refresh = db, auth, refresh
        self._last_seen: dict[str, tuple[int, int]] = {}  # each session's last frame number and draft revision
        self._subscribers: set[Subscriber] = set()
        self._lock = Lock()
        self._is_running = False

    @contextmanager
    def watching(self, subscriber: Subscriber) -> Iterator[None]:
        with self._lock:
            self._subscribers.add(subscriber)
            if not self._is_running:
                Thread(target=self._run, name="socket-monitor", daemon=True).start()
                self._is_running = True
        try:
            yield
        finally:
            with self._lock:
                self._subscribers.remove(subscriber)

    def _run(self) -> None:
        while True:
            sleep(POLL_SECONDS)
            with self._lock:
                if not (subscribers := list(self._subscribers)):
                    self._is_running = False
                    return
            try:
                with suppress(Unavailable):
                    self._poll(subscribers)
            except Exception:
                log.exception("A look at the open sockets failed, and will be tried again")

    def _poll(self, subscribers: list[Subscriber]) -> None:
        """This only wakes each socket's own threads, so a client that has stopped reading blocks no other."""
        for subscriber in subscribers:
            subscriber.connection.wake_if_closed()
        signed_out = set(filterfalse(self._auth.user, {each.credential for each in subscribers}))
        current = self._db.query(sessions.progress_of, list({each.session_id for each in subscribers}))
        for session_id, credential, feed, _socket in subscribers:
            last, _ = current.get(session_id, (0, 0))  # the session may have been erased
            if credential in signed_out or feed.is_before(last):
                feed.send(FramesStored(last))
        for session_id, _ in current.items() - self._last_seen.items():
            with suppress(NotFound):  # its workflow was removed
                self._refresh(session_id, 0)
        self._last_seen = current
