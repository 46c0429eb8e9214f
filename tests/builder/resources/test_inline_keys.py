from base64 import b64encode

import pytest

from builder.files.workflows import dump_workflow
from builder.llm.scripted import ScriptedProvider
from builder.resources.inline_keys import move_keys
from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay
from tests.support.chat import Chat, stored
from tests.support.command import sayflow
from tests.support.flows import flow, get, output, post, step
from tests.support.scripted import use_provider
from tests.support.thinking import ran, report_on
from tests.support.web_service import WebService

KEY = "sk-proj-" + "Made0Up1Key2" * 3
HEX = "9f86d081884c7d659a2feaa0c55ad015"
DONE = output(got="{{ call.text }}")


@pytest.fixture
def service():
    def echo(request):
        return {"json": {"path": request.path, "headers": dict(request.headers), "body": request.body.decode()}}

    with WebService({"*": echo}) as running:
        yield running


def sent(service):
    return [(one.path, one.headers["authorization"], one.headers["x-api-key"], one.body) for one in service.requests]


def calling(url, **fields):
    return flow(get("call", url, **{"headers": {"Authorization": f"Bearer {KEY}"}} | fields), DONE)


def ways(url):
    """By name: the key, a workflow that sends it, and what must arrive."""
    code = f'def main():\n    api_key = "{HEX}"\n    return {{"key": api_key}}'
    packing = f'import base64\ndef main():\n    return {{"key": base64.b64encode(b"ann:{KEY}").decode()}}'
    basic = b64encode(f"ann:{KEY}".encode()).decode()

    def reads(source):
        return get("call", url, headers={"Authorization": f"Bearer {{{{ {source} }}}}"})

    each = step("for_each", "each", items=[KEY], steps=[reads("each.item")], collect="{{ call.text }}")
    default = {"token": {"required": False, "default": HEX}}
    return {
        "header": (KEY, calling(url), f"Bearer {KEY}"),
        "plain header": ("sunshine", calling(url, headers={"X-API-Key": "sunshine"}), "sunshine"),
        "short header": ("zq7x", calling(url, headers={"Authorization": "Token zq7x"}), "Token zq7x"),
        "url": (HEX, calling(f"{url}/a?appid={HEX}", headers={}), f"/a?appid={HEX}"),
        "path": (KEY, calling(f"{url}/{KEY}/a", headers={}), f"/{KEY}/a"),
        "login": ("sunshine", calling(url.replace("//", "//ann:sunshine@"), headers={}), "YW5uOnN1bnNoaW5l"),
        "query": ("sunshine", calling(url, headers={}, query={"api_key": "sunshine"}), "api_key=sunshine"),
        "escaped": ("a1+b2/c3d4e5", calling(url, headers={}, query={"token": "a1+b2/c3d4e5"}), "a1%2Bb2%2Fc3d4e5"),
        "body": (HEX, flow(post("call", url, body={"login": {"client_secret": HEX}}), DONE), HEX),
        "json text": (
            "sunshine",
            flow(post("call", url, '{"password": "sunshine"}', body_as="json_text"), DONE),
            "sunshine",
        ),
        "code": (HEX, flow(step("code", "make", code=code, outputs=["key"]), reads("make.key"), DONE), HEX),
        "encoded": (basic[8:-4], flow(step("code", "m", code=packing, outputs=["key"]), reads("m.key"), DONE), basic),
        "variable": (HEX, flow(reads("vars.api_key"), DONE, variables={"api_key": HEX}), HEX),
        "default": (HEX, flow(reads("inputs.token"), DONE, inputs=default), HEX),
        "item": (KEY, flow(each, output(got="{{ each.results }}")), KEY),
    }


@pytest.mark.parametrize("way", ways("http://a.test"))
def test_a_key_in_a_step_is_moved_and_still_sent_but_stored_nowhere(app, service, way):
    key, workflow, arrives = ways(service.url)[way]
    chat = Chat(app).open(workflow.model_dump(mode="json"))
    assert "moved to the secret workflow." in chat.cards("notice")[0].text
    run = ran(app, chat.draft.workflow)
    assert run.status == "succeeded", run.fault
    assert arrives in str(sent(service))
    assert key not in repr(stored(app)) and app.inventory.needs(chat.draft.workflow) == []


def test_a_key_in_a_prompt_reaches_the_model_and_no_row(app):
    use_provider(app, provider := ScriptedProvider(then=f"It is {KEY}"))
    run = ran(app, flow(step("llm", "call", prompt=f"Use {KEY}"), DONE))
    assert KEY in repr(provider.requests) and KEY not in repr(stored(app))
    assert run.outputs["got"].startswith("It is [secret workflow.")


