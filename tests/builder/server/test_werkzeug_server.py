import socket
import struct
from contextlib import closing
from http.client import HTTPConnection
from threading import Event, Thread

import pytest
from werkzeug.wsgi import ClosingIterator

from builder.server.listen import listening
from builder.server.werkzeug_server import MAX_BUFFERED_BYTES, ThreadedServer


def test_a_reply_is_closed_though_its_client_resets_the_connection():
    written, reset, closed = Event(), Event(), Event()

    def body():
        yield b"hi"
        written.set()
        reset.wait(30)

    def web(environ, start_response):
        start_response("200 OK", [("Content-Length", "2")])
        return ClosingIterator(body(), closed.set)

    with ThreadedServer("127.0.0.1", 0, web) as server:
        Thread(target=server.handle_request, daemon=True).start()
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert written.wait(30)
        reset.set()
        assert closed.wait(10)


def connect(address):
    return closing(HTTPConnection(address.removeprefix("http://"), timeout=30))


def status_of(connection, method, path, *more, **named):
    connection.request(method, path, *more, **named)
    reply = connection.getresponse()
    reply.read()
    return reply.status


def test_a_connection_is_kept_and_a_body_that_no_route_read_is_not_taken_for_a_request(address):
    with connect(address) as connection:
        assert status_of(connection, "GET", "/healthz") == 200
        first = connection.sock
        assert status_of(connection, "POST", "/v1/workflows/run", b"GET /nothing/here HTTP/1.1\r\n\r\n") == 401
        assert status_of(connection, "HEAD", "/healthz") == 200
        assert status_of(connection, "GET", "/healthz") == 200
        assert connection.sock is first is not None


@pytest.mark.parametrize(
    ("body", "headers"),
    [(b"x" * (MAX_BUFFERED_BYTES + 1), {}), ([b"in ", b"chunks"], {}), (b"{}", {"Connection": "close"})],
    ids=["large", "chunked", "asked"],
)
def test_any_other_connection_is_closed_after_its_reply(address, body, headers):
    with connect(address) as connection:
        assert status_of(connection, "POST", "/v1/workflows/run", body, headers) == 401
        assert connection.sock is None


def test_a_server_that_stops_ends_the_connections_that_it_kept(app):
    with listening(app) as address:
        kept = connect(address)
        assert status_of(kept.thing, "GET", "/healthz") == 200
    with kept as connection:
        assert connection.sock.recv(1) == b""
