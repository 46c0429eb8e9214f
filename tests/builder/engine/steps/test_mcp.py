import sys

import pytest

from builder.llm.scripted import calls
from builder.planner.model.assembly import problems
from tests.support import systems, thinking
from tests.support.flows import flow, output, step
from tests.support.systems import KEY, connect, serving_tools
from tests.support.thinking import asking, ran, report_on
from tests.support.web_service import WebService

NOTES = []


@pytest.fixture(scope="module")
def url():
    with serving_tools(NOTES) as address:
        yield address


@pytest.fixture
def notes(app, url):
    NOTES.clear()
    assert connect(app, "notes", KEY, kind="mcp", url=url).problem is None
    return NOTES


def using(tool, arguments=None, examples=(), **fields):
    use = step("mcp", "use", connection="notes", tool=tool, arguments=arguments or {}, **fields)
    return flow(use, output(text="{{ use.text }}", json="{{ use.json }}"), examples=list(examples))


def test_its_tools_become_steps_with_their_own_schemas(app, notes):
    info = app.connections.get("notes")
    assert '- add(a: integer, b?: {"default":1,"type":"integer"}): Add two numbers.' in info.description
    assert info.steps[0].fields == {"kind": "mcp", "connection": "notes", "tool": "add", "arguments": {"a": 0}}
    assert ran(app, using("add", {"a": 2, "b": 3})).outputs == {"text": "5", "json": {"result": 5}}
    assert ran(app, using("whoami")).outputs["text"] == "Bearer [secret connection.notes]"
    assert "out of paper" in ran(app, using("fail")).fault.message
    assert "do not fit" in report_on(app, using("add", {"a": "two"}, [{}])).results[0].fault.message
    assert "no tool ad. Did you mean 'add'?" in app.inventory.needs(using("ad"))[0].reason


def test_a_tool_is_a_write_unless_it_is_marked_as_a_read(app, notes):
    call = {"method": "MCP", "path": "notes/note", "json": {"text": "a"}}
    assert (report_on(app, using("note", {"text": "a"}, [{}])).results[0].calls, notes) == ([call], [])
    example = {"expect": {"text": "3"}}
    assert report_on(app, using("add", {"a": 2}, [example])).verdict == "unknown"
    assert report_on(app, using("add", {"a": 2}, [example], only_reads=True)).verdict == "passed"
    run = ran(app, using("stall", timeout=2, retry={"delay": 0}))
    assert (run.status, notes) == ("needs_reconciliation", ["stalled"])


def test_a_planner_can_neither_mark_a_read_nor_move_the_mark():
    read = using("add", only_reads=True)
    granted = asking("agent", mcp_tools=[{"connection": "notes", "tool": "add", "only_reads": True}])
    for after, before in [(read, using("add")), (using("note", only_reads=True), read), (granted, asking("agent"))]:
        assert "only the user may set only_reads" in problems(after, before, [])[0]
    assert problems(using("add", {"a": 1}, only_reads=True), read, []) == []


def test_an_agent_calls_the_tools_that_it_was_granted(app, notes):
    agent = asking("agent", [{}], mcp_tools=[{"connection": "notes", "tool": "note"}])
    noting = calls(("mcp1_note", {"text": "{{ 1 + 1 }}"}))
    provider = thinking.connect(app, noting, "Done.", noting, "Done.")
    (result,) = report_on(app, agent).results
    assert (result.verdict, result.calls[0]["path"], notes) == ("unknown", "notes/note", [])
    assert (ran(app, agent).status, notes) == ("succeeded", ["{{ 1 + 1 }}"])
    assert [tool.name for tool in provider.requests[0].tools] == ["mcp1_note", "set_plan"]


def test_a_program_gets_its_key_and_none_of_sayflows_variables(app, monkeypatch):
    monkeypatch.setenv("SAYFLOW_PRIVATE", "x")
    command = [sys.executable, "-I", systems.__file__]
    assert connect(app, "notes", KEY, kind="mcp", command=command, key_name="NOTES_KEY").problem is None
    seen = ran(app, using("whoami")).outputs["text"]
    assert ("'NOTES_KEY': '[secret connection.notes]'" in seen, "SAYFLOW" in seen) == (True, False)
    assert "no licence" in connect(app, "b", kind="mcp", command=[sys.executable, "-c", "exit('no licence')"]).problem


