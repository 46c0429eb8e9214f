import json
import logging
from base64 import b64encode

import pytest

from builder.app import App
from builder.llm.scripted import ScriptedProvider
from builder.resources.connection_catalog import presets
from builder.resources.curl import from_curl
from builder.settings import Settings
from contract.connections import ConnectionForm
from contract.errors import BadInput
from contract.workflow.base import Binding
from contract.workflow.diff import risk
from contract.workflow.plan_checks import plan_warnings
from tests.support.chat import Chat
from tests.support.flows import flow, get, output, post, step
from tests.support.scripted import use_provider
from tests.support.systems import KEY, MailServer, certificate, connect, serving_tools
from tests.support.thinking import ran, report_on
from tests.support.web_service import WebService


@pytest.fixture
def app(tmp_path):
    with App(Settings(data=tmp_path / "data")) as opened:  # no host is allowed
        yield opened


@pytest.fixture
def service():
    with WebService({"*": {"json": {"ok": True}}}) as running:
        yield running


def reading(url="/me", examples=(), **fields):
    inputs = {"x": {"required": False, "default": ""}}
    read = get("read", url, **{"connection": "crm", **fields})
    return flow(read, output(got="{{ read.json }}"), inputs=inputs, examples=list(examples))


def crm(app, service, secret=KEY, base="/v1", **settings):
    return connect(app, "crm", secret, **{"kind": "http", "base_url": service.url + base, "auth": "bearer", **settings})


@pytest.mark.parametrize(
    ("settings", "place", "sent"),
    [
        ({}, "authorization", f"Bearer {KEY}"),
        ({"auth": "basic", "user": "ann"}, "authorization", f"Basic {b64encode(f'ann:{KEY}'.encode()).decode()}"),
        ({"auth": "header", "key_name": "X-Key"}, "x-key", KEY),
        ({"auth": "query", "key_name": "key"}, None, f"/v1/me?key={KEY}"),
        ({"auth": "path", "base": "/bot{key}"}, None, f"/bot{KEY}/me"),
    ],
)
def test_the_key_is_sent_and_the_host_needs_no_allowing(app, service, settings, place, sent):
    assert crm(app, service, test_path="/me", **settings).state == "ready"
    assert ran(app, reading()).outputs == {"got": {"ok": True}}
    assert [request.headers[place] if place else request.path for request in service.requests] == [sent, sent]
    assert ran(app, reading(service.url, connection="")).fault.code == "refused_host"


def test_the_key_goes_to_no_other_host(tmp_path, service):
    with App(Settings(data=tmp_path, allow_hosts="127.0.0.1")) as app, WebService({"*": {"json": 1}}) as other:
        crm(app, service, auth="header", key_name="X-Key")
        for path, location in {"away": other.url, "leaky": f"{other.url}/?k={KEY}"}.items():
            service.routes[f"GET /v1/{path}"] = {"status": 302, "headers": {"Location": location}}
        assert ran(app, reading("/leaky")).fault.code == "refused_host"
        assert ran(app, reading("{{ inputs.x }}"), x=other.url).fault.code == "refused_host"
        assert ran(app, reading("/away")).outputs == {"got": 1}
        assert [request.headers["x-key"] for request in other.requests] == [None]
        ran(app, reading("{{ inputs.x }}", headers={"Host": "other.test"}), x="../admin")
        assert (service.requests[-1].path, service.requests[-1].headers["host"]) == ("/v1/..%2Fadmin", service.url[7:])
        with pytest.raises(BadInput, match="needs its key"):
            crm(app, other, secret=None)


def test_a_redirect_from_a_connection_meets_the_guard(app, service):
    with WebService() as other:
        crm(app, service)
        service.routes["*"] = {"status": 302, "headers": {"Location": other.url}}
        assert (ran(app, reading()).fault.code, other.requests) == ("refused_host", [])


