import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

from builder.settings import Settings

ROOT = Path(__file__).parents[2]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", ROOT / "web/README.md", *MANUAL]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def links(page):
    inner = [child for token in tokens(page) for child in token.children or ()]
    targets = [child.attrs.get("href") or child.attrs.get("src") for child in inner]
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    """As GitHub makes them. A heading that is repeated has no anchor to rely on."""
    headings = [tokens(page)[at + 1].content for at, token in enumerate(tokens(page)) if token.type == "heading_open"]
    made = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {anchor for anchor in made if made.count(anchor) == 1}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_and_anchor_leads_somewhere():
    assert [(page.name, link) for page in PAGES for link in links(page) if not leads_somewhere(page, link)] == []


def test_every_file_that_a_page_names_exists():
    path = r"`((?:benchmarks|builder|contract|handlers|tests|tools|web)/[\w./-]+)`"
    named = {(page.name, name) for page in MANUAL for name in re.findall(path, page.read_text("utf-8"))}
    assert named and [(page, name) for page, name in named if not (ROOT / name).exists()] == []


def test_no_table_is_left_as_plain_text():
    texts = [(page.name, token.content) for page in PAGES for token in tokens(page) if token.type == "inline"]
    assert [(page, text) for page, text in texts if re.search(r"^\| ", text, re.M)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in MANUAL} - set(links(ROOT / "README.md")) == set()


def test_the_table_of_settings_has_every_setting():
    listed = re.findall(r"^\| `SAYFLOW_(\w+)`", (ROOT / "docs/commands.md").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(map(str.upper, Settings.model_fields))
