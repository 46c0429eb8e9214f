"""Through the real SDKs, against a loopback server."""

import json
import socket
import ssl
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
import trustme

from builder.llm.interface import (
    ContextTooSmall,
    ModelRequest,
    StreamEnd,
    StreamStart,
    TextDelta,
    Usage,
    user,
)
from builder.llm.loop import ReplyTruncated, converse
from builder.llm.model import Model
from builder.llm.scripted import HANG, calls, says
from builder.llm.structured import ask
from builder.llm.tools import Tool
from builder.progress import ProgressMonitor
from contract.errors import Stopped, Unavailable
from contract.models import ModelForm
from tests.support.model_server import HEAD, Http, ModelServer, call_piece, error

HELLO = ModelRequest(system="Be brief.", messages=[user("Hello")], temperature=0)
KEY = "sk-test-0123456789abcdef"


def connect(app, form, **options):
    app.models.save("local", form)
    return Model(app.models.get().provider, "tiny", redactor=app.secrets.redactor, **{"backoff": 0, **options})


@pytest.fixture
def model(app, server, protocol):
    return connect(app, server.form(protocol))


def rejecting(*fields, status=400):
    def answer(body):
        named = [field for field in fields if field in body]
        return error(status, f"Unsupported parameter: '{named[0]}'") if named else "{}"

    return answer


def test_text_streams_in_pieces_with_its_token_use(model, server):
    server.turns = [says("Grüße aus 東京, and more", usage=Usage(12, 7))]
    pieces = []
    talk = converse(model, HELLO, listen=lambda event: isinstance(event, TextDelta) and pieces.append(event.text))
    assert len(pieces) > 1
    assert talk.text == "".join(pieces) == "Grüße aus 東京, and more"
    assert model.used == Usage(12, 7)
    assert "Be brief." in json.dumps(server.bodies[0])
    assert server.bodies[0]["messages"][-1]["content"] in ("Hello", [{"type": "text", "text": "Hello"}])


def test_tool_calls_make_the_round_trip(model, server, protocol):
    server.turns = [calls(("double", {"n": 2}), ("double", '{"n": ')), "Four."]
    double = Tool("double", "Doubles.", {"type": "object"}, lambda arguments: arguments["n"] * 2)
    assert converse(model, HELLO, tools=[double]).text == "Four."
    messages, sent = server.bodies[1]["messages"], [{"n": 2}, {"INVALID_JSON": '{"n": '}]
    if protocol == "openai":
        assert [json.loads(call["function"]["arguments"]) for call in messages[2]["tool_calls"]] == sent
        assert messages[3] == {"role": "tool", "content": "4", "tool_call_id": "call_0"}
        assert server.bodies[0]["tools"][0]["function"]["name"] == "double"
    else:
        assert [block["input"] for block in messages[1]["content"]] == sent
        results = [(block["tool_use_id"], block["is_error"]) for block in messages[2]["content"]]
        assert results == [("call_0", False), ("call_1", True)]


def test_calls_that_share_an_index_are_told_apart_by_their_ids(app, server):
    pieces = [call_piece("a", "one", "{"), call_piece("a", "one", "}"), call_piece("b", "two", "{}")]
    server.turns = [[StreamStart(), *pieces, StreamEnd()]]
    made = connect(app, server.form()).reply(HELLO).message.calls
    assert [(call.name, call.arguments) for call in made] == [("one", "{}"), ("two", "{}")]


def test_a_reply_cut_by_the_token_limit_is_not_used(model, server):
    server.turns = [says("The total is 12", stop="length")]
    with pytest.raises(ReplyTruncated):
        converse(model, HELLO)


def test_a_refusal_is_not_an_answer(model, server):
    server.turns = [says("", stop="refused")]
    with pytest.raises(Unavailable, match="declined"):
        converse(model, HELLO)


def test_no_key_is_needed_and_the_environments_is_not_borrowed(model, server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, KEY)
    server.turns = ["Hi"]
    assert converse(model, HELLO).text == "Hi"
    assert KEY not in str(server.requests[0].headers)
    assert "Authorization" not in server.requests[0].headers


@pytest.mark.parametrize(
    "fields",
    [
        ["response_format"],
        ["temperature"],
        ["stream_options"],
        ["max_tokens"],
        ["max_tokens", "max_completion_tokens", "temperature", "stream_options", "response_format"],
    ],
)
def test_an_endpoint_that_rejects_a_field_still_works_and_is_remembered(app, server, fields):
    server.then = rejecting(*fields)
    assert ask(connect(app, server.form()), HELLO, {"type": "object"}) == {}
    assert ask(app.models.get(), HELLO, {"type": "object"}) == {}
    assert len(server.bodies) == len(fields) + 2
    kept = {"response_format", "temperature", "stream_options"} - set(fields)
    assert kept <= server.bodies[-1].keys()
    assert ("max_completion_tokens" in server.bodies[-1]) == (fields == ["max_tokens"])


def test_anthropic_goes_without_a_temperature_and_lowers_its_token_limit(app, server):
    server.turns = [error(400, "temperature is deprecated"), error(400, "max_tokens: 32000 > 16384"), "Hi"]
    assert converse(connect(app, server.form("anthropic")), HELLO).text == "Hi"
    assert [(body.get("temperature"), body["max_tokens"]) for body in server.bodies] == [
        (0, 32000),
        (None, 32000),
        (None, 16000),
    ]


def test_a_refusal_that_names_no_field_is_tried_with_none(app, server):
    server.then = lambda body: error(422, "Bad request") if "stream_options" in body else "Hi"
    assert converse(connect(app, server.form()), HELLO).text == "Hi"