def test_a_missing_connection_is_a_need_and_examples_pin_by_its_name(app, service):
    workflow = reading(examples=[{"expect": {"got": 5}, "replies": {"GET crm:/me": {"json": 5}}}])
    assert [(need.kind, need.name, need.steps) for need in app.inventory.needs(workflow)] == [
        ("connection", "crm", ["read"])
    ]
    assert report_on(app, workflow).verdict == "passed"
    assert report_on(app, reading(examples=[{"expect": {"got": 5}}])).verdict == "unknown"
    assert "No web service is connected as crm" in ran(app, workflow).fault.message
    crm(app, service)
    assert (app.inventory.needs(workflow), list(app.engine.tester.as_example(ran(app, workflow).run_id).replies)) == (
        [],
        ["GET crm:/me"],
    )
    assert app.inventory.needs(reading(headers={"authorization": "Bearer [secret crm]"}))[0].kind == "secret"


def test_the_test_claims_no_more_than_it_saw_and_a_change_ends_the_audit(app, service):
    assert "not that the key is right" in crm(app, service).test.message
    app.inventory.set_audited("connection", "crm", True, "tester")
    assert crm(app, service, secret=None).audited
    service.routes["*"] = {"status": 401, "text": "x" * 330 + KEY * 9}
    changed = crm(app, service, secret=None, test_path="/me")
    assert (changed.state, changed.audited, KEY[:4] in changed.problem) == ("needs_setup", False, False)


@pytest.mark.parametrize("name", presets())
def test_each_action_of_a_preset_makes_its_request(app, service, name):
    settings = presets()[name].settings.model_dump()
    base = "/" + settings["base_url"].removeprefix("https://").partition("/")[2]
    info = connect(app, "crm", KEY, **settings | {"base_url": service.url + base})
    for ready in info.steps:
        fields = json.loads(json.dumps(ready.fields).replace("<", "").replace(">", ""))
        assert "has a blank" in " ".join(plan_warnings(flow(ready.fields), "").invented) or fields == ready.fields
        assert ran(app, flow(fields, output(done=True))).status == "succeeded"
        request = service.requests[-1]
        assert request.path.startswith(base.rstrip("/").replace("{key}", KEY) + fields["url"])
        assert (request.method, request.json) == (fields.get("method", "GET"), fields.get("body"))


def test_a_200_that_says_it_failed_is_a_failure(app, service):
    service.routes["*"] = {"json": {"ok": False, "error": "invalid_auth"}}
    assert "invalid_auth" in crm(app, service, ok_field="ok", test_path="/auth.test").problem
    assert "invalid_auth" in ran(app, reading()).fault.message


@pytest.mark.parametrize(
    ("line", "method", "path", "body", "authorization"),
    [
        ("curl -sS URL/a?n=1 \\\r\n -H 'Authorization: Bearer KEY' | jq .", "GET", "/a?n=1", b"", f"Bearer {KEY}"),
        ("$ curl -XPUT --url URL/a -H “Authorization: Token KEY” --json '[1]'", "PUT", "/a", b"[1]", f"Token {KEY}"),
        ("curl 'URL/a?api_key=KEY' -d a=1 --data-urlencode 'b=x y'", "POST", f"/a?api_key={KEY}", b"a=1&b=x%20y", None),
        ("curl -G URL/a -u KEY: -d q=1", "GET", "/a?q=1", b"", f"Basic {b64encode(f'{KEY}:'.encode()).decode()}"),
        (f"curl URL/bot1234567:{'A' * 35}/getMe", "GET", f"/bot1234567:{'A' * 35}/getMe", b"", None),
    ],
)
def test_a_curl_line_becomes_a_connection_and_its_request(app, service, line, method, path, body, authorization):
    app.connections.save("crm", from_curl(line.replace("URL", service.url).replace("KEY", KEY)))
    info = app.connections.get("crm")
    assert info.has_secret and KEY not in info.model_dump_json() and "AAAA" not in info.model_dump_json()
    assert ran(app, flow(info.steps[0].fields, output(done=True))).status == "succeeded"
    (request,) = service.requests
    assert (request.method, request.path, request.body) == (method, path, body)
    assert request.headers["authorization"] == authorization


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("wget x.test", "starting with curl"),
        ("curl 'x.test", "not closed"),
        ("curl x.test -k", "option -k"),
        ("curl x.test -d @file", "from a file"),
        ("curl x.test -H 'Authorization: Bearer $TOKEN'", "Give the key too"),
        (f"curl x.test -u a:{KEY} -H 'X-Api-Key: {KEY}'", "more than one"),
        (f"curl x.test -d password={KEY}", "itself holds a key"),
        ("curl 'x.test/{{ id }}'", "double braces"),
        ("curl ftp://x.test", "starts with http"),
    ],
)
def test_a_curl_line_that_cannot_be_followed_is_refused(line, words):
    with pytest.raises(BadInput, match=words) as refusal:
        from_curl(line)
    assert KEY not in str(refusal.value)


