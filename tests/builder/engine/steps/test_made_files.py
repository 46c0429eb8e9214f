"""Documents and charts, each read back from its bytes."""

import io
import re
import zipfile

import docx
import pptx
import pypdfium2
import pytest
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from builder.engine.errors import StepError
from builder.engine.language.expressions import evaluate
from builder.engine.steps import chart, format
from builder.extras import DIAGRAMS, Extra
from builder.files.contents import comparable, file_text
from builder.files.notes import collect_notes
from builder.files.writers import draw
from builder.resources.inventory import _extras
from contract.errors import BadInput
from contract.files import file_bytes, file_value
from contract.workflow.data_steps import ChartStep, FormatStep
from contract.workflow.definition import Workflow
from contract.workflow.matching import compare
from contract.workflow.settings import setting_faults

FORMATS = ["pdf", "docx", "pptx", "html", "md"]
AWKWARD = ["a|b", "*x* _y_ **z**", "<x> &amp; <br>", "#1", "`c` \\", "[a](b) ![c](d)", '#read("a") $x$ @r //', "~~s~~"]


def picture(colour="red", name="a.png", size=(40, 30), **options):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), "png" if name.endswith("png") else "jpeg", **options)
    return file_value(name, file.getvalue())


def make(kind, data, pictures=None, **scope):
    return format.run(FormatStep(id="out", format=kind, data=data, pictures=pictures), scope)["file"]


def opened(file):
    return io.BytesIO(file_bytes(file))


def page(data, pictures=None, **scope):
    return LexborHTMLParser(make("html", data, pictures, **scope)["$text"]).body


def texts(body, selector):
    return [node.text() for node in body.css(selector)]


def shown(file):
    """The text that a reader sees."""
    if file["name"].endswith("md"):
        return page("{{ text }}", text=file["$text"]).text()
    if file["name"].endswith("pdf"):
        return "\n".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(opened(file)))
    if file["name"].endswith("html"):
        return LexborHTMLParser(file["$text"]).body.text()
    with zipfile.ZipFile(opened(file)) as archive:
        parts = [
            archive.read(name).decode() for name in archive.namelist() if re.search(r"/(document|slide\d+).xml$", name)
        ]
    return LexborHTMLParser("".join(parts)).text()


def count_pictures(file):
    if file["name"].endswith("pdf"):
        return sum(item.type == 3 for page in pypdfium2.PdfDocument(opened(file)) for item in page.get_objects())
    if "$text" in file:
        return file["$text"].count("data:image/")
    return sum("/media/" in name for name in zipfile.ZipFile(opened(file)).namelist())


@pytest.mark.parametrize("kind", FORMATS)
def test_inserted_values_keep_every_character(kind):
    data = "| k | v |\n|-|-|\n{% for v in values %}| k | {{ v }} |\n{% endfor %}"
    data += "\n{% for v in values %}- {{ v }}\n{% endfor %}"
    text = shown(make(kind, data + "\n{{ rows }}", values=AWKWARD, rows=[{"v": v} for v in AWKWARD]))
    assert [text.count(value) for value in AWKWARD] == [3] * len(AWKWARD)


@pytest.mark.parametrize("kind", FORMATS)
def test_markup_from_a_model_takes_no_effect(kind):
    text = '<script>alert(1)</script>\n\n[x](javascript:alert(2)) [y]({{ link }}) #include "main.typ" ] \\u{41}\x00'
    file = make(kind, text, link="javascript:alert(3)")
    assert "<script>alert(1)</script>" in shown(file) and '#include "main.typ" ]' in shown(file)
    raw = file_bytes(file)
    if kind in ("docx", "pptx"):
        raw = b"".join(map((archive := zipfile.ZipFile(opened(file))).read, archive.namelist()))
    assert not re.search(rb'(href="|Target="|/URI ?\()javascript|(?<!\\)<script', raw)
    assert kind != "md" or b"](" not in raw


@pytest.mark.parametrize("kind", FORMATS)
def test_pictures_go_in_by_value_by_name_or_at_the_end(kind):
    files = {key: picture(key, "my chart.png") for key in ("red", "blue", "green", "gray")}
    named = {"sales": "{{ green }}", "other": "{{ gray }}"}
    file = make(kind, "![Red]({{ red }})\n\n{{ blue }}\n\n{{ text }}", named, text="![](Sales.png)", **files)
    assert count_pictures(file) == 4


