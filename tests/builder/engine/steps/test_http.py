"""Values stay values, in every part of a request."""

from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from tests.support.flows import flow, get, output, post

AWKWARD = ['say "hi"\nthen \\ go', "a/b?c=d#e&f", "../admin", "..", ".", "50% + é 日本", "{{ 7 * 7 }}", "\0"]


@pytest.fixture
def send(run, service):
    """Runs one request, in which `inputs.v` is the value given."""
    service.routes = {"*": {}}
    reply = output(status="{{ call.status }}", json="{{ call.json }}", text="{{ call.text }}")
    return lambda request, v=None: run(flow(request, reply, inputs=["v"]), v=v)


@pytest.mark.parametrize("value", AWKWARD)
def test_a_value_arrives_whole_in_the_path_the_query_and_the_body(send, service, value):
    url = service.url + "/items/{{ inputs.v }}/notes?a={{ inputs.v }}"
    assert send(post("call", url, {"v": "{{ inputs.v }}"}, query={"b": "{{ inputs.v }}"}), value).status == "succeeded"
    (request,) = service.requests
    parts = urlsplit(request.path)
    assert list(map(unquote, parts.path.split("/"))) == ["", "items", value, "notes"]
    assert not {".", ".."} & set(parts.path.split("/"))
    assert parse_qs(parts.query) == {"a": [value], "b": [value]}
    assert (request.json, request.headers["Content-Type"]) == ({"v": value}, "application/json")


def test_a_value_that_begins_the_url_is_an_address(send, service):
    send(get("call", "{{ inputs.v }}/{{ 'a/b' }}"), f"{service.url}/x%20y")
    assert service.requests[0].path == "/x%20y/a%2Fb"


def test_a_value_that_the_template_encoded_is_not_encoded_twice(send, service):
    send(get("call", service.url + "/?q={{ inputs.v | urlencode }}"), "a b/c")
    assert parse_qs(urlsplit(service.requests[0].path).query) == {"q": ["a b/c"]}


def test_a_query_repeats_lists_and_leaves_out_nulls(send, service):
    send(get("call", service.url, query={"tag": ["a", "b"], "none": None, "on": True, "n": 1.5}))
    assert service.requests[0].path == "/?tag=a&tag=b&on=true&n=1.5"


@pytest.mark.parametrize(
    ("body_as", "body", "sent"), [("form", {"v": "a&b=c"}, b"v=a%26b%3Dc"), ("text", "é\n", b"\xc3\xa9\n")]
)
def test_other_kinds_of_body(send, service, body_as, body, sent):
    send(post("call", service.url, body, body_as=body_as))
    assert service.requests[0].body == sent


@pytest.mark.parametrize("value", ["a\r\nX-Admin: yes", "a\n", "a\0"])
def test_a_line_break_in_a_header_is_an_error_and_nothing_is_sent(send, service, value):
    fault = send(get("call", service.url, headers={"X-Note": "{{ inputs.v }}"}), value).fault
    assert (fault.field, service.requests) == ("headers.X-Note", [])


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://files.example", "shop.example/a", "http://", "http://a:b/", ""]
)
def test_only_http_and_https_are_spoken(send, url):
    fault = send(get("call", "{{ inputs.v }}"), url).fault
    assert (fault.code, fault.field) == ("bad_setting", "url")


@pytest.mark.parametrize(
    ("reply", "json", "text"),
    [
        ({"text": "<p>"}, None, "<p>"),
        ({"text": "NaN"}, None, "NaN"),
        ({"text": "[1e999]"}, None, "[1e999]"),
        ({"body": b'\xef\xbb\xbf{"a": 1}'}, {"a": 1}, '{"a": 1}'),
        ({"body": b"caf\xe9", "headers": {"Content-Type": "text/plain; charset=latin-1"}}, None, "café"),
        ({"body": b"ok\xff", "headers": {"Content-Type": "text/plain; charset=hex"}}, None, "ok\ufffd"),
    ],
)
def test_json_is_null_unless_the_reply_is_json(send, service, reply, json, text):
    service.routes = {"*": reply}
    assert send(get("call", service.url)).outputs == {"status": 200, "json": json, "text": text}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('<?xml version="1.0" encoding="koi8-r"?><a>Привет</a>', "koi8-r"),
        ('<meta charset="iso-8859-2">świat', "iso-8859-2"),
        ("name;price\nCafé;1 €", "cp1252"),
        ("name\nCafé", "utf-16"),
    ],
)
def test_a_reply_whose_header_names_no_charset_keeps_its_letters(send, service, text, encoding):
    service.routes = {"*": {"body": text.encode(encoding), "headers": {"Content-Type": "text/xml"}}}
    assert send(get("call", service.url)).outputs["text"] == text


def test_one_broken_byte_does_not_garble_a_reply_in_utf8(send, service):
    service.routes = {"*": {"body": "Schöne Grüße, Zoë".encode() + b"\xe9", "headers": {"Content-Type": "text/html"}}}
    assert send(get("call", service.url)).outputs["text"] == "Schöne Grüße, Zoë\ufffd"


def test_an_error_status_fails_unless_it_is_accepted(send, service):
    service.routes = {"*": {"status": 404, "text": "No such order"}}
    fault = send(get("call", f"{service.url}/orders?key=hush")).fault
    assert (fault.code, fault.message) == ("http_status", f"GET {service.url}/orders answered 404: No such order")
    assert send(get("call", service.url, accept=[404])).outputs["status"] == 404
    assert send(get("call", service.url, accept="any")).outputs["status"] == 404
