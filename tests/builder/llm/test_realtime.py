"""Speech through the Realtime API, with the real SDK, against a loopback WebSocket server."""

import base64
import json
import threading
from contextlib import contextmanager, suppress
from functools import partial
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from builder.files.formats import media_type
from builder.llm.media import MediaModel
from builder.llm.model import NO_MONITOR, Model
from builder.progress import ProgressMonitor
from contract.errors import Stopped, Unavailable
from contract.models import ModelForm
from contract.workflow.media_steps import SpeechStep
from tests.support.systems import certificate

KEY, TEXT = "sk-a-key-of-some-length", "Is 3.5 more than 2? 你好。"
SECOND = {"type": "response.output_audio.delta", "delta": base64.b64encode(bytes(48_000)).decode()}


def done(status="completed", **details):
    return {"type": "response.done", "response": {"status": status, "status_details": details or None}}


def reads(text):
    return [SECOND, {"type": "response.output_audio_transcript.done", "transcript": text}, done()]


def failure(type, code, message):
    return {"type": "error", "error": {"type": type, "code": code, "message": message}}


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("builder.llm.registry.Model", partial(Model, backoff=0))


@contextmanager
def realtime(app, answer=reads, key=KEY, **options):
    """`answer` gets the text and gives the events, among which None waits for the client to hang up."""
    seen = SimpleNamespace(requests=[], texts=[], hung_up=threading.Event())

    def handle(line):
        line.send(json.dumps({"type": "session.created", "session": {}}))
        seen.requests.append(line.request)
        seen.texts.append(json.loads(line.recv())["response"]["input"][0]["content"][0]["text"])
        with suppress(ConnectionClosed):
            for event in answer(seen.texts[-1]):
                line.send(json.dumps(event)) if event else line.recv()
        seen.hung_up.set()

    with serve(handle, "127.0.0.1", 0, **options) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http{'s' if 'ssl' in options else ''}://127.0.0.1:{server.socket.getsockname()[1]}/v1"
        app.models.save("main", ModelForm(protocol="openai", base_url=address, model="gpt-realtime", key=key))
        yield seen


def speaker(app, monitor=NO_MONITOR, **fields):
    return MediaModel(app.models, SpeechStep(id="say", text="-", **fields), "speech", monitor)


def test_a_long_text_is_read_in_parts_into_one_mp3(app):
    text = " ".join([TEXT] * 60)
    with realtime(app, lambda text: reads(text.upper().replace("?", "!"))) as seen:
        sound = speaker(app).speak(text, "")
    assert (len(seen.texts), " ".join(seen.texts).split()) == (2, text.split())
    assert (media_type(sound), round(len(sound) / 8000)) == ("audio/mpeg", 2)
    request = seen.requests[0]
    assert (request.path, request.headers["Authorization"]) == ("/v1/realtime?model=gpt-realtime", f"Bearer {KEY}")


@pytest.mark.parametrize("address", ["https://api.openai.com/v1", "https://eu.api.openai.com/v1"])
def test_openais_own_address_gets_a_realtime_model(app, address):
    app.models.save("main", ModelForm(protocol="openai", base_url=address, model="gpt-6"))
    assert {speaker(app, model_id=name).name for name in ("", "tts-1", "gpt-4o-mini-tts")} == {"gpt-realtime-2.1-mini"}


@pytest.mark.parametrize(
    ("events", "cause", "tries"),
    [
        (reads("Yes, it is."), "said “yes it is” where the text has “is 3.5 more", 3),
        (reads(f"Sure: {TEXT}"), "was not used", 3),
        (reads(TEXT.replace("3.5", "35")), "was not used", 3),
        (reads(TEXT[:-3]), "was not used", 3),
        ([SECOND], "broke off", 3),
        ([SECOND, done("incomplete", reason="content_filter")], "did not finish.*content_filter", 1),
        ([done("failed", error={"type": "server_error", "message": "Oops"})], "own side.*Oops", 3),
        ([done("failed", error={"code": "insufficient_quota"})], "out of credit", 1),
        ([failure("invalid_request_error", "invalid_value", "No voice nova")], "refused.*No voice nova", 1),
        ([failure("invalid_request_error", "invalid_api_key", KEY)], "did not accept the key", 1),
    ],
)
def test_other_words_or_part_of_them_are_a_failure(app, events, cause, tries):
    with realtime(app, lambda _: events) as seen, pytest.raises(Unavailable, match=cause) as raised:
        speaker(app).speak(TEXT, "")
    assert (len(seen.texts), KEY in str(raised.value)) == (tries, False)


@pytest.mark.parametrize(("status", "cause"), [(401, "the key.*Go away"), (404, "not offered"), (429, "Tried 3")])
def test_a_refused_connection_says_why(app, status, cause):
    with (
        realtime(app, process_request=lambda line, _: line.respond(status, "Go away")),
        pytest.raises(Unavailable, match=cause),
    ):
        speaker(app).speak(TEXT, "")


def test_silence_ends_a_request(app, monkeypatch):
    monkeypatch.setattr(app.models, "_settings", app.settings.model_copy(update={"model_timeout": 0.2}))
    with realtime(app, lambda _: [None]), pytest.raises(Unavailable, match=r"sent nothing for 0\.2 seconds"):
        speaker(app).speak(TEXT, "")


def test_a_stop_hangs_up(app):
    monitor = ProgressMonitor()
    with realtime(app, lambda _: [SECOND, monitor.stopped.set()]) as seen:
        with pytest.raises(Stopped):
            speaker(app, monitor).speak(TEXT, "")
        assert seen.hung_up.wait(10)


def test_it_has_the_trust_proxy_and_headers_of_other_requests(app, tmp_path, monkeypatch):
    with realtime(app, ssl=certificate(tmp_path, host="127.0.0.1")), pytest.raises(Unavailable, match="certificate"):
        speaker(app).speak(TEXT, "")
    others = {"OPENAI_ORG_ID": "private", "OPENAI_CUSTOM_HEADERS": "X-Key: private\nAuthorization: private"}
    for name, value in (others | {"https_proxy": "http://proxy.invalid", "no_proxy": "", "NO_PROXY": ""}).items():
        monkeypatch.setenv(name, value)
    with realtime(app, key="", ssl=certificate(tmp_path, monkeypatch, "127.0.0.1")) as seen:
        speaker(app).speak(TEXT, "")
    assert "private" not in str(seen.requests[0].headers) and "Authorization" not in seen.requests[0].headers
