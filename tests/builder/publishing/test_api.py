import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from time import monotonic

import jsonschema
import pytest
from dify_client import Client, errors, models

from builder.store import audit_log
from builder.store.base import now
from tests.support.flows import flow, output, step
from tests.support.publishing import multiplier, publish

ASK = {"inputs": {"n": 4}, "user": "tests"}


def run(dify, mode="blocking", **inputs):
    return dify.run_workflows(models.WorkflowsRunRequest(inputs=inputs, response_mode=mode, user="tests"))


def test_difys_client_runs_it_blocking_and_streaming(dify):
    assert run(dify, n=4).data.outputs == {"product": 8, "part": 2}
    events = list(run(dify, "streaming", n=4))
    assert [event.event for event in events] == [
        *("workflow_started", "node_started", "node_finished", "workflow_finished")
    ]
    shapes = (models.WorkflowStartedData, models.NodeStartedData, models.NodeFinishedData, models.WorkflowFinishedData)
    data = [shape(**dict(event.data)) for shape, event in zip(shapes, events, strict=True)]
    assert data[2].outputs == data[3].outputs == {"product": 8, "part": 2}
    assert dict(list(run(dify, "streaming", n=0))[-1].data)["status"] == "failed"
    with pytest.raises(errors.DifyInvalidParam, match="many"):
        list(run(dify, "streaming", n="many"))


def test_a_text_among_the_outputs_is_streamed_as_a_chunk(app, dify, workflow_id):
    steps = [{"id": "out", "kind": "output", "values": {"said": "n is {{ inputs.n }}", "n": "{{ inputs.n }}"}}]
    publish(app, multiplier() | {"steps": steps, "examples": [{"inputs": {"n": 1}}]}, workflow_id)
    assert [event.data.text for event in run(dify, "streaming", n=4) if event.event == "text_chunk"] == ["n is 4"]


def test_a_stream_shows_steps_before_the_end_and_its_task_can_be_stopped(app, dify, caller, workflow_id):
    first, pause = {"id": "a", "kind": "template", "text": "x"}, {"id": "b", "kind": "wait", "seconds": 25}
    publish(app, multiplier(before=[first, pause | {"after": ["a"]}]), workflow_id)
    events = run(dify, "streaming", n=4)
    waiting = next(event for event in events if dict(event.data).get("node_id") == "b")
    assert caller.post(f"workflows/tasks/{waiting.task_id}/stop").json() == {"result": "success"}
    assert dict(list(events)[-1].data)["status"] == "stopped"
    seen = caller.get(f"workflows/run/{waiting.workflow_run_id}").json()
    assert (seen["status"], json.loads(seen["inputs"])) == ("stopped", {"n": 4})


def test_an_uploaded_file_is_an_input_for_its_own_workflow_only(app, address, dify, workflow_id):
    reader = {
        "name": "reader",
        "inputs": {"rows": {"type": "list"}},
        "steps": [{"id": "out", "kind": "output", "values": {"rows": "{{ inputs.rows }}"}}],
        "examples": [{"inputs": {"rows": []}, "expect": {"rows": []}}],
    }
    publish(app, reader, workflow_id)
    file = dify.upload_files(
        ("..\\Büro.csv", "z,a\nZoë,1\nAl,2\n".encode("utf-16")), models.UploadFileRequest(user="u")
    )
    assert (file.name, file.extension) == ("Büro.csv", "csv")
    rows = {"type": "document", "transfer_method": "local_file", "upload_file_id": file.id}
    assert list(run(dify, rows=rows).data.outputs["rows"][0].items()) == [("z", "Zoë"), ("a", 1)]

    other = Client(api_key=app.publishing.keys.create(publish(app, reader)), api_base=f"{address}/v1")
    with pytest.raises(errors.DifyInvalidParam, match="no upload"):
        run(other, rows=rows)


