import io
import wave
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.engine.steps.media import SILENCE
from builder.files.formats import media_type
from builder.llm.media import split_text
from builder.progress import ProgressMonitor
from builder.resources.recommendations import recommend
from contract.errors import Stopped
from contract.files import file_bytes, file_value
from contract.models import ModelForm
from tests.support.flows import flow, for_each, output, step
from tests.support.media import picture, wav
from tests.support.thinking import ran, report_on
from tests.support.web_service import WebService

KEY = "sk-a-key-of-some-length"
HEAR, SPEAK, DRAW = (f"POST /v1/{path}" for path in ("audio/transcriptions", "audio/speech", "images/generations"))
SETTINGS = {"transcribe": {"file": file_value("memo", wav())}, "speech": {"text": "Hi"}, "picture": {"prompt": "A cat"}}
DRAWN = {"json": {"data": [{"b64_json": picture()["$base64"]}]}}


def making(kind, examples=({},), **fields):
    made = step(kind, "make", **SETTINGS[kind] | fields)
    return flow(made, output(got="{{ make.text }}" if kind == "transcribe" else "{{ make.file }}"), examples=examples)


def save(app, address, name="main", model="chat", protocol="openai"):
    app.models.save(name, ModelForm(protocol=protocol, base_url=address, model=model, key=KEY))


def refusal(status, message, **more):
    return {"status": status, "json": {"error": {"message": message}}, **more}


@pytest.fixture
def endpoint(app):
    with WebService({HEAR: {"json": {"text": f" Hello {KEY}"}}, SPEAK: {"body": SILENCE}, DRAW: DRAWN}) as service:
        save(app, f"{service.url}/v1")
        yield service


@pytest.mark.parametrize(("model", "field"), [("", "language"), ("gpt-transcribe", "languages[]")])
def test_a_recording_is_sent_under_its_true_ending_and_no_key_comes_back(app, endpoint, model, field):
    said = ran(app, making("transcribe", language="pt-BR", model_id=model)).outputs["got"]
    assert said.startswith("Hello") and KEY not in said
    (sent,) = endpoint.requests
    for part in (wav(), b'filename="recording.wav"', f'name="{field}"\r\n\r\npt\r\n'.encode()):
        assert part in sent.body


def test_several_recordings_are_written_down_under_their_names(app, endpoint):
    said = ran(app, making("transcribe", file=[file_value(name, wav()) for name in ("a.wav", "b.wav")])).outputs["got"]
    assert said.startswith("# a.wav\n\nHello") and "\n\n# b.wav\n\nHello" in said


def test_what_is_no_recording_is_not_sent(app, endpoint):
    faults = [ran(app, making("transcribe", file=file)).fault for file in (picture("a.mp3"), file_value("a.mp3", b"x"))]
    assert ([fault.message for fault in faults], endpoint.requests) == (["a.mp3 is not audio or video."] * 2, [])


def test_a_long_text_is_spoken_whole_even_by_an_endpoint_that_takes_less(app, endpoint):
    def speak(request):  # its sound is the text itself
        text = request.json["input"]
        return refusal(400, "Input is too long") if len(text) > 1500 else {"body": wav(text.encode("utf-16-le"))}

    endpoint.routes[SPEAK] = speak
    text = " ".join(f"Sentence {n} is here." for n in range(400)) + "很长的句子。" * 400
    file = ran(app, making("speech", text=text, voice="nova", file_name="news.mp3")).outputs["got"]
    with wave.open(io.BytesIO(file_bytes(file))) as sound:
        assert sound.readframes(sound.getnframes()).decode("utf-16-le").split() == text.split()
    assert file["name"] == "news.wav"
    assert {(one.json["voice"], one.json["input"].strip()[-1] in ".。") for one in endpoint.requests} == {
        ("nova", True)
    }


def test_joined_mp3_keeps_no_tag_or_length_of_one_part(app, endpoint):
    header = b"\xff\xfb\x18\xc0" + bytes(17) + b"Info"
    endpoint.routes[SPEAK] = {"body": b"ID3\4\0\0\0\0\1\0" + bytes(128) + header.ljust(144, b"\0") + SILENCE}
    assert file_bytes(ran(app, making("speech", text="word " * 1000)).outputs["got"]) == (SILENCE[:144] + SILENCE) * 2


@given(st.text("ab .\n。字😀", max_size=80), st.integers(4, 30))
def test_splitting_loses_only_white_space(text, room):
    parts = list(split_text(text, room))
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(0 < len(part.encode()) <= room for part in parts)


def test_pictures_are_drawn_after_a_wait_and_named_apart(app, endpoint):
    replies = iter([refusal(429, "Slow down", headers={"Retry-After": "0"})])
    endpoint.routes[DRAW] = lambda _: next(replies, DRAWN)
    draw = step("picture", "cat", prompt="A cat", size="1024 × 1536")
    run = ran(app, flow(for_each("each", [1, 2], draw, collect="{{ cat.file }}"), output(all="{{ each.results }}")))
    assert run.outputs["all"] == [picture() | {"name": f"cat-{n}.png"} for n in (1, 2)]
    assert endpoint.requests[0].json == {"model": "gpt-image-2.6-flare", "prompt": "A cat", "size": "1024x1536"}


