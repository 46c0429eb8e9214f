"""Tests a connection without changing anything, and saves the tables or tools that it finds."""

from http import HTTPStatus
from typing import Any

from builder.engine.connectors import database, mail, mcp_client
from builder.engine.connectors.address_guard import AddressGuard
from builder.engine.connectors.gateway import authenticate
from builder.engine.connectors.http_client import HttpClient
from builder.engine.connectors.http_messages import HttpRequest
from builder.engine.errors import StepError
from builder.resources.connections import Connections, ResolvedConnection
from builder.store.base import now
from contract.connections import ConnectionInfo, ConnectionTest, HttpConnection
from contract.files import BYTES
from contract.workflow.base import Binding
from contract.workflow.examples import Reply

SECONDS = 20
QUOTED = 150
REFUSED = (401, 403, 407)


def check_connection(connections: Connections, name: str) -> ConnectionInfo:
    opened: ResolvedConnection[Any] = connections.open(Binding(connections.get(name).kind, name))
    try:
        test = _connect(opened, connections)
    except StepError as error:
        test = ConnectionTest(ok=False, message=error.fault.message, at=now())
    connections.save_test(opened, test)
    return connections.get(name)


def _connect(opened: ResolvedConnection[Any], connections: Connections) -> ConnectionTest:
    match opened.settings.kind:
        case "sql":
            tables = database.tables(opened, connections.own_database)
            return ConnectionTest(
                ok=True, message=f"Connected. {_count(len(tables), 'table')}", at=now(), tables=tables
            )
        case "mcp":
            tools = mcp_client.tools(opened)
            return ConnectionTest(ok=True, message=f"Connected. {_count(len(tools), 'tool')}", at=now(), tools=tools)
        case "smtp":
            mail.check(opened)
            return ConnectionTest(ok=True, message="The server accepts this sender. No mail was sent.", at=now())
    return ConnectionTest(ok=True, message=_check_http(opened), at=now())


def _check_http(opened: ResolvedConnection[HttpConnection]) -> str:
    settings = opened.settings
    path = settings.test_path and "/" + settings.test_path.lstrip("/")
    reply = HttpClient(AddressGuard(frozenset())).send(authenticate(HttpRequest("GET", path, timeout=SECONDS), opened))
    answered = f"GET {settings.address()}{path} answered {reply['status']}"
    if reply["status"] in REFUSED or reply["status"] >= 500 or (path and reply["status"] >= 300):
        raise StepError("http_status", f"{answered}: {reply['text']}" if reply["text"].strip() else f"{answered}.")
    if (problem := "" if reply["status"] >= 300 else _reply_problem(opened, reply)) is not None:
        caveat = f"A server is there, but nothing shows that the address{' or key' * settings.needs_secret()} is right"
        advice = "Check the address and the test path" if path else "Give a test path that it serves, such as /me"
        raise StepError("bad_reply", f"{answered}{problem and f' with {problem}'}. {caveat}. {advice}.")
    if settings.needs_secret() and not path:
        return f"{answered}. That shows that it is there, not that the key is right: for that, give a test path."
    return f"{answered}."


def _reply_problem(opened: ResolvedConnection[HttpConnection], reply: Reply) -> str | None:
    """Returns what is wrong with a reply that has a successful status, or None."""
    settings = opened.settings
    text, kind = reply["text"].strip(), reply["headers"].get("content-type", "").partition(";")[0].strip().lower()
    fields = reply["json"] if isinstance(reply["json"], dict) else {}
    if fields.get("error") or any(fields.get(name) is False for name in (settings.ok_field, "ok", "success")):
        return f"a failure: {opened.redactor().for_errors(text)[:QUOTED]}"
    if settings.ok_field and settings.ok_field not in fields:
        return f"a reply that has no field {settings.ok_field}"
    if not text and "file" in reply and BYTES not in reply["file"]:
        return None if reply["status"] == HTTPStatus.NO_CONTENT else "an empty reply"
    if kind.endswith(("/json", "+json")) and reply["json"] is None and text != "null":
        return "broken JSON"
    if kind == "text/html" and text.startswith("<") and settings.auth not in ("none", "basic"):
        return "a web page, such as one to sign in on, in place of data"
    return None


def _count(number: int, thing: str) -> str:
    return f"It has {number or 'no'} {thing}{'' if number == 1 else 's'}."
