import pytest

from builder.files.documents import read_document
from builder.files.markup import html_tables, read_feed, read_xml, select
from builder.files.plain_text import whole_text
from builder.files.text import decode
from contract.errors import BadInput
from tests.support.web_service import WebService

SHOP = """<ul><li class="item new" id="a"><a href="/tea?x=1&amp;y=2">Tea <b>pot</b></a><span class=price>4&nbsp;€</span>
<li class=item id="b"><a href="/cup">Cup</a><script>steal()</script></ul>"""
RSS = """<?xml version="1.0" encoding="ISO-8859-1"?><rss version="2.0"><channel><title>News</title><item>
<title>Café &amp; co</title><link>https://example.com/1</link><pubDate>Mon, 02 Mar 2026 10:00:00 +0100</pubDate>
<author>Ann</author><description><![CDATA[<p>Now <b>open</b></p>]]></description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Café &amp; co</title>
<link href="https://example.com/1"/><updated>2026-03-02T09:00:00Z</updated><author><name>Ann</name></author>
<summary type="html">&lt;p&gt;Now open&lt;/p&gt;</summary></entry></feed>"""


def test_a_selector_gives_each_element_with_its_attributes():
    assert select(SHOP, "li > a", {}) == [{"href": "/tea?x=1&y=2", "text": "Tea pot"}, {"href": "/cup", "text": "Cup"}]
    assert select(SHOP, "#b", {}) == [{"class": "item", "id": "b", "text": "Cup"}]
    assert select(SHOP, "script", {}) == [{"text": "steal()"}]
    assert select(SHOP, "table", {}) == []


def test_fields_make_rows():
    assert select(SHOP, ".item", {"id": "@id", "name": "a", "link": "a@href", "price": ".price"}) == [
        {"id": "a", "name": "Tea pot", "link": "/tea?x=1&y=2", "price": "4 €"},
        {"id": "b", "name": "Cup", "link": "/cup", "price": None},
    ]


def test_a_page_has_the_elements_that_a_browser_gives_it():
    assert select("<table id=t><tr><td>Tea<tr><td>Milk", "#t > tbody > tr", {}) == [{"text": "Tea"}, {"text": "Milk"}]
    assert select("<p class=a hidden>1<p>2", "p, .a", {}) == [{"class": "a", "hidden": "", "text": "1"}, {"text": "2"}]


def test_a_field_looks_inside_its_element():
    page = "<div class=row><div><b>1</b></div><b>2</b></div>"
    assert select(page, ".row", {"a": "div", "b": ":scope > b", "c": ".row"}) == [{"a": "1", "b": "2", "c": None}]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("10<sup>6</sup> CO<sub>2</sub> 1<sup>st</sup> 3<sup><a href=#n>[1]</a></sup>", "10⁶ CO₂ 1st 3[1]"),
        ('m<span style="color:red; vertical-align: super">2</span> 5 <font face=Symbol>m</font>g', "m² 5 µg"),
        ("<p style=\"font-family:'Segoe UI Symbol'\">con&shy;firmed", "confirmed"),
        ("<ol start=3><li><p>a<ol type=a><li>b<li>c</ol><li value=9>d</ol>", "3. a\na. b\nb. c\n9. d"),
        ("<ol reversed type=I><li>a<ul><li>b</ul><li>c</ol>", "II. a\nb\nI. c"),
        ("<input type=checkbox checked>Yes<input type=radio>No<input type=hidden value=x>", "☒ Yes ☐ No"),
        ("Size<select><option>S<option selected>L</select><input value=Ann>", "Size L Ann"),
        ("<a href=/pay>Pay</a> <a href=mailto:a@b.example>a@b.example</a>", "Pay (/pay) a@b.example"),
        ("a<p hidden>b</p><span style='display: none'>c</span>", "a"),
        ("<table><caption>T</caption><tr><td colspan=2>a<td>b<tr><td>1<td>2<td>3</table>", "T\na |  | b\n1 | 2 | 3"),
        ("<table><tr><td><h1>News</h1><p>a<p>b<td>menu</table>", "News\n\na\nb\nmenu"),
        ("<del>300</del><ins>400</ins>", "~~300~~ 400"),
        ("<s><p>a b<p>c</p></s><b style='text-decoration: line-through'>d</b> e", "~~a b~~\n~~c~~\n~~d~~ e"),
        ("<table><tr style='text-decoration:line-through'><td>a<td>1<tr><td>b<td>2</table>", "~~a~~ | ~~1~~\nb | 2"),
        ("<pre>a\n  <b>b</b></pre>", "a\n  b"),
    ],
)
def test_a_page_is_read_as_a_browser_shows_it(page, text):
    assert whole_text(read_document(page.encode(), "a.html")) == text


def test_a_selected_text_has_no_marks_and_rows_need_no_table_around_them():
    assert select("<tr><td><s>40</s><td>35", "td", {}) == [{"text": "40"}, {"text": "35"}]


def test_a_table_is_a_grid_whatever_its_cells_span():
    page = """<table><tfoot><tr><td>z</tfoot><tr><td rowspan=9 colspan=2>a<td>1<br>2<tr><td><table><tr><td>x<td>y
    </table></table><div><table><tr><td><td>b</table>"""
    assert html_tables(page) == [[["a", "", "1\n2"], ["a", "", "[x; y]"], ["z"]], [["", "b"]]]


