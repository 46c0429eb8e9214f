"""One thread that looks out for all of a server's idle sockets.

Were each to wake by itself, a thousand threads would queue for the interpreter whenever it is busy, and that queue
takes more of the processor than the work does.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Lock, Thread
from time import sleep
from typing import NamedTuple

from builder.server.authentication import Authenticator
from builder.server.sockets import WebSocket
from builder.sessions.feeds import Feed, FramesStored
from builder.store import sessions
from builder.store.database import Database
from contract.errors import NotFound, Unavailable

LOOK_SECONDS = 2  # how soon a socket hears of frames that another process stored, or that its user is signed out

log = logging.getLogger(__name__)


class Subscriber(NamedTuple):
    session_id: str
    credential: str
    feed: Feed
    connection: WebSocket


class SocketMonitor:
    def __init__(self, db: Database, door: Authenticator, refresh: Callable[[str, float], None]) -> None:
        self._db, self._door, self._refresh = db, door, refresh
        self._compared: dict[str, tuple[int, int]] = {}  # a session's last frame and its draft's revision, at that time
        self._followers: set[Subscriber] = set()
        self._lock = Lock()
        self._is_looking = False

    @contextmanager
    def minding(self, follower: Subscriber) -> Iterator[None]:
        with self._lock:
            self._followers.add(follower)
            if not self._is_looking:
                Thread(target=self._keep_looking, name="lookout", daemon=True).start()
                self._is_looking = True
        try:
            yield
        finally:
            with self._lock:
                self._followers.remove(follower)

    def _keep_looking(self) -> None:
        while True:
            sleep(LOOK_SECONDS)
            with self._lock:
                if not (followers := list(self._followers)):
                    self._is_looking = False
                    return
            try:
                with suppress(Unavailable):
                    self._look(followers)
            except Exception:
                log.exception("A look at the open sockets failed, and will be tried again")

    def _look(self, followers: list[Subscriber]) -> None:
        """Only wakes a socket's own threads, so a client that has stopped reading holds up no other."""
        for follower in followers:
            follower.connection.wake_if_closed()
        signed_out = {given for given in {each.credential for each in followers} if not self._door.user(given)}
        with self._db.read() as connection:
            followed = list({each.session_id for each in followers})
            last, revisions = sessions.last_frames(connection, followed), sessions.draft_revisions(connection, followed)
        for session_id, given, feed, _ in followers:
            if given in signed_out or feed.is_before(last.get(session_id, 0)):  # it may have been erased
                feed.send(FramesStored(last.get(session_id, 0)))
        now = {session_id: (seq, revisions[session_id]) for session_id, seq in last.items()}
        for session_id, _ in now.items() - self._compared.items():
            with suppress(NotFound):  # its workflow was removed
                self._refresh(session_id, 0)
        self._compared = now
