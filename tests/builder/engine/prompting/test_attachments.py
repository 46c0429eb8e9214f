import io

import pytest

from builder.llm.interface import ProviderError, StreamStart
from builder.llm.scripted import HANG, calls
from contract.files import file_value
from contract.workflow.validate import validate
from tests.support.documents import SCANNED, docx, joined, pdf, picture, saved_as
from tests.support.flows import flow, output, step
from tests.support.thinking import CLASSES, connect, ran, report_on, stopped_mid_reply

PHOTO = file_value("till.jpg", saved_as(picture("Total 3.50"), "JPEG"))
GIVEN = "{{ inputs.given }}"
KINDS = {
    "llm": ({"prompt": "Look."}, "Seen."),
    "agent": ({"prompt": "Look."}, "Seen."),
    "classify": ({"classes": CLASSES}, {"label": "billing"}),
    "extract_fields": ({"fields": {"who": {}}}, {"who": "Ada"}),
}


def looking(kind="llm", examples=(), **fields):
    inputs = {"given": {"type": "files", "required": False, "default": [PHOTO]}}
    ask = step(kind, "ask", **KINDS[kind][0] | fields)
    return flow(ask, output(got="{{ ask }}"), inputs=inputs, examples=list(examples))


def pictures(request):
    return [one.name for message in request.messages for one in message.pictures]


@pytest.mark.parametrize("way", ["named", "unnamed", "inserted", "both"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_reaches_the_model_once_however_it_is_given(app, kind, way):
    provider = connect(app, KINDS[kind][1])
    inserted = {"prompt" if kind in ("llm", "agent") else "text": "See {{ inputs.given[0] }}"}
    named = {"attachments": {"photos": GIVEN}}
    fields = {"named": named, "unnamed": {"attachments": GIVEN}, "inserted": inserted, "both": named | inserted}[way]
    run = ran(app, looking(kind, **fields))
    (request,) = provider.requests
    assert (run.status, pictures(request)) == ("succeeded", ["till.jpg"])
    assert "[attached picture 1: till.jpg]" in request.text
    assert len(str(run.outputs)) < 500


def test_documents_go_as_text_and_their_scanned_pages_as_pictures_in_order(app):
    provider = connect(app, "Seen.")
    claim = file_value("claim.pdf", joined(pdf("Claim"), saved_as(picture("Scan"), "PDF"), pdf("Signed")))
    ran(app, looking(prompt=GIVEN), given=[file_value("a.docx", docx("Dear Ada")), claim, PHOTO])
    (request,) = provider.requests
    assert pictures(request) == ["claim.pdf, page 2", "till.jpg"]
    assert "Dear Ada" in request.text
    assert "Claim\n\n[attached picture 1: claim.pdf, page 2]\n\nSigned" in request.text


def test_a_picture_inside_a_row_is_shown_too(app):
    provider = connect(app, "Seen.")
    ran(app, looking(attachments={"row": {"id": 7, "photo": "{{ inputs.given[0] }}"}}))
    assert (pictures(provider.requests[0]), '"id": 7' in provider.requests[0].text) == (["till.jpg"], True)


@pytest.mark.parametrize(
    "prompt", ["{{ 'See ' ~ inputs.given[0] }}", "{{ inputs.given | join }}", "{{ earlier.text }}"]
)
def test_a_picture_that_was_turned_into_its_label_is_still_shown(app, prompt):
    provider = connect(app, "Seen.")
    steps = step("template", "earlier", text=f"See {GIVEN}"), step("llm", "ask", prompt=prompt), output(done=True)
    ran(app, flow(*steps, inputs={"given": {"type": "files"}}), given=[PHOTO])
    assert pictures(provider.requests[0]) == ["till.jpg"]


def test_sub_agents_the_self_check_and_a_redo_all_see_the_picture(app):
    provider = connect(app, "A part.", "Wrong.", {"verdict": "fail"}, "Right.", {"verdict": "pass"})
    checked = {"sub_agents": [{"prompt": "The total"}], "self_check": {"criteria": "It is true."}}
    assert ran(app, looking(attachments=GIVEN, **checked)).outputs["got"]["text"] == "Right."
    assert list(map(pictures, provider.requests)) == [["till.jpg"]] * 5


def test_a_resumed_agent_still_sees_the_picture(app):
    provider = connect(app, calls(("set_plan", {"items": []})), [StreamStart(), HANG], "Seen.")
    run_id = stopped_mid_reply(app, looking("agent", attachments=GIVEN), provider)
    assert app.engine.execute(run_id).outputs["got"]["text"] == "Seen."
    assert list(map(pictures, provider.requests)) == [["till.jpg"]] * 3


def test_a_pinned_reply_needs_no_model(app):
    example = {"inputs": {"given": [PHOTO]}, "replies": {"ask": "billing"}, "expect": {"got": {"label": "billing"}}}
    assert report_on(app, looking("classify", [example], attachments=GIVEN)).verdict == "passed"


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (file_value("call.mp3", b"ID3\4\0\0"), "call.mp3 is a recording. Turn it into text first, with a `transcribe`"),
        (file_value("book.pdf", pdf(*[SCANNED] * 51)), "more than the limit of 50 pictures"),
        (file_value("a.png", b"\x89PNG\0\0\0\0"), "a.png is damaged"),
        (file_value("a.png", b""), "a.png is empty"),
    ],
)
def test_what_cannot_be_shown_fails_before_the_model_is_asked(app, file, cause):
    provider = connect(app)
    fault = ran(app, looking(attachments={"it": GIVEN}), given=file).fault
    assert (fault.field, cause in fault.message, provider.requests) == ("attachments.it", True, [])


