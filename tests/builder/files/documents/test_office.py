import gzip
import io
import zipfile

import pytest

from builder.files.documents import read_document
from builder.files.plain_text import Section, whole_text
from contract.errors import BadInput
from tests.builder.files.documents.make import CHANGE, HERE, NUMBERING, UP, field, item, sign, table, terms
from tests.support.documents import docx, paragraph, run, word, zipped

IN_ALL = [
    "Acme Ltd",
    "10⁶ of CO₂ on the 1st, 4 m²\nTake 5 µg or 2 µl ☑\n12 34 ~~56~~ 555-01\n78",
    "size Large\nFee 400[1]\n[1] Without tax.\n\nTerms",
    "1. Pay\n(a) in cash\n(b) by card\n2. Leave\nThen\n1. Again\nPay here (https://example.com/pay)[i]",
    "Item | May | June\nClosed |  | 30\nRent | 1 | 2",
    "Registered in Leeds",
    "[i] Or by post.",
]
BOXES, INNER, TEXT_BOX = "☒ Yes ☐ No", "Rent | [1; 200] [10; 150] | 4", "\n30 days to pay"


def text_of(data):
    return whole_text(read_document(data, "file"))


def changed(data, *swaps):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for old, new in swaps:
        assert any(old.encode() in part for part in parts.values())
        parts = {name.replace(old, new): part.replace(old.encode(), new.encode()) for name, part in parts.items()}
    return zipped(parts)


def strict():
    usual, other = "schemas.openxmlformats.org", "purl.oclc.org/ooxml"
    names = ("wordprocessingml/2006/main", "officeDocument/2006/relationships")
    return changed(terms(), *((f"{usual}/{name}", f"{other}/{name.replace('/2006', '')}") for name in names))


@pytest.mark.parametrize(
    ("make", "more"),
    [
        (terms, [BOXES, INNER, TEXT_BOX]),
        (strict, [BOXES, INNER, TEXT_BOX]),
        ((HERE / "terms.odt").read_bytes, [BOXES, INNER, TEXT_BOX]),
        ((HERE / "terms.doc").read_bytes, [BOXES, "Rent | 1; 200; 10; 150 | 4", TEXT_BOX]),
        ((HERE / "terms.rtf").read_bytes, [INNER]),  # LibreOffice wrote neither the ticks nor the text box
    ],
    ids=["docx", "strict", "odt", "doc", "rtf"],
)
def test_each_format_keeps_what_the_document_means(make, more):
    sections = read_document(make(), "terms")
    assert [section.headings for section in sections] == [(), ("Doses 1",), ("Terms",)]
    assert [part for part in IN_ALL + more if part not in whole_text(sections)] == []


@pytest.mark.parametrize("name", ["plan.pptx", "plan.odp"])
def test_a_slide_stands_under_its_title_with_its_speaker_notes(name):
    assert read_document((HERE / name).read_bytes(), name) == [Section("40 m²\nSpeaker notes: Go slowly.", ("Plan",))]


def test_raised_digits_are_kept_in_binary_slides():
    assert "40 m²" in whole_text(read_document(gzip.decompress((HERE / "plan.ppt.gz").read_bytes()), "plan.ppt"))


def test_struck_text_on_a_slide_is_marked():
    slides = changed((HERE / "plan.pptx").read_bytes(), ('strike="noStrike"', 'strike="sngStrike"'))
    assert "~~Go slowly.~~" in text_of(slides)


def control(settings, inside):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{inside}</w:sdtContent></w:sdt>"


