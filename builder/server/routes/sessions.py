"""Conversations, over plain HTTP and over a socket."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from flask import Blueprint, Response, current_app, request
from flask_sock import Sock
from simple_websocket import Server
from wsproto.frame_protocol import CloseReason

from builder.server.authentication import door_of
from builder.server.helpers import app, bool_arg, download, int_arg, raw_body, reply
from builder.server.security import actor, credential, user
from builder.server.socket_monitor import Subscriber
from builder.server.sockets import WebSocket, sockets_of
from builder.sessions.feeds import Feed
from builder.store import session_snapshots
from contract.access import User
from contract.api import FrameList
from contract.errors import Removed, SayflowError, Unavailable
from contract.frames import Numbered, ProgressFrame, RefusedFrame

routes = Blueprint("sessions", __name__, url_prefix="/api/sessions")
log = logging.getLogger("sayflow")

LATEST = sys.maxsize
REFUSALS = {"malformed": 400, "forbidden": 403}


@routes.post("", role="builder")
def create() -> Response:
    return reply(app().sessions.create(request.args.get("workflow") or None))


@routes.get("/<session_id>", role="viewer")
def view(session_id: str) -> Response:
    return reply(app().sessions.view(session_id))


@routes.get("/<session_id>/frames", role="viewer")
def frames(session_id: str) -> Response:
    sessions = app().sessions
    session = sessions.view(session_id)
    return reply(
        FrameList(session=session, frames=sessions.frames(session_id, int_arg("after"), whole=bool_arg("whole")))
    )


@routes.get("/<session_id>/moment", role="viewer")
def moment(session_id: str) -> Response:
    when = {name: int_arg(name) for name in ("turn", "before") if name in request.args}
    with app().db.read() as connection:
        return reply(session_snapshots.snapshot(connection, session_id, whole=bool_arg("whole"), **when))


@routes.post("/<session_id>/actions", role="builder")
def act(session_id: str) -> Response:
    sessions, wait = app().sessions, bool_arg("wait")
    with sessions.follow(session_id, LATEST, whole=bool_arg("whole")) as feed:
        answer = sessions.submit(session_id, raw_body(), actor(), user().role)
        if isinstance(answer, RefusedFrame):
            return reply(answer, REFUSALS.get(answer.code, 409))
        if not wait:
            return reply(answer, 202)
        settled = sessions.settle(session_id)
        caused = [frame for frame in feed.next(0) if isinstance(frame, Numbered)]
    return reply(FrameList(session=settled, frames=caused))


@routes.get("/<session_id>/recording", role="viewer")
def recording(session_id: str) -> Response:
    return download(app().sessions.recording(session_id), f"{session_id}.recording.yaml", "application/yaml")


@routes.before_request
def show_the_present_draft() -> None:
    if request.endpoint in ("sessions.view", "sessions.frames", "sessions.moment") and request.view_args:
        with suppress(Unavailable, Removed):  # neither a full disk nor a removal bars reading
            app().sessions.refresh(request.view_args["session_id"])


@routes.before_request
def before_upgrade() -> None:
    """Once upgraded, a connection can no longer be answered with an HTTP error."""
    if request.url_rule and request.url_rule.websocket and request.view_args:
        app().sessions.view(request.view_args["session_id"])
        int_arg("after")
        bool_arg("whole")
        request.environ.pop("HTTP_SEC_WEBSOCKET_EXTENSIONS", None)  # compression costs memory for every socket


def socket(ws: Server, session_id: str) -> None:
    """This thread takes submissions; another passes the session's frames on."""
    sessions, door, given = app().sessions, door_of(current_app), credential()

    def still_in() -> User | None:
        if (found := door.user(given)) is None:
            connection.close(CloseReason.POLICY_VIOLATION, "You are no longer signed in.")
        return found

    with (
        sockets_of(current_app).hold(ws) as connection,
        _closed_on_fault(connection),
        sessions.follow(session_id, int_arg("after"), whole=bool_arg("whole")) as feed,
        current_app.extensions["lookout"].minding(Subscriber(session_id, given, feed, connection)),
        _forwarding(feed, connection, still_in),
    ):
        for message in connection.messages():
            if sender := still_in():
                feed.send(sessions.submit(session_id, message, sender.name, sender.role))


Sock().route("/<session_id>/socket", bp=routes, role="viewer")(socket)


@contextmanager
def _forwarding(feed: Feed, connection: WebSocket, still_in: Callable[[], User | None]) -> Iterator[None]:
    done = Event()

    def forward() -> None:
        with _closed_on_fault(connection):
            while not done.is_set():
                frames = feed.next()
                if done.is_set() or not still_in():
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
def _closed_on_fault(connection: WebSocket) -> Iterator[None]:
    """The client then reconnects and resends, which loses and repeats nothing."""
    try:
        yield
    except SayflowError as error:
        connection.send(ProgressFrame(text=str(error)).model_dump_json())  # a close holds only 123 bytes of it
        connection.close(CloseReason.TRY_AGAIN_LATER, str(error))
    except Exception:
        log.exception("A socket failed")
        connection.close(CloseReason.INTERNAL_ERROR, "Sayflow hit a fault of its own; its log has the details.")
