"""Downloads, cookies and busy services."""

import io
from email.utils import formatdate
from time import time

import pytest
import xlsxwriter

from builder.engine.connectors.credentials import conceal_header, is_credential
from contract.files import file_bytes
from tests.support.flows import flow, get, output, post, step, wait
from tests.support.systems import KEY, connect
from tests.support.thinking import ran
from tests.support.web_service import WebService

COOKIE = "Made/Up+Cookie%3D1"
WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def workbook():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "qty"])
        sheet.write_row(1, 0, ["Věra", 2])
    return data.getvalue()


def serving(service, body, kind, **headers):
    service.routes = {"*": {"body": body, "headers": {"Content-Type": kind, **headers}}}


def parsing(url):
    read = step("parse", "read", text="{{ call.file }}")
    return flow(get("call", url), read, output(rows="{{ read.data }}", file="{{ call.file }}"))


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        *((workbook(), kind) for kind in (WORKBOOK, "application/octet-stream", "text/html; charset=utf-8")),
        ("name,qty\nVěra,2".encode(), "application/vnd.ms-excel"),
        ("name,qty\nVěra,2".encode(), "text/html; charset=iso-8859-1"),
        ("name,qty\nVěra,2".encode("utf-16"), "application/octet-stream"),
    ],
    ids=range(6),
)
def test_a_download_is_a_file_whatever_its_content_type(run, service, body, kind):
    serving(service, body, kind)
    outputs = run(parsing(service.url)).outputs
    assert (outputs["rows"], file_bytes(outputs["file"])) == ([{"name": "Věra", "qty": 2}], body)


def test_a_file_keeps_the_letters_that_only_its_header_explains(run, service):
    serving(service, "name,qty\nθ,2".encode("iso-8859-7"), "text/csv; charset=iso-8859-7")
    assert run(parsing(service.url)).outputs["rows"] == [{"name": "θ", "qty": 2}]


@pytest.mark.parametrize(
    ("path", "kind", "disposition", "name"),
    [
        ("/a/May%20sales.csv?v=2", "text/plain", "", "May sales.csv"),
        ("/export", "text/csv", "", "export.csv"),
        ("/export.php", "application/json", "", "export.json"),
        ("/export", "application/vnd.ms-excel", "", "export"),
        ("/", "text/html", "", "download"),
        ("/x", "text/csv", "attachment; filename=\"a.csv\"; filename*=UTF-8''B%C3%BCro.csv", "Büro.csv"),
        ("/x", "text/csv", 'inline; filename="../up/a; b.csv"', "a; b.csv"),
        ("/x", "text/csv", "attachment; filename=May sales.csv", "May sales.csv"),
        ("/x", "text/csv", "filename=a.csv", "a.csv"),
    ],
)
def test_a_download_is_named_by_its_header_or_its_address(run, service, path, kind, disposition, name):
    serving(service, b"a,b\n1,2", kind, **{"Content-Disposition": disposition})
    assert run(parsing(service.url + path)).outputs["file"]["name"] == name


