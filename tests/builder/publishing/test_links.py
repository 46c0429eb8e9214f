import hmac
import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from builder.publishing.links import webhook_inputs
from contract.files import file_value
from contract.workflow.definition import Workflow
from tests.support.documents import picture, saved_as
from tests.support.flows import flow, output, step
from tests.support.publishing import eventually, publish
from tests.support.thinking import connect


def events(reply):
    return [json.loads(line.removeprefix("data: ")) for line in reply.text.splitlines() if line.startswith("data: ")]


def test_a_form_is_off_until_switched_on_and_tells_a_visitor_only_titles_and_outputs(owner, stranger, path):
    assert owner.get(f"{path}/publication").json()["form"] is None
    form = "/v1" + owner.post(f"{path}/form").json()["path"]
    assert list(stranger.get(form).json()["inputs"]) == ["n"]
    *steps, ending = events(stranger.post(form, json={"inputs": {"n": "4"}}))
    assert steps == [{"step": "out", "title": "out", "status": status} for status in ("running", "succeeded")]
    assert ending["outputs"] == {"product": 8, "part": 2}
    failed = stranger.post(form, json={"inputs": {"n": 0}})
    assert (events(failed)[-1]["status"], "zero" in failed.text) == ("failed", False)
    assert stranger.post(form.replace("forms", "hooks"), json={"n": 1}).status_code == 404

    owner.delete(f"{path}/form")
    assert "/v1" + owner.post(f"{path}/form").json()["path"] != form
    assert stranger.get(form).status_code == stranger.post(form, json={"inputs": {"n": 1}}).status_code == 404


def test_a_form_shows_the_message_of_a_fail_step(app, owner, stranger):
    fork = step("branch", "fork", cases=[{"name": "big", "when": {"left": "{{ inputs.n }}", "op": ">", "right": 9}}])
    refuse = step("fail", "refuse", message="{{ inputs.n }} is too many.", after=["fork.big"])
    workflow = flow(fork, refuse, output(after=["fork.else"], ok=True), inputs=["n"], examples=[{"inputs": {"n": 1}}])
    form = "/v1" + owner.post(f"/api/workflows/{publish(app, workflow.model_dump(mode='json'))}/form").json()["path"]
    ending = events(stranger.post(form, json={"inputs": {"n": 12}}))[-1]
    assert (ending["status"], ending["message"]) == ("failed", "12 is too many.")


def test_a_webhook_takes_json_or_a_form_and_a_second_delivery_starts_nothing(app, owner, stranger, path, workflow_id):
    hook = owner.post(f"{path}/webhook").json()["path"]
    sent = [stranger.post(hook, json={"n": 4, "more": 1}, headers={"X-GitHub-Delivery": "a"}) for _ in range(2)]
    assert (sent[0].status_code, sent[0].json()) == (202, sent[1].json())
    run_id = stranger.post(hook, data={"n": "2"}).json()["run_id"]
    assert eventually(lambda: app.engine.run(run_id).outputs)["product"] == 4
    assert stranger.post(hook, content="{broken").status_code == 400
    assert len(app.engine.list_runs(workflow_id)) == 2


def test_a_signed_webhook_takes_only_the_signature_of_exactly_its_body(app, owner, stranger, path, workflow_id):
    door = owner.post(f"{path}/webhook", json={"signed": True}).json()
    signature = "sha256=" + hmac.new(door["secret"].encode(), b'{"n": 4}', "sha256").hexdigest()

    def status(body, signed):
        return stranger.post(door["path"], content=body, headers={"X-Hub-Signature-256": signed}).status_code

    assert [status('{"n": 5}', signature), status('{"n": 4}', ""), status('{"n": 4}', b"\xe9")] == [401] * 3
    assert status('{"n": 4}', signature) == 202
    assert door["secret"] not in owner.get(f"{path}/publication").text
    app.secrets.remove(f"webhook.{workflow_id}")
    assert status('{"n": 4}', signature) == 401, "a lost secret does not leave it open"
    assert len(app.engine.list_runs(workflow_id)) == 1


