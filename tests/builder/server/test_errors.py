import pytest

from contract import limits


@pytest.mark.parametrize(
    ("request_line", "status", "cause"),
    [
        ("GET /api/sessions/absent", 404, "absent"),
        ("GET /api/sessions/absent/frames", 404, "absent"),
        ("GET /api/sessions/absent/recording", 404, "absent"),
        ("POST /api/sessions/absent/actions", 404, "absent"),
        ("GET /api/runs/absent", 404, "absent"),
        ("GET /api/workflows/absent/file", 404, "absent"),
        ("GET /api/workflows/absent/runs", 404, "absent"),
        ("GET /api/workflows/absent/versions", 404, "absent"),
        ("POST /api/workflows/absent/keys", 404, "absent"),
        ("POST /api/workflows/absent/runs", 404, "absent"),
        ("DELETE /api/workflows", 405, "takes GET"),
        ("GET {session}/frames?after=-1", 400, "`after`"),
        ("GET {session}/frames?after=" + "9" * 30, 400, "`after`"),
        ("POST {session}/actions?wait=soon", 400, "`wait`"),
        ("GET {session}/socket", 400, "is a WebSocket address"),
    ],
)
def test_an_error_is_json_that_names_its_cause(http, talk, request_line, status, cause):
    reply = http.request(*request_line.format(session=talk.path).split())
    assert reply.status_code == status
    assert cause in reply.json()["error"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "line 1, column 2"),
        (b'{"learning": 3}', "learning"),
        (rb'{"\ud800": 1}', "unicode"),
        (b"[" * 100 + b"]" * 100, "60 levels"),
        (b"[" * 100_000, "60 levels"),
    ],
    ids=["cut", "wrong type", "half a character", "deep", "very deep"],
)
def test_a_bad_body_changes_nothing(http, content, cause):
    http.put("/api/policy", json={"learning": "disabled"})
    reply = http.put("/api/policy", content=content)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]
    assert http.get("/api/workspace").json()["policy"]["learning"] == "disabled"


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("excess", "status"), [(0, 200), (1, 413), (100, 413)])
@pytest.mark.usefixtures("small_requests")
def test_a_body_past_the_limit_is_refused_and_never_cut_short(http, chunked, excess, status):
    content = b"{}".ljust(limits.REQUEST_BYTES + excess)
    reply = http.put("/api/policy", content=iter([content]) if chunked else content)
    assert reply.status_code == status
    assert ("1 MB" in reply.text) == (status == 413)


def test_a_request_that_never_reaches_the_routes_is_answered_in_json_too(http):
    reply = http.get("/healthz", headers={f"X-{n}": "x" for n in range(200)})
    assert (reply.status_code, reply.json()["code"]) == (431, "bad_input")


def test_a_broken_socket_handshake_is_the_clients_fault(http, talk):
    reply = http.get(f"{talk.path}/socket", headers={"Connection": "Upgrade", "Upgrade": "websocket"})
    assert reply.status_code == 400
    assert "handshake" in reply.json()["error"]


def test_a_fault_of_ours_goes_to_the_log_and_not_to_the_caller(app, http, monkeypatch, caplog):
    monkeypatch.setattr(app.workspace, "info", lambda: {}["inner detail"])
    reply = http.get("/api/workspace")
    assert (reply.status_code, reply.json()["code"]) == (500, "internal")
    assert "inner detail" in caplog.text
    assert "inner detail" not in reply.text
