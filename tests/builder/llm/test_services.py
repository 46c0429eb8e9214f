"""What the model services ask for and refuse, in their own words, against a loopback server."""

import json
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

from builder.llm.interface import (
    ContextTooSmall,
    ModelMessage,
    ModelRequest,
    Picture,
    StreamEnd,
    StreamStart,
    TextDelta,
    ToolCall,
    Usage,
    user,
)
from builder.llm.loop import ReplyTruncated, converse
from builder.llm.model import Model
from builder.llm.scripted import HANG, calls, says
from builder.llm.structured import ask
from builder.progress import ProgressMonitor
from contract.errors import Stopped, Unavailable
from contract.models import ModelForm, ModelTrial
from tests.support.model_server import Http, ModelServer, call_piece, chunk, error, sent
from tests.support.thinking import asking, ran, stopped_mid_reply

HELLO = ModelRequest(system="Be brief.", messages=[user("Hello")])
LOOK = ModelRequest(
    messages=[ModelMessage("user", "What is it?", pictures=[Picture("a.png", "image/png", b"\x89PNG")])]
)
AGENT = asking("agent", tools=["files"])
LIST = ToolCall("c1", "list_files", "{}")
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "SEAL"}
# Each service's protocol, and a reply that calls a tool and holds something that must be sent back.
SIGNED = {
    "gemini": (
        "openai",
        [call_piece("c1", "list_files", "{}", extra_content={"google": {"thought_signature": "SEAL"}})],
    ),
    "deepseek": ("openai", [chunk({"reasoning_content": "SEAL"}), LIST]),
    "gateway": ("openai", [chunk({"reasoning_details": [{"type": "reasoning.encrypted", "data": "SEAL"}]}), LIST]),
    "claude": (
        "anthropic",
        [
            sent("content_block_start", index=9, content_block={"type": "thinking", "thinking": "", "signature": ""}),
            sent("content_block_delta", index=9, delta={"type": "signature_delta", "signature": "SEAL"}),
            LIST,
        ],
    ),
    "responses": (
        "openai",
        [*(sent(f"response.output_item.{at}", output_index=0, item=REASONING) for at in ("added", "done")), LIST],
    ),
}


def connect(app, server, protocol="openai", model="tiny"):
    app.models.save("local", server.form(protocol).model_copy(update={"model": model}))
    return app.models.get()


@pytest.fixture
def at_openai(monkeypatch):
    monkeypatch.setattr("builder.llm.providers.openai.is_openai", lambda address: True)


def paths(server):
    return [request.path.removeprefix("/v1/") for request in server.requests]


def limits(server):
    return [body.get("max_tokens") for body in server.bodies]


def test_openais_own_address_speaks_responses_and_stores_nothing(app, server, at_openai):
    server.turns = [
        says('{"n": 1}', usage=Usage(12, 7)),
        says("Half", stop="length"),
        [StreamStart(), TextDelta("Ha")],
        "Hi",
    ]
    model = connect(app, server)
    assert (ask(model, HELLO, {"type": "object"}), model.used) == ({"n": 1}, Usage(12, 7))
    assert server.bodies[0]["text"]["format"]["schema"] == {"type": "object"}
    with pytest.raises(ReplyTruncated):
        converse(model, HELLO)
    assert converse(model, HELLO).text == "Hi"
    assert (set(paths(server)), {body["store"] for body in server.bodies}) == ({"responses"}, {False})


def test_a_model_of_openais_that_only_chats_is_asked_there(app, server, at_openai):
    server.turns = [error(400, "The requested model 'tiny' is not supported with the Responses API."), "Hi"]
    assert converse(connect(app, server), HELLO).text == "Hi"
    assert paths(server) == ["responses", "chat/completions"]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Function tools with reasoning_effort are not supported here. Use /v1/responses."),
        error(404, "This model is only supported in v1/responses and not in v1/chat/completions."),
    ],
)
def test_another_address_moves_to_responses_when_it_says_so(app, server, refusal):
    server.turns = [refusal, calls(("list_files", {})), "Done"]
    connect(app, server, model="gpt-6")
    assert ran(app, AGENT).outputs["got"]["text"] == "Done"
    assert paths(server) == ["chat/completions", "responses", "responses"]