def test_it_describes_itself(caller):
    assert caller.get("info").json()["name"] == "multiply"
    assert caller.get("parameters").json()["user_input_form"][0]["number"]["variable"] == "n"
    paths = caller.get("openapi.json").json()["paths"]
    operation = paths["/workflows/run"]["post"]
    asked = operation["requestBody"]["content"]["application/json"]["schema"]
    jsonschema.validate(ASK, asked)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(ASK | {"inputs": {"n": "four"}}, asked)
    reply = caller.post("workflows/run", json=ASK).json()
    jsonschema.validate(reply, operation["responses"]["200"]["content"]["application/json"]["schema"])
    for path, methods in paths.items():
        assert caller.request(*methods, path.replace("{id}", reply["task_id"])).status_code in (200, 400)


def test_rolling_back_and_unpublishing_move_the_traffic_and_numbers_go_on(app, owner, caller, workflow_id, path):
    def answer():
        reply = caller.post("workflows/run", json=ASK).json()
        return reply.get("code") or reply["data"]["outputs"]["product"]

    def choose(number):
        return [
            v["number"] for v in owner.put(f"{path}/live", json={"version": number}).json()["versions"] if v["live"]
        ]

    publish(app, multiplier(3), workflow_id)
    assert (answer(), choose(1), answer()) == (12, [1], 8)
    publish(app, multiplier(2), workflow_id)
    assert len(app.workflows.versions(workflow_id)) == 2, "that content is live already"
    assert (choose(None), answer()) == ([], "app_unavailable")
    assert owner.put(f"{path}/live", json={"version": 9}).status_code == 404
    publish(app, multiplier(5), workflow_id)
    assert (answer(), app.workflows.versions(workflow_id)[0].number) == (20, 3)
    with app.db.read() as connection:
        assert {"Made version 1 live", "Unpublished it"} <= {entry.text for entry in audit_log.entries(connection)}


@pytest.mark.sqlite
def test_a_key_is_kept_only_as_a_hash_sees_only_its_own_runs_and_can_be_revoked(app, owner, caller, key, path):
    assert not any(key.encode() in file.read_bytes() for file in app.settings.data.glob("sayflow.db*"))
    theirs = app.workflows.run_published(publish(app, multiplier()), {"n": 1}, wait=True).run_id
    assert caller.get(f"workflows/run/{theirs}").status_code == 404
    assert caller.post(f"workflows/tasks/{theirs}/stop").status_code == 404
    (listed,) = owner.get(f"{path}/publication").json()["keys"]
    assert listed["ends_with"] == key[-4:]
    assert owner.delete(f"{path}/keys/{listed['id']}").json()["keys"] == []
    assert caller.post("workflows/run", json=ASK).status_code == 401


def test_past_its_rate_a_key_is_told_when_to_come_back(app, caller, workflow_id, monkeypatch):
    monkeypatch.setattr(app, "settings", app.settings.model_copy(update={"calls_a_minute": 2}))
    replies = [caller.post("workflows/run", json=ASK) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert (replies[2].json()["code"], 0 < int(replies[2].headers["Retry-After"]) <= 60) == ("too_many_requests", True)
    another = {"Authorization": f"Bearer {app.publishing.keys.create(workflow_id)}"}
    assert caller.post("workflows/run", json=ASK, headers=another).status_code == 200
    monkeypatch.setattr("builder.server.rate_limits.monotonic", lambda: monotonic() + 60)
    monkeypatch.setattr("builder.store.attempt_counts.now", lambda: now() + timedelta(minutes=1))  # where it is shared
    assert caller.post("workflows/run", json=ASK).status_code == 200


def test_requests_with_one_idempotency_key_share_one_run(app, caller, workflow_id):
    def send(body=ASK):
        return caller.post("workflows/run", json=body, headers={"Idempotency-Key": "order-1"}).json()

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(send, [ASK] * 4)
    publish(app, multiplier(3), workflow_id)
    assert [*others, send()] == [first] * 4
    assert "other inputs" in send(ASK | {"inputs": {"n": 5}})["message"]
    assert len(app.engine.list_runs(workflow_id)) == 1


def test_the_official_mcp_client_lists_and_calls_it(address, key):
    import httpx2
    from mcp import Client as McpClient
    from mcp.client.streamable_http import streamable_http_client

    async def talk():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as http,
            McpClient(streamable_http_client(f"{address}/v1/mcp", http_client=http)) as assistant,
        ):
            (tool,) = (await assistant.list_tools()).tools
            return tool, [await assistant.call_tool(tool.name, {"n": n}) for n in (4, 0, "many")]

    tool, (good, failed, refused) = asyncio.run(talk())
    assert (tool.name, tool.input_schema["properties"]) == ("multiply", {"n": {"type": "number"}})
    assert (good.is_error, good.structured_content) == (False, {"product": 8, "part": 2})
    assert (failed.is_error, refused.is_error, "many" in refused.content[0].text) == (True, True, True)