@pytest.mark.parametrize("kind", FORMATS)
def test_a_picture_that_is_not_given_is_marked_and_never_read(kind, tmp_path, service):
    (local := tmp_path / "a.png").write_bytes(file_bytes(picture()))
    with collect_notes() as notes:
        file = make(kind, f"![a]({local})\n\n![b]({service.url}/a.png)")
    assert (count_pictures(file), shown(file).count("[Missing picture"), len(notes)) == (0, 2, 2)
    assert not service.requests


@pytest.mark.parametrize("kind", FORMATS)
def test_the_same_input_gives_the_same_bytes(kind):
    first, second = (make(kind, "# 标题\n\n1. [a](https://example.com)\n\n{{ p }}", p=picture()) for _ in range(2))
    assert first == second
    if kind in ("docx", "pptx"):
        assert {part.date_time[0] for part in zipfile.ZipFile(opened(first)).infolist()} == {1980}
    assert b"CreationDate" not in file_bytes(first)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("data", ["", "{{ [] }}", "#", "-\n-\n\n0. a", "|a|\n|-|", "> - ```\n>   x", "---"])
def test_next_to_nothing_still_makes_a_file(kind, data):
    assert make(kind, data)["name"] == f"out.{kind}"


@pytest.mark.parametrize(
    ("text", "selector", "expected"),
    [
        ("```markdown\n# A\n```py\nx\n```\n```", "h1, pre", ["A", "x\n"]),
        ("Here it is:\n\n```markdown\n# The whole report\n\nMore.\n```", "h1", ["The whole report"]),
        ("```markdown\n# A long title\n```\n\n```py\nx\n```", "h1, pre", ["A long title", "x\n"]),
        ("```markdown\n# A\n```\n\n## Why it is so\n\n```py\nx\n```", "h2, pre", ["# A\n", "Why it is so", "x\n"]),
        ("| a |\n|-|\n\n| 1 |\n\n| 2 |\n\n| b |\n|-|\n| 3 |", "th", ["a", "b"]),
        ("| a |\n|-|\n\n| 1 |\n\n| 2 |\n\n```\n|x|\n\n|y|\n```", "td, pre", ["1", "2", "|x|\n\n|y|\n"]),
        ("| | |\n|-|-|\n| Total | 5 |", "thead[style*=none] th", ["", ""]),
        ("- [ ] a\n- [x] b", "li", ["☐ a", "☑ b"]),
        (r"$6CO_2 \rightarrow C_{12}$, \( x^{n+1} \le 5\% \)", "p", ["6CO₂ → C₁₂, xⁿ⁺¹ ≤ 5%"]),
        ("\\[\nx = \\frac{-b \\pm \\sqrt{b^2-4ac}}{2a}\n\\]", "p", ["x = (-b ± √(b²-4ac))/(2a)"]),
        (r"$$\frac{1}{2}mv^{q}$$ $\vec{a}_1*b*c$", "p", [r"(1/2)mv^(q) $\vec{a}_1*b*c$"]),
        (
            r"US$5 or 6$, $5-$9, ($) and ($), $A/$B, \[a\] a*b*c",
            "p",
            ["US$5 or 6$, $5-$9, ($) and ($), $A/$B, [a] a*b*c"],
        ),
        ("Before\n| a |\n|---|\n| 1 |\nAfter", "p", ["Before", "After"]),
        ("- Before\n| a |\n|---|\n| 1 |", "li, td", ["Before", "1"]),
        ("| a | b |\n|-|-|\n| 1 | x | y |", "td", ["1", "x | y"]),
        ("| a |\n|-|\n| x<br/>y |", "td br", [""]),
        ("Ann Lee\n1 Main St", "p br", [""]),
        ("**注意：**请看**“重点”**内容", "strong", ["注意：", "“重点”"]),
        ("From $5 to $6, 2*3*4, a_b_c", "p", ["From $5 to $6, 2*3*4, a_b_c"]),
        ("One\n---\nTwo", "p", ["One", "Two"]),
        ("Intro\n\n    indented\n\n[1]: https://example.com", "p", ["Intro", "indented", "[1]: https://example.com"]),
        ("| a | b |\n|-|-|\n| x | $1,200.50 |\n| 2 | -3% |", "td[style*=right]", ["$1,200.50", "-3%"]),
    ],
)
def test_untidy_markdown_is_read_as_it_was_meant(text, selector, expected):
    assert texts(page("{{ text }}", text=text), selector) == expected


