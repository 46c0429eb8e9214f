import io
import zipfile

import pytest

from builder.files.documents import read_document
from builder.files.plain_text import Section, whole_text
from contract import limits
from contract.errors import BadInput
from tests.builder.files.documents.make import HERE
from tests.support.documents import SCANNED, docx, pdf, picture, saved_as, xlsx

HANDBOOK = [Section("Welcome.", ("Handbook",)), Section("25 days.\nyear | days\n1 | 20", ("Handbook", "Leave"))]


def test_a_pdf_keeps_its_pages_and_its_bookmarks_as_headings():
    data = pdf("Welcome\nLeave\n25 days (café)", "", "More leave", bookmarks=[("Leave", 1)])
    assert read_document(data, "a.pdf") == [
        Section("Welcome", (), 1),
        Section("Leave\n25 days (café)", ("Leave",), 1),
        Section("More leave", ("Leave",), 3),
    ]


def test_a_scanned_page_among_others_is_named_in_the_text_and_a_blank_one_is_not():
    sections = read_document(pdf("Terms", SCANNED, ""), "a.pdf")
    assert whole_text(sections) == "Terms\n\n[page 2 is a picture, and was not read]"


@pytest.mark.parametrize(("size", "is_named"), [("595 0 0 842", True), ("90 0 0 30", False)])
def test_a_scan_that_bears_a_stamp_is_named_too_and_a_logo_is_not(size, is_named):
    page = f"q {size} 0 0 cm {SCANNED} Q BT /F1 11 Tf 50 790 Td (Received 3 May) Tj ET"
    text = whole_text(read_document(pdf(page), "a.pdf"))
    assert text == "Received 3 May" + "\n\n[most of page 1 is a picture, which was not read]" * is_named


def test_a_long_stamp_in_the_margin_does_not_hide_a_scan():
    page = f"q 595 0 0 842 0 0 cm {SCANNED} Q BT /F1 5 Tf 5 830 Td ({'Filed 3 May. ' * 20}) Tj ET"
    assert read_document(pdf(page), "a.pdf")[-1].unread


@pytest.mark.parametrize(("is_shared", "unread"), [(True, []), (False, [1, 2])])
def test_a_background_that_slides_share_is_no_scan(is_shared, unread):
    from pypdf import PdfReader, PdfWriter

    writer = PdfWriter(clone_from=io.BytesIO(pdf("One", "Two")))
    backgrounds = [PdfReader(io.BytesIO(saved_as(picture(text, size=(595, 842)), "PDF"))) for text in "ab"]
    for page, background in zip(writer.pages, backgrounds, strict=True):
        page.merge_page((backgrounds[0] if is_shared else background).pages[0], over=False)
    writer.write(file := io.BytesIO())
    assert [one.page for one in read_document(file.getvalue(), "a.pdf") if one.unread] == unread


def test_what_was_filled_into_a_pdf_is_read():
    from pypdf import PdfWriter
    from pypdf.annotations import FreeText

    writer, file = PdfWriter(io.BytesIO(pdf("Invoice"))), io.BytesIO()
    for name, value in (("Total", "120.50"), ("Remarks", "")):
        writer.add_annotation(0, {"/Subtype": "/Widget", "/FT": "/Tx", "/T": name, "/V": value, "/Rect": [0, 0, 9, 9]})
    writer.add_annotation(0, FreeText(text="Paid by Zoë", rect=(0, 0, 9, 9)))
    writer.write(file)
    assert read_document(file.getvalue(), "a.pdf") == [Section("Invoice\nTotal: 120.50\nPaid by Zoë", (), 1)]


def test_a_pdf_keeps_raised_digits_and_signs():
    text = whole_text(read_document((HERE / "terms.pdf").read_bytes(), "terms.pdf"))
    assert "10⁶ of CO₂ on the 1st, 4 m²\nTake 5 µg or 2 µl ☑\n12 34 56" in text


@pytest.mark.parametrize(
    ("shown", "text"),
    [
        ("(10) Tj /F1 8 Tf 4 Ts (6) Tj", "10⁶"),
        ("(10) Tj /F1 8 Tf 13.3 4 Td (6) Tj", "10⁶"),
        ("(10) Tj /F1 8 Tf (6) Tj", "106"),
        ("(Total) Tj /F1 8 Tf 200 3 Td (6) Tj", "Total 6"),
        (r"(con\255) Tj 0 -14 Td (firmed 2026\25501) Tj", "confirmed 2026-01"),
    ],
)
def test_a_pdf_is_read_as_it_looks(shown, text):
    assert whole_text(read_document(pdf(f"q BT /F1 12 Tf 72 700 Td {shown} ET Q"), "a.pdf")) == text


