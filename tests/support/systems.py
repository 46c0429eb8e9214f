"""A real mail server, database and MCP server, and ways to connect them. Run as a program, it serves MCP on stdio."""

import asyncio
import os
import socket
import sqlite3
import ssl
import time
from contextlib import closing, contextmanager
from email import message_from_bytes, policy
from threading import Thread

HOST = "127.0.0.1"
KEY = "marker-7f3a9c1e5b-KEY"


def connect(app, name, secret=None, **settings):
    from contract.connections import ConnectionForm

    app.connections.save(name, ConnectionForm.model_validate({"settings": settings, "secret": secret}))
    return app.workspace.test_connection(name)


def shop(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "create table orders (id integer primary key, who text, amount real);"
            "insert into orders values (1, 'Ann', 10.5), (2, 'O''Neil', 30), (3, 'Ann', 5);"
        )
    return f"sqlite:///{path}"


def rows_in(path, statement="select * from orders"):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


def certificate(folder, monkeypatch=None, host=HOST):
    """A server's TLS context. With `monkeypatch`, its authority is trusted."""
    import trustme

    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(host).configure_cert(tls)
    if monkeypatch:
        authority.cert_pem.write_to_path(folder / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "ca.pem"))
    return tls


class MailServer:
    """It refuses `nobody@`, repeating the password, and hangs up on a mail to `silent@` after taking it."""

    def __init__(self, security="none", tls=None):
        from aiosmtpd.smtp import SMTP

        self.envelopes, self.passwords, self._loop = [], [], asyncio.new_event_loop()
        options = {"tls_context": tls if security == "starttls" else None, "auth_require_tls": False}

        def serve():
            return SMTP(self, hostname="mail.test", authenticator=self._sign_in, loop=self._loop, **options)

        listening = self._loop.create_server(serve, HOST, 0, ssl=tls if security == "tls" else None)
        self._server = self._loop.run_until_complete(listening)
        port = self._server.sockets[0].getsockname()[1]
        self.settings = {
            "kind": "smtp",
            "host": HOST,
            "port": port,
            "security": security,
            "sender": "Shop <shop@a.test>",
        }
        self._thread = Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._finish(), self._loop).result(10)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def mails(self):
        return [message_from_bytes(envelope.content, policy=policy.default) for envelope in self.envelopes]

    async def _finish(self):
        self._server.close()
        await asyncio.sleep(0.05)
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    def _sign_in(self, server, session, envelope, mechanism, given):
        from aiosmtpd.smtp import AuthResult

        self.passwords.append(given.password.decode())
        return AuthResult(success=self.passwords[-1] == KEY, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return f"550 No such user, says {' '.join(self.passwords[-1:])}"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        if "silent@a.test" in envelope.rcpt_tos:
            server.transport.abort()
        return "250 OK"


def tool_server(notes):
    from mcp.server.mcpserver import Context, MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

    server = MCPServer("notes", log_level="CRITICAL")

    @server.tool(description="Add two numbers.")
    def add(a: int, b: int = 1) -> int:
        return a + b

    @server.tool(description="Keep a note.")
    def note(text: str) -> str:
        notes.append(text)
        return "Kept."

    @server.tool()
    def whoami(context: Context) -> str:
        request = context.request_context.request
        return request.headers.get("authorization", "") if request else str(dict(os.environ))

    @server.tool()
    def fail() -> str:
        raise ToolError("out of paper")

    @server.tool()
    async def stall() -> str:
        notes.append("stalled")
        await asyncio.sleep(3)
        return "Late."

    return server


@contextmanager
def serving_tools(notes):
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(tool_server(notes).streamable_http_app(), log_config=None, ws="none"))
    with socket.create_server((HOST, 0)) as listening:
        thread = Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        try:
            yield f"http://{HOST}:{listening.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()


if __name__ == "__main__":
    tool_server([]).run()