def test_a_version_is_made_live_again_though_it_lacks_something_optional(app, owner, workflow_id, path):
    ask = step("llm", "ask", prompt="Hello", on_error={"default": {"text": "Hi"}})
    asking = flow(ask, output(said="{{ ask.text }}"), examples=[{"replies": {"ask": "Hi"}}])
    assert [need.optional for need in app.inventory.needs(asking)] == [True]
    publish(app, asking.model_dump(mode="json"), workflow_id)
    assert [owner.put(f"{path}/live", json={"version": number}).status_code for number in (1, 2)] == [200, 200]


def test_a_repeated_call_is_read_by_the_version_that_it_started(app, caller, workflow_id):
    def call():
        return caller.post("workflows/run", json=ASK | {"inputs": {"n": 4, "x": 1}}, headers={"Idempotency-Key": "a"})

    first = call().json()
    inputs = {"n": {"type": "number"}, "x": {"type": "number", "required": False}}
    publish(app, multiplier() | {"inputs": inputs}, workflow_id)
    assert call().json()["workflow_run_id"] == first["workflow_run_id"]


def test_an_undeclared_input_is_passed_over_unless_it_looks_misspelt(app, caller, workflow_id):
    publish(
        app,
        multiplier() | {"inputs": {"n": {"type": "number"}, "region": {"type": "text", "required": False}}},
        workflow_id,
    )
    spare, misspelt = (
        caller.post("workflows/run", json=ASK | {"inputs": {"n": 4, name: "a"}}) for name in ("x", "regoin")
    )
    assert (spare.json()["data"]["status"], misspelt.status_code) == ("succeeded", 400)
    assert "Did you mean 'region'" in misspelt.json()["message"]


@pytest.mark.parametrize(("version", "status"), [("2025-06-18", 200), ("2024-11-05", 200), ("2099-01-01", 400)])
def test_a_version_of_mcp_that_is_not_spoken_is_refused(caller, version, status):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert caller.post("mcp", json=message, headers={"MCP-Protocol-Version": version}).status_code == status


def test_uploads_fill_a_list_of_files(app, dify, workflow_id):
    read = {"id": "read", "kind": "document_text", "file": "{{ inputs.papers }}"}
    out = {"id": "out", "kind": "output", "after": ["read"], "values": {"text": "{{ read.text }}"}}
    examples = [{"inputs": {"papers": ["Hi"]}}]
    publish(app, {"inputs": {"papers": {"type": "files"}}, "steps": [read, out], "examples": examples}, workflow_id)
    uploads = [dify.upload_files((name, b"Hi"), models.UploadFileRequest(user="u")) for name in ("a.txt", "b.txt")]
    papers = [{"type": "document", "transfer_method": "local_file", "upload_file_id": one.id} for one in uploads]
    assert run(dify, papers=papers).data.outputs == {"text": "# a.txt\n\nHi\n\n# b.txt\n\nHi"}