def test_a_pdf_gives_the_letters_of_a_ligature_and_the_address_of_a_link():
    from pypdf import PdfWriter
    from pypdf.annotations import Link
    from pypdf.generic import NameObject

    writer, file = PdfWriter(io.BytesIO(pdf(r"q BT /F1 12 Tf (con\256rmed) Tj ET Q"))), io.BytesIO()
    writer.pages[0]["/Resources"]["/Font"]["/F1"][NameObject("/Encoding")] = NameObject("/StandardEncoding")
    writer.add_annotation(0, Link(url="https://example.com/pay", rect=(0, 0, 9, 9)))
    writer.write(file)
    assert whole_text(read_document(file.getvalue(), "a.pdf")) == "confirmed\nlink: https://example.com/pay"


def test_a_page_is_read_in_the_encoding_that_it_declares():
    page = '<meta charset="iso-8859-2"><p>gęślą jaźń'.encode("iso-8859-2")
    assert read_document(page, "a.html") == [Section("gęślą jaźń")]


def test_a_row_whose_cells_hold_paragraphs_stays_one_line():
    page = b"<table><tr><td><p>Ann</p></td><td><p>25</p><p>days</p></td></tr></table>"
    assert read_document(page, "a.html") == [Section("Ann | 25 days")]


def test_a_pdf_that_only_forbids_changes_is_read():
    assert read_document(pdf("Open", password=""), "a.pdf") == [Section("Open", (), 1)]


def test_word_html_and_markdown_give_the_same_sections():
    word = docx((1, "Handbook"), "Welcome.", (2, "Leave"), "25 days.", [["year", "days"], ["1", "20"]])
    html = (
        "<title>x</title><script>no()</script><h1>Hand<b>book</b></h1><p>Welcome.<!-- no --><h2>Leave</h2>25\n days."
        "<table><tr><th>year<th>days<tr><td>1<td>20</table>"
    )
    markdown = "# Handbook\r\n\r\nWelcome.\r\n\r\nLeave\r\n---\r\n25 days.\r\nyear | days\r\n1 | 20\r\n"
    assert read_document(word, "a.docx") == HANDBOOK
    assert read_document(html.encode(), "a.html") == HANDBOOK
    assert read_document(markdown.encode("utf-16"), "a.md") == HANDBOOK
    assert whole_text(HANDBOOK) == "Handbook\n\nWelcome.\n\nLeave\n\n25 days.\nyear | days\n1 | 20"


def test_a_comment_in_fenced_code_is_no_heading_and_a_bare_heading_is_not_lost():
    assert read_document(b"```\n# note\n```\n# End", "a.md") == [Section("```\n# note\n```"), Section("End")]


def test_tables_give_a_line_a_row():
    book = xlsx([["a", "b"], [], [1, 2.5]], Notes=[["Hello"]])
    assert read_document(book, "a.xlsx") == [Section("a | b\n1 | 2.5", ("Sheet",)), Section("Hello", ("Notes",))]
    assert read_document(b"Title;\na;b\n1;2\n", "a.csv") == [Section("Title\na | b\n1 | 2")]


def test_content_decides_the_format_whatever_the_name():
    assert read_document(docx("Hello"), "download") == [Section("Hello")]


def archive(name, size):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr(name, bytes(size))
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "name", "cause"),
    [
        (lambda: pdf("", ""), "a.pdf", "has no text"),
        (lambda: pdf(SCANNED), "a.pdf", "is a scan"),
        (lambda: pdf("Secret", password="x"), "a.pdf", "locked with a password"),
        (lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a.xlsx", "locked with a password"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "a.doc", "not a text file"),
        (lambda: pdf("Hello")[:200], "a.pdf", "damaged"),
        (lambda: docx("Hello")[:2000], "a.docx", "damaged"),
        (lambda: archive("xl/workbook.xml", 9), "a.xlsx", "damaged"),
        (lambda: b"<html>Sign in</html>", "a.pdf", "is not a PDF"),
        (lambda: b"\x89PNG\0\0\0\0", "a.png", "damaged"),
        (lambda: b"ID3\4\0\0", "a.mp3", "with a `transcribe` step"),
        (lambda: archive("ppt/slide.xml", 9), "a.pptx", "cannot read"),
        (lambda: b" \n", "a.txt", "has no text"),
        (lambda: b"", "a.docx", "is empty"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(make, name, cause):
    with pytest.raises(BadInput, match=f"{name} .*{cause}"):
        read_document(make(), name)


def test_a_zip_bomb_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    with pytest.raises(BadInput, match="unpacks to more than the limit of 1 MB"):
        read_document(archive("word/document.xml", 2 * limits.MB), "a.docx")
