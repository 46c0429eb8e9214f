"""Requests and replies as well-known services want and give them."""

import gzip
import zlib
from time import time

import pytest

from builder.engine.connectors.http_messages import classify_failure, complete_reply
from contract.workflow.validate import validate
from tests.support.flows import flow, get, output
from tests.support.systems import connect
from tests.support.thinking import ran

USED_UP = {"X-RateLimit-Remaining": "0"}
JSON_API = "application/vnd.api+json"


@pytest.fixture
def post(app, service):
    def post(settings=None, **fields):
        connect(app, "other", kind="http", base_url=service.url, **settings or {})
        service.requests.clear()
        request = get("call", "/a", connection="other", method="POST", **{"body": {"q": 1}} | fields)
        return ran(app, flow(request, output(text="{{ call.text }}")))

    return post


@pytest.mark.parametrize(
    ("reply", "status", "requests"),
    [
        ({"status": 403, "headers": {"Retry-After": "0"}}, "failed", 2),
        ({"status": 403, "headers": USED_UP}, "failed", 2),
        ({"status": 403, "json": {"error": {"errors": [{"reason": "userRateLimitExceeded"}]}}}, "failed", 2),
        ({"json": {"ok": False, "error": "ratelimited"}}, "failed", 2),
        ({"status": 403, "headers": {"X-RateLimit-Remaining": "12"}}, "failed", 1),
        ({"json": {"ok": False, "error": "channel_not_found"}}, "failed", 1),
        ({"json": {"ok": False, "error": {"code": 1}}}, "failed", 1),
        ({"json": {"ok": False, "error": "internal_error"}}, "needs_reconciliation", 1),
        ({"status": 500, "json": {"ok": False, "error": "fatal_error"}}, "needs_reconciliation", 1),
        ({"status": 524}, "needs_reconciliation", 1),
    ],
)
def test_a_write_is_sent_again_only_if_it_was_not_made(post, service, reply, status, requests):
    service.routes = {"*": reply}
    run = post({"ok_field": "ok"}, retry={"attempts": 2, "delay": 0})
    assert (run.status, len(service.requests)) == (status, requests)


def test_a_rate_limit_on_the_result_of_a_write_does_not_repeat_the_write(post, service):
    service.routes = {
        "POST /a": {"status": 303, "headers": {"Location": "/b"}},
        "*": {"status": 403, "headers": USED_UP},
    }
    assert (post(retry={"delay": 0}).status, len(service.writes)) == ("needs_reconciliation", 1)


def test_the_wait_is_read_from_wherever_the_service_states_it():
    github = {"status": 403, "headers": USED_UP | {"X-RateLimit-Reset": str(int(time()) + 60)}}
    telegram = {"status": 429, "json": {"ok": False, "parameters": {"retry_after": 60}}}
    for reply in (github, telegram):
        assert classify_failure(complete_reply(reply)) == ("rejected", True, pytest.approx(60, abs=20))


@pytest.mark.parametrize(
    ("standing", "fields", "sent"),
    [
        (JSON_API, {}, JSON_API),
        (JSON_API, {"headers": {"Content-Type": "application/json"}}, "application/json"),
        ("text/xml", {"body": "<a/>", "body_as": "text"}, "text/xml"),
        (JSON_API, {"body_as": "form"}, "application/x-www-form-urlencoded"),
        (JSON_API, {"body_as": "multipart"}, "multipart/form-data; boundary="),
        (JSON_API, {"headers": {"Content-Type": "multipart/form-data"}}, "multipart/form-data; boundary="),
    ],
)
def test_the_content_type_is_the_steps_or_else_the_connections_if_that_fits(post, service, standing, fields, sent):
    post({"headers": {"Content-Type": standing}}, **fields)
    (request,) = service.requests
    kind, mark, boundary = request.headers["Content-Type"].partition("boundary=")
    assert (kind + mark, boundary.encode() in request.body) == (sent, True)


@pytest.mark.parametrize(
    ("status", "location", "method"), [(302, "/result", "GET"), (302, "/a/", "POST"), (301, "/moved", "POST")]
)
def test_a_post_that_only_reads_fetches_its_result_or_is_sent_where_it_has_moved(
    post, service, status, location, method
):
    service.routes = {"POST /a": {"status": status, "headers": {"Location": location}}, "*": {"text": "found"}}
    assert post(only_reads=True).outputs == {"text": "found"}
    assert (service.requests[1].method, bool(service.requests[1].body)) == (method, method == "POST")


@pytest.mark.parametrize(
    ("encoding", "body"),
    [("gzip", gzip.compress(b"a", mtime=0) + gzip.compress(b"b", mtime=0) + b"\0"), ("deflate", zlib.compress(b"ab"))],
)
def test_a_packed_reply_is_read_whole(post, service, encoding, body):
    service.routes = {"*": {"body": body, "headers": {"Content-Encoding": encoding}}}
    assert post(headers={"Accept-Encoding": "gzip, br"}).outputs == {"text": "ab"}
    assert service.requests[0].headers["Accept-Encoding"] == "gzip"


def test_an_unreadable_address_is_found_before_any_run():
    def is_refused(url):
        return any(fault.field == "url" for fault in validate(flow(get("call", url), output(a=1), inputs=["v"])))

    unreadable = ["http://[x", "https://a b/", "http://a:b/{{ inputs.v }}", "http://a:99999", "https:///x", " http://"]
    readable = ["http://[::1]:80/", "https://bücher.test?a=[", "http://a:{{ inputs.v }}/", "http://a:[b@c_d.test "]
    assert [url for url in unreadable + readable if is_refused(url)] == unreadable