def test_a_refusal_that_no_field_caused_teaches_nothing(model, server):
    server.then = error(400, "The prompt was flagged.")
    with pytest.raises(Unavailable, match=r"refused the request.*flagged"):
        converse(model, HELLO)
    server.then = "Hi"
    converse(model, HELLO)
    assert server.bodies[-1] == server.bodies[0]


def test_a_token_limit_too_large_for_one_prompt_is_kept_for_the_next(app, server):
    server.turns = [error(400, "The maximum context length is 8192; you requested 14192"), "a", "b"]
    model = connect(app, server.form())
    assert [converse(model, HELLO).text, converse(model, HELLO).text] == ["a", "b"]
    assert "max_tokens" in server.bodies[-1]


CHUNKED_AND_CUT = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\nff\r\n: "
PASSING = {
    "too many requests": error(429),
    "own side .HTTP 500": error(500),
    "own side .HTTP 529": error(529),
    "own side. It said: Overloaded": [StreamStart(), b'event: error\ndata: {"error": {"message": "Overloaded"}}\n\n'],
    "broke off": [StreamStart(), TextDelta("Half")],
    "broke off before the": Http(raw=[HEAD]),
    "broke off before": Http(raw=[CHUNKED_AND_CUT]),
    "broke off before the end": Http(raw=[]),
}


@pytest.mark.parametrize("cause", PASSING)
def test_a_passing_failure_is_retried_and_then_named(model, server, cause):
    server.turns, server.then = [PASSING[cause], "Whole"], PASSING[cause]
    assert converse(model, HELLO).text == "Whole"
    with pytest.raises(Unavailable, match=f"The model tiny .*{cause}.*Tried 3 times"):
        converse(model, HELLO)
    assert len(server.bodies) == 2 + 3


@pytest.mark.parametrize("stall", [[HANG], [StreamStart(), TextDelta("Half"), HANG]])
def test_silence_times_out(app, server, protocol, stall):
    server.then = stall
    model = connect(app, server.form(protocol), tries=2)
    model.provider = replace(model.provider, timeout=0.2)
    with pytest.raises(Unavailable, match=r"sent nothing for 0.2 seconds.*SAYFLOW_MODEL_TIMEOUT.*Tried 2 times"):
        converse(model, HELLO)


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        (error(401), "needs a key"),
        (error(404, "no such model"), "not found at http.*no such model"),
        (error(429, code="insufficient_quota"), "out of credit"),
        (error(429, headers={"Retry-After": 3600}), "a wait of 3600 seconds"),
        (Http(text="<html>", headers={"Content-Type": "text/html"}), "did not answer in the .* protocol"),
        ([StreamStart(), b"event: message_delta\ndata: nonsense\n\n"], "did not answer in the .* protocol"),
    ],
)
def test_a_lasting_failure_is_named_at_once(model, server, turn, cause):
    server.then = turn
    with pytest.raises(Unavailable, match=cause):
        converse(model, HELLO)
    assert len(server.bodies) == 1


def test_a_prompt_past_the_context_window_is_named(model, server):
    server.then = error(400, "prompt is too long: 9000 tokens > 4096 maximum")
    with pytest.raises(ContextTooSmall, match=r"too small a context window.*9000"):
        converse(model, HELLO)


def test_an_endpoint_that_is_not_running_is_named(app, protocol):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(Unavailable, match=f"cannot be reached at {address}"):
            converse(connect(app, ModelForm(protocol=protocol, base_url=address, model="tiny")), HELLO)


def test_a_key_does_not_follow_a_redirect(app, server, protocol):
    with ModelServer("Hi") as other:
        server.then = Http(status=307, headers={"Location": f"{other.url}/v1/messages"})
        with pytest.raises(Unavailable, match="has moved"):
            converse(connect(app, server.form(protocol, KEY)), HELLO)
        assert other.requests == []


def test_a_key_that_an_error_repeats_is_hidden(app, server, protocol):
    server.then = error(401, "x" * 285 + KEY)
    with pytest.raises(Unavailable, match="did not accept the key") as raised:
        converse(connect(app, server.form(protocol, KEY)), HELLO)
    assert KEY in str(server.requests[0].headers)
    assert KEY[:8] not in str(raised.value)


@pytest.mark.parametrize("stall", [[HANG], [StreamStart(), TextDelta("Half"), HANG]])
def test_stop_hangs_up_before_the_first_byte_and_mid_stream(model, server, stop_when, stall):
    server.turns = [stall]
    with pytest.raises(Stopped):
        converse(model, HELLO, monitor=stop_when(server.hanging))
    assert server.hung_up.wait(10)


def test_stop_hangs_up_over_tls_too(app, stop_when, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with ModelServer([HANG], tls=tls) as server:
        with pytest.raises(Stopped):
            converse(connect(app, server.form()), HELLO, monitor=stop_when(server.hanging))
        assert server.hung_up.wait(10)


def test_stop_ends_the_wait_between_tries(model, server):
    server.then, stopped = error(429, headers={"Retry-After": 59}), threading.Event()
    with pytest.raises(Stopped):
        converse(model, HELLO, monitor=ProgressMonitor(progress=lambda text: stopped.set(), stopped=stopped))
    assert len(server.bodies) == 1


def test_slow_libraries_wait_for_first_use():
    slow = {"openai", "anthropic", "pydantic_ai", "httpx2", "jsonschema", "cryptography"}
    code = f"import sys, builder.app; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