def test_a_value_is_markdown_only_on_a_line_of_its_own():
    body = page(
        "# {{ a }}\n{{ a }}\n\n`{{ a }}` [x]({{ url }}) **{{ '' }}**", a="*b*", url="https://example.com/a b_(c"
    )
    assert (texts(body, "h1"), texts(body, "em"), texts(body, "code")) == (["*b*"], ["b"], ["*b*"])
    assert body.css_first("a").attributes["href"] == "https://example.com/a%20b_(c"


@pytest.mark.parametrize("value", ["*Star* Ltd <a@b.example>", "15. März", "# 12, MG Road\n1. Floor", "__init__ \\_"])
def test_a_name_or_an_address_on_its_own_line_stays_text(value):
    body = page("To:\n{{ value }}\n{{ none }}\n{% if true %}\nBerlin\n{% endif %}\nDE", value=value)
    assert texts(body, "div > *") == ["To:" + value.replace("\n", "") + "BerlinDE"]


@pytest.mark.parametrize("data", ["{{ parts }}", "{% for part in parts %}{{ part }}{% endfor %}"])
def test_the_parts_that_a_loop_made_are_joined(data):
    assert texts(page("| a |\n|-|\n" + data, parts=["| 1 |", "| 2 |"]), "td") == ["1", "2"]


@pytest.mark.parametrize("tag", ["{%", "{%-"])
def test_a_loop_makes_rows_wherever_its_tags_are(tag):
    data = "| a |\n|-|\n{% for n in [1, 2] %}\n{% if n %}\n| {{ n }} |\n{% endif %}\n{% endfor %}\nAfter"
    assert texts(page(data.replace("{%", tag)), "td, p") == ["1", "2", "After"]


def test_a_cell_shows_a_list_or_a_picture_and_lists_of_lists_are_a_table():
    body = page("{{ rows }}\n{{ grid }}", rows=[{"a": ["x", "*y*"], "b": picture()}], grid=[["a", "|"], [1]])
    assert texts(body, "td") == ["x, *y*", "", "a", "|", "1", ""] and body.css("td img")


def test_a_template_that_goes_into_a_document_is_filled_in_as_the_document_is(run):
    item = {"id": "item", "kind": "template", "text": "- {{ each.item }}"}
    text = "# A\n{{ each.results }}\n\n{{ inputs.rows }}\n\n![b]({{ inputs.logo }})"
    steps = [
        {"id": "each", "kind": "for_each", "items": AWKWARD, "steps": [item], "collect": "{{ item.text }}"},
        {"id": "body", "kind": "template", "after": ["each"], "text": text},
        {"id": "other", "kind": "template", "text": "- {{ inputs.rows }}"},
        {"id": "doc", "kind": "format", "after": ["body"], "format": "html", "data": "{{ body.text }}"},
        {
            "id": "out",
            "kind": "output",
            "after": ["doc", "other"],
            "values": {"a": "{{ doc.file }}", "b": "{{ other.text }}"},
        },
    ]
    workflow = Workflow.model_validate({"inputs": {"rows": {"type": "list"}, "logo": {"type": "file"}}, "steps": steps})
    outputs = run(workflow, rows=[{"v": "*"}], logo=picture()).outputs
    body = LexborHTMLParser(outputs["a"]["$text"]).body
    assert ([text.strip() for text in texts(body, "li")], texts(body, "td")) == (AWKWARD, ["*"])
    assert count_pictures(outputs["a"]) == 1 and outputs["b"] == '- [{"v": "*"}]'


def test_arabic_runs_from_right_to_left():
    data = "مرحبا بكم في Acme\n\nHello"
    text = pypdfium2.PdfDocument(opened(make("pdf", data)))[0].get_textpage()
    left = {text.get_text_range(at, 1): text.get_charbox(at)[0] for at in range(text.count_chars())}
    assert left["H"] < 100 and 300 < left["A"] < left["ك"]
    assert texts(page(data), "[dir=rtl]") == ["مرحبا بكم في Acme"]
    assert ["w:bidi" in p._p.xml for p in docx.Document(opened(make("docx", data))).paragraphs] == [True, False]
    body = pptx.Presentation(opened(make("pptx", data))).slides[0].placeholders[1]
    assert [p._p.pPr.get("rtl") for p in body.text_frame.paragraphs] == ["1", None]


