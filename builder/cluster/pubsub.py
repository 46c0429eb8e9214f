"""News between the processes on one PostgreSQL database, by LISTEN and NOTIFY. Any of it may be lost."""

import json
import logging
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Any

import psycopg
from sqlalchemy import text

from builder.cluster.connection import AutocommitConnection, connect
from builder.store.schema import new_id
from contract.errors import Unavailable
from contract.shape import plain

CHANNEL = "sayflow"
PIECE = 7_900  # a notification holds under 8,000 bytes
BACKLOG = 10_000
LOOK_SECONDS = 0.2

# One transaction's notifications arrive together and in order.
_NOTIFY = text(f"SELECT pg_notify('{CHANNEL}', piece) FROM unnest(CAST(:pieces AS text[])) AS piece")

log = logging.getLogger(__name__)


class PubSub:
    def __init__(self, url: str) -> None:
        self._url, self._line, self._name = url, AutocommitConnection(url), new_id("relay")
        self._hearers: defaultdict[str, list[Callable[[str, Any], None]]] = defaultdict(list)
        self._after_gap: list[Callable[[], None]] = []
        self._outbox: deque[object] = deque(maxlen=BACKLOG)
        self._posted, self._closed, self._starting = Event(), Event(), Lock()
        self._sender = Thread(target=self._keep_sending, name="relay-out", daemon=True)
        self._listener = Thread(target=self._keep_listening, name="relay-in", daemon=True)

    def on(self, topic: str, hear: Callable[[str, Any], None]) -> None:
        """`hear` gets the key and body of what other processes send. It must not wait."""
        self._hearers[topic].append(hear)

    def after_gap(self, catch_up: Callable[[], None]) -> None:
        """Called whenever listening begins, since news may have been missed until then."""
        self._after_gap.append(catch_up)

    def send(self, topic: str, key: str, body: object) -> None:
        """Returns at once."""
        self._outbox.append((topic, key, body))
        self._posted.set()
        self._start(self._sender)

    def listen(self) -> None:
        self._start(self._listener)

    def close(self) -> None:
        with self._starting:
            self._closed.set()
        self._posted.set()
        for thread in (self._sender, self._listener):
            if thread.is_alive():
                thread.join()
        self._line.close()

    def _start(self, thread: Thread) -> None:
        with self._starting:
            if thread.ident is None and not self._closed.is_set():
                thread.start()

    def _keep_sending(self) -> None:
        while self._outbox or not self._closed.is_set():
            if not self._outbox:
                self._posted.wait()
                self._posted.clear()
                continue
            batch = json.dumps(plain([self._outbox.popleft() for _ in range(len(self._outbox))]))
            starts = range(0, len(batch), PIECE)
            pieces = [f"{self._name} {starts[-1] - at} {batch[at : at + PIECE]}" for at in starts]
            with suppress(Unavailable), self._line.open() as connection:
                connection.execute(_NOTIFY, {"pieces": pieces})

    def _keep_listening(self) -> None:
        while not self._closed.is_set():
            with suppress(psycopg.Error), connect(self._url) as connection:
                self._hear_on(connection)
            self._closed.wait(LOOK_SECONDS)

    def _hear_on(self, connection: psycopg.Connection[Any]) -> None:
        connection.execute(f"LISTEN {CHANNEL}")
        for catch_up in self._after_gap:
            catch_up()
        batch = ""
        while not self._closed.is_set():
            for notice in connection.notifies(timeout=LOOK_SECONDS):
                try:
                    sender, to_come, piece = notice.payload.split(" ", 2)
                    if sender != self._name:
                        batch += piece
                    if batch and to_come == "0":
                        self._deliver(batch)
                        batch = ""
                except Exception:
                    batch = ""
                    log.exception("News from another process could not be used")

    def _deliver(self, batch: str) -> None:
        for topic, key, body in json.loads(batch):
            for hear in self._hearers[topic]:
                hear(key, body)
