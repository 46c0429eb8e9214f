import json

import pytest

from contract.models import ModelForm
from contract.workflow.problems import NO_CAUSE
from tests.support.chat import Chat
from tests.support.flows import flow, for_each, get, output, post, step, wait
from tests.support.publishing import eventually, publish
from tests.support.systems import KEY, connect
from tests.support.web_service import WebService

GOES_ON = {"on_error": {"default": {}}}


@pytest.fixture
def service(app):
    routes = {"POST /alert": {}, "GET /me": {"text": f"You are {KEY}"}, "*": {"status": 400, "text": "Tenant acme-7"}}
    with WebService(routes) as running:
        connect(app, "crm", KEY, kind="http", base_url=running.url, auth="bearer")
        app.models.save("local", ModelForm(protocol="openai", base_url=running.url, model="tiny"))
        yield running


@pytest.fixture
def opened(app, owner):
    def open_door(door, workflow):
        chat = Chat(app).open(workflow.model_dump(mode="json")).act("run_test")
        if chat.state == "await_testdata":
            chat.act("provide_testdata")
        workflow_id = chat.act("publish_workflow", waiver="A test needs it").view.workflow_id
        return "/v1" + owner.post(f"/api/workflows/{workflow_id}/{door}").json()["path"]

    return open_door


def outputs(reply):
    return json.loads(reply.text.split("data: ")[-1])["outputs"]


def test_a_form_shows_no_cause_while_the_record_and_the_owners_alert_have_it(app, service, opened, stranger):
    each = for_each("each", [1], get("one", "/x", connection="crm", **GOES_ON), collect="{{ one.error }}")
    skipping = for_each("all", [1], get("two", "/x", connection="crm"), on_item_error="skip")
    workflow = flow(
        step("llm", "ask", prompt="Hello", **GOES_ON),
        each,
        skipping,
        step("template", "words", text="{{ ask.error | upper }}"),
        post("alert", f"{service.url}/alert", "{{ ask.error }}"),
        output(said="{{ words.text }}", rest="{{ each.results + all.errors }}", told="{{ alert.status }}"),
        examples=[{"expect": {"told": 200}, "replies": {f"POST {service.url}/alert": {}}}],
    )
    shown = outputs(stranger.post(opened("form", workflow), json={"inputs": {}}))
    assert shown == {"said": NO_CAUSE.upper(), "rest": [NO_CAUSE] * 2, "told": 200}
    assert "acme-7" in service.writes[-1]["json"]
    assert "acme-7" in app.engine.detail(app.engine.list_runs()[0].run_id).steps[0].fault.message


def test_a_form_shows_no_cause_of_a_failed_poll(service, opened, stranger):
    until = {"left": "{{ poll.status }}", "op": "==", "right": 200}
    poll = wait("poll", url=f"{service.url}/job", until=until, every=1, timeout=1, **GOES_ON)
    form = opened("form", flow(poll, output(said="{{ poll.error }}"), examples=[{}]))
    assert outputs(stranger.post(form, json={"inputs": {}})) == {"said": NO_CAUSE}


def test_a_chat_page_shows_no_cause_and_no_mark(service, opened, stranger):
    answer = step("answer", "say", text="{{ me.text }}. {{ lost.error }} [secret santa]")
    reads = get("me", "/me", connection="crm"), get("lost", "/x", connection="crm", **GOES_ON)
    example = {"inputs": {"message": "Hi"}}
    page = opened("chat", flow(*reads, answer, chat={}, inputs={"message": {}}, examples=[example]))
    talk = stranger.post(page, json={"message": "Hi"}).json()["conversation_id"]
    (turn,) = eventually(lambda: [one for one in stranger.get(f"{page}/{talk}").json()["turns"] if one["answer"]])
    assert turn["answer"] == f"You are [hidden]. {NO_CAUSE} [secret santa]"


def test_a_form_offers_no_default_that_holds_a_key_and_still_uses_it(service, opened, stranger):
    read = get("me", f"{service.url}/me", headers={"X-Api-Key": "{{ inputs.api_key }}"})
    inputs = {"api_key": {"required": False, "default": KEY}}
    form = opened("form", flow(read, output(got="{{ me.text }}"), inputs=inputs, examples=[{}]))
    assert stranger.get(form).json()["inputs"]["api_key"]["default"] is None
    assert outputs(stranger.post(form, json={"inputs": {}})) == {"got": "You are [hidden]"}
    assert service.requests[-1].headers["x-api-key"] == KEY


def test_a_chats_detail_holds_until_null_clears_it_and_fills_the_greeting(app, stranger):
    inputs = {"message": {}, "city": {"required": False, "default": "anywhere"}, "age": {"type": "number"}}
    say = step("answer", "say", text="{{ inputs.city }}")
    example = {"inputs": {"message": "Hi", "age": 1}}
    workflow = flow(say, chat={"opening": "Hello {{city}} {{who}}"}, inputs=inputs, examples=[example])
    key = app.publishing.keys.create(publish(app, workflow.model_dump(mode="json")))
    stranger.headers["Authorization"] = f"Bearer {key}"

    def reply(talk, **given):
        body = {"query": "Hi", "user": "me", "inputs": given, "conversation_id": talk}
        return stranger.post("/v1/chat-messages", json=body).json()

    talk = reply("", city="Oslo", age=3)["conversation_id"]
    assert stranger.get("/v1/conversations?user=me").json()["data"][0]["introduction"] == "Hello Oslo {{who}}"
    assert [reply(talk, **given)["answer"] for given in ({}, {"city": None}, {})] == ["Oslo", "anywhere", "anywhere"]
    assert reply(talk, age=None)["message"] == "The input 'age' is missing."