def test_slides_between_rules_keep_their_subheadings_and_speaker_notes_are_not_shown():
    data = "# Deck\n### By us\n---\n## One\n### More\n- a\n\n**Speaker notes:** Smile.\n\n---\n## Two\nb"
    slides = pptx.Presentation(opened(make("pptx", data))).slides
    assert [slide.placeholders[1].text for slide in slides] == ["By us", "More\na", "b"]
    assert slides[1].notes_slide.notes_text_frame.text == "Smile."


def test_a_filter_makes_a_table_for_a_template_or_a_prompt():
    table = evaluate("{{ rows | markdown_table(['v']) }}", {"rows": [{"v": v, "w": 1} for v in [*AWKWARD, "a\nb"]]})
    assert texts(page("{{ table }}", table=table), "td") == [*AWKWARD, "ab"]


def test_markdown_is_saved_as_it_was_written():
    text = '---\ntags: [a]\n---\n# A\n\n* $\\frac{a}{b}$ [c](d.md "e") `<b>`\n\n```html\n<p>\n```\n'
    assert make("md", "{{ text }}", text=text)["$text"] == text


def test_a_photo_is_turned_upright_and_a_file_that_is_no_picture_is_refused():
    (exif := Image.Exif())[0x0112] = 6
    assert page("{{ p }}", p=picture(name="a.jpg", exif=exif)).css_first("img").attributes["width"] == "30"
    with pytest.raises(StepError, match=r"a\.csv is damaged, or a kind of picture"):
        make("pdf", "x", "{{ p }}", p=file_value("a.csv", b"a,b"))


def test_a_pdf_has_many_scripts_and_marks_what_no_font_has():
    with collect_notes() as notes:
        text = shown(make("pdf", "中文 ひらがな 한국어 Привет Ελλάδα 😀 ≤ ཀ"))
    assert text.split() == ["中文", "ひらがな", "한국어", "Привет", "Ελλάδα", "😀", "≤", "[U+0F40]", "1"]
    assert "no font has" in notes[0]


def test_no_font_of_the_machine_is_used():
    from matplotlib import font_manager, get_data_path

    from builder.files.writers import chart, typesetting

    paths = [font.path for font in typesetting._FONTS.fonts() if font.path]
    paths += [font.fname for font in font_manager.fontManager.ttflist]
    assert [path for path in paths if not path.startswith((*chart.FOLDERS, get_data_path()))] == []


def test_a_pdf_repeats_a_header_and_keeps_everything_on_the_page():
    rows = [{f"column{n}": "W" * 90 if n == row else row * 1000 for n in range(30)} for row in range(40)]
    pages = list(pypdfium2.PdfDocument(opened(make("pdf", "{{ rows }}", rows=rows))))
    assert len(pages) > 3
    letters = 0
    for one in pages:
        text = one.get_textpage().get_text_bounded(50, 0, one.get_width() - 50, one.get_height())
        assert text.startswith("column0")
        letters += text.count("W")
    assert letters >= 30 * 90


def test_too_large_a_table_is_refused_before_it_is_laid_out():
    with pytest.raises(StepError, match="limit of 100,000 cells"):
        make("docx", "{{ rows }}", rows=[dict.fromkeys("abcdefghij", 1)] * 10_001)


def test_the_extra_for_diagrams_is_offered_unless_the_source_is_svg(monkeypatch):
    monkeypatch.setattr(Extra, "is_installed", lambda _: False)
    steps = [ChartStep(id="a", source="<svg/>"), ChartStep(id="b", source="graph LR")]
    assert [(need.name, need.steps) for need in _extras(Workflow(steps=steps))] == [("diagrams", ["b"])]
    with pytest.raises(BadInput, match="needs the extra `diagrams`"):
        draw("svg", "graph LR")


def test_a_word_file_uses_real_styles_and_each_list_counts_for_itself():
    document = docx.Document(
        opened(file := make("docx", "# A\n\n1. b\n2. c\n\nd\n\n1. e\n\n{{ rows }}", rows=[{"f": 1}]))
    )
    assert [p.style.name for p in document.paragraphs[:3]] == ["Heading 1", "List Number", "List Number"]
    assert re.findall(r"\d\. \w", file_text(file)) == ["1. b", "2. c", "1. e"]
    assert "tblHeader" in document.tables[0].rows[0]._tr.xml