@pytest.mark.parametrize("service", SIGNED)
def test_signatures_and_reasoning_go_back_also_after_a_resume(app, server, request, service):
    protocol, signed = SIGNED[service]
    if service == "responses":
        request.getfixturevalue("at_openai")
    server.turns = [[StreamStart(), *signed, StreamEnd("tools")], [HANG], "Done"]
    connect(app, server, protocol)
    assert app.engine.execute(stopped_mid_reply(app, AGENT, server)).outputs["got"]["text"] == "Done"
    assert "SEAL" in json.dumps(server.bodies[1])
    assert server.bodies[2] == server.bodies[1]


def test_a_new_model_gets_no_other_models_reasoning_and_is_told_the_calls_that_it_would_refuse(app, server):
    server.turns = [[StreamStart(), *SIGNED["deepseek"][1], StreamEnd("tools")], [HANG]]
    connect(app, server)
    run_id = stopped_mid_reply(app, AGENT, server)
    unsigned = Http(status=400, json=[{"error": {"message": "Function call is missing a thought_signature."}}])
    server.then = lambda body: unsigned if any("tool_calls" in message for message in body["messages"]) else "Done"
    connect(app, server, model="other")
    assert app.engine.execute(run_id).outputs["got"]["text"] == "Done"
    assert "SEAL" not in json.dumps(server.bodies[2:])
    assert "list_files({})" in json.dumps(server.bodies[-1]["messages"])


def test_call_ids_may_repeat_from_turn_to_turn(app, server, protocol):
    server.turns = [calls(("list_files", {})), calls(("set_plan", {"items": []})), "Done"]
    connect(app, server, protocol)
    assert ran(app, AGENT).outputs["got"]["text"] == "Done"
    assert (len(server.bodies), json.dumps(server.bodies[2]["messages"]).count("Shown.")) == (3, 1)


@pytest.mark.filterwarnings("ignore:::pydantic_ai")
def test_openrouter_caches_the_system_prompt_and_gets_its_reasoning_back(app, server, monkeypatch):
    def routed(delta, stop=None):
        choice = {"index": 0, "delta": delta, "finish_reason": stop, "native_finish_reason": stop}
        head = {"id": "g", "created": 1, "model": "m", "provider": "Anthropic", "object": "chat.completion.chunk"}
        return f"data: {json.dumps({**head, 'choices': [choice]})}\n\n".encode()

    monkeypatch.setattr("builder.llm.providers.openai.OPENROUTER_HOST", "127.0.0.1")
    thought = {"type": "reasoning.text", "text": "Hm", "signature": "SEAL", "format": "anthropic-claude-v1", "index": 0}
    call = {"index": 0, "id": "c1", "type": "function", "function": {"name": "list_files", "arguments": "{}"}}
    first = [routed({"reasoning_details": [thought]}), routed({"tool_calls": [call]}, "tool_calls")]
    server.turns = [
        Http(raw=[b"HTTP/1.0 200 OK\r\n\r\n", *one]) for one in (first, [routed({"content": "Done"}, "stop")])
    ]
    connect(app, server, model="anthropic/claude-sonnet-4.5")
    assert ran(app, AGENT).outputs["got"]["text"] == "Done"
    system, _, turn, _ = server.bodies[1]["messages"]
    assert ("cache_control" in system["content"][0], turn["reasoning_details"][0]["signature"]) == (True, "SEAL")


def test_claude_caches_the_system_prompt_unless_a_gateway_refuses(app, server):
    server.turns = [error(400, "system.0.cache_control: Extra inputs are not permitted"), "Hi"]
    converse(connect(app, server, "anthropic"), HELLO)
    assert ["cache_control" in json.dumps(body["system"]) for body in server.bodies] == [True, False]


