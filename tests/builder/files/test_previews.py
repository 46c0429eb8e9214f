import base64
import io

import pytest
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from builder.files import previews
from builder.files.previews import preview
from contract.errors import BadInput
from contract.files import file_bytes, file_value
from tests.support.documents import docx, pdf, xlsx
from tests.support.media import picture


def opened(address):
    return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))


def test_a_pdf_is_drawn_whatever_its_name_and_says_what_is_left_out():
    shown = preview(file_value("report.txt", pdf(*["Hello"] * 21)))
    assert (len(shown.pictures), shown.note) == (20, "The first 20 of 21 pages.")
    darkest, lightest = opened(shown.pictures[0]).convert("L").getextrema()
    assert darkest < 100 < 240 < lightest


def test_slides_give_their_text_and_pictures():
    from pptx import Presentation

    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Sales <b>"
    slide.shapes.add_picture(io.BytesIO(file_bytes(picture(side=30))), 0, 0)
    deck.save(saved := io.BytesIO())
    shown = preview(file_value("deck.pptx", saved.getvalue()))
    page = LexborHTMLParser(shown.html)
    assert (page.css_first("h2").text(), opened(page.css_first("img").attrs["src"]).size) == ("Sales <b>", (30, 30))


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.xlsx", xlsx([["n"], [1]]), {"content": [{"n": 1}]}),
        ("a.csv", "town;n\nZürich;1".encode(), {"content": [{"town": "Zürich", "n": 1}]}),
        ("a.csv", b"BMI,age\n22,30", {"content": [{"BMI": 22, "age": 30}]}),
        ("a.txt", b"GIFT CARDS", {"content": "GIFT CARDS"}),
        ("a.html", b"<p>Hi", {"html": "<p>Hi"}),
        ("a.png", b"<!DOCTYPE html><p>Hi", {"html": "<!DOCTYPE html><p>Hi"}),
        ("a.txt", b"<p>Hi", {"content": "<p>Hi"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_has_its_form(name, data, expected):
    assert preview(file_value(name, data)).model_dump(exclude_defaults=True) == expected


def test_word_and_markdown_files_and_a_picture_that_browsers_cannot_show():
    assert "<p>Dear Ann</p>" in preview(file_value("a.docx", docx("Dear Ann"))).html
    assert "<p><strong>Hi</strong> &lt;b&gt;</p>" in preview(file_value("a.md", b"**Hi** <b>")).html
    assert opened(*preview(picture("scan.tif", format="TIFF")).pictures).size == (8, 8)


def test_a_long_table_is_shown_in_part():
    shown = preview(file_value("a.csv", b"n\n" + b"1\n" * 2001))
    assert (len(shown.content), shown.note) == (previews.ROWS, "The first 2,000 of 2,001 rows.")


@pytest.mark.parametrize("data", [pdf("Hi")[:200], pdf("Hi", password="x"), b""], ids=["cut", "locked", "empty"])
def test_a_file_that_cannot_be_opened_is_named(data):
    with pytest.raises(BadInput, match=r"a\.pdf is (damaged|empty)"):
        preview(file_value("a.pdf", data))