def test_slides_have_placeholders_and_what_does_not_fit_goes_on():
    rows = [{"n": f"row{n}", "text": "word " * (900 if n == 3 else 2)} for n in range(40)]
    data = "# Deck\nBy us\n## One\n- a\n---\nb\n## Long\n{{ text }}\n## Table\n{{ rows }}"
    deck = pptx.Presentation(opened(file := make("pptx", data, text="长文" * 600, rows=rows)))
    slides = list(deck.slides)
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert [[shape.text for shape in slide.placeholders][:2] for slide in slides[:3]] == [
        ["Deck", "By us"],
        ["One", "a"],
        ["b", "3"],
    ]
    shapes = [shape for slide in slides for shape in slide.shapes]
    assert all(s.top + s.height <= deck.slide_height and s.left + s.width <= deck.slide_width for s in shapes)
    assert sum(slide.shapes.title.text == "Long" for slide in slides[3:]) == 3
    assert {shape.table.cell(0, 0).text for shape in shapes if shape.has_table} == {"n"}
    assert [shown(file).count(word) for word in ("长", "word", "row")] == [600, 978, 40]


@pytest.mark.parametrize("kind", ["pdf", "docx", "pptx", "html"])
def test_an_example_finds_a_phrase_wherever_the_lines_break(kind):
    english, chinese = "the R&D total is five and " * 6, "很长的句子" * 20
    file = make(kind, f"**So:** {english}\n\n{chinese}")
    for phrase, found in ((f"So: {english.strip()}", True), (chinese, True), ("total is six", False)):
        assert (not compare(*comparable({"$contains": phrase}, file))) == found


SALES = [{"a.b[0]": name, "n": n, "m": 1} for name, n in (("北区", 3), ("$5 to $6", "4.5"), ("A", None), ("北区", 2))]


def drawn(rows, **settings):
    return chart.run(ChartStep(id="out", **{"rows": "{{ given }}", "x": "x", "y": "y"} | settings), {"given": rows})[
        "file"
    ]


@pytest.fixture
def labels(monkeypatch):
    """Draws a chart in this process, and returns the texts in it."""

    def read(rows, **settings):
        monkeypatch.setattr(format, "isolated_writer", lambda write, *arguments: write(*arguments))
        monkeypatch.setattr("builder.files.writers.svg.draw", str.encode)
        return re.findall(r">([^<]+)</text>", drawn(rows, **settings)["$text"])

    return read


def test_a_chart_goes_through_a_run_into_a_document(run):
    steps = [
        {"id": "sales", "kind": "chart", "rows": "{{ inputs.rows }}", "x": "a.b[0]", "y": ["n", "m"]},
        {"id": "report", "kind": "format", "after": ["sales"], "format": "pdf", "data": "# R\n{{ sales.file }}"},
        {
            "id": "out",
            "kind": "output",
            "after": ["report"],
            "values": {"a": "{{ sales.file }}", "b": "{{ report.file }}"},
        },
    ]
    outputs = run(Workflow.model_validate({"inputs": {"rows": {"type": "list"}}, "steps": steps}), rows=SALES).outputs
    assert outputs["a"]["name"] == "sales.png" and count_pictures(outputs["b"]) == 1
    assert outputs["a"] == drawn(SALES, x="a.b[0]", y=["n", "m"]) | {"name": "sales.png"}
    assert not compare(*comparable({"$present": True}, outputs["a"]))


def test_bars_keep_their_order_and_say_when_they_are_sums(labels):
    with collect_notes() as notes:
        found = labels(SALES, x="a.b[0]", y="n")
    assert found[:3] == ["北区", "$5 to $6", "A"] and found[-3:] == ["Sum of n", "5", "4.5"]
    assert notes == ["Rows with nothing in 'n' are not drawn."]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(["12%", "N/A", "9.5%"], ["y (%)", "12", "9.5"]), (["1.234,5 €", "2.000", "-"], ["y", "1,234.5", "2,000"])],
)
def test_numbers_are_read_as_people_write_them(labels, cells, expected):
    assert labels([{"x": x, "y": y} for x, y in zip("abc", cells, strict=True)], y="{{ 'y' }}")[-3:] == expected


def test_categories_keep_their_order_when_a_series_lacks_some(labels):
    rows = [{"x": x, "y": 1, "s": s} for x, s in ("ca", "bz", "aa")]
    assert labels(rows, series="s")[:3] == ["c", "b", "a"]


def test_a_pie_gives_shares_and_a_series_gives_a_legend(labels):
    assert labels(SALES, type="pie", x="a.b[0]", y="n")[1:] == ["北区: 5 (52.6%)", "$5 to $6: 4.5 (47.4%)"]
    assert labels([{"x": 1, "y": 2, "s": name} for name in ("_a", "b")], type="scatter", series="s")[-2:] == ["_a", "b"]


