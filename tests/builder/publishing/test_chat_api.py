import pytest
from dify_client import errors, models

from builder.llm.interface import StreamStart, TextDelta
from builder.llm.scripted import HANG
from builder.store.tables import runs
from builder.workflow_loader import open_text
from tests.support.dify_files import dify as dify_file
from tests.support.dify_files import node, start
from tests.support.publishing import eventually, multiplier, publish
from tests.support.talking import echo
from tests.support.thinking import connect

FIRST = {"id": "first", "kind": "answer", "text": "Wait. "}


@pytest.fixture
def workflow_id(app):
    return publish(app, echo())


def say(dify, query, conversation="", mode="blocking"):
    return dify.chat_messages(
        models.ChatRequest(query=query, user="ada", response_mode=mode, conversation_id=conversation)
    )


def text_of(events):
    return "".join(event.answer for event in events if event.event == "message")


def answered(caller, path):
    return eventually(lambda: (seen := caller.get(path).json())["turns"][-1]["status"] != "running" and seen)


def test_difys_client_chats_blocking_and_streaming(dify, caller):
    events = list(say(dify, "a", mode="streaming"))
    first = events[0].conversation_id
    assert [event.event for event in events][-2:] == ["message_end", "workflow_finished"]
    assert (text_of(events), say(dify, "b", first).answer) == ("1: a", "2: a b")
    assert {event.conversation_id for event in events} == {first}
    assert [event.event for event in say(dify, "fail", first, "streaming")][-2:] == ["workflow_finished", "error"]
    with pytest.raises(errors.DifyCompletionRequestError, match="risk"):
        say(dify, "fail", first)

    asked = {"user": "ada", "conversation_id": first, "limit": 3}
    last = caller.get("messages", params=asked).json()
    assert [(one["query"], one["status"]) for one in last["data"]] == [("b", "normal"), *[("fail", "error")] * 2]
    rest = caller.get("messages", params=asked | {"first_id": last["data"][0]["id"]}).json()
    assert (last["has_more"], rest["has_more"], rest["data"][0]["answer"]) == (True, False, "1: a")
    assert caller.get("messages", params=asked | {"user": "bo"}).status_code == 404


def test_conversations_are_listed_and_removed(caller):
    def names(**asked):
        return [one["name"] for one in caller.get("conversations", params={"user": "ada", **asked}).json()["data"]]

    old, new = (caller.post("chat-messages", json={"query": q, "user": "ada"}).json()["conversation_id"] for q in "ab")
    assert (names(), names(limit=1), names(last_id=new), names(user="bo")) == (["b", "a"], ["b"], ["a"], [])
    assert caller.request("DELETE", f"conversations/{old}", json={"user": "ada"}).status_code == 204
    assert names() == ["b"]


def test_text_comes_before_the_end_and_the_answer_can_be_stopped(app, dify, caller, workflow_id):
    publish(app, echo(FIRST, {"id": "pause", "kind": "wait", "seconds": 25}), workflow_id)
    events = say(dify, "a", mode="streaming")
    piece = next(event for event in events if event.event == "message")
    second = caller.post("chat-messages", json={"query": "b", "user": "ada", "conversation_id": piece.conversation_id})
    assert (piece.answer, second.status_code, second.json()["code"]) == ("Wait. ", 409, "still_answering")
    dify.stop_chat_messages(piece.task_id, models.StopRequest(user="ada"))
    assert dict(list(events)[-1].data)["status"] == "stopped"


def test_streamed_pieces_add_up_to_the_answer_when_a_body_gives_some(app, dify, workflow_id):
    each = {
        "id": "each",
        "kind": "for_each",
        "items": [1, 2],
        "steps": [FIRST | {"id": "item", "text": "{{ each.item }} "}],
    }
    publish(app, echo(FIRST, each), workflow_id)
    events = list(say(dify, "a", mode="streaming"))
    assert text_of(events) == "Wait. 1 2 1: a"
    assert [event.event for event in events if "iteration" in event.event] == [
        "iteration_started",
        "iteration_completed",
    ]


def test_a_models_words_come_as_it_writes_them_on_the_branch_that_was_taken(app, dify, owner, path, workflow_id):
    fork = {"id": "fork", "kind": "branch", "cases": [{"name": "never", "when": {"left": 1, "op": "==", "right": 2}}]}
    write = {"id": "write", "kind": "llm", "after": ["fork.else"], "prompt": "{{ inputs.message }}"}
    tell = {"id": "tell", "kind": "answer", "after": ["write"], "text": "> {{ write.text }}!"}
    connect(app, "Hello there", *[[StreamStart(), TextDelta("<thi"), TextDelta("nk>Hm</think>Hel"), HANG]] * 2)
    examples = [{"inputs": {"message": "a"}, "replies": {"write": "b"}}]
    publish(app, echo(steps=[fork, write, tell, FIRST | {"after": ["fork.never"]}], examples=examples), workflow_id)
    assert text_of(say(dify, "a", mode="streaming")) == "> Hello there!"

    events = say(dify, "a", mode="streaming")
    piece = next(event for event in events if event.event == "message")
    dify.stop_chat_messages(piece.task_id, models.StopRequest(user="ada"))
    assert (piece.answer, text_of(events)) == ("> Hel", "")

    id = owner.post(f"{path}/conversations", json={"message": "a"}).json()["conversation_id"]
    assert eventually(lambda: owner.get(f"{path}/conversations/{id}").json()["turns"][0]["answer"]) == "> Hel"
    owner.post(f"{path}/conversations/{id}/stop")
    assert answered(owner, f"{path}/conversations/{id}")["turns"][0]["status"] == "cancelled"


