"""What stands before the routes: it counts what is being answered, and turns away what cannot be."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from threading import Event, Lock, Semaphore
from weakref import WeakValueDictionary
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response
from werkzeug.wsgi import ClosingIterator, get_content_length

from builder.server.public_api import PREFIX
from builder.server.security import HEADERS, READING_METHODS
from contract import limits

MOST_CALLS = 2 * limits.CALLS_AT_ONCE  # of all callers; each keeps a thread while it waits for its run
FEW_CALLS = 4  # a caller with fewer is let in even then
DOORS = (f"{PREFIX}/hooks/", f"{PREFIX}/forms/")  # whose routes store a run, and leave any waiting to their stream
STORING_AT_ONCE = 8  # for one door, so that a burst is answered in order and leaves the database to others too
SMALL_BYTES = 100_000  # a larger body may be slow to come, and waits for no turn


class AdmissionControl:
    def __init__(self, web: WSGIApplication, draining: Event, most_sockets: int | None = None) -> None:
        self._web, self._draining, self._most_sockets = web, draining, most_sockets
        self._open: Counter[str] = Counter()
        self._calls: Counter[tuple[str, str]] = Counter()
        self._turns: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()
        self._lock = Lock()

    def is_answering(self) -> bool:
        return self._open["request"] > 0

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        sort = "socket" if environ.get("HTTP_UPGRADE", "").lower() == "websocket" else "request"
        is_call = environ["REQUEST_METHOD"] not in READING_METHODS
        caller = (environ["PATH_INFO"], environ.get("HTTP_AUTHORIZATION", "")) if is_call else None
        with self._lock:
            why_not = self._objection(sort, caller)
            self._open[sort] += 1
            if caller:
                self._calls[caller] += 1
        over = partial(self._over, sort, caller)
        try:
            answering = _refusal(why_not, environ["PATH_INFO"]) if why_not else self._web
            with self._turn(environ) if is_call and not why_not else nullcontext():
                return ClosingIterator(answering(environ, start_response), over)
        except BaseException:  # which is also how flask-sock tells gunicorn that a socket is over
            over()
            raise

    def _turn(self, environ: WSGIEnvironment) -> AbstractContextManager[object]:
        path, size = environ["PATH_INFO"], get_content_length(environ)
        if not path.startswith(DOORS) or size is None or size > SMALL_BYTES:
            return nullcontext()
        with self._lock:
            return self._turns.setdefault(path, Semaphore(STORING_AT_ONCE))

    def _objection(self, sort: str, caller: tuple[str, str] | None) -> str | None:
        if self._draining.is_set() and (sort == "socket" or caller):
            return "This server is stopping. Nothing was changed; send it again."
        if sort == "socket" and self._most_sockets and self._open[sort] >= self._most_sockets:
            return f"This server has its limit of {self._most_sockets:,} open sockets. Try again, or add a server."
        if caller and self._calls[caller] >= (
            limits.CALLS_AT_ONCE if self._open["request"] < MOST_CALLS else FEW_CALLS
        ):
            return f"{self._calls[caller]:,} such calls are being answered. Nothing was started; try again soon."
        return None

    def _over(self, sort: str, caller: tuple[str, str] | None) -> None:
        with self._lock:
            self._open[sort] -= 1
            if caller:
                self._calls[caller] -= 1
                if not self._calls[caller]:
                    del self._calls[caller]


def _refusal(why: str, path: str) -> Response:
    words = {"message": why, "status": 503} if path.startswith(f"{PREFIX}/") else {"error": why}
    body = json.dumps({"code": "unavailable", **words})
    return Response(body, 503, {**HEADERS, "Retry-After": "1"}, mimetype="application/json")
