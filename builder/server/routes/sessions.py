"""Serves building sessions over HTTP and over a WebSocket."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from flask import Blueprint, Response, request
from flask_sock import Sock
from simple_websocket import Server
from wsproto.frame_protocol import CloseReason

from builder.server.helpers import app, bool_arg, download, int_arg, raw_body, reply, web
from builder.server.security import actor, credential, user
from builder.server.socket_monitor import Subscriber
from builder.server.sockets import WebSocket
from builder.sessions.feeds import Feed
from builder.store.sessions import snapshot
from contract.access import User
from contract.api import FrameList
from contract.errors import Removed, SayflowError, Unavailable
from contract.frames import NumberedFrame, ProgressFrame, RefusedFrame

routes = Blueprint("sessions", __name__, url_prefix="/api/sessions")
log = logging.getLogger("sayflow")

LATEST = sys.maxsize
REFUSAL_STATUSES = {"malformed": 400, "forbidden": 403}


@routes.post("", role="builder")
def create() -> Response:
    return reply(app().sessions.create(request.args.get("workflow") or None))


@routes.get("/<session_id>", role="viewer")
def view(session_id: str) -> Response:
    return reply(app().sessions.view(session_id))


@routes.get("/<session_id>/frames", role="viewer")
def frames(session_id: str) -> Response:
    session, after = app().sessions.view(session_id), int_arg("after")
    return reply(FrameList(session=session, frames=app().sessions.frames(session_id, after, whole=bool_arg("whole"))))


@routes.get("/<session_id>/moment", role="viewer")
def moment(session_id: str) -> Response:
    when = {name: int_arg(name) for name in ("turn", "before") if name in request.args}
    return reply(app().db.query(snapshot, session_id, whole=bool_arg("whole"), **when))


@routes.post("/<session_id>/actions", role="builder")
def act(session_id: str) -> Response:
    sessions, wait = app().sessions, bool_arg("wait")
    with sessions.follow(session_id, LATEST, whole=bool_arg("whole")) as feed:
        answer = sessions.submit(session_id, raw_body(), actor(), user().role)
        if isinstance(answer, RefusedFrame):
            return reply(answer, REFUSAL_STATUSES.get(answer.code, 409))
        if not wait:
            return reply(answer, 202)
        settled = sessions.settle(session_id)
        caused = [frame for frame in feed.next(0) if isinstance(frame, NumberedFrame)]
    return reply(FrameList(session=settled, frames=caused))


@routes.get("/<session_id>/recording", role="viewer")
def recording(session_id: str) -> Response:
    return download(app().sessions.recording(session_id), f"{session_id}.recording.yaml", "application/yaml")


@routes.before_request
def refresh_draft() -> None:
    if request.endpoint in ("sessions.view", "sessions.frames", "sessions.moment") and request.view_args:
        with suppress(Unavailable, Removed):  # a session stays readable with a full disk or a removed workflow
            app().sessions.refresh(request.view_args["session_id"])


@routes.before_request
def before_upgrade() -> None:
    """Validates the request while it can still be answered with an HTTP error."""
    if request.url_rule and request.url_rule.websocket and request.view_args:
        app().sessions.view(request.view_args["session_id"])
        int_arg("after")
        bool_arg("whole")
        request.environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)  # compression costs memory for every socket


def socket(ws: Server, session_id: str) -> None:
    """This thread receives submissions, and a second one forwards the session's frames."""
    sessions, auth, own_credential = app().sessions, web().auth, credential()

    def signed_in_user() -> User | None:
        if (found := auth.user(own_credential)) is None:
            connection.close(CloseReason.POLICY_VIOLATION, "You are no longer signed in.")
        return found

    with (
        web().sockets.track(ws) as connection,
        _closed_on_error(connection),
        sessions.follow(session_id, int_arg("after"), whole=bool_arg("whole")) as feed,
        web().socket_monitor.watching(Subscriber(session_id, own_credential, feed, connection)),
        _forwarding(feed, connection, signed_in_user),
    ):
        for message in connection.messages():
            if sender := signed_in_user():
                feed.send(sessions.submit(session_id, message, sender.name, sender.role))


Sock().route("/<session_id>/socket", bp=routes, role="viewer")(socket)


@contextmanager
def _forwarding(feed: Feed, connection: WebSocket, signed_in_user: Callable[[], User | None]) -> Iterator[None]:
    done = Event()

    def forward() -> None:
        with _closed_on_error(connection):
            while not done.is_set():
                frames = feed.next()
                if done.is_set() or not signed_in_user():
                    return
                for frame in frames:
                    if done.is_set() or not connection.send(frame.model_dump_json()):
                        return

    Thread(target=forward, name="frames", daemon=True).start()
    try:
        yield
    finally:
        done.set()
        feed.send(ProgressFrame(text=""))  # only to wake the thread


@contextmanager
def _closed_on_error(connection: WebSocket) -> Iterator[None]:
    """Closes the socket on an error. The client then reconnects and resends, which is safe."""
    try:
        yield
    except SayflowError as error:
        connection.send(ProgressFrame(text=str(error)).model_dump_json())  # a close frame holds only 123 bytes
        connection.close(CloseReason.TRY_AGAIN_LATER, str(error))
    except Exception:
        log.exception("A socket failed")
        connection.close(CloseReason.INTERNAL_ERROR, "Sayflow hit a fault of its own; its log has the details.")