def test_a_repeat_is_not_a_second_turn(app, caller):
    def send(query):
        return caller.post("chat-messages", json={"query": query, "user": "ada"}, headers={"Idempotency-Key": "k"})

    assert send("a").json() == send("a").json()
    assert "another message" in send("b").json()["message"]
    with app.db.write() as connection:  # as pruning leaves a conversation that is still in use
        connection.execute(runs.delete())
    assert "no longer kept" in send("a").json()["message"]
    app.settings = app.settings.model_copy(update={"calls_a_minute": 1})
    assert send("a").json()["code"] == "too_many_requests"


def test_an_imported_chatflow_remembers_and_takes_files_with_a_message(app, caller, workflow_id):
    provider = connect(app, name="m", then=lambda request: f"<{request.messages[-1].text}>")
    memory = {"window": {"enabled": True, "size": 1}, "query_prompt_template": "{{#sys.query#}}{{#read.text#}}"}
    nodes = [
        start(),
        node("read", "document-extractor", variable_selector=["sys", "files"]),
        node("ask", "llm", model={"name": "m"}, memory=memory),
        node("say", "answer", answer="{{#ask.text#}}"),
    ]
    workflow = open_text(dify_file(nodes, mode="advanced-chat"), "a.yml").workflow
    publish(app, workflow.model_dump(mode="json") | {"examples": [{"inputs": {"message": "a"}}]}, workflow_id)
    upload = caller.post("files/upload", files={"file": ("a.txt", b"Hi")}).json()["id"]
    files = [{"type": "document", "transfer_method": "local_file", "upload_file_id": upload}]
    first = caller.post("chat-messages", json={"query": "a", "user": "ada", "files": files}).json()
    for query in "bc":
        caller.post("chat-messages", json={"query": query, "user": "ada", "conversation_id": first["conversation_id"]})
    assert first["answer"] == '<a["Hi"]>'
    assert [message.text for message in provider.requests[-1].messages] == ["b", "<b>", "c"]


def test_each_kind_of_workflow_has_its_own_route(app, caller, workflow_id):
    asked = {"query": "a", "inputs": {}, "user": "ada"}
    assert caller.post("workflows/run", json=asked).json()["code"] == "not_workflow_app"
    assert caller.post("chat-messages", json=asked | {"query": " "}).json()["code"] == "invalid_param"
    assert caller.post("chat-messages", json=asked | {"conversation_id": "gone"}).status_code == 404
    told = caller.get("parameters").json()
    assert (told["user_input_form"], told["suggested_questions"]) == ([], ["Hello"])
    assert caller.get("info").json()["mode"] == "advanced-chat"
    assert "/chat-messages" in caller.get("openapi.json").json()["paths"]
    publish(app, multiplier(), workflow_id)
    assert caller.post("chat-messages", json=asked).json()["code"] == "not_chat_app"


def test_a_visitor_sees_the_message_of_a_fail_step(app, owner, stranger):
    rude = {"name": "rude", "when": {"left": "{{ inputs.message }}", "op": "==", "right": "bah"}}
    steps = [
        {"id": "tone", "kind": "branch", "cases": [rude]},
        {"id": "refuse", "kind": "fail", "after": ["tone.rude"], "message": "Ask nicely."},
        {"id": "say", "kind": "answer", "after": ["tone.else"], "text": "Hello"},
    ]
    examples = [{"inputs": {"message": "hi"}}]
    inputs = {"message": {"type": "text"}}
    workflow_id = publish(app, {"chat": {}, "inputs": inputs, "steps": steps, "examples": examples})
    door = "/v1" + owner.post(f"/api/workflows/{workflow_id}/chat").json()["path"]
    id = stranger.post(door, json={"message": "bah"}).json()["conversation_id"]
    assert answered(stranger, f"{door}/{id}")["turns"][0]["error"] == "Ask nicely."


def test_a_visitor_sees_neither_variables_nor_causes(owner, stranger, path):
    door = "/v1" + owner.post(f"{path}/chat").json()["path"]
    id = stranger.post(door, json={"message": "a"}).json()["conversation_id"]
    answered(stranger, f"{door}/{id}")
    stranger.post(door, json={"message": "fail", "conversation_id": id})
    seen = answered(stranger, f"{door}/{id}")
    assert [(turn["status"], turn["error"]) for turn in seen["turns"]] == [("succeeded", ""), ("failed", "")]
    assert seen["variables"] == {}
    owner.delete(f"{path}/chat")
    assert stranger.get(f"{door}/{id}").status_code == 404


def test_the_draft_simulates_writes_and_an_exchange_becomes_an_example(app, owner, path):
    id = ""
    for message in ("a", "fail", "b"):
        id = owner.post(f"{path}/conversations", json={"message": message, "conversation_id": id}).json()[
            "conversation_id"
        ]
        seen = answered(owner, f"{path}/conversations/{id}")
    run_id = seen["turns"][-1]["run_id"]
    assert seen["variables"] == {"said": ["a", "b"]}
    assert app.engine.run(run_id).simulates_writes
    example = owner.get(f"/api/runs/{run_id}/example").json()
    assert ([turn["inputs"] for turn in example["earlier"]], example["expect"]) == (
        [{"message": "a"}],
        {"answer": "2: a b"},
    )