@pytest.mark.parametrize("opening", ["<div>x", "<table><td>x", "<sup>x"])
def test_a_very_deep_page_is_read(opening):
    assert select(opening * 1500, "", {})[0]["text"].count("x") == 1500


PRODUCTS = """<s:all xmlns:s="urn:s" xmlns:g="urn:g"><s:item g:id="7" at="10:30"><price>1</price><g:price>2</g:price>
</s:item></s:all>"""


@pytest.mark.parametrize("path", ["s:item", "/s:all/s:item", "ns2:item", "item[@g:id='7']", "item[@at='10:30']"])
def test_a_path_may_have_the_prefix_that_the_file_shows(path):
    assert read_xml(PRODUCTS, path) == [{"@id": "7", "@at": "10:30", "price": "1", "g:price": "2"}]


def test_a_prefix_tells_two_names_apart():
    assert read_xml(PRODUCTS, "g:price") == ["2"]
    assert read_xml(PRODUCTS, "item/price") == ["1", "2"]


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("Mon, 06 Jul 2026 10:00:00 CEST", "08:00"),
        ("6 July 2026 10:00 EDT", "14:00"),
        ("Mon, 06 Jul 2026 10:00:00 GMT+2", "08:00"),
        ("Mon, 06 Jul 2026 10:00:00 +05:30", "04:30"),
        ("Mon Jul 06 2026 10:00:00 GMT-0330 (Newfoundland)", "13:30"),
        ("Monday, July 6, 2026 1:00 pm GMT", "13:00"),
        ("2026-07-06T10:00:00.250+02:00", "08:00"),
        ("2026-07-06", "00:00"),
        ("Mon, 06 Jul 2026 10:00:00 IST", None),
        ("Mon, 06 Jul 2026 10:00:00 Europe/Paris", None),
        ("2026-07-06T10:00:00", None),
        ("06/07/2026 10:00 GMT", None),
        ("yesterday", None),
    ],
)
def test_a_feeds_time_is_right_or_null(written, utc):
    [entry] = read_feed(f'<rss version="2.0"><channel><item><pubDate>{written}</pubDate></item></channel></rss>')
    assert entry["published"] == (utc and f"2026-07-06T{utc}:00+00:00")


def test_xml_keeps_text_as_text_and_a_path_always_gives_a_list():
    text = '<o:all xmlns:o="urn:x"><order id="007"><n>1</n><n>2</n><note/></order><by>A <i>B</i></by></o:all>'
    order = {"@id": "007", "n": ["1", "2"], "note": None}
    assert read_xml(text) == {"order": order, "by": {"i": "B", "#text": "A B"}}
    assert read_xml(text, "order") == read_xml(text, "/all/order") == [order]


@pytest.mark.parametrize("text", [RSS, ATOM], ids=["rss", "atom"])
def test_feeds_give_the_same_rows(text):
    link = "https://example.com/1"
    entry = {"id": link, "title": "Café & co", "link": link, "author": "Ann", "summary": "Now open"}
    assert read_feed(text) == [entry | {"published": "2026-03-02T09:00:00+00:00"}]


def test_a_file_is_read_in_the_encoding_that_it_names():
    text = '<?xml version="1.0" encoding="koi8-r"?><a>да</a>'
    assert read_xml(decode(text.encode("koi8-r"), "a.xml")) == "да"


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (lambda: select(SHOP, "li >", {}), "not a CSS selector"),
        (lambda: select("<div>x" * 200, "div", {}), "nested more than 100 deep"),
        (lambda: read_xml("<a>" * 200 + "</a>" * 200, "a//a//b"), "nested more than"),
        (lambda: html_tables("<table><tr>" + "<td colspan=1000 rowspan=0>" * 9 + "<tr>" * 9000), "more than the limit"),
        (lambda: read_xml("<a>\n<b></a>"), "line 2"),
        (lambda: read_xml("<a>" * 99 + "</a>" * 99), "nested more than"),
        (lambda: read_xml("<a/>", "a["), "not a path"),
        (lambda: read_feed("<html>Sign in</html>"), "not an RSS or Atom feed"),
        (lambda: read_feed(RSS[:-40]), "cut short"),
    ],
)
def test_what_cannot_be_read_says_why(read, cause):
    with pytest.raises(BadInput, match=cause):
        read()


def test_no_entity_is_expanded_and_nothing_is_fetched(tmp_path):
    (own := tmp_path / "feed.xml").write_text(ATOM, "utf-8")
    with WebService() as service:
        for read in (read_xml, read_feed):
            for entity in ('"aaaa"', f'SYSTEM "{service.url}/entity"'):
                with pytest.raises(BadInput, match="does not expand"):
                    read(f'<!DOCTYPE rss [<!ENTITY a {entity}>]><rss version="2.0">&a;</rss>')
            for place in (f"{service.url}/feed", str(own)):
                with pytest.raises(BadInput):
                    read(place)
        doctype = f'<!DOCTYPE feed SYSTEM "{service.url}/a.dtd">'
        assert read_xml(f"{doctype}<a>1</a>") == "1"
        assert len(read_feed(doctype + ATOM)) == 1
        assert service.requests == []
