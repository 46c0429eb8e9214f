"""Bursts, callers who hold many threads, and clients who stall."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event, Thread

import pytest
from werkzeug.test import Client
from werkzeug.wrappers import Response

from builder.server import admission, werkzeug_server
from builder.server.admission import AdmissionControl
from builder.server.factory import create_app
from builder.server.listen import listening
from builder.server.werkzeug_server import ThreadedServer
from contract import limits
from contract.frames import ProgressFrame
from tests.support.publishing import PATIENCE, eventually, multiplier, publish
from tests.support.server import TOKEN, client


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(werkzeug_server, "STALL_SECONDS", 1)


def connected(port, request):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(PATIENCE)
    connection.connect(("127.0.0.1", port))
    connection.sendall(request.replace("\n", "\r\n").encode())
    return connection


def test_a_burst_of_webhooks_is_queued_and_each_runs_once(app):
    workflow_id = publish(app, multiplier())
    path, numbers = app.publishing.links.enable(workflow_id, "webhook").path, range(1, 151)
    with listening(app) as address, client(address) as http, ThreadPoolExecutor(50) as senders:
        assert set(senders.map(lambda n: http.post(path, json={"n": n}).status_code, numbers)) == {202}
        eventually(lambda: not app.engine.list_runs(workflow_id, 1, statuses=["running"]))
    assert sorted(run.outputs["product"] for run in app.engine.list_runs(workflow_id, 200)) == [2 * n for n in numbers]


def test_a_caller_who_holds_its_limit_of_threads_is_turned_away_and_others_are_not(monkeypatch):
    monkeypatch.setattr(limits, "CALLS_AT_ONCE", 3)
    monkeypatch.setattr(admission, "MAX_CALLS", 6)
    monkeypatch.setattr(admission, "RESERVED_CALLS", 1)
    http = Client(AdmissionControl(Response("fine"), Event()))
    with ExitStack() as held:
        replies = [held.enter_context(http.post("/v1/run", headers={"Authorization": key})) for key in "aaaabbcc"]
        assert [reply.status_code for reply in replies] == [200, 200, 200, 503, 200, 200, 200, 503]
        assert replies[3].headers["Retry-After"] == "1"
    with http.post("/v1/run", headers={"Authorization": "a"}) as later:
        assert later.status_code == 200


def test_a_stream_that_nobody_reads_and_a_request_that_never_ends_are_dropped(impatient):
    ended = Event()

    def endless(_environ, start_response):
        start_response("200 OK", [("Content-Type", "text/event-stream")])
        try:
            while True:
                yield bytes(100_000)
        finally:
            ended.set()

    with ThreadedServer("127.0.0.1", 0, endless) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with connected(server.port, "GET / HTTP/1.1\n\n"), connected(server.port, "") as silent:
            assert ended.wait(PATIENCE)
            assert silent.recv(100) == b""
        server.shutdown()


def test_a_socket_that_stops_reading_is_dropped(app, impatient):
    session, web = app.sessions.create(), create_app(app)
    upgrade = (
        f"GET /api/sessions/{session.id}/socket HTTP/1.1\nHost: localhost\nAuthorization: Bearer {TOKEN}\n"
        f"Connection: Upgrade\nUpgrade: websocket\nSec-WebSocket-Version: 13\nSec-WebSocket-Key: {'A' * 22}==\n\n"
    )
    with ThreadedServer("127.0.0.1", 0, web) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with connected(server.port, upgrade):
            eventually(lambda: app.sessions._broker._feeds)
            app.sessions._broker.publish(session.id, [ProgressFrame(text="x" * limits.MB)] * 20)
            eventually(lambda: not web.sockets._open)
            assert not app.sessions._broker._feeds
        server.shutdown()
