"""What stands before the routes: it counts what is being answered, and turns away what cannot be."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import partial
from threading import Event, Lock
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response
from werkzeug.wsgi import ClosingIterator

from builder.server.callers import PREFIX
from builder.server.guard import HEADERS, READING_METHODS


class Intake:
    def __init__(self, web: WSGIApplication, draining: Event, most_sockets: int | None = None) -> None:
        self._web, self._draining, self._most_sockets = web, draining, most_sockets
        self._open: Counter[str] = Counter()
        self._lock = Lock()

    def is_answering(self) -> bool:
        return self._open["request"] > 0

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        sort = "socket" if environ.get("HTTP_UPGRADE", "").lower() == "websocket" else "request"
        with self._lock:
            why_not = self._objection(sort, environ["REQUEST_METHOD"])
            self._open[sort] += 1
        over = partial(self._over, sort)
        try:
            answering = _refusal(why_not, environ["PATH_INFO"]) if why_not else self._web
            return ClosingIterator(answering(environ, start_response), over)
        except BaseException:  # which is also how flask-sock tells gunicorn that a socket is over
            over()
            raise

    def _objection(self, sort: str, method: str) -> str | None:
        if self._draining.is_set() and (sort == "socket" or method not in READING_METHODS):
            return "This server is stopping. Nothing was changed; send it again."
        if sort == "socket" and self._most_sockets and self._open[sort] >= self._most_sockets:
            return f"This server has its limit of {self._most_sockets:,} open sockets. Try again, or add a server."
        return None

    def _over(self, sort: str) -> None:
        with self._lock:
            self._open[sort] -= 1


def _refusal(why: str, path: str) -> Response:
    words = {"message": why, "status": 503} if path.startswith(f"{PREFIX}/") else {"error": why}
    body = json.dumps({"code": "unavailable", **words})
    return Response(body, 503, {**HEADERS, "Retry-After": "1"}, mimetype="application/json")