@pytest.mark.parametrize(
    "settings",
    [
        {"kind": "http", "base_url": f"https://bots.invalid/bot1234567:{'a1' * 18}"},
        {"kind": "mcp", "command": ["notes", "--token", "a1B2c3D4e5F6g7H8"]},
        {"kind": "mcp", "command": ["notes", f"postgresql://ann:{KEY}@db.invalid/shop"]},
    ],
)
def test_a_key_inside_an_address_or_a_command_is_not_kept_in_the_open(app, settings):
    with pytest.raises(BadInput, match="A key seems to stand"):
        app.connections.save("open", ConnectionForm(settings=settings))
    assert app.connections.list() == []


def test_a_databases_password_moves_to_the_store(app):
    app.connections.save("db", ConnectionForm(settings={"kind": "sql", "url": f"postgres://ann:{KEY}@db.invalid/shop"}))
    saved = app.connections.get("db")
    assert (saved.settings.url, app.secrets.get("connection.db", saved.settings.url)) == (
        "postgresql://ann@db.invalid/shop",
        KEY,
    )


def test_invented_recipients_and_tables_are_found_and_another_connection_is_risky():
    mail = step("email", "send", connection="post", to=["ann@a.test", "{{ vars.boss }}"], subject="", text="")
    ask = step("sql", "ask", connection="db", statement="select extract(year from at) from orders join clients")
    workflow = flow(mail, ask, output(done=True), variables={"boss": "boss@a.test"})
    first, second = plan_warnings(workflow, "Mail the orders to Ann@a.test.").invented
    assert ("boss@a.test" in first, "clients" in second) == (True, True)
    assert plan_warnings(workflow, "ann@a.test boss@a.test", checked=["ask"]).invented == []
    assert (risk(reading(), reading("/you")), risk(reading(), reading(connection="erp"))) == ("low", "high")


@pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")
@pytest.mark.parametrize(
    "settings",
    [
        {"auth": "bearer"},
        {"auth": "basic", "user": "ann"},
        {"auth": "header", "key_name": "X-Api-Key"},
        {"auth": "query", "key_name": "api_key"},
        {"auth": "path", "base": "/bot{key}"},
    ],
    ids=lambda settings: settings["auth"],
)
def test_a_weak_password_is_hidden_where_it_is_echoed_as_sent_and_nowhere_else(app, service, settings):
    data = {"password": "Please reset your password", "type": "password"}
    service.routes["*"] = lambda request: {"json": {"data": data, "echo": [request.path, dict(request.headers)]}}
    crm(app, service, "password", **settings)
    got = ran(app, reading()).outputs["got"]
    assert got["data"] == data
    assert "[secret connection.crm" in str(got["echo"]) and "password" not in str(got["echo"])


def test_a_key_that_is_echoed_with_unusual_escapes_is_hidden_in_the_text_too(app, service):
    service.routes["*"] = {"text": f'["{KEY}\\u002Bx"]'}
    crm(app, service, f"{KEY}+x")
    assert KEY not in app.engine.detail(ran(app, reading()).run_id).model_dump_json()


