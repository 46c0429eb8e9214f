"""Passes messages between processes with PostgreSQL's LISTEN and NOTIFY. Any message may be lost."""

import json
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Any

import psycopg
from sqlalchemy import text

from builder.cluster.connection import AutocommitConnection, connect
from builder.store.base import new_id
from contract.errors import Unavailable
from contract.shape import jsonable

CHANNEL = "sayflow"
CHUNK_BYTES = 7_900  # A notification must be under 8,000 bytes.
MAX_UNSENT = 10_000
POLL_SECONDS = 0.2

# One transaction's notifications arrive together and in order.
_NOTIFY = text(f"SELECT pg_notify('{CHANNEL}', chunk) FROM unnest(CAST(:chunks AS text[])) AS chunk")

log = logging.getLogger(__name__)


class PubSub:
    def __init__(self, url: str) -> None:
        self._url, self._connection, self._name = url, AutocommitConnection(url), new_id("relay")
        self._handlers: dict[str, Callable[[str, Any], None]] = {}
        self._on_connect: list[Callable[[], None]] = []
        self._outbox: deque[object] = deque(maxlen=MAX_UNSENT)
        self._wakeup, self._closed, self._starting = Event(), Event(), Lock()
        self._sender = Thread(target=self._send_loop, name="pubsub-send", daemon=True)
        self._listener = Thread(target=self._listen_loop, name="pubsub-listen", daemon=True)

    def subscribe(self, topic: str, handler: Callable[[str, Any], None], on_connect: Callable[[], None] | None) -> None:
        """Both callbacks run in the listener's thread, so they must not block."""
        self._handlers[topic] = handler
        if on_connect:
            self._on_connect.append(on_connect)

    def publish(self, topic: str, key: str, body: object) -> None:
        self._outbox.append((topic, key, body))
        self._wakeup.set()
        self._start(self._sender)

    def listen(self) -> None:
        self._start(self._listener)

    def close(self) -> None:
        with self._starting:
            self._closed.set()
        self._wakeup.set()
        for thread in (self._sender, self._listener):
            if thread.is_alive():
                thread.join()
        self._connection.close()

    def _start(self, thread: Thread) -> None:
        with self._starting:
            if thread.ident is None and not self._closed.is_set():
                thread.start()

    def _send_loop(self) -> None:
        while self._outbox or not self._closed.is_set():
            if not self._outbox:
                self._wakeup.wait()
                self._wakeup.clear()
                continue
            batch = json.dumps(jsonable([self._outbox.popleft() for _ in range(len(self._outbox))]))
            starts = range(0, len(batch), CHUNK_BYTES)
            chunks = [f"{self._name} {starts[-1] - at} {batch[at : at + CHUNK_BYTES]}" for at in starts]
            with suppress(Unavailable), self._connection.open() as connection:
                connection.execute(_NOTIFY, {"chunks": chunks})

    def _listen_loop(self) -> None:
        while not self._closed.is_set():
            with suppress(psycopg.Error), connect(self._url) as connection:
                self._receive(connection)
            self._closed.wait(POLL_SECONDS)

    def _receive(self, connection: psycopg.Connection[Any]) -> None:
        connection.execute(f"LISTEN {CHANNEL}")
        for callback in self._on_connect:
            callback()
        batch = ""
        while not self._closed.is_set():
            for notice in connection.notifies(timeout=POLL_SECONDS):
                try:
                    sender, remaining, chunk = notice.payload.split(" ", 2)
                    if sender != self._name:
                        batch += chunk
                    if batch and remaining == "0":
                        self._deliver(batch)
                        batch = ""
                except Exception:
                    batch = ""
                    log.exception("News from another process could not be used")

    def _deliver(self, batch: str) -> None:
        for topic, key, body in json.loads(batch):
            self._handlers[topic](key, body)
