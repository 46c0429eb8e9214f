import json
import threading
from contextlib import suppress
from socket import SHUT_RDWR, create_connection

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from builder.app import App
from builder.server import socket_monitor
from contract import limits
from tests.support.chat import Chat, big_orders, retitle
from tests.support.server import PATIENCE, SEND_GOAL, TOKEN, account, receive, stored
from tests.support.web_service import WebService


def answered(frame):
    return frame["kind"] in ("accepted", "refused")


def rests_in(state):
    return lambda frame: frame["kind"] == "state" and frame["session"]["state"] == state


def test_reconnecting_after_every_frame_of_a_live_turn_misses_and_doubles_nothing(talk, doubler):
    talk.act({"kind": "open_workflow", "workflow": doubler})
    submission, seen = json.dumps(talk.submission({"kind": "run_test"})), []
    while not (seen and rests_in("review")(seen[-1])):
        with talk.socket(after=len(seen), max_queue=None) as socket:
            socket.send(submission)
            seen += stored(receive(socket, lambda frame: "seq" in frame))
    assert [frame["seq"] for frame in seen] == list(range(1, len(seen) + 1))
    assert seen == talk.frames()[: len(seen)]
    assert [frame["card"]["kind"] for frame in talk.frames() if "card" in frame].count("test_result") == 1


def test_a_repeat_does_nothing_and_only_its_sender_hears_of_it(app, talk):
    submission = json.dumps(talk.submission(SEND_GOAL))
    with talk.socket() as sender, talk.socket() as viewer:
        sender.send(submission)
        sender.send(submission)
        assert [receive(sender, answered)[-1]["repeat"] for _ in range(2)] == [False, True]
        app.sessions.settle(talk.view["id"])
        everything = talk.frames()
        viewed = receive(viewer, lambda frame: frame == everything[-1])
    assert stored(viewed) == everything
    assert not any(map(answered, viewed))
    assert [frame["card"]["kind"] for frame in everything if "card" in frame].count("user") == 1


def test_malformed_frames_change_nothing_and_keep_the_socket(talk):
    before = talk.frames()
    deep = json.loads("[" * (limits.VALUE_NESTING * 2) + "]" * (limits.VALUE_NESTING * 2))
    too_deep = json.dumps(talk.submission(SEND_GOAL | {"examples": [{"inputs": {"x": deep}}]}))
    half_a_character = json.dumps(talk.submission(SEND_GOAL | {"goal": "\ud800"}) | {"id": "\ud800"})
    with talk.socket() as socket:
        for message in ["", "{", "null", '{"id": 1}', b"\xff\x00", "[" * 100_000, too_deep, half_a_character]:
            socket.send(message)
            assert receive(socket, answered)[-1].get("code") == "malformed", message[:50]
        assert talk.frames() == before
        socket.send(json.dumps(talk.submission(SEND_GOAL)))
        assert receive(socket, answered)[-1]["kind"] == "accepted"


@pytest.mark.usefixtures("small_requests")
def test_a_frame_past_the_limit_closes_the_socket_with_the_reason(talk):
    before = talk.frames()
    with talk.socket() as socket, pytest.raises(ConnectionClosed) as closed:
        with suppress(ConnectionClosed):
            socket.send(" " * (limits.REQUEST_BYTES + 1))
        receive(socket, answered)
    assert closed.value.rcvd.code == 1009
    assert talk.frames() == before


def test_a_bad_address_is_refused_before_the_upgrade(talk):
    with pytest.raises(InvalidStatus, match="400"), talk.socket(after="last"):
        pass
    talk.path = "/api/sessions/absent"
    with pytest.raises(InvalidStatus, match="404"), talk.socket():
        pass


def test_nothing_follows_the_close_frame(http, talk):
    with create_connection((http.base_url.host, http.base_url.port), PATIENCE) as raw, raw.makefile("rb") as reply:
        raw.sendall(
            f"GET {talk.path}/socket HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            f"Authorization: Bearer {TOKEN}\r\n"
            "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        assert b"101" in reply.readline()
        raw.sendall(b"\x88\x82\0\0\0\0\x03\xe8")  # close, 1000
        assert reply.read().endswith(b"\x88\x02\x03\xe8")


def test_a_fault_of_ours_closes_the_socket_so_that_the_client_tries_again(app, talk, monkeypatch):
    monkeypatch.setattr(app.sessions, "submit", lambda *_: 1 / 0)
    with talk.socket() as socket, pytest.raises(ConnectionClosed) as closed:
        socket.send("{}")
        receive(socket, answered)
    assert closed.value.rcvd.code == 1011


def test_an_idle_socket_hears_of_another_process_and_of_being_signed_out(app, talk, monkeypatch, cheap_hashing):
    monkeypatch.setattr(socket_monitor, "POLL_SECONDS", 0.02)
    with talk.socket() as socket, App(app.settings) as other:
        receive(socket, lambda frame: frame["kind"] == "state")
        other.sessions.submit(talk.view["id"], json.dumps(talk.submission(SEND_GOAL)), "local")
        assert receive(socket, lambda frame: frame["kind"] == "card")[-1]["turn"] == 1
        other.sessions.settle(talk.view["id"])
        receive(socket, lambda frame: frame["kind"] == "state" and not frame["session"]["busy"])
        account(other, "admin", "admin")
        with pytest.raises(ConnectionClosed, match="no longer signed in"):
            receive(socket, lambda _: False)


def test_a_closed_socket_leaves_no_thread_behind(talk):
    before = set(threading.enumerate())
    with talk.socket() as socket:
        socket.send("{}")
        receive(socket, answered)
        started = set(threading.enumerate()) - before
    for thread in started:
        thread.join(10)
    assert started and not any(thread.is_alive() for thread in started)


def test_a_viewer_that_leaves_does_not_affect_a_run(app, talk):
    left = threading.Event()
    with WebService({"GET /": lambda _: left.wait(PATIENCE) and {"status": 200}}) as outside:
        steps = [
            {"id": "ask", "kind": "http", "url": outside.url},
            {"id": "out", "kind": "output", "after": ["ask"], "values": {"status": "{{ ask.status }}"}},
        ]
        talk.act({"kind": "open_workflow", "workflow": {"steps": steps, "examples": [{"expect": {"status": 200}}]}})
        with talk.socket() as socket:
            socket.send(json.dumps(talk.submission({"kind": "run_test"})))
            receive(socket, answered)
            socket.socket.shutdown(SHUT_RDWR)
        assert app.sessions.view(talk.view["id"]).busy
        left.set()
        app.sessions.settle(talk.view["id"])
    cards = [frame["card"] for frame in talk.frames() if "card" in frame]
    assert [card["report"]["verdict"] for card in cards if "report" in card] == ["passed"]


def test_a_draft_changed_elsewhere_reaches_a_reload_and_an_open_socket(app, talk, monkeypatch):
    monkeypatch.setattr("builder.server.socket_monitor.POLL_SECONDS", 0.05)
    other = Chat(app, talk.http.get(talk.path).json()["workflow_id"]).open(big_orders())
    frames = talk.http.get(f"{talk.path}/moment").json()["frames"]
    assert [frame["revision"] for frame in frames if frame["kind"] == "canvas"] == [1]
    with talk.socket() as socket:
        other.edit(retitle("result", "Theirs"))
        assert receive(socket, lambda frame: frame.get("revision") == 2)[-1]["hash"] == other.draft.workflow.hash()