@pytest.mark.parametrize(
    ("refusal", "lasts"),
    [
        (error(400, "max_tokens is too large: 32000. This model supports at most 8192 completion tokens."), True),
        (error(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"), True),
        (error(400, "Invalid request."), True),
        (error(429, "Request too large for tiny on tokens per min (TPM): Limit 10000, Requested 32010."), False),
        (error(402, "This request requires more credits, or fewer max_tokens."), False),
    ],
)
def test_the_room_to_think_is_lowered_on_refusal(app, server, protocol, refusal, lasts):
    server.then = lambda body: refusal if body["max_tokens"] > 8192 else "Hi"
    assert converse(connect(app, server, protocol), HELLO).text == "Hi"
    first = limits(server)
    assert first[0] == 32_000 and first[-1] >= 8000
    converse(app.models.get(), HELLO)
    assert limits(server)[len(first) :] == (first[-1:] if lasts else first)


def test_a_small_window_leaves_the_reply_what_room_there_is(app, server, protocol):
    refusal = error(400, "This model's maximum context length is 4096 tokens. However, you requested more.")
    server.then = lambda body: refusal if body.get("max_tokens", 0) > 4000 else "Hi"
    assert converse(connect(app, server, protocol), HELLO).text == "Hi"
    assert limits(server) == {"openai": [32_000, None], "anthropic": [32_000, 16_000, 8000, 4000]}[protocol]
    server.then = refusal
    with pytest.raises(ContextTooSmall, match=r"4096 tokens.*OLLAMA_CONTEXT_LENGTH"):
        converse(app.models.get(), HELLO)


def test_openais_refusal_of_the_old_name_for_the_limit_keeps_the_limit(app, server):
    server.turns = [error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."), "Hi"]
    converse(connect(app, server), HELLO)
    assert server.bodies[1]["max_completion_tokens"] == 32_000


def test_an_agents_replies_get_less_room_as_its_budget_runs_out(app, server):
    server.turns = [*[calls(("list_files", {}), usage=Usage(500, 19_500))] * 2, "Done"]
    connect(app, server)
    assert ran(app, asking("agent", tools=["files"], max_tokens=41_000)).status == "succeeded"
    assert limits(server) == [32_000, 21_000, 8192]


def test_pings_are_not_silence(app, server, protocol):
    def slowly():
        yield StreamStart()
        for _ in range(8):
            time.sleep(0.1)
            yield b": still here\n\n" if protocol == "openai" else sent("ping")
        yield from says("Hi")[1:]

    server.turns = [slowly()]
    model = connect(app, server, protocol)
    model.provider = replace(model.provider, timeout=0.6)
    assert (converse(model, HELLO).text, len(server.bodies)) == ("Hi", 1)


def test_a_tag_in_an_answer_stays_in_it(app, server):
    server.turns = ["Write <think> and </think> around it."]
    assert converse(connect(app, server), HELLO).text == "Write <think> and </think> around it."


@pytest.mark.filterwarnings("ignore:::pydantic_ai")
@pytest.mark.parametrize(
    ("usages", "used"),
    [
        ([{"prompt_tokens": 9, "completion_tokens": n} for n in (1, 2)], Usage(9, 2)),
        ([{"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 90}}], Usage(99, 2)),
    ],
)
def test_tokens_are_counted_as_gateways_report_them(app, server, usages, used):
    server.turns = [[StreamStart(), chunk({"content": "Hi"}, "eos"), *(chunk(usage=usage) for usage in usages)]]
    assert connect(app, server).reply(HELLO).usage == used


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("model_length", "cut off"),
        ("MAX_TOKENS", "cut off"),
        ("RECITATION", "declined"),
        ("content_filter: PROHIBITED_CONTENT", "declined"),
        ("insufficient_system_resource", "part of the way through"),
        ("function_call_filter: MALFORMED_FUNCTION_CALL", "part of the way through"),
    ],
)
def test_half_a_reply_is_no_answer_in_any_services_words(app, server, reason, cause):
    server.then = [StreamStart(), chunk({"content": "Half"}, reason)]
    connect(app, server)
    with pytest.raises(Unavailable, match=cause):
        converse(Model(app.models.get().provider, tries=1), HELLO)


def test_reasoning_goes_back_joined_and_even_if_empty(app, server):
    pieces = [{"text": "H"}, {"text": "m"}, {"text": "", "signature": "SEAL"}]
    thoughts = [chunk({"reasoning_details": [{"type": "reasoning.text", "index": 0, **piece}]}) for piece in pieces]
    server.turns = [[StreamStart(), chunk({"reasoning_content": ""}), *thoughts, LIST, StreamEnd("tools")], "Done"]
    connect(app, server)
    ran(app, AGENT)
    turn = server.bodies[1]["messages"][-2]
    assert turn["reasoning_details"] == [{"type": "reasoning.text", "index": 0, "text": "Hm", "signature": "SEAL"}]
    assert turn["reasoning_content"] == ""


def test_calls_with_neither_index_nor_id_are_told_apart_by_their_names(app, server):
    pieces = [call_piece("", name, "{}", None) for name in ("one", "two")]
    server.turns = [[StreamStart(), *pieces, StreamEnd("tools")]]
    assert [call.name for call in connect(app, server).reply(HELLO).message.calls] == ["one", "two"]


def test_a_model_with_no_system_role_is_told_in_the_first_message(app, server):
    server.turns = [error(400, "Developer instruction is not enabled for models/tiny"), "Hi"]
    assert converse(connect(app, server), HELLO).text == "Hi"
    assert server.bodies[1]["messages"] == [{"role": "user", "content": "Be brief.\n\nHello"}]


@pytest.mark.parametrize("refusals", [[], [error(400, "Your organization must be verified to stream this model.")]])
def test_an_endpoint_that_does_not_stream_is_asked_for_a_whole_reply(app, server, refusals):
    choice = {"index": 0, "message": {"role": "assistant", "content": "Hi"}, "finish_reason": "stop"}
    server.turns = list(refusals)
    server.then = Http(json={"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]})
    assert converse(connect(app, server), HELLO).text == "Hi"
    assert [body["stream"] for body in server.bodies] == [True, False]


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        (error(400, "API key not valid. Please pass a valid API key."), "needs a key"),
        (error(400, "Model Not Exist"), "was not found"),
        (Http(json={"error": "Unexpected endpoint or method. Returning 200 anyway"}), "Check the address"),
        (error(403, "Country, region, or territory not supported"), "refused the request"),
        (error(200, "Top up first", code=402), "out of credit.*Top up"),
        ([StreamStart(), b'data: {"error": {"code": 404, "message": "Gone"}}\n\n'], "was not found"),
    ],
)
def test_a_failure_is_named_by_what_it_says_and_not_only_by_its_status(app, server, turn, cause):
    server.then = turn
    with pytest.raises(Unavailable, match=cause):
        converse(connect(app, server), HELLO)
    assert len(server.bodies) == 1


def test_a_reply_that_fills_claudes_window_is_cut(app, server):
    ending = sent("message_delta", delta={"stop_reason": "model_context_window_exceeded"}, usage={"output_tokens": 1})
    server.turns = [[StreamStart(), TextDelta("Half"), ending]]
    assert connect(app, server, "anthropic").reply(HELLO).truncated


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "registry.ollama.ai/library/tiny does not support tools"),
        error(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        error(500, "tools param requires --jinja flag"),
        error(404, "No endpoints found that support tool use."),
        error(400, "Function calling is not enabled for models/tiny"),
        error(400, "Unsupported parameter: 'tools'"),
    ],
)
def test_an_agent_says_that_its_model_takes_no_tools(app, server, refusal):
    server.then = refusal
    connect(app, server)
    assert "The model tiny cannot use tools" in ran(app, AGENT).fault.message
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("turns", "said"),
    [
        ([calls(("get_code", {})), "4721"], "It uses tools."),
        ([error(400, "tiny does not support tools")], "cannot use tools"),
        (["No."], "did not call a tool"),
        ([calls(("get_code", {})), error(503)], "failed the tool call"),
    ],
)
def test_the_connection_test_makes_a_tool_round_trip(app, server, turns, said):
    server.turns = ["OK", says("OK", usage=Usage(8000)), *turns]
    result = app.models.test(ModelTrial(form=server.form()))
    assert result.ok and said in result.message


def test_pictures_are_sent(app, server, protocol):
    server.turns = ["A cat"]
    converse(connect(app, server, protocol), LOOK)
    text, picture = server.bodies[0]["messages"][0]["content"]
    assert text["text"] == "What is it?" and "iVBORw==" in json.dumps(picture) and "image/png" in json.dumps(picture)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Invalid content type. image_url is only supported by certain models."),
        error(400, "this model does not support image input"),
        error(500, "this model is missing data required for image input"),
        error(500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"),
        error(500, 'Failed to parse messages: Unsupported content part type: "image_url"'),
        error(400, "Failed to deserialize the JSON body: messages[0]: unknown variant `image_url`, expected `text`"),
        error(400, "tiny is not a multimodal model"),
        error(404, "No endpoints found that support image input"),
    ],
)
def test_a_model_that_cannot_see_says_so_and_is_not_asked_without_the_pictures(app, server, refusal):
    server.then = refusal
    with pytest.raises(Unavailable, match=r"tiny cannot see pictures. Choose a model that can"):
        converse(connect(app, server), LOOK)
    assert len(server.bodies) == 1


