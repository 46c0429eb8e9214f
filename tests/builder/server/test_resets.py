import socket
import struct
from threading import Event, Thread

from werkzeug.wsgi import ClosingIterator

from builder.server.listen import Handler, Server


def test_a_reply_is_closed_though_its_client_resets_the_connection():
    written, reset, closed = Event(), Event(), Event()

    def body():
        yield b"hi"
        written.set()
        reset.wait(30)

    def web(environ, start_response):
        start_response("200 OK", [("Content-Length", "2")])
        return ClosingIterator(body(), closed.set)

    with Server("127.0.0.1", 0, web, Handler) as server:
        Thread(target=server.handle_request, daemon=True).start()
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert written.wait(30)
        reset.set()
        assert closed.wait(10)