@pytest.mark.parametrize("kind", ["application/pdf", "text/plain; charset=latin1"])
@pytest.mark.parametrize("body", [b"%PDF-1.4\nplain", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"])
def test_a_reply_that_is_not_text_is_never_read_as_text(run, service, body, kind):
    serving(service, body, kind)
    fault = run(flow(get("call", service.url), output(text="Say: {{ call.text }}"))).fault
    assert "is a file, not text. Read it as call.file" in fault.message


@pytest.mark.parametrize("form", ["text", "json", "file"])
def test_a_large_body_is_stored_only_in_the_form_that_is_read(engine, run, service, form):
    service.routes = {"*": {"json": ["x" * 200_000]}}
    done = run(flow(get("call", service.url), output(size=f"{{{{ call.{form} | length }}}}")))
    (row, _) = engine._repository.rows(done.run_id)
    assert row.outputs.whole().keys() == {"status", "headers", form}


@pytest.mark.parametrize("body", [workbook(), "name,qty\nVěra,2".encode()], ids=["workbook", "csv"])
def test_a_download_is_pinned_in_an_example(engine, run, service, body):
    serving(service, body, "application/octet-stream")
    workflow = parsing(f"{service.url}/sales")
    done = run(workflow)
    example = engine.tester.as_example(done.run_id)
    assert [list(reply) for reply in example.replies.values()] == [["status", "file"]]
    assert engine.tester.rehearse(workflow, example, reads_web=False).actual == done.outputs


def test_a_wait_gives_the_file_that_it_waited_for(run, service):
    serving(service, workbook(), WORKBOOK)
    poll = wait("call", url=f"{service.url}/job", until={"left": "{{ call.status }}", "op": "==", "right": 200})
    assert run(flow(poll, output(name="{{ call.file.name }}"))).outputs == {"name": "job.xlsx"}


@pytest.mark.parametrize(
    ("header", "value", "shown"),
    [
        (
            "set-cookie",
            'a=1, b="2"; Expires=Wed, 21 Oct 2065 07:28:00 GMT, c=; Path=/, d=x=,y',
            'a=*, b="*"; Expires=Wed, 21 Oct 2065 07:28:00 GMT, c=; Path=/, d=*',
        ),
        ("set-cookie", "bare; Secure", "*; Secure"),
        ("cookie", "a=1; b=2=", "a=*; b=*"),
        ("proxy-authorization", "Basic YTpi", "Basic *"),
        *((name, "abc", "*") for name in ("x-auth-token", "x-api-key", "x-csrf-token", "mcp-session-id")),
        *((name, "abc", "abc") for name in ("x-next-page-token", "www-authenticate", "idempotency-key", "etag")),
    ],
)
def test_what_is_concealed_of_a_header(header, value, shown):
    assert (conceal_header(header, value, lambda _: "*") if is_credential(header) else value) == shown


@pytest.fixture
def shop(service):
    headers = {"Set-Cookie": [f"session={COOKIE}; Path=/", "theme=dark"], "Authorization": f"Bearer {COOKIE}"}
    service.routes = {"GET /login": {"headers": headers}, "*": {}}
    return service


def record_of(engine, run):
    return engine.detail(run.run_id).model_dump_json() + engine.tester.as_example(run.run_id).model_dump_json()


def test_credentials_in_headers_are_not_in_a_runs_record(engine, run, shop):
    shop.routes["GET /key"] = {"json": "Short-lived"}
    url = shop.url.replace("//", "//ann:Made-Up@")
    login = get("call", f"{url}/login", headers={"Authorization": "Bearer {{ key.json }}"})
    done = run(flow(get("key", f"{shop.url}/key"), login, output(done=True)))
    row = engine.detail(done.run_id).steps[1]
    assert row.outputs["headers"]["set-cookie"] == "session=[hidden]; Path=/, theme=[hidden]"
    assert (row.inputs, "Made" in record_of(engine, done)) == ({"key.json": "[hidden]"}, False)


def test_a_cookie_reaches_the_next_request_after_a_restart_and_is_never_shown(make_engine, shop):
    value = "{{ call.headers['set-cookie'].split(';')[0].split('=')[1] }}"
    headers = {
        "Cookie": "{{ call.headers['set-cookie'].split(';')[0] }}",
        "Authorization": "{{ call.headers.authorization }}",
    }
    send = post("send", shop.url, {"csrf": value}, headers=headers, query={"s": value})
    first = make_engine()
    run_id = first.start(flow(get("call", f"{shop.url}/login"), send, output(done=True)), {}, steps=1).run_id
    assert first.execute(run_id).status == "paused"
    second = make_engine()
    second.controls.resume(run_id)
    done = second.execute(run_id)
    sent = shop.requests[-1]
    assert (sent.headers["Cookie"], sent.headers["Authorization"]) == (f"session={COOKIE}", f"Bearer {COOKIE}")
    assert (sent.json, sent.path) == ({"csrf": COOKIE}, "/?s=Made%2FUp%2BCookie%253D1")
    assert (done.status, "Made" in record_of(second, done)) == ("succeeded", False)


def test_a_cookie_from_another_run_goes_only_to_the_service_that_gave_it(run, shop):
    cookie = run(flow(get("call", f"{shop.url}/login"), output(v="{{ call.headers['set-cookie'] }}"))).outputs["v"]

    def sending(url):
        return run(flow(get("call", url, headers={"Cookie": "{{ inputs.v }}"}), output(a=1), inputs=["v"]), v=cookie)

    assert (sending(shop.url).fault, COOKIE in shop.requests[-1].headers["Cookie"]) == (None, True)
    with WebService() as other:
        assert (sending(other.url).fault.code, other.requests) == ("refused_host", [])


def busy(service, times, status=429, **headers):
    replies = [{"status": status, "headers": headers}] * times
    service.routes = {"*": lambda _: replies.pop() if replies else {"json": 1}}


@pytest.mark.parametrize(
    ("fields", "status", "times", "requests", "ending"),
    [
        ({}, 429, 1, 2, "succeeded"),
        ({}, 503, 3, 4, "succeeded"),
        ({}, 429, 9, 4, "failed"),
        ({}, 500, 1, 1, "failed"),
        ({"method": "POST", "only_reads": True}, 429, 1, 2, "succeeded"),
        ({"method": "POST"}, 429, 1, 1, "failed"),
        ({"retry": {"attempts": 1}}, 429, 1, 1, "failed"),
        ({"accept": [429]}, 429, 1, 1, "succeeded"),
        ({"lenient": True}, 429, 1, 1, "failed"),
    ],
)
def test_a_read_from_a_busy_service_is_retried_by_default(run, service, fields, status, times, requests, ending):
    busy(service, times, status)
    assert run(flow(get("call", service.url, **fields), output(a=1))).status == ending
    assert len(service.requests) == requests


@pytest.mark.parametrize("after", [lambda: "60", lambda: formatdate(time() + 60, usegmt=True)], ids=["seconds", "date"])
@pytest.mark.parametrize("kind", ["http", "wait"])
def test_a_busy_service_is_left_alone_for_as_long_as_it_asks(engine, run, service, after, kind):
    busy(service, 1, **{"Retry-After": after()})
    until = {"until": {"left": "{{ call.status }}", "op": "==", "right": 200}, "every": 1} if kind == "wait" else {}
    waiting = run(flow(step(kind, "call", url=service.url, **until), output(a=1)))
    (row,) = engine._repository.rows(waiting.run_id)
    assert (waiting.status, row.retry_state.due) == ("waiting", pytest.approx(time() + 60, abs=20))


def test_a_service_that_asks_for_an_hour_is_not_waited_for(run, service):
    busy(service, 1, **{"Retry-After": "3600"})
    assert run(flow(get("call", service.url), output(a=1))).fault.code == "http_status"


@pytest.mark.parametrize(("text", "charset"), [("a,b\n\0\0", "utf-8"), ("café\x01thé", "iso-8859-1")])
def test_a_labelled_text_may_hold_control_characters(run, service, text, charset):
    serving(service, text.encode(charset), f"text/csv; charset={charset}")
    assert run(flow(get("call", service.url), output(text="{{ call.text }}"))).outputs == {"text": text}


def test_a_key_is_hidden_in_a_text_file(app, service):
    connect(app, "crm", KEY, kind="http", base_url=service.url, auth="bearer")
    download = flow(get("call", "/", connection="crm"), output(file="{{ call.file }}"))
    serving(service, f"café {KEY}".encode("latin-1"), "text/plain")
    assert file_bytes(ran(app, download).outputs["file"]) == b"caf\xe9 [secret connection.crm]"


def test_a_link_to_the_next_page_is_sent_with_the_key_and_not_its_mark(app, service):
    connect(app, "crm", KEY, kind="http", base_url=service.url, auth="query", key_name="token")
    service.routes = {"*": {"json": f"{service.url}/?token={KEY}&page=2"}}
    ran(app, flow(get("one", "/", connection="crm"), get("two", "{{ one.json }}", connection="crm"), output(a=1)))
    assert service.requests[-1].path == f"/?page=2&token={KEY}"


@pytest.mark.parametrize("status", [200, 400])
def test_a_cookie_may_be_decoded_and_its_echo_is_not_recorded(run, engine, service, status):
    service.routes = {
        "GET /login": {"headers": {"Set-Cookie": "xsrf=Made0Up1Token2Text%3D; Path=/"}},
        "*": lambda request: {"status": status, "json": dict(request.headers)},
    }
    token = "{{ login.headers['set-cookie'].split(';')[0].split('=')[1] | replace('%3D', '=') }}"
    steps = get("login", f"{service.url}/login"), get("call", service.url, headers={"X-XSRF-Token": token})
    ended = run(flow(*steps, output(got="{{ call.text }}")))
    assert service.requests[-1].headers["x-xsrf-token"] == "Made0Up1Token2Text="
    assert "Made0Up1" not in engine.detail(ended.run_id).model_dump_json()


@pytest.mark.parametrize("through", ["connection", "step"])
@pytest.mark.parametrize("echo", [b"", KEY.encode(), KEY.encode("utf-16-le")])
def test_a_download_that_holds_the_requests_secret_is_left_out(app, service, through, echo):
    serving(service, body := b"%PDF-1.4\n\xff\0" + echo, "application/pdf")
    connect(app, "crm", KEY, kind="http", base_url=service.url, auth="bearer")
    keyed = {"connection": "crm"} if through == "connection" else {"headers": {"Authorization": f"Bearer {KEY}"}}
    run = ran(app, flow(get("call", service.url, **keyed), output(file="{{ call.file }}")))
    if echo:
        assert run.status == "failed" and "holds a secret" in str(run.notes)
        assert "$base64" not in repr(app.engine.detail(run.run_id))
    else:
        assert file_bytes(run.outputs["file"]) == body


def logging_in(service, *steps):
    service.routes = {"POST /login": {"json": {"data": {"accessToken": KEY, "refresh_token": KEY[::-1]}}}, "*": {}}
    return flow(post("login", f"{service.url}/login"), *steps)


def test_the_tokens_in_a_logins_reply_are_sent_on_and_not_recorded(app, service):
    call = get("call", service.url, headers={"Authorization": "Bearer {{ login.json.data.accessToken }}"})
    run = ran(app, logging_in(service, call, output(status="{{ call.status }}")))
    assert service.requests[-1].headers["authorization"] == f"Bearer {KEY}"
    assert [key for key in (KEY, KEY[::-1]) if key in repr(app.engine.detail(run.run_id))] == []


@pytest.mark.parametrize("read", ["login.status", "login.json.sessions[0].token", "login.json"])
def test_a_token_in_a_list_is_recorded_only_if_the_list_is_read(app, service, read):
    service.routes = {"*": {"json": {"sessions": [{"token": KEY}]}}}
    run = ran(app, flow(get("login", service.url), output(got=f"{{{{ {read} }}}}")))
    assert (KEY in repr(app.engine.detail(run.run_id))) == (KEY in str(run.outputs)) == (read != "login.status")


@pytest.mark.parametrize("read", ["login.json.data.accessToken", "login.json.data", "login.text"])
def test_a_token_that_the_workflow_gives_out_or_works_on_is_its_data(app, service, read):
    assert KEY in str(ran(app, logging_in(service, output(got=f"{{{{ {read} }}}}"))).outputs)
    call = get("call", service.url, headers={"X-Sum": f"{{{{ {read} | string | upper }}}}"})
    ran(app, logging_in(service, call, output(status="{{ call.status }}")))
    assert KEY.upper() in service.requests[-1].headers["x-sum"]