def test_a_damaged_picture_is_not_blamed_on_the_model(app, server):
    server.then = error(400, "You uploaded an unsupported image. Please make sure your image is valid.")
    with pytest.raises(Unavailable, match=r"refused the request.*unsupported image"):
        converse(connect(app, server), LOOK)
    assert all("iVBORw==" in json.dumps(body) for body in server.bodies)


def test_pictures_that_fill_the_window_are_told_from_ones_that_fit(app, server):
    server.turns = [says("A cat", usage=Usage(read)) for read in (3000, 4096, 4101, 4096, 4096)]
    model = connect(app, server)
    assert [converse(model, LOOK).text, converse(model, LOOK).text] == ["A cat", "A cat"]
    with pytest.raises(ContextTooSmall, match="read only 4,096 tokens"):
        converse(model, LOOK)


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (error(400, "Your credit balance is too low to access the Anthropic API."), "out of credit"),
        (error(402, "Insufficient Balance"), "out of credit"),
        (error(429, "Your team has used all available credits."), "out of credit"),
        (
            error(429, "You exceeded your current quota, check your billing details. Please retry in 90.5s."),
            "wait of 91",
        ),
        (error(429, "Rate limit reached. Upgrade at /settings/billing", {"Retry-After": 99}), "wait of 99"),
        (error(403, "Slow down.", {"Retry-After": 99}), "too many requests"),
    ],
)
def test_a_rate_limit_is_told_from_a_lack_of_credit(app, server, protocol, refusal, cause):
    server.then = refusal
    with pytest.raises(Unavailable, match=cause):
        converse(connect(app, server, protocol), HELLO)
    assert len(server.bodies) == 1


