import pytest

from builder.files.markup import read_feed, read_xml, select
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
