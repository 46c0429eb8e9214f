"""Counts open requests and sockets in a WSGI middleware, and rejects new ones during overload or shutdown."""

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

MAX_CALLS = 2 * limits.CALLS_AT_ONCE  # from all callers; each holds a thread while it waits for its run
RESERVED_CALLS = 4  # a caller with fewer open calls is admitted even above MAX_CALLS
LINK_PATHS = (f"{PREFIX}/hooks/", f"{PREFIX}/forms/")  # these routes only store a run, and do not wait for it
MAX_STORING_PER_LINK = 8  # so that a burst is answered in order and does not monopolize the database
MAX_QUEUED_BYTES = 100_000  # a larger body may arrive slowly, so it does not take a slot


class AdmissionControl:
    def __init__(self, web: WSGIApplication, draining: Event, max_sockets: int | None = None) -> None:
        self._web, self._draining, self._max_sockets = web, draining, max_sockets
        self._open: Counter[str] = Counter()
        self._calls: Counter[tuple[str, str]] = Counter()
        self._semaphores: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()
        self._lock = Lock()

    def is_answering(self) -> bool:
        return self._open["request"] > 0

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        kind = "socket" if environ.get("HTTP_UPGRADE", "").lower() == "websocket" else "request"
        is_call = environ["REQUEST_METHOD"] not in READING_METHODS
        caller = (environ["PATH_INFO"], environ.get("HTTP_AUTHORIZATION", "")) if is_call else None
        with self._lock:
            reason = self._rejection_reason(kind, caller)
            self._open[kind] += 1
            if caller:
                self._calls[caller] += 1
        release = partial(self._release, kind, caller)
        try:
            application = _rejection(reason, environ["PATH_INFO"]) if reason else self._web
            with self._queue_slot(environ) if is_call and not reason else nullcontext():
                return ClosingIterator(application(environ, start_response), release)
        except BaseException:  # flask-sock also raises to tell gunicorn that a socket has closed
            release()
            raise

    def _queue_slot(self, environ: WSGIEnvironment) -> AbstractContextManager[object]:
        path, size = environ["PATH_INFO"], get_content_length(environ)
        if not path.startswith(LINK_PATHS) or size is None or size > MAX_QUEUED_BYTES:
            return nullcontext()
        with self._lock:
            return self._semaphores.setdefault(path, Semaphore(MAX_STORING_PER_LINK))

    def _rejection_reason(self, kind: str, caller: tuple[str, str] | None) -> str | None:
        if self._draining.is_set() and (kind == "socket" or caller):
            return "This server is stopping. Nothing was changed; send it again."
        if kind == "socket" and self._max_sockets and self._open[kind] >= self._max_sockets:
            return f"This server has its limit of {self._max_sockets:,} open sockets. Try again, or add a server."
        limit = limits.CALLS_AT_ONCE if self._open["request"] < MAX_CALLS else RESERVED_CALLS
        if caller and self._calls[caller] >= limit:
            return f"{self._calls[caller]:,} such calls are being answered. Nothing was started; try again soon."
        return None

    def _release(self, kind: str, caller: tuple[str, str] | None) -> None:
        with self._lock:
            self._open[kind] -= 1
            if caller:
                self._calls[caller] -= 1
                if not self._calls[caller]:
                    del self._calls[caller]


def _rejection(reason: str, path: str) -> Response:
    fields = {"message": reason, "status": 503} if path.startswith(f"{PREFIX}/") else {"error": reason}
    body = json.dumps({"code": "unavailable", **fields})
    return Response(body, 503, {**HEADERS, "Retry-After": "1"}, mimetype="application/json")