def test_a_key_in_an_edit_or_an_example_is_moved_and_the_test_still_passes_and_replays(app, chat):
    url = "https://a.test/x?api_key={{ inputs.token }}"
    example = {
        "inputs": {"token": KEY},
        "replies": {f"GET https://a.test/x?api_key={KEY}": {"text": "fine"}},
        "expect": {"got": "fine", "size": len(KEY)},
    }
    done = output(got="{{ call.text }}", size="{{ inputs.token | length }}")
    chat.open(flow(get("call", url), done, inputs=["token"]).model_dump(mode="json"))
    header = {"op": "update", "step": "call", "fields": {"headers": {"X-Auth": "sunshine"}}}
    chat.edit([header, {"op": "update", "fields": {"examples": [example]}}]).act("run_test")
    assert chat.card("test_result").report.verdict == "passed"
    recording = app.sessions.recording(chat.id)
    assert [key for key in (KEY, "sunshine") if key in recording + repr(stored(app))] == []
    assert replay(load_recording(recording, "it")) is None


@pytest.mark.parametrize(
    "workflow",
    [
        flow(get("call", "https://a.test?key=name", query={"page_token": "start", "max_tokens": "5"}), DONE),
        flow(get("call", "https://a.test", headers={"Authorization": "Bearer {{ vars.a }}", "X-Key": "<key>"}), DONE),
        flow(step("code", "c", code="def main(a):\n    token = a.b64decode_v2x9_k3(a)\n    return {}", outputs=[])),
        flow(post("call", "https://a.test", {"key": HEX}, headers={"X-Auth-Email": "ann@example.com"}), DONE),
        flow(get("call", "https://a.test?key=reports_2024_march", headers={"Idempotency-Key": HEX}), DONE),
        flow(get("call", "https://a.test?toToken=ETH&with_token=false", headers={"X-Project-Key": "OPS"}), DONE),
        flow(post("call", "https://a.test", '{"token": "ETH"}', headers={"X-Atlassian-Token": "no-check"}), DONE),
        flow(get("call", "https://a.test?code=DE", query={"key": f"in/{HEX}.csv", "sheet_key": HEX}), DONE),
        flow(output(a=1), variables={"token": f"0x{HEX}a1b2c3d4", "access_token": "none"}),
        flow(output(password="Reset your password", token="none")),
        flow(get("call", "https://a.test", headers={"Cookie": "lang=en; theme=dark"}), DONE),
        flow(output(a=1), examples=[{"inputs": {"password": "hunter22", "rows": [{"key": "ABC-1", "token": "x"}]}}]),
        flow(output(a=1), examples=[{"inputs": {"log": [f"token={HEX}{n}" for n in range(30)]}}]),
    ],
)
def test_what_only_has_the_name_of_a_key_stays(app, workflow):
    assert move_keys(workflow, app.secrets) == (workflow, [])


MIXED = "Zx81kQp0LmN7vB3cR9tY2wE5"


@pytest.mark.parametrize(
    "workflow",
    [
        calling("https://a.test", headers={"Cookie": f"sid={MIXED}; lang={{{{ inputs.lang }}}}"}),
        calling("https://a.test", headers={"Authorization": f"Basic {{{{ 'ann:{MIXED}' | b64encode }}}}"}),
        *(calling(f"https://a.test?{name}={MIXED}") for name in ("code", "sig", "auth", "page_access_token")),
        *(calling(f"https://{at}/{MIXED}") for at in ("hook.eu1.make.com", "a.webhook.office.com/webhookb2/a1@b2/c3")),
        *(flow(post("call", "https://a.test", {name: MIXED})) for name in ("key", "routing_key", "nextcloud_password")),
        flow(post("call", "https://a.test", f"<a:Password>{MIXED}</a:Password>", body_as="text")),
        flow(output(a=1), variables={"openai_key": MIXED}),
        flow(output(a=1), examples=[{"inputs": {"weather_key": MIXED}}]),
        flow(output(a=1), examples=[{"replies": {"GET /": {"headers": {"set-cookie": f"sid={MIXED}; Path=/"}}}}]),
        flow(output(a=f"ntn_{MIXED}{MIXED}")),
    ],
)
def test_a_key_is_noticed_under_the_names_that_services_give_it(app, workflow):
    assert MIXED not in move_keys(workflow, app.secrets)[0].model_dump_json()


def test_a_password_that_could_be_data_passes_through_a_step_as_its_mark(app, service):
    service.routes["*"] = {}
    login = step("compute", "login", values={"form": {"user": "ann", "password": "{{ vars.password }}"}})
    workflow = flow(login, post("call", service.url, "{{ login.form }}"), DONE, variables={"password": "sunshine"})
    ran(app, workflow)
    assert service.requests[0].json == {"user": "ann", "password": "sunshine"} and "sunshine" not in repr(stored(app))


def test_a_key_in_a_link_to_the_next_page_goes_back_only_to_its_own_host(app, service):
    with WebService({"*": {}}) as other:
        service.routes["*"] = {"json": [f"{each.url}/2?api_key={HEX}" for each in (service, other)]}
        pages = get("call", f"{service.url}/1?api_key={HEX}"), get("own", "{{ call.json[0] }}")
        ran(app, flow(*pages, get("other", "{{ call.json[1] }}"), DONE))
    assert service.requests[1].path == f"/2?api_key={HEX}"
    assert HEX not in other.requests[0].path + repr(stored(app))


