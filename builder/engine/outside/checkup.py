"""A connection's Test. It really connects, changes nothing, and keeps what it learns for planners and the palette."""

from typing import Any

from builder.engine.faults import StepError
from builder.engine.outside import database, mail, tool_server
from builder.engine.outside.client import Client
from builder.engine.outside.guard import Guard
from builder.engine.outside.messages import Request
from builder.engine.outside.signing import is_declined, signed
from builder.resources.connections import Connections, Opened
from builder.store.schema import now
from contract.connections import ConnectionInfo, ConnectionTest, HttpConnection
from contract.workflow.base import Binding

SECONDS = 20
REFUSED = (401, 403, 407)


def check(connections: Connections, name: str) -> ConnectionInfo:
    opened: Opened[Any] = connections.open(Binding(connections.get(name).kind, name))
    try:
        test = _passed(opened, connections)
    except StepError as error:
        test = ConnectionTest(ok=False, message=error.fault.message, at=now())
    connections.keep_test(opened, test)
    return connections.get(name)


def _passed(opened: Opened[Any], connections: Connections) -> ConnectionTest:
    match opened.settings.kind:
        case "sql":
            tables = database.tables(opened, connections.own_database)
            return ConnectionTest(
                ok=True, message=f"Connected. {_count(len(tables), 'table')}", at=now(), tables=tables
            )
        case "mcp":
            tools = tool_server.tools(opened)
            return ConnectionTest(ok=True, message=f"Connected. {_count(len(tools), 'tool')}", at=now(), tools=tools)
        case "smtp":
            mail.check(opened)
            return ConnectionTest(ok=True, message="The server accepts this sender. No mail was sent.", at=now())
    return ConnectionTest(ok=True, message=_read(opened), at=now())


def _read(opened: Opened[HttpConnection]) -> str:
    settings = opened.settings
    path = settings.test_path and "/" + settings.test_path.lstrip("/")
    reply = Client(Guard(frozenset())).send(signed(Request("GET", path, timeout=SECONDS), opened))
    status = reply["status"]
    answered = f"GET {settings.address()}{path} answered {status}"
    if status in REFUSED or status >= 500 or is_declined(settings, reply) or (path and status >= 300):
        raise StepError("http_status", f"{answered}: {reply['text']}" if reply["text"] else f"{answered}.")
    if settings.needs_secret() and not path:
        return f"{answered}. That shows that it is there, not that the key is right: for that, give a test path."
    return f"{answered}."


def _count(number: int, thing: str) -> str:
    return f"It has {number or 'no'} {thing}{'' if number == 1 else 's'}."
