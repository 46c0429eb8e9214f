import re

import pytest
from websockets.exceptions import InvalidStatus

from builder.server.factory import create_app
from tests.support.server import SEND_GOAL


@pytest.mark.parametrize("host", ["localhost", "LocalHost:8000", "127.0.0.1:1", "[::1]:8000"])
def test_loopback_names_are_answered_on_any_port(http, host):
    assert http.get("/healthz", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["site.example", "localhost.site.example", "127.0.0.1.site.example:80", "[::1", ""])
def test_any_other_name_is_refused(http, host):
    reply = http.get("/api/workflows", headers={"Host": host})
    assert (reply.status_code, reply.json()["code"]) == (403, "forbidden")
    assert repr(host) in reply.json()["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_no_route_that_changes_anything_can_be_driven_from_another_site(app, http, headers):
    changing = [
        (method, re.sub(r"<[^>]*>", "input", rule.rule))
        for rule in create_app(app).url_map.iter_rules()
        for method in rule.methods - {"GET", "HEAD", "OPTIONS"}
    ]
    assert ("POST", "/api/sessions") in changing
    assert {http.request(method, path, headers=headers).status_code for method, path in changing} == {403}


def test_the_page_itself_may_act_and_another_site_may_link_to_it(address, http, talk):
    own = {"Origin": address, "Sec-Fetch-Site": "same-origin"}
    assert http.post(f"{talk.path}/actions", json=talk.submission(SEND_GOAL), headers=own).status_code == 202
    assert http.get("/healthz", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_a_socket_from_another_site_is_refused_before_the_upgrade(address, talk):
    with pytest.raises(InvalidStatus, match="403"), talk.socket(origin="https://site.example"):
        pass
    with talk.socket(origin=address) as socket:
        assert socket.ping().wait(10)


@pytest.mark.parametrize("path", ["/", "/healthz", "/api/nothing"])
def test_every_answer_has_a_strict_policy(http, path):
    headers = http.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")
