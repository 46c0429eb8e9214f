import pytest

from builder.files.documents.ocr import _lines, _Phrase
from builder.files.documents.scans import read_with_ocr
from builder.files.notes import collect_notes
from builder.files.plain_text import whole_text
from contract.errors import BadInput, Unavailable
from tests.support.documents import SCANNED, joined, pdf, picture, saved_as

RECEIPT = picture("Corner Cafe", "Flat white", ("3.50", (400, 60)), ("Total due", (20, 100)), ("3.50", (400, 100)))


def test_a_sideways_scan_among_pages_of_text_is_read_in_its_place():
    scan = saved_as(RECEIPT.rotate(90, expand=True), "PDF", resolution=200)
    with collect_notes() as notes:
        sections = read_with_ocr(joined(pdf("Claim"), scan, pdf("Signed")), "a.pdf")
    assert whole_text(sections) == "Claim\n\nCorner Cafe\nFlat white 3.50\nTotal due 3.50\n\nSigned"
    assert notes == ["a.pdf was read by OCR on page 2, which can mistake a letter or a digit."]


def test_a_picture_with_no_text_says_so():
    with pytest.raises(BadInput, match=r"a\.png has no text that OCR can read"):
        read_with_ocr(saved_as(picture(size=(900, 4))), "a.png")


def test_without_the_extra_no_page_is_lost_in_silence(monkeypatch):
    monkeypatch.setattr("builder.extras.find_spec", lambda module: module == "pip")
    with pytest.raises(Unavailable, match=r"a\.pdf is a scan.* pip install .*\[ocr\]"):
        read_with_ocr(pdf(SCANNED), "a.pdf")
    with collect_notes() as notes:
        text = whole_text(read_with_ocr(pdf("Terms", SCANNED), "a.pdf"))
    assert (text, "[ocr]" in notes[0]) == ("Terms\n\n[page 2 is a picture, and was not read]", True)


def test_too_many_scanned_pages_are_refused_before_any_is_read():
    with pytest.raises(BadInput, match="limit of 300 scanned pages"):
        read_with_ocr(pdf(*[SCANNED] * 301), "a.pdf")


@pytest.mark.parametrize(
    ("width", "lines"),
    [(400, "title|a0|a1|a2|a3|b0|b1|b2|b3|footer"), (60, "title|a0 b0|a1 b1|a2 b2|a3 b3|footer")],
)
def test_prose_is_read_down_its_columns_and_a_table_across(width, lines):
    phrases = [_Phrase(100, 800, 0, 20, text="title"), _Phrase(300, 600, 200, 20, text="footer")]
    phrases += [_Phrase(0, 400, 30 + 30 * row, 20, text=f"a{row}") for row in range(4)]
    phrases += [_Phrase(450, 450 + width, 32 + 30 * row, 20, text=f"b{row}") for row in range(4)]
    assert "|".join(_lines(phrases)) == lines