@pytest.mark.parametrize("spelling", ["2026-{:02}-20", "20/{:02}/2026", "2026-{:02}", "2026-{:02}-20T10:00:00+02:00"])
def test_dates_are_a_time_axis(labels, spelling):
    assert "Jul" in labels([{"x": spelling.format(month), "y": 1} for month in (12, 1, 2)], type="line")


@pytest.mark.parametrize(
    ("rows", "settings", "words"),
    [
        ([], {}, "no rows"),
        ([{"x": "a", "y": None}], {}, "no rows with numbers"),
        ([{"x": "a", "y": 1}, {"x": "b", "y": "lots"}], {}, "Row 2 has 'lots' in the column 'y'"),
        ([{"x": "a", "y": "$1"}, {"x": "b", "y": "2 €"}], {}, "mixes"),
        ([{"x": "a", "total": 1}], {"y": "totl"}, "Did you mean 'total'"),
        ([{"x": "a", "y": -1}, {"x": "b", "y": 3}], {"type": "pie"}, "negative"),
        ([{"x": f"c{n}", "y": n} for n in range(500)], {}, "500 bars"),
        ([{"x": f"c{n}", "y": n} for n in range(500)], {"type": "pie"}, "500 slices"),
        ('<svg><image href="/tmp/a.png"/></svg>', {"source": "{{ given }}"}, "fetches nothing"),
        ("<svg><foreignObject>a</foreignObject></svg>", {"source": "{{ given }}"}, "needs a browser"),
        ("<svg><text>दिल्ली</text></svg>", {"source": "{{ given }}"}, "would overlap"),
        ("<svg><g>", {"source": "{{ given }}"}, "cannot be drawn"),
        ("Sorry, I cannot.", {"source": "{{ given }}"}, "not SVG"),
    ],
)
def test_what_cannot_be_drawn_says_why(rows, settings, words):
    with pytest.raises(StepError, match=words):
        drawn(rows, **settings)


def test_a_chart_with_nothing_to_draw_is_found_before_it_runs():
    assert [fault.field for fault in setting_faults(ChartStep(id="c", x="a"), Workflow())] == ["rows", "y"]


def test_svg_is_drawn_with_its_text_but_reads_no_file(tmp_path):
    def colours(inside):
        png = draw("svg", f'Here:\n```svg\n<svg width="40" height="30">{inside}</svg>\n```')
        return {colour for _, colour in Image.open(io.BytesIO(png)).convert("RGB").getcolors(10_000)}

    (local := tmp_path / "a.png").write_bytes(file_bytes(picture()))
    assert (0, 0, 255) in colours('<text y="20" font-family="Arial" fill="blue">中 &&nbsp;</text>')
    reads = f'<filter id="f"><feImage href="{local}"/></filter><rect width="40" height="30" filter="url(#f)"/>'
    with pytest.raises(BadInput, match="SVG"):
        colours(reads)


@pytest.mark.parametrize("style", ["", "font-weight: normal", "font: 20px Arial"])
def test_chinese_in_a_picture_is_not_hairline(style):
    def ink(style):
        png = draw("svg", f'<svg width="40" height="30"><text y="20" font-size="20" style="{style}">中文</text></svg>')
        return sum(Image.open(io.BytesIO(png)).convert("L").histogram()[:128])

    assert 0.6 < ink(style) / ink("font-weight: bold") < 1


def test_a_chart_joins_hindi_and_arabic_letters_in_their_own_fonts(monkeypatch):
    monkeypatch.setattr(format, "isolated_writer", lambda write, *arguments: write(*arguments))
    monkeypatch.setattr("builder.files.writers.svg.draw", str.encode)
    picture = drawn([{"x": "दिल्ली", "y": 1}], heading="مبيعات Acme")["$text"]
    assert "<text" not in picture and "NotoSansArabic" in picture and "LastResort" not in picture


@pytest.mark.skipif(not DIAGRAMS.is_installed(), reason="needs the extra `diagrams`")
def test_mermaid_is_drawn():
    across, down = (
        Image.open(opened(drawn(f"```mermaid\ngraph {way}\nA-->B-->C\n```", source="{{ given }}")))
        for way in ("LR", "TD")
    )
    assert across.width > across.height and down.width < down.height
