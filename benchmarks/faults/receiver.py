"""The service that the runs write to. It counts what arrives, and can keep its answers back."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from typing import Any

from contract.shape import JsonObject

CALLS = ("look", "first", "second")  # a read and two writes
PATIENCE = 120


class Receiver(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.writes: Counter[tuple[int, str]] = Counter()
        self.answering, self.lock = Event(), Lock()
        self.answering.set()
        Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_error: object) -> None:
        self.answering.set()
        self.shutdown()
        self.server_close()

    @contextmanager
    def stalling(self) -> Iterator[None]:
        """Each run hangs in one of its calls, chosen by its number, so that a fault finds work under way."""
        self.answering.clear()
        try:
            yield
        finally:
            self.answering.set()

    def workflow(self, name: str) -> JsonObject:
        def call(id: str, method: str, *after: str) -> JsonObject:
            url = f"{self.url}/{id}/{{{{ inputs.n }}}}"
            return {"id": id, "kind": "http", "method": method, "url": url, "timeout": PATIENCE, "after": [*after]}

        return {
            "name": name,
            "inputs": {"n": {"type": "number"}},
            "steps": [
                call("look", "GET"),
                call("first", "POST", "look"),
                {"id": "rest", "kind": "wait", "seconds": 0.1, "after": ["first"]},
                call("second", "POST", "rest"),
                {"id": "done", "kind": "output", "values": {"n": "{{ look.json }}"}, "after": ["second"]},
            ],
            "examples": [{"inputs": {"n": 0}, "expect": {"n": 0}}],
        }


class _Handler(BaseHTTPRequestHandler):
    server: Receiver

    def answer(self) -> None:
        _, call, number = self.path.split("/")
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if self.command == "POST":
            with self.server.lock:
                self.server.writes[int(number), call] += 1
        if call == CALLS[int(number) % len(CALLS)]:
            self.server.answering.wait()
        with suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(number)))
            self.end_headers()
            self.wfile.write(number.encode())

    do_GET = do_POST = answer

    def log_message(self, *_: Any) -> None:
        pass