def test_a_step_with_nothing_to_read_is_refused():
    assert [problem.field for problem in validate(looking("classify"))] == ["text"]


def word_file(*parts):
    from docx import Document

    document = Document()
    document.sections[0].header.paragraphs[0].add_run().add_picture(io.BytesIO(saved_as(picture("Logo"))))
    for part in parts:
        document.add_paragraph(part) if isinstance(part, str) else document.add_picture(io.BytesIO(saved_as(part)))
    document.save(file := io.BytesIO())
    return file_value("a.docx", file.getvalue())


def report():
    import typst

    pages = [
        f"#image(bytes({tuple(saved_as(picture('Chart', mode='1')))}), width: 50%)",
        "#stack(dir: ltr, ..(30pt, 80pt).map(h => align(bottom, rect(width: 40pt, height: h, fill: blue))))",
        "#table(columns: (1fr, 2fr, 3fr), fill: gray, ..range(12).map(str))",
        "#circle(radius: 60pt, fill: red)",
        "#curve(curve.line((60pt, 90pt)), curve.line((120pt, 20pt)), curve.line((180pt, 70pt)), stroke: blue)",
    ]
    return file_value("a.pdf", typst.compile("#pagebreak()".join(f"#lorem(60) {page}" for page in pages).encode()))


def test_pictures_and_charts_beside_a_text_are_shown_in_their_places(app):
    provider, chart = connect(app, "Seen."), picture("Chart")
    ran(app, looking(prompt=GIVEN), given=[word_file("Above", chart, "Below", picture(size=(16, 16)), chart), report()])
    assert pictures(provider.requests[0]) == ["a.docx, picture 1", *(f"a.pdf, page {n}" for n in (1, 2, 4, 5))]
    assert "Above\n[attached picture 1: a.docx, picture 1]\nBelow" in provider.requests[0].text


def test_a_model_that_refuses_pictures_still_gets_the_text_and_the_run_says_so(app):
    blind = ProviderError("cannot see pictures.")
    provider = connect(app, blind, "Read.", blind)
    run = ran(app, looking(prompt=GIVEN), given=word_file("Above", picture("Chart")))
    assert (run.outputs["got"]["text"], pictures(provider.requests[1])) == ("Read.", [])
    assert "answered without a.docx, picture 1" in run.notes[0].text
    assert "cannot see" in ran(app, looking(prompt=GIVEN), given=word_file(picture("Scan"))).fault.message


def test_pictures_that_are_left_out_are_noted(app, monkeypatch):
    monkeypatch.setattr("contract.limits.MODEL_FIGURES", 1)
    provider, files = connect(app, "Seen."), [word_file("Above", picture("Chart")), report()]
    assert "saw only 1" in ran(app, looking(prompt=GIVEN), given=files).notes[0].text
    assert "could not be attached: a.pdf, page 4" in provider.requests[0].text
    reading = flow(step("document_text", "read", file=GIVEN), output(ok=True), inputs={"given": {"type": "files"}})
    word, portable = (note.text for note in ran(app, reading, given=files).notes)
    assert "a.docx has pictures" in word and "on pages 1, 2, 4" in portable


def test_a_picture_in_base64_is_a_picture_and_not_its_letters(app):
    provider = connect(app, "Seen.")
    ran(app, looking(prompt=GIVEN), given=[PHOTO["$base64"], f"data:image/jpeg;base64,{PHOTO['$base64']}", "Word"])
    assert (pictures(provider.requests[0]), "Word" in provider.requests[0].text) == (["given.jpg"], True)