def test_an_example_that_expects_a_plain_password_to_be_sent_loses_it_and_still_passes(app):
    url = "https://a.test/x?api_key=sunshine"
    calls = [{"method": "POST", "path": "/x?api_key=sunshine", "json": {"password": "sunshine"}}]
    example = {"replies": {f"GET {url}": {"text": "fine"}}, "calls": calls, "expect": {"got": "fine"}}
    typed = flow(get("call", url), post("send", url, {"password": "sunshine"}), DONE, examples=[example])
    workflow = move_keys(typed, app.secrets)[0]
    assert "sunshine" not in workflow.model_dump_json() and report_on(app, workflow).verdict == "passed"


def test_an_error_that_repeats_a_part_of_a_header_or_a_login_is_recorded_without_it(app, service):
    login = b64encode(b"ann:sunshine").decode()
    service.routes["*"] = {"status": 400, "text": f"Unknown: {HEX}, {MIXED}, {login}"}
    headers = {"X-Auth": f"SSWS {HEX}", "Cookie": f"lang=en; sid={MIXED}"}
    assert ran(app, calling(service.url.replace("//", "//ann:sunshine@"), headers=headers)).status == "failed"
    assert [key for key in (HEX, MIXED, login) if key in repr(stored(app))] == []


def test_a_mark_in_a_visitors_text_stays_text(app, service):
    posting = post("call", service.url, headers={"X-API-Key": KEY}, body="{{ inputs.text }}")
    workflow, (name,) = move_keys(flow(posting, DONE, inputs=["text"]), app.secrets)
    ran(app, workflow, text=f"[secret {name}]")
    assert service.requests[0].json == f"[secret {name}]"


def test_a_step_can_name_no_secret_but_one_moved_from_a_workflow(app, service):
    app.secrets.set("crm", HEX)
    ran(app, calling(service.url, headers={"X-API-Key": "[secret crm]"}))
    assert HEX not in str(sent(service))


def test_a_missing_secret_is_a_need_and_nothing_is_sent(app, service):
    workflow, (name,) = move_keys(calling(service.url), app.secrets)
    app.secrets.remove(name)
    assert [(need.name, need.steps) for need in app.inventory.needs(workflow)] == [(name, ["call"])]
    assert name in ran(app, workflow).fault.message and not service.requests


def test_a_workflow_that_was_stored_with_its_key_runs_and_leaves_without_it(app, service, monkeypatch):
    workflow = calling(service.url, headers={"Authorization": f"Bearer {KEY}", "X-API-Key": "sunshine"})
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr("builder.sessions.submissions.move_keys", lambda value, _: (value, []))
        chat = Chat(app).open(workflow.model_dump(mode="json"))
    workflow_id = chat.view.workflow_id
    assert KEY in str(chat.draft)
    left = [app.sessions.recording(chat.id)]
    run = app.workflows.run_draft(workflow_id, {}, wait=True, steps=None, real_writes=False)
    app.templates.save(workflow_id, "Mine", "ann")
    left += [app.engine.detail(run.run_id), stored(app)["templates"], stored(app)["run_workflows"]]
    assert sent(service) == [("/", f"Bearer {KEY}", "sunshine", b"")]
    assert [key for key in (KEY, "sunshine") if key in str(left)] == []


def test_the_commands_leave_a_file_as_it_is_and_its_key_out_of_all_that_they_write(app, service, tmp_path, monkeypatch):
    monkeypatch.setenv("SAYFLOW_ALLOW_HOSTS", "127.0.0.1")
    file, out = tmp_path / "keyed.yaml", tmp_path / "out.yaml"
    workflow = flow(
        calling(service.url).steps[0].model_dump(), output(got="{{ call.status }}"), examples=[{"expect": {"got": 200}}]
    )
    file.write_text(text := dump_workflow(workflow))
    assert "holds a key" in sayflow("check", file).out and app.secrets.listing() == []
    for target in ("dify", "sayflow"):
        assert "moved to the secret" in sayflow("export", file, "--to", target, "--out", out).out
        assert KEY not in out.read_text()
    for each in (file, out):
        assert sayflow("run", each, "--json").json["outputs"] == {"got": 200}
    assert sayflow("publish", file, "--skill", "--json").json["skill_version"] == 1
    assert sayflow("pull", file, "--json").json["changed"] is False
    assert {one.headers["authorization"] for one in service.requests} == {f"Bearer {KEY}"}
    assert file.read_text() == text and KEY not in repr(stored(app)) and len(app.secrets.listing()) == 1


def test_a_short_cookie_is_a_key_if_its_name_says_so(app):
    workflow = calling("https://a.test", headers={"Cookie": "lang=en; sid=zq7x"})
    assert "zq7x" not in move_keys(workflow, app.secrets)[0].model_dump_json()
