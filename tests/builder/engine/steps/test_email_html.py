import pytest
from selectolax.lexbor import LexborHTMLParser

from builder.store import run_steps
from contract.files import file_value
from tests.builder.engine.steps.test_email import mailing, pytestmark, server  # noqa: F401
from tests.support.documents import docx
from tests.support.media import picture
from tests.support.thinking import ran, record, report_on

HOSTILE = """<b>x</b> " onclick='y' z=1 **bold** [a](http://b.test) &amp;"""
VALUE = "{{ inputs.subject }}"


@pytest.fixture
def sent(app, server):  # noqa: F811
    def send(text, value="Hi", **fields):
        assert ran(app, mailing(text=text, subject="Hi", **fields), subject=value).fault is None
        mail = server.mails[-1]
        return mail, LexborHTMLParser((mail.get_body(["html"]) or mail.get_body()).get_content())

    return send


def types(mail):
    return [part.get_content_type() for part in mail.walk()]


def test_markdown_has_a_plain_copy_and_its_pictures_inline(sent):
    text = "# Sales\n\nDear {{ inputs.subject.name }},\n\n{{ inputs.subject.rows }}\n\n{{ inputs.subject.chart }}"
    value = {"name": HOSTILE, "rows": [{"town": "Zürich", "n": 3}], "chart": picture()}
    mail, page = sent(text, value, format="markdown", attachments=file_value("a.docx", docx("Hi")))
    assert types(mail) == [
        *("multipart/mixed", "multipart/alternative", "text/plain", "multipart/related", "text/html", "image/png"),
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ]
    assert [page.css_first(tag).text() for tag in ("h1", "p", "td")] == ["Sales", f"Dear {HOSTILE},", "Zürich"]
    inline = list(mail.walk())[5]
    assert (page.css_first("img").attributes["src"], inline.is_attachment()) == (
        f"cid:{inline['Content-ID'][1:-1]}",
        False,
    )
    assert all(words in mail.get_body(["plain"]).get_content() for words in ("Sales", HOSTILE, "Zürich"))


@pytest.mark.parametrize("attribute", [f'"{VALUE}"', f"'{VALUE}'", VALUE])
def test_a_value_in_html_stays_text(sent, attribute):
    _, page = sent(f"<p title={attribute}>{VALUE}</p>", HOSTILE, format="html")
    assert (page.css_first("p").attributes, page.body.text().strip(), page.css("b")) == (
        {"title": HOSTILE},
        HOSTILE,
        [],
    )


@pytest.mark.parametrize("body", ["<h1>Hi</h1>", "```html\n<h1>Hi</h1>\n```", file_value("a.html", b"<h1>Hi</h1>")])
def test_a_value_that_is_the_whole_body_is_html(sent, body):
    mail, page = sent(f" {VALUE}\n", body, format="html")
    assert (page.css_first("h1").text(), mail.get_body(["plain"]).get_content().strip()) == ("Hi", "Hi")


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (f'<img src="{VALUE}" width="5">', {}),
        (f"<p>{VALUE} and again {VALUE}</p>", {}),
        (VALUE, {}),
        ('<img src="cid:logo">', {"pictures": {"logo": VALUE}}),
        ("<p>Not named</p>", {"pictures": [VALUE]}),
        (f'<img src="data:image/png;base64,{picture()["$base64"]}">', {}),
        ("Plain <words>", {"pictures": VALUE, "format": "plain"}),
    ],
    ids=["address", "twice", "alone", "named", "unnamed", "data", "plain"],
)
def test_a_picture_in_html_is_sent_once_and_shown(sent, text, fields):
    mail, page = sent(text, picture(), **{"format": "html"} | fields)
    (inline,) = (part for part in mail.walk() if part.get_content_maintype() == "image")
    assert {image.attributes["src"] for image in page.css("img")} == {f"cid:{inline['Content-ID'][1:-1]}"}


@pytest.mark.parametrize(
    ("fields", "words"),
    [({"text": "<img src=cid:logo>"}, "not among"), ({"pictures": file_value("a.png", b"x")}, "a.png is ")],
)
def test_a_missing_picture_sends_nothing(app, server, fields, words):  # noqa: F811
    assert (words in ran(app, mailing(format="html", **fields)).fault.message, server.mails) == (True, [])


@pytest.mark.parametrize("fields", [{"pictures": VALUE}, {"text": VALUE}])
def test_a_damaged_picture_is_bad_input(app, server, fields):  # noqa: F811
    run = ran(app, mailing(format="markdown", subject="Hi", **fields), subject={"name": "a.png", "$base64": "!"})
    assert (run.status, run.fault.code, run.fault.field, server.mails) == ("failed", "bad_input", *fields, [])


def test_a_text_file_that_begins_like_a_picture_is_inserted_as_text(sent):
    _, page = sent(f"Hi {VALUE}", file_value("a.csv", b"BMI,age"), format="markdown")
    assert page.css_first("p").text() == "Hi BMI,age"


def test_attachments_have_their_types(sent):
    files = [file_value("a.md", "Zürich".encode()), picture("photo", format="JPEG"), file_value("a.xyzzy", b"\xff\0")]
    mail, _ = sent("Hi", attachments=files)
    assert types(mail)[1:] == ["text/plain", "text/markdown", "image/jpeg", "application/octet-stream"]
    assert next(mail.iter_attachments()).get_content() == "Zürich"


def test_a_mail_that_was_not_sent_or_may_not_have_been_is_shown(app, server):  # noqa: F811
    workflow = mailing([{}], text="# Hi", format="markdown", pictures=picture())
    (result,) = report_on(app, workflow).results
    assert (result.calls[0]["json"]["text"], server.mails) == ("Hi", [])
    assert LexborHTMLParser(result.mails[0]["$text"]).css_first("img").attributes["src"].startswith("data:image/")
    assert record(app, ran(app, workflow), "send").preview is None
    assert ran(app, workflow, to="silent@a.test").status == "needs_reconciliation"
    with app.db.read() as connection:
        (held,) = run_steps.inbox(connection)
    assert (held.preview["to"], held.preview["html"]) == (["silent@a.test"], result.mails[0])
