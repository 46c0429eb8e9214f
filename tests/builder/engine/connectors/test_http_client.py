"""Every name here resolves to the test's own server on loopback."""

import gzip
import socket
import ssl
import threading
import time

import pytest
import trustme

from builder.engine.connectors import http_pool
from builder.engine.connectors.address_guard import AddressGuard
from builder.engine.connectors.http_client import HttpClient
from builder.engine.connectors.http_messages import HttpRequest
from builder.engine.connectors.http_pool import DeadlineStream
from builder.engine.errors import StepError
from contract import limits
from contract.errors import Stopped
from tests.support.flows import flow, get, output
from tests.support.web_service import HOST, WebService


def new_client(resolver=lambda host: [HOST]):
    return HttpClient(AddressGuard(frozenset({HOST, "shop.example", "cdn.example", "www.shop.example"}), resolver))


def send(url, method="GET", resolver=lambda host: [HOST], **parts):
    return new_client(resolver).send(HttpRequest(method, url, **parts))


@pytest.fixture
def keeping():
    with WebService({"*": {"json": 1}}, keep_alive=True) as service:
        yield service


def redirect(location, status=302):
    return {"status": status, "headers": {"Location": location}}


def test_by_default_a_step_cannot_reach_this_machine(make_engine, service):
    engine = make_engine(allow_hosts="")
    fault = engine.execute(engine.start(flow(get("read", service.url), output(x=1)), {}).run_id).fault
    assert (fault.code, fault.step) == ("refused_host", "read")
    with pytest.raises(StepError, match="SAYFLOW_ALLOW_HOSTS"):
        engine.fetch(service.url)
    assert service.requests == []


def test_a_redirect_is_guarded_too(service):
    service.routes = {"GET /": redirect(f"http://inner.example:{service.port}/private")}
    with pytest.raises(StepError, match=r"SAYFLOW_ALLOW_HOSTS=inner\.example"):
        send(service.url)
    assert [request.path for request in service.requests] == ["/"]


def test_a_name_is_resolved_once_and_kept_in_the_host_header(service):
    asked = []
    send(f"http://shop.example:{service.port}/", resolver=lambda host: asked.append(host) or [HOST])
    assert asked == ["shop.example"]
    assert service.requests[0].headers.get_all("Host") == [f"shop.example:{service.port}"]


