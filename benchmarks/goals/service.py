"""The web service that a goal talks to, on loopback."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote

from contract.shape import Json

NO_ROUTE = {"status": 404, "text": "no such route"}


@contextmanager
def service(routes: dict[str, Any]) -> Iterator[tuple[str, list[Json]]]:
    """Yields its address, and the writes that it has been sent."""
    writes: list[Json] = []

    class RouteHandler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            sent = self.rfile.read(int(self.headers.get("Content-Length") or 0)).decode(errors="replace")
            path = self.path if f"{self.command} {self.path}" in routes else unquote(self.path)
            if self.command != "GET":
                writes.append({"method": self.command, "path": path, "json": _json_or_text(sent)})
            route = routes.get(f"{self.command} {path}", NO_ROUTE)
            body = (json.dumps(route["json"]) if "json" in route else route.get("text", "")).encode()
            self.send_response(route["status"])
            self.send_header("Content-Type", "application/json" if "json" in route else "text/plain; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), RouteHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", writes
        finally:
            server.shutdown()


def _json_or_text(sent: str) -> Json:
    try:
        value: Json = json.loads(sent) if sent else None
    except ValueError:
        return sent
    return value
