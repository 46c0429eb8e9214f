"""Nothing is called ready unless its test showed that."""

import json
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from zipfile import ZipFile

import pytest

from builder.app import App
from builder.llm.interface import StreamEnd, StreamStart, TextDelta, Usage
from builder.llm.scripted import says
from builder.resources.recommendations import recommend
from builder.settings import Settings
from contract.models import ModelTrial
from tests.support.flows import flow, get, output, step
from tests.support.model_server import PROTOCOLS, Http, ModelServer
from tests.support.released import FOLDER
from tests.support.systems import KEY, connect
from tests.support.web_service import WebService

PAGE = {"text": "<html>Sign in</html>", "headers": {"Content-Type": "text/html"}}


@pytest.fixture(scope="module")
def service():
    with WebService() as running:
        yield running


def crm(app, service, reply, **settings):
    service.routes["*"] = reply
    return connect(app, "crm", KEY, **{"kind": "http", "base_url": service.url, "auth": "bearer", **settings})


@pytest.mark.parametrize("path", ["", "/me"])
def test_a_web_service_that_gives_no_usable_reply_is_not_ready(app, service, path):
    replies = [
        *(({"status": status}, f"answered {status}") for status in (304, 400, 401, 404, 405, 410, 429, 503)),
        ({"text": ""}, "an empty reply"),
        ({"text": " \n"}, "an empty reply"),
        (PAGE, "a web page"),
        ({"text": '{"a": ', "headers": {"Content-Type": "application/json"}}, "broken JSON"),
        ({"json": {"error": "invalid key"}}, "invalid key"),
        ({"json": {"success": False}}, "a failure"),
    ]
    for reply, cause in replies:
        info = crm(app, service, reply, test_path=path)
        assert (info.state, cause in info.problem) == ("needs_setup", True), reply
    [listed] = recommend(app.inventory, flow(get("read", "/a", connection="crm"), output(done=True)))
    assert (listed.state, "can serve" in listed.reason) == ("needs_setup", False)


def test_a_bare_address_with_nothing_to_serve_asks_for_a_path(app, service):
    assert "Give a test path" in crm(app, service, {"status": 404}).problem
    assert "not that the key is right" in crm(app, service, {"json": {"version": 1}}).test.message
    for reply in ({"json": []}, {"json": None}, {"json": {"error": None}}, {"status": 204}, {"body": b"\x89PNG\0"}):
        assert crm(app, service, reply, test_path="/me").state == "ready"
    assert crm(app, service, PAGE, auth="basic").state == "ready"
    assert "has no field ok" in crm(app, service, {"text": "Hello"}, ok_field="ok").problem


@pytest.mark.parametrize("reply", [{"status": 404}, {"text": ""}, {"json": {}}, PAGE])
def test_what_is_no_mcp_server_is_not_ready(app, service, reply):
    service.routes["*"] = reply
    assert connect(app, "notes", kind="mcp", url=service.url).state == "needs_setup"


def test_a_file_with_nothing_to_read_is_no_ready_database(app, tmp_path):
    sqlite3.connect(file := tmp_path / "shop.db").close()
    assert "no tables" in connect(app, "shop", kind="sql", url=f"sqlite:///{file}").problem
    assert connect(app, "shop", kind="sql", url=f"sqlite:///{file}", allow_changes=True).state == "ready"
    file.write_text("id,amount\n" * 50)
    assert "not a database" in connect(app, "shop", kind="sql", url=f"sqlite:///{file}").problem


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_model_that_answers_nothing_is_not_ready_until_it_passes(app, protocol):
    def state():
        return recommend(app.inventory, flow(step("llm", "ask", prompt="Hi"), output(done=True)))[0].state

    cut = [StreamStart(), TextDelta("<think>Well"), StreamEnd("length")]
    with ModelServer() as server:
        app.models.save("local", server.form(protocol))
        for nothing in (
            [StreamStart(), StreamEnd()],
            " \n",
            "<think>Hm</think>",
            cut,
            Http(json={}),
            Http(PAGE),
            Http(text=""),
        ):
            server.then = nothing
            assert app.models.test(ModelTrial(name="local")).outcome == "failed", nothing
        server.turns, server.then = ["OK"], " "
        assert "a long one with nothing" in app.models.test(ModelTrial()).message
        assert (state(), app.models.settings().saved[0].problem is None) == ("needs_setup", False)
        server.turns, server.then = [], "OK"
        app.models.test(ModelTrial(form=server.form(protocol)))
        assert state() == "needs_setup"
        server.turns, server.then = ["OK"], says("OK", usage=Usage(8000))
        assert app.models.test(ModelTrial()).ok
        assert state() == "ready"


@pytest.mark.sqlite
def test_a_404_that_the_release_stored_as_a_pass_is_none(tmp_path):
    with ZipFile(FOLDER / "0.1.0" / "data.zip") as archive:
        archive.extractall(tmp_path)
    test = {"ok": True, "message": "GET http://a.invalid answered 404.", "at": "2026-01-01T00:00:00Z"}
    saved = {"crm": {"settings": {"kind": "http", "base_url": "http://a.invalid"}, "test": test}}
    with closing(sqlite3.connect(next(tmp_path.glob("*.db")))) as old, old:
        old.execute("REPLACE INTO preferences VALUES ('StoredConnections', ?)", [json.dumps({"saved": saved})])
    with App(Settings(data=tmp_path)) as app:
        assert "answered 404" in app.connections.get("crm").problem


@pytest.mark.parametrize("greeting", [b"", b"\r\n", b"HTTP/1.1 404 Not Found\r\n", b"220 Hello\r\n", b"554 No\r\n"])
def test_what_is_no_mail_server_is_not_ready(app, greeting):
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as beside:
        port = server.getsockname()[1]
        tested = beside.submit(
            connect, app, "mail", kind="smtp", host="127.0.0.1", port=port, security="none", sender="a@a.test"
        )
        with server.accept()[0] as caller:
            caller.sendall(greeting)
    assert tested.result().state == "needs_setup"