def test_a_signed_delivery_runs_once_however_it_is_sent_again(app, owner, stranger, path, workflow_id):
    door = owner.post(f"{path}/webhook", json={"signed": True}).json()

    def deliver(body, key="", signed=None, spelt=str):
        signature = "sha256=" + hmac.new(door["secret"].encode(), (signed or body).encode(), "sha256").hexdigest()
        headers = {"X-Hub-Signature-256": spelt(signature), "X-GitHub-Delivery": key}
        reply = stranger.post(door["path"], content=body, headers=headers)
        return reply.json().get("run_id", reply.status_code)

    with ThreadPoolExecutor(4) as pool:
        (plain,) = set(pool.map(deliver, ['{"n": 1}'] * 4))
    assert [deliver('{"n": 1}', spelt=str.upper), deliver('{"n": 1}', "made up")] == [plain, 409]
    keyed = deliver('{"n": 2}', "a")
    assert [deliver('{"n": 2}', key) for key in ("a", "b", "")] == [keyed, 409, 409]
    assert deliver('{"n":  2}', "a") == keyed, "a retry may be signed afresh"
    events = {deliver('{"n": 2}', key, signed=key + '.{"n": 2}') for key in ("c", "d", "c")}
    assert deliver('{"n": 2}', "e", signed='c.{"n": 2}') == 401
    assert {run.run_id for run in app.engine.list_runs(workflow_id)} == {plain, keyed, *events} and len(events) == 2

    app.engine.follow(plain)
    app.workflows.delete_run(plain)
    assert (deliver('{"n": 1}'), len(app.engine.list_runs(workflow_id))) == (plain, 3)
    app.publishing.live.set_live(workflow_id, None)
    assert deliver('{"n": 3}') == 400
    app.publishing.live.set_live(workflow_id, 1)
    assert app.engine.follow(deliver('{"n": 3}')).status == "succeeded"


@pytest.mark.parametrize(
    ("kind", "payload", "inputs"),
    [
        ("object", {"action": "opened"}, {"event": {"action": "opened"}}),
        ("object", {"event": {"a": 1}, "b": 2}, {"event": {"a": 1}}),
        ("list", [1], {"event": [1]}),
        ("text", "hello", {"event": "hello"}),
        ("text", {"other": 1}, {}),
        ("object", {}, {}),
    ],
)
def test_a_lone_input_takes_the_whole_body_if_no_field_names_it(kind, payload, inputs):
    assert webhook_inputs(payload, Workflow(inputs={"event": {"type": kind}})) == inputs


@pytest.mark.parametrize("signed", [False, True])
def test_a_handshake_is_answered_if_its_signature_holds_and_starts_no_run(
    app, owner, stranger, path, workflow_id, signed
):
    door = owner.post(f"{path}/webhook", json={"signed": signed}).json()

    def deliver(body, **headers):
        signature = "sha256=" + hmac.new((door["secret"] or "").encode(), body.encode(), "sha256").hexdigest()
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        assert not signed or stranger.post(door["path"], content=body, headers=headers).status_code == 401
        reply = stranger.post(door["path"], content=body, headers=headers | {"X-Hub-Signature-256": signature})
        return reply.status_code, reply.json()

    assert deliver('{"n": 1}', **{"X-GitHub-Event": "ping"}) == (200, {})
    assert deliver(urlencode({"payload": '{"zen": "Hello.", "hook_id": 1}'})) == (200, {})
    assert deliver('{"type": "url_verification", "challenge": "abc"}') == (200, {"challenge": "abc"})
    assert app.engine.list_runs(workflow_id) == []
    run_id = deliver(urlencode({"payload": '{"n": 2}'}))[1]["run_id"]
    assert app.engine.run(run_id).inputs["n"] == 2


def test_a_webhook_takes_uploaded_files_and_a_file_as_its_body(app, owner, stranger):
    names = output(names="{{ inputs.photos | map(attribute='name') | list }}")
    workflow = flow(names, inputs={"photos": {"type": "files"}}, examples=[{"inputs": {"photos": ["a"]}}])
    hook = owner.post(f"/api/workflows/{publish(app, workflow.model_dump(mode='json'))}/webhook").json()["path"]
    png = saved_as(picture())

    def got(**request):
        return [
            file["name"] for file in app.engine.run(stranger.post(hook, **request).json()["run_id"]).inputs["photos"]
        ]

    assert got(files=[("photos[]", ("a.png", png)), ("photos[]", ("b.txt", b"b")), ("x", ("c", b""))]) == [
        "a.png",
        "b.txt",
    ]
    assert got(data={"from": "Ada"}, files={"attachment-1": ("a.png", png)}) == ["a.png"]
    assert got(content=png) == ["body.png"]


def test_a_visitor_is_told_which_of_their_pictures_a_model_step_could_not_open(app, owner, stranger):
    connect(app)
    look = step("llm", "look", prompt="Look.", attachments="{{ inputs.photos }}")
    example = {"inputs": {"photos": ["a"]}, "replies": {"look": "Seen."}}
    workflow = flow(look, output(ok=True), inputs={"photos": {"type": "files"}}, examples=[example])
    form = "/v1" + owner.post(f"/api/workflows/{publish(app, workflow.model_dump(mode='json'))}/form").json()["path"]
    cut = file_value("cut.png", saved_as(picture("Total"))[:200])
    assert "cut.png is damaged" in events(stranger.post(form, json={"inputs": {"photos": [cut]}}))[-1]["message"]