def test_a_pictures_address_gets_no_key_and_passes_the_guard(app, endpoint):
    endpoint.routes |= {
        "GET /a": {"body": file_bytes(picture())},
        DRAW: {"json": {"data": [{"url": f"{endpoint.url}/a"}]}},
    }
    assert file_bytes(ran(app, making("picture")).outputs["got"]) == file_bytes(picture())
    assert [one.headers["Authorization"] for one in endpoint.requests] == [f"Bearer {KEY}", None]
    endpoint.routes[DRAW] = {"json": {"data": [{"url": f"http://localhost:{endpoint.port}/a"}]}}
    assert (ran(app, making("picture")).fault.code, len(endpoint.requests)) == ("refused_host", 3)


@pytest.mark.parametrize(
    ("kind", "reply", "words"),
    [
        ("picture", refusal(400, f"Rejected by the safety system, {KEY}"), "Rejected by the safety system"),
        ("picture", {"json": {"data": []}}, "sent no picture"),
        ("picture", {"json": {"data": [{"b64_json": "SGVsbG8="}]}}, "not a picture"),
        ("picture", refusal(405, ""), "Save a model of a service that can"),
        ("speech", {"json": {"error": "oops"}}, "not audio"),
        ("speech", refusal(400, "No such voice"), "No such voice"),
        ("transcribe", refusal(404, ""), "name it in the step's `model_id`"),
        ("transcribe", {"json": {"error": "oops"}}, "did not answer in the openai protocol"),
    ],
)
def test_a_failure_says_why_and_is_not_paid_for_twice(app, endpoint, kind, reply, words):
    endpoint.routes = {"*": reply}
    message = ran(app, making(kind)).fault.message
    assert (words in message, KEY in message, len(endpoint.requests)) == (True, False, 1), message


def test_stop_does_not_wait_for_the_endpoint(app, endpoint):
    monitor, released = ProgressMonitor(), Event()
    endpoint.routes[DRAW] = lambda _: (monitor.stopped.set(), released.wait(30), DRAWN)[-1]
    with ThreadPoolExecutor(1) as pool, pytest.raises(Stopped):
        try:
            pool.submit(ran, app, making("picture"), monitor).result(20)
        finally:
            released.set()


def test_a_saved_model_lends_its_name_only_if_it_is_meant_for_the_job(app, endpoint):
    save(app, f"{endpoint.url}/v1", "voice", "kokoro")
    for fields in ({}, {"model": "voice"}, {"model": "voice", "model_id": "other"}):
        ran(app, making("speech", **fields))
    assert [one.json["model"] for one in endpoint.requests] == ["tts-1", "kokoro", "other"]


@pytest.mark.parametrize(
    ("protocol", "address"), [("anthropic", "http://models.invalid"), ("openai", "http://models.invalid:11434/v1")]
)
def test_a_service_that_cannot_do_it_is_a_need(app, protocol, address):
    save(app, address, protocol=protocol)
    (need,) = app.inventory.needs(making("speech"))
    assert (need.kind, "has to make speech" in need.reason) == ("service", True)
    assert need.reason == ran(app, making("speech")).fault.message
    save(app, "http://other.invalid/v1", "other")
    assert [(one.name, one.state) for one in recommend(app.inventory, making("speech"))] == [
        ("other", "ready"),
        ("main", "needs_setup"),
    ]
    assert app.inventory.needs(making("speech", model="other")) == []


@pytest.mark.parametrize(("kind", "type"), [("speech", "audio/mpeg"), ("picture", "image/png")])
def test_a_test_makes_a_labelled_stand_in_unless_it_is_pinned_or_really_writes(app, endpoint, kind, type):
    report = report_on(app, making(kind))
    file = report.results[0].actual["got"]
    assert (report.verdict, report.simulated, endpoint.requests) == ("unknown", ["make"], [])
    assert (file["name"].startswith("simulated-make."), media_type(file_bytes(file))) == (True, type)
    pinned = making(kind, [{"replies": {"make": file}, "expect": {"got": {"$present": True}}}])
    assert (report_on(app, pinned).verdict, endpoint.requests) == ("passed", [])
    assert (report_on(app, making(kind), real_writes=True).simulated, len(endpoint.requests)) == ([], 1)


def test_a_test_transcribes_unless_it_is_pinned(app, endpoint):
    examples = [{"expect": {"got": {"$contains": "Hello"}}}, {"replies": {"make": "Hi"}, "expect": {"got": "Hi"}}]
    assert (report_on(app, making("transcribe", examples)).verdict, len(endpoint.requests)) == ("passed", 1)


@pytest.mark.parametrize(("text", "code"), [(" ", "bad_input"), ("a" * 100_001, "limit")], ids=["empty", "long"])
def test_even_a_test_refuses_a_text_that_cannot_be_spoken(app, text, code):
    assert report_on(app, making("speech", text=text)).results[0].fault.code == code