@pytest.mark.parametrize("login", ["postgres", "shop_production_user"])
def test_a_login_whose_password_is_its_name_can_be_saved_and_changes_no_row(app, login):
    for name in ("one", "two"):
        app.connections.save(
            name, ConnectionForm(settings={"kind": "sql", "url": f"postgresql://{login}:{login}@db/x"})
        )
    opened = app.connections.open(Binding("sql", "two"))
    assert (opened.secret, opened.redactor()({"owner": login})) == (login, {"owner": login})


def test_a_key_among_a_connections_headers_is_refused(app, service):
    with pytest.raises(BadInput, match="headers are not secret"):
        crm(app, service, headers={"X-Api-Key": "sunshine"})


def test_a_secret_that_every_kind_of_connection_echoes_is_found_nowhere(app, service, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.CRITICAL, "mail.log")  # the test's own server
    service.routes["*"] = lambda request: {"json": dict(request.headers), "headers": {"X-Echo": KEY}}
    service.routes["POST /v1/deny"] = {"status": 403, "text": "x" * 185 + KEY}
    provider = ScriptedProvider(then="Summed up.")
    use_provider(app, provider)
    goes_on = {"on_error": {"default": {}}}
    workflow = flow(
        get("web", "/me", connection="crm"),
        post("denied", "/deny", connection="crm", **goes_on),
        step("mcp", "tool", connection="notes", tool="whoami"),
        step("email", "mail", connection="post", to="nobody@a.test", subject="", text="", **goes_on),
        step("llm", "sum", prompt="{{ web }} {{ denied }} {{ tool }} {{ mail }} {{ inputs.x }}"),
        output(got=["{{ web.text }}", "{{ denied.error }}", "{{ tool.text }}", "{{ mail.error }}"]),
        inputs=["x"],
        examples=[{"inputs": {"x": "a"}}],
    )
    with MailServer("starttls", certificate(tmp_path, monkeypatch)) as mail, serving_tools([]) as tools:
        crm(app, service)
        connect(app, "post", KEY, **mail.settings, user="shop")
        connect(app, "notes", KEY, kind="mcp", url=tools)
        run = ran(app, workflow.model_copy(update={"examples": []}), x="a")
        chat = Chat(app).open(workflow.model_dump(mode="json")).act("run_test", real_writes=True)
    assert ["[secret connect" in str(echo) for echo in run.outputs["got"]] == [True] * 4
    assert len(provider.requests) >= 2
    places = {
        "run": app.engine.detail(run.run_id),
        "example": app.engine.tester.as_example(run.run_id),
        "frames": chat.frames,
        "export": chat.draft,
        "recording": app.sessions.recording(chat.id),
        "prompts": provider.requests,
        "log": caplog.text,
        "connections": app.connections.list(),
        **{file.name: file.read_bytes() for file in app.settings.data.rglob("*") if file.is_file()},
    }
    assert [name for name, content in places.items() if KEY[:12] in str(content)] == []


def test_a_missing_connection_names_its_kind_and_only_others_of_that_kind(app, service):
    crm(app, service)
    [need] = app.inventory.needs(
        flow(step("email", "tell", connection="mail", to="a@a.test", subject="Hi", text="Hi"), output(done=True))
    )
    assert (need.connection_kind, "crm" in need.reason) == ("smtp", False)


def test_a_key_set_as_a_secret_ends_ready_and_the_audit(app, service):
    crm(app, service)
    app.inventory.set_audited("connection", "crm", True, "tester")
    app.secrets.set("connection.crm", KEY[::-1])
    changed = app.connections.get("crm")
    assert (changed.state, changed.audited) == ("needs_setup", False)
    assert app.workspace.test_connection("crm").state == "ready"


def test_the_review_names_a_connection_that_failed_its_test_and_still_publishes(app, service):
    service.routes["*"] = {"status": 404}
    crm(app, service)
    workflow = reading(examples=[{"expect": {"got": 5}, "replies": {"GET crm:/me": {"json": 5}}}])
    chat = Chat(app).open(workflow.model_dump(mode="json")).act("run_test")
    (need,) = chat.card("summary").needs
    assert "crm failed its last test" in need.reason
    assert chat.act("publish_workflow").card("publish").version == 1
