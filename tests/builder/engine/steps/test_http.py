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


ADDS_A_FIELD = 'x","role":"admin'


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize("value", [*AWKWARD, ADDS_A_FIELD, '1, "role": "admin"', "x', 'role': 'admin", "end\\", ""])
def test_a_text_inserted_in_json_text_stays_one_text(send, service, value, lenient):
    body = """{"role": "user", "in": "<{{ inputs.v }}>", 'single': '{{ inputs.v }}', "bare": V,}"""
    body = body.replace("V", "{{ inputs.v | tojson }}" if value.startswith("{") else "{{ inputs.v }}")
    send(post("call", service.url, body, body_as="json_text", lenient=lenient), value)
    assert service.requests[0].json == {"role": "user", "in": f"<{value}>", "single": value, "bare": value}


@pytest.mark.parametrize(
    ("body", "value", "sent"),
    [
        ('{"a": {{ inputs.v }} }', None, {"a": None}),
        ('{"a": {{ inputs.v }}, "b": -{{ inputs.v }}.5}', 3, {"a": 3, "b": -3.5}),
        ('{"a": {{ inputs.v }}, "b": "{{ inputs.v }}"}', ["x"], {"a": ["x"], "b": '["x"]'}),
        ('{"a": {{ inputs.v | tojson }} }', ADDS_A_FIELD, {"a": ADDS_A_FIELD}),
        ('{"a": "{{ inputs.v }}"}', r"C:\new", {"a": r"C:\new"}),
        ('{"{{ inputs.v }}": 1, {{ inputs.v }}2: 2}', 'a"', {'a"': 1, 'a"2': 2}),
        ("[{{ inputs.v }}]", "1, 2", ["1, 2"]),
        ('[{% for n in inputs.v %}{"n": "{{ n }}"},{% endfor %}]', ['"', "}"], [{"n": '"'}, {"n": "}"}]),
        ("{{ inputs.v }}", "```json\n{'a': 1}\n```", {"a": 1}),
        ({"a": "{{ inputs.v }}"}, ADDS_A_FIELD, {"a": ADDS_A_FIELD}),
    ],
)
def test_json_text_takes_a_value_wherever_json_has_one(send, service, body, value, sent):
    send(post("call", service.url, body, body_as="json_text"), value)
    assert service.requests[0].json == sent


@pytest.mark.parametrize(
    ("body", "value", "sent"),
    [
        ('{"a": "{{ inputs.v }}"}', r"say \"hi\"\n", {"a": 'say "hi"\n'}),
        ('{"a": [{{ inputs.v }}]}', "1, 2", {"a": [1, 2]}),
        ('{"a": {{ inputs.v }} }', "{'b': 1}", {"a": {"b": 1}}),
    ],
)
def test_an_imported_step_takes_text_that_was_made_for_pasting(send, service, body, value, sent):
    send(post("call", service.url, body, body_as="json_text", lenient=True), value)
    assert service.requests[0].json == sent


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ('{"role": 1, "{{ inputs.v }}": 2}', "role"),
        ("{ {{ inputs.v }} }", '"a": 1'),
        ('{"b": 2, {{ inputs.v }} }', '"a": 1'),
    ],
)
def test_json_text_that_a_value_would_reshape_is_not_sent(send, service, body, value):
    fault = send(post("call", service.url, body, body_as="json_text"), value).fault
    assert (fault.field, service.requests) == ("body", [])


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
        ({"text": "[1e999, NaN, -Infinity]"}, ["1e999", None, None], "[1e999, NaN, -Infinity]"),
        ({"text": f"[{10**30}, {'9' * 5000}]"}, [10**30, "9" * 5000], f"[{10**30}, {'9' * 5000}]"),
        ({"text": r'["a\ud83d", "\ud83d\ude00"]'}, ["a\ufffd", "😀"], r'["a\ud83d", "\ud83d\ude00"]'),
        ({"body": b'["\xc3\xa9\xf0\x9f"]'}, ["é\ufffd"], '["é\ufffd"]'),
        ({"body": b'"\xf0\x9f"', "headers": {"Content-Type": "application/json"}}, "\ufffd", '"\ufffd"'),
        ({"text": "1", "headers": {"Content-Encoding": "UTF-8"}}, 1, "1"),
        ({"text": '["a\tb"]'}, ["a\tb"], '["a\tb"]'),
        ({"body": b'\xef\xbb\xbf{"a": 1}'}, {"a": 1}, '{"a": 1}'),
        ({"body": b"caf\xe9", "headers": {"Content-Type": "text/plain; charset=latin-1"}}, None, "café"),
        ({"body": b"ok", "headers": {"Content-Type": "text/plain; charset=hex"}}, None, "ok"),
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


@pytest.mark.parametrize(
    ("label", "text", "encoding"),
    [
        ("ISO-8859-1", "“Café” – 5 €", "cp1252"),
        ('"us-ascii"', "5 €", "cp1252"),
        ("Shift_JIS", "①髙橋", "cp932"),
        ("gb2312", "镕€𠀀", "gb18030"),
        ("euc-kr", "똠방", "cp949"),
        ("iso-8859-9", "İş “iyi”", "cp1254"),
        ("utf-16", "Café", "utf-16-le"),
        ("iso-8859-1", "Café", "utf-8-sig"),
        ("utf-8", "Café", "utf-16"),
    ],
)
def test_a_charset_label_means_what_it_means_in_a_browser(send, service, label, text, encoding):
    service.routes = {"*": {"body": text.encode(encoding), "headers": {"Content-Type": f"text/html; charset={label}"}}}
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