BY_HAND = '<w:position w:val="8"/>'
TICKED = '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'
GONE = item("").replace("</w:pPr>", f"<w:rPr><w:del {CHANGE}/></w:rPr></w:pPr>").replace(run(""), "")
ROW = f"<w:tr><w:tc>{paragraph('Tea')}</w:tc><w:tc>{paragraph('2')}</w:tc></w:tr>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (paragraph("10", run("-", UP), run("3", UP + "<w:b/>")), "10⁻³"),
        (paragraph("10", run("2.5", UP), " and 2", run("k", UP)), "10^(2.5) and 2^k"),
        (
            paragraph("x ", sign("Symbol", "F0A3"), " 5 ", sign("Wingdings 2", "F052"), sign("Wingdings", "21")),
            "x ≤ 5 ☑�",
        ),
        (paragraph(run("4 ", "<w:dstrike/>"), run("00 ", "<w:strike/><w:b/>"), "350"), "~~4 00~~ 350"),
        (
            paragraph(run("4", '<w:strike/><w:vertAlign w:val="baseline"/>'), run("5", '<w:strike w:val="0"/>')),
            "~~4~~5",
        ),
        (paragraph("4", run("5", "<w:strike/><w:vanish/>")), "4"),
        (paragraph(sign("Arial", "20AC"), "5"), "€5"),
        (paragraph(control(TICKED, run("X")), " Yes"), "☒ Yes"),
        (paragraph(control(TICKED.replace('"1"', '"0"'), sign("Wingdings", "F071")), " Yes"), "☐ Yes"),
        (paragraph(control("<w:dropDownList/>", run("Blue"))), "Blue"),
        (paragraph(field("FORMCHECKBOX", '<w:checkBox><w:default w:val="1"/></w:checkBox>')), "☒"),
        (paragraph(field("FORMCHECKBOX", '<w:checkBox><w:default/><w:checked w:val="0"/></w:checkBox>')), "☐"),
        (item("One") + GONE + item("Two", use=3), "1. One\n2. Two"),
        (f"<w:tbl>{ROW}{control('', control('', ROW))}</w:tbl>", "Tea | 2\nTea | 2"),
        (table(2, ["Prices", table(2, ["1", "200"]) + "<w:p/>"]), "Prices\n1 | 200"),
        (table(2, ["Tea", paragraph("1") + paragraph("200")]), "Tea | 1; 200"),
        (paragraph("a", "<w:r><w:tab/></w:r>", "b", run("c", '<w:vanish w:val="0"/>')), "a\tbc"),
        (paragraph(f"<w:r><w:ruby><w:rt>{run('に')}</w:rt><w:rubyBase>{run('日')}</w:rubyBase></w:ruby></w:r>"), "日"),
        (paragraph("10", run("6", BY_HAND), " or ", run("12", BY_HAND)), "10⁶ or 12"),
        (paragraph("5 ", field('SYMBOL 109 \\f "Symbol"', ""), run("\uf06dg", '<w:rFonts w:cs="Symbol"/>')), "5 µµg"),
        (paragraph(field("FORMDROPDOWN", '<w:ddList><w:listEntry w:val="L"/></w:ddList>', run("L"))), "L"),
        (table(2, [item("").replace(run(""), ""), "a"], [item(""), "b"]), "1. | a\n2. | b"),
        ('<w:altChunk r:id="a"/>', "[an embedded file was not read]"),
    ],
)
def test_what_word_shows_is_what_is_read(body, text):
    assert text_of(word(body, numbering=NUMBERING)) == text


def test_a_title_stands_above_headings_of_every_level():
    sections = read_document(docx((0, "Title"), (1, "One"), (6, "Six"), (7, "Seven"), "Text"), "a.docx")
    assert sections == [Section("Text", ("Title", "One", "Six", "Seven"))]


def test_bold_digits_are_not_raised_wherever_the_parts_are_kept():
    assert text_of(changed(word(paragraph(run("12", "<w:b/>"))), ("word/document", "text/body"))) == "12"


def form(code, data):
    return rf"{{\field{{\*\fldinst {{{code}}}{{\*\formfield{{{data}}}}}}}{{\fldrslt }}}}"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"10\super 6\nosupersub  or {\b 12} H{\sub 2}O{\v  hidden}{\deleted  gone}", "10⁶ or 12 H₂O"),
        (r"10\up6\fs14 6\up0  CO{\dn4 2} {\up6 12} a{\up2 1} b{\up6 whole phrase}", "10⁶ CO₂ 12 a1 bwhole phrase"),
        (r"{\strike\up0 400}350 \striked1 a\striked0 b \strike c\plain d\super 2", "~~400~~350 ~~a~~b ~~c~~d²"),
        (r"5 {\f1 m}g {\f1\'a3} {\f2\u-3842\'fe} \f1 a\plain a", "5 µg ≤ ☑ αa"),
        (r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1}}g', "5 µg"),
        (form("FORMCHECKBOX", r"\fftype1\ffres1\ffdefres0") + form("FORMCHECKBOX", r"\fftype1\ffres25"), "☒☐"),
        (form("FORMDROPDOWN", r"\fftype2\ffres1{\*\ffl Small}{\*\ffl Caf\'e9}"), "Café"),
        (r"Due: 400{\shp{\*\shpinst{\shptxt 30 days}}}5", "Due: 400\n30 days\n5"),
        (r"a{\pict\bin3 }{\}b\tab c \\b", "ab\tc \\b"),
    ],
)
def test_rtf_as_word_writes_it(body, text):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\froman\fcharset2{\*\panose 05}Symbol;}{\f2\fnil\fcharset2 Wingdings;}}"
    assert text_of(rf"{{\rtf1\ansi{fonts}{body}}}".encode()) == text


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: (HERE / "terms.rtf").read_bytes()[:-900], "cut short"),
        (lambda: (HERE / "terms.doc").read_bytes().replace(b"\xec\xa5", b"\x00\x00"), "damaged"),
        (lambda: word("<w:p>"), "damaged"),
        (lambda: word("<w:sdt>" * 300 + "</w:sdt>" * 300), "too deeply nested"),
        (
            lambda: changed((HERE / "terms.odt").read_bytes(), ("manifest:file-entry", "manifest:encryption-data")),
            "locked",
        ),
    ],
)
def test_a_document_that_cannot_be_read_says_why(make, cause):
    with pytest.raises(BadInput, match=cause):
        text_of(make())
