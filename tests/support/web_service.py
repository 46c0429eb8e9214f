"""A real HTTP server on loopback that records what it is sent.

with WebService({"GET /price": {"json": {"eur": 3}}}) as service:
    ...  # a workflow reads f"{service.url}/price"
    assert [request.path for request in service.requests] == ["/price"]
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Request:
    method: str
    path: str  # as sent, with its query
    headers: Message
    body: bytes
    port: int = 0  # the client's, which tells its connections apart

    @property
    def json(self):
        return json.loads(self.body) if self.body else None


class WebService:
    """Routes are keyed `METHOD /path`, with or without the query, or `*` for all the rest.

    A route is a reply, or a function from the request to one. A reply may hold `status`, `headers`, and one of
    `json`, `text`, `body` (bytes) or `raw` (an iterable of bytes, written with no HTTP around them).
    """

    def __init__(self, routes=None, tls=None, keep_alive=False):
        self.routes = dict(routes or {})
        self.requests = []
        self._server = _Server((HOST, 0), _KeepingHandler if keep_alive else _Handler)
        self._server.service = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{HOST}:{self.port}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    @property
    def writes(self):
        """The requests that would change something, in the form of an example's `calls`."""
        return [
            {"method": request.method, "path": request.path, "json": request.json}
            for request in self.requests
            if request.method not in ("GET", "HEAD")
        ]

    def answer(self, request):
        self.requests.append(request)
        key = f"{request.method} {request.path}"
        for candidate in (key, key.partition("?")[0], "*"):
            if candidate in self.routes:
                route = self.routes[candidate]
                return route(request) if callable(route) else route
        return {"status": 404, "json": {"error": "not found"}}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.service.answer(Request(self.command, self.path, self.headers, sent, self.client_address[1]))
        with suppress(OSError):  # the client may have hung up
            if "raw" in reply:
                self.close_connection = True
                self.wfile.writelines(reply["raw"])
            else:
                self.send(reply)

    def send(self, reply):
        if "json" in reply:
            body, content_type = json.dumps(reply["json"]).encode(), "application/json"
        else:
            body, content_type = reply.get("body", reply.get("text", "").encode()), "text/plain; charset=utf-8"
        self.send_response(reply.get("status", 200))
        for name, value in {
            "Content-Type": content_type,
            "Content-Length": len(body),
            **reply.get("headers", {}),
        }.items():
            for each in value if isinstance(value, list) else [value]:
                self.send_header(name, str(each))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass


class _KeepingHandler(_Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()