def test_its_key_follows_no_redirect_to_another_host(app):
    with WebService() as other, WebService({"*": {"status": 307, "headers": {"Location": other.url}}}) as moved:
        assert connect(app, "notes", KEY, kind="mcp", url=moved.url).state == "needs_setup"
        assert (bool(moved.requests), other.requests) == (True, [])


@pytest.mark.parametrize(("only_reads", "attempts"), [(True, 4), (False, 1)])
def test_a_tool_that_only_reads_is_retried_while_its_server_is_busy(app, only_reads, attempts):
    with WebService({"*": {"status": 429}}) as server:
        connect(app, "notes", KEY, kind="mcp", url=server.url)
        run = ran(app, using("add", only_reads=only_reads))
    assert (run.status, len(app.engine.detail(run.run_id).steps)) == ("failed", attempts)


def answering(reply):
    """A server that gives this HTTP reply, or this result, to every call."""

    def answer(request):
        message = request.json or {}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}}
        result = {"initialize": hello, "tools/list": {"tools": []}, "tools/call": reply}.get(message.get("method"))
        if result is None or "status" in result:
            return result or {"status": 400 if "id" in message else 202 if message else 405}
        return {"json": {"jsonrpc": "2.0", "id": message["id"], "result": result}}

    return WebService({"*": answer})


def test_every_part_of_a_result_reaches_the_step(app):
    content = [
        {"type": "resource", "resource": {"uri": "repo://a/read%20me.md?ref=1", "text": "# Hello"}},
        {"type": "resource", "resource": {"uri": "file:///a/report", "mimeType": "application/pdf", "blob": "AAEC"}},
        {"type": "image", "mimeType": "image/png", "data": "AAEC"},
        {"type": "audio", "mimeType": "audio/mpeg", "data": "AAEC"},
        {"type": "resource_link", "name": "more", "uri": "repo://a/more"},
    ]
    use = step("mcp", "use", connection="notes", tool="t")
    with answering({"content": content}) as server:
        connect(app, "notes", kind="mcp", url=server.url)
        outputs = ran(app, flow(use, output(text="{{ use.text }}", files="{{ use.files }}"))).outputs
    names = ["report.pdf", "t-3.png", "t-4.mp3"]
    assert outputs["files"] == [
        {"name": "read me.md", "$text": "# Hello"},
        *({"name": n, "$base64": "AAEC"} for n in names),
    ]
    assert outputs["text"].splitlines() == ["# Hello", *(f"[file {n}, 3 bytes]" for n in names), "more: repo://a/more"]


def test_an_address_keeps_its_query_and_its_key_stays_a_secret(app):
    with answering({"content": [], "structuredContent": {"n": 1}}) as server:
        with pytest.raises(ValueError, match="in place of the key"):
            connect(app, "notes", kind="mcp", url=f"{server.url}/?tavilyApiKey=abc")
        connect(app, "notes", KEY, kind="mcp", url=server.url + "/?read_only=true&api_key={key}")
        assert ran(app, using("t")).outputs == {"text": '{"n": 1}', "json": {"n": 1}}
    sent = {(request.path, request.headers["Authorization"]) for request in server.requests}
    assert sent == {(f"/?read_only=true&api_key={KEY}", None)}


@pytest.mark.parametrize(
    ("status", "ending", "sent"), [(429, "failed", 2), (401, "failed", 1), (502, "needs_reconciliation", 1)]
)
def test_a_write_that_the_server_turned_away_is_not_held(app, status, ending, sent):
    with answering({"status": status}) as server:
        connect(app, "notes", kind="mcp", url=server.url)
        run = ran(app, using("t", retry={"attempts": 2, "delay": 0}))
    assert (run.status, sum(b"tools/call" in request.body for request in server.requests)) == (ending, sent)