def test_the_certificate_is_checked_against_the_name(tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("shop.example").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with WebService({"*": {"json": 1}}, tls=tls, keep_alive=True) as service:
        client, large = new_client(), b"x" * 3_000_000
        for request in (("POST", large), ("GET", b""), ("GET", b"")):
            url = f"https://shop.example:{service.port}/"
            assert client.send(HttpRequest(request[0], url, body=request[1]))["json"] == 1
        assert (service.requests[0].body, len({request.port for request in service.requests})) == (large, 1)
        with pytest.raises(StepError, match="certificate"):
            client.send(HttpRequest("GET", f"https://cdn.example:{service.port}/"))


def test_reads_share_a_connection_and_a_write_opens_its_own(keeping):
    client = new_client()
    for method in ("GET", "HEAD", "GET", "POST", "POST"):
        client.send(HttpRequest(method, keeping.url))
    first, *others = [request.port for request in keeping.requests]
    assert (others[:2], len(set(others))) == ([first, first], 3)


def test_a_connection_that_a_saved_address_opened_does_not_get_round_the_guard(keeping):
    client = HttpClient(AddressGuard(frozenset()))
    client.send(HttpRequest("GET", keeping.url, base_url=keeping.url))
    with pytest.raises(StepError, match="not a public address"):
        client.send(HttpRequest("GET", keeping.url))


def test_a_read_on_a_connection_that_is_closed_under_it_is_made_again(keeping):
    client, replies = new_client(), [{"json": 1}, {"raw": []}, {"json": 3}]
    keeping.routes = {"*": lambda _: replies.pop(0)}
    assert [client.send(HttpRequest("GET", keeping.url))["json"] for _ in range(2)] == [1, 3]


def test_what_a_server_says_between_requests_is_not_taken_for_a_reply():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        stream = DeadlineStream(ours, 0, None)
        assert stream.is_reusable()
        theirs.send(b"HTTP/1.1 408 Request Timeout\r\n\r\n")
        assert not stream.is_reusable()


def test_few_connections_are_kept_and_not_for_long(keeping, monkeypatch):
    monkeypatch.setattr(http_pool, "MOST_IDLE", 1)
    client = new_client()
    for host in ("shop", "cdn", "shop"):
        client.send(HttpRequest("GET", f"http://{host}.example:{keeping.port}/"))
    monkeypatch.setattr(http_pool, "IDLE_SECONDS", -1)
    client.send(HttpRequest("GET", f"http://shop.example:{keeping.port}/"))
    assert len({request.port for request in keeping.requests}) == 4


def test_a_kept_connection_obeys_the_deadline_and_the_stop_of_each_request(keeping):
    def drip(_):
        def lines():
            yield b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n"
            stopped.set()
            for _ in range(1000):
                time.sleep(0.01)
                yield b"x"

        return {"raw": lines()}

    client, stopped = new_client(), threading.Event()
    keeping.routes["GET /slow"] = drip
    for error, parts in ((Stopped, {"stopped": stopped}), (StepError, {"timeout": 0.1})):
        client.send(HttpRequest("GET", keeping.url))
        with pytest.raises(error):
            client.send(HttpRequest("GET", f"{keeping.url}/slow", **parts))
        assert keeping.requests[-1].port == keeping.requests[-2].port


def test_cookies_follow_a_redirect_by_a_browsers_rules_on_their_own_host_only(service):
    cookies = [
        "a=1",
        "b=2; Path=/in",
        "c=3; Secure",
        "d=4; Domain=shop.example",
        "e=5; Domain=cdn.example",
        "f=6; Max-Age=0",
    ]
    service.routes = {
        "GET /": {"status": 302, "headers": {"Location": "/in/1", "Set-Cookie": cookies}},
        "GET /in/1": redirect(f"http://www.shop.example:{service.port}/away"),
        "GET /away": redirect(f"http://shop.example:{service.port}/out"),
        "*": {},
    }
    client = new_client()
    client.send(HttpRequest("GET", f"http://shop.example:{service.port}/", {"cookie": "a=0; own=9"}))
    client.send(HttpRequest("GET", f"http://shop.example:{service.port}/later"))
    sent = [sorted(request.headers.get("Cookie", "").replace(";", "").split()) for request in service.requests[1:]]
    assert sent == [["a=1", "b=2", "d=4", "own=9"], [], ["a=1", "d=4"], []]


def test_headers_follow_a_redirect_only_on_the_same_host(service):
    service.routes = {"GET /a": redirect("/b"), "GET /b": redirect(f"http://cdn.example:{service.port}/c"), "*": {}}
    send(f"http://ann:secret@shop.example:{service.port}/a", headers={"x-key": "hush"})
    assert [request.headers["X-Key"] for request in service.requests] == ["hush", "hush", None]
    assert [bool(request.headers["Authorization"]) for request in service.requests] == [True, True, False]


@pytest.mark.parametrize(("status", "method", "body"), [(303, "GET", b""), (307, "POST", b"1")])
def test_a_redirected_write_is_sent_on_only_when_the_server_asks_for_that(service, status, method, body):
    service.routes = {"POST /a": redirect("/b", status), "*": {}}
    send(f"{service.url}/a", "POST", body=b"1")
    assert (service.requests[1].method, service.requests[1].body) == (method, body)


@pytest.mark.parametrize("status", [301, 302])
def test_a_write_to_an_address_that_has_moved_is_not_passed_off_as_done(service, status):
    service.routes = {"POST /a": redirect("/a/", status), "*": {}}
    assert send(f"{service.url}/a", "POST", body=b"1")["status"] == status
    assert len(service.requests) == 1


@pytest.mark.parametrize(("location", "said"), [("/", "more than 5 times"), ("file:///notes.txt", "not an http")])
def test_redirects_are_bounded(service, location, said):
    service.routes = {"*": redirect(location)}
    with pytest.raises(StepError, match=said):
        send(service.url)


def test_a_reply_is_bounded_as_sent_and_as_unpacked(service, monkeypatch):
    def packed(body):
        return {"body": body, "headers": {"Content-Encoding": "gzip"}}

    monkeypatch.setattr(limits, "REPLY_BYTES", 1000)
    service.routes = {
        "GET /fits": packed(gzip.compress(b"x" * 1000)),
        "GET /cut": packed(gzip.compress(b"x" * 1000)[:-10]),
        "GET /packed": packed(gzip.compress(b"x" * 1001)),
        "GET /plain": {"text": "x" * 1001},
    }
    assert send(f"{service.url}/fits")["text"] == "x" * 1000
    for path, said in (("cut", "cannot be unpacked"), ("packed", "over the limit"), ("plain", "over the limit")):
        with pytest.raises(StepError, match=said):
            send(f"{service.url}/{path}")


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_reply_that_drips_in_meets_the_deadline(service, start):
    def drip():
        yield start
        for _ in range(1000):
            time.sleep(0.01)
            yield b"x"
        finished.append(True)

    finished = []
    service.routes = {"*": {"raw": drip()}}
    with pytest.raises(StepError, match=r"within 0\.2 seconds"):
        send(service.url, timeout=0.2)
    assert not finished


def test_a_write_that_got_no_reply_says_that_it_may_have_arrived_and_is_not_repeated(service):
    service.routes = {"*": {"raw": []}}
    with pytest.raises(StepError, match="may have received"):
        send(service.url, "POST")
    assert len(service.requests) == 1


def test_a_server_that_is_not_listening_is_unreachable():
    with socket.socket() as reserved:
        reserved.bind((HOST, 0))
        with pytest.raises(StepError, match="cannot be reached") as error:
            send(f"http://{HOST}:{reserved.getsockname()[1]}/", "POST", timeout=2)
    assert "may have" not in str(error.value)