def test_embeddings_are_retried(app, server):
    replies = [error(429, headers={"Retry-After": 0}), {"json": {"data": [{"index": 0, "embedding": [1, 0]}]}}]
    server.routes["POST /v1/embeddings"] = lambda request: replies.pop(0)
    connect(app, server)
    assert app.models.embed("small", ["Hello"]) == [[1, 0]]


def test_only_a_model_on_another_machine_is_asked_through_the_proxy(app, server, monkeypatch):
    with ModelServer() as proxy:
        proxy.routes["*"] = error(418, "From the proxy")
        for name, value in {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}.items():
            monkeypatch.setenv(name, value)
        server.turns = ["Hi"]
        assert converse(connect(app, server), HELLO).text == "Hi"
        app.models.save("local", ModelForm(protocol="openai", base_url="http://far.invalid/v1", model="tiny"))
        with pytest.raises(Unavailable, match="From the proxy"):
            converse(app.models.get(), HELLO)


def test_a_stop_leaves_no_thread(app, server, protocol):
    server.turns, stopped, before = [[StreamStart(), TextDelta("Half"), HANG]], threading.Event(), threading.enumerate()
    started = []

    def stop(event):
        started.extend(thread for thread in threading.enumerate() if thread.name == "model" and thread not in before)
        if isinstance(event, TextDelta):
            stopped.set()

    with pytest.raises(Stopped):
        connect(app, server, protocol).reply(HELLO, ProgressMonitor(stopped=stopped), stop)
    started[0].join(10)
    assert server.hung_up.wait(10) and not started[0].is_alive()


WATCHED = """
import sys
from builder.llm.interface import ModelRequest, user
from builder.llm.model import Model
from builder.llm.providers.sdk import SdkProvider
from builder.resources.redaction import Redactor
from contract.models import Endpoint

def watch(event, arguments):
    if event == "socket.getaddrinfo" or event == "socket.connect":
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        print(host)
        assert host == "127.0.0.1"

sys.addaudithook(watch)
for protocol, path, model in ("openai", "/v1", "gpt-5"), ("anthropic", "", "claude-opus-4-7"):
    endpoint = Endpoint(protocol=protocol, base_url=sys.argv[1] + path, model=model)
    request = ModelRequest(messages=[user("Hi")], temperature=0)
    Model(SdkProvider(endpoint, lambda: None, set(), Redactor, 9)).reply(request)
"""


def test_the_libraries_reach_only_the_endpoint_and_print_nothing(server):
    server.then = "Hi"
    done = subprocess.run([sys.executable, "-c", WATCHED, server.url], capture_output=True, text=True)
    assert (set(done.stdout.split()), done.stderr) == ({"127.0.0.1"}, "")
