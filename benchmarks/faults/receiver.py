"""The service that the runs write to. It counts what arrives, and can keep its answers back."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from typing import Any

from contract.shape import JsonObject

CALLS = ("look", "first", "second")  # a read and two writes
ITEM_WRITES = ("item", "digest", "tell")  # of the rows that `only_new` lets through: one for each, and two for all
STALLS = ("look", "first", "item", "second", "tell", "digest")
REFUSED = 4  # `tell` is refused in every so many runs, which leaves their rows half done
PATIENCE = 120


class Receiver(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.writes: Counter[tuple[int, str]] = Counter()
        self.items: Counter[tuple[int, str]] = Counter()
        self.keys: set[str] = set()  # the Idempotency-Key of each write that was taken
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
        """Each run has the rows up to its number, so that every row is offered to several runs."""

        def call(id: str, method: str, *after: str, rows: str = "[]") -> JsonObject:
            url = f"{self.url}/{id}/{{{{ inputs.n }}}}/{{{{ {rows} | join('-') }}}}"
            return {"id": id, "kind": "http", "method": method, "url": url, "timeout": PATIENCE, "after": [*after]}

        rows = "{{ range([inputs.n - inputs.rows, 0] | max, inputs.n) | list }}"
        any_rows: JsonObject = {"name": "yes", "when": {"left": "{{ fresh.count }}", "op": ">", "right": 0}}
        item = call("item", "POST", rows="[each.item]")
        return {
            "name": name,
            "inputs": {"n": {"type": "number"}, "rows": {"type": "number", "required": False, "default": 3}},
            "steps": [
                call("look", "GET"),
                call("first", "POST", "look"),
                {"id": "rest", "kind": "wait", "seconds": 0.1, "after": ["first"]},
                call("second", "POST", "rest"),
                {"id": "fresh", "kind": "table", "rows": rows, "operations": [{"op": "only_new"}], "after": ["look"]},
                {"id": "each", "kind": "for_each", "items": "{{ fresh.rows }}", "steps": [item], "after": ["fresh"]},
                {"id": "any", "kind": "branch", "cases": [any_rows], "after": ["each"]},
                call("digest", "POST", "any.yes", rows="fresh.rows"),
                call("tell", "POST", "digest", rows="fresh.rows") | {"on_error": {"default": {}}},
                {"id": "done", "kind": "output", "values": {"n": "{{ look.json }}"}, "after": ["second"]},
            ],
            "examples": [{"inputs": {"n": 0}, "expect": {"n": 0}}],
        }


class _Handler(BaseHTTPRequestHandler):
    server: Receiver

    def answer(self) -> None:
        _, call, number, items = self.path.split("/")
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        is_refused = call == "tell" and int(number) % REFUSED == 0
        if self.command == "POST" and not is_refused:
            with self.server.lock:
                self.server.keys.add(self.headers["Idempotency-Key"])
                self.server.writes[int(number), call] += 1
                self.server.items.update((int(item), call) for item in items.split("-") if item)
        if call == STALLS[int(number) % len(STALLS)]:
            self.server.answering.wait()
        with suppress(OSError):
            self.send_response(400 if is_refused else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(number)))
            self.end_headers()
            self.wfile.write(number.encode())

    do_GET = do_POST = answer

    def log_message(self, *_: Any) -> None:
        pass
