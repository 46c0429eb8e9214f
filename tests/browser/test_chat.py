import json
import subprocess

from playwright.sync_api import expect

from contract.files import file_value
from tests.support.browser import Visitor
from tests.support.documents import pdf
from tests.support.media import picture, showing, wav
from tests.support.talking import echo
from tests.support.web_service import WebService

MARKUP = "**bold** <img src=x> ![cat](/cat.png) [link](javascript:void(0))"


def say(visitor, message, answer):
    visitor.box("Your message").fill(message)
    visitor.page.keyboard.press("Enter")
    expect(visitor.page.get_by_role("log", name="Messages")).to_contain_text(answer)


def sent_twice_runs_once(visitor, address, answer):
    """The server takes the message, and its reply is lost."""
    taken = []

    def lose_the_reply(route):
        taken.append(route.fetch().json())
        route.abort()

    visitor.page.route(address, lose_the_reply, times=1)
    visitor.box("Your message").fill("twice")
    visitor.page.keyboard.press("Enter")
    expect(visitor.page.get_by_role("alert")).to_contain_text("not answering")
    with visitor.page.expect_response(address) as again:
        say(visitor, "twice", answer)
    assert [turn["run_id"] for turn in again.value.json()["turns"]] == [turn["run_id"] for turn in taken[0]["turns"]]


def test_a_chat_is_tried_proved_published_and_used_by_a_stranger(visitor, browser):
    page = visitor.page
    visitor.open_file(json.dumps({"sayflow": 1, **echo(examples=[])}))
    visitor.press("Try the chat")
    visitor.press("Hello")
    expect(page.get_by_role("region", name="Variables")).to_contain_text("Hello")
    say(visitor, "again", "2: Hello again")
    visitor.button("Keep as an example").last.click()
    expect(visitor.button("Kept as an example")).to_be_visible()
    page.get_by_role("tab", name="Examples").click()
    visitor.press("Edit")
    visitor.paste("earlier input", "Hi")
    visitor.box("expected output answer").fill("2: Hi again")
    visitor.press("Save the example")
    expect(visitor.button("Add an example")).to_be_enabled()
    visitor.press("Run the test")
    visitor.press("Publish")

    card = visitor.cards("publish")
    expect(card).to_contain_text("Passed")
    visitor.press("Switch the chat page on")
    visitor.press("Get a key and a curl line")
    expect(card.locator("pre")).to_have_count(3)
    address, _, curl = card.locator("pre").all_inner_texts()
    assert json.loads(subprocess.check_output(["sh", "-c", f"{curl} -s --noproxy '*'"]))["answer"] == "1: Hi"

    with browser.new_context(viewport={"width": 390, "height": 740}) as signed_out:
        stranger = Visitor(signed_out.new_page())
        stranger.page.goto(address)
        log = stranger.page.get_by_role("log")
        say(stranger, MARKUP, "1: bold <img src=x> Picture: cat link")
        assert (log.locator("img").count(), log.locator("a").all_inner_texts()) == (0, ["Picture: cat"])
        say(stranger, "fail", "It could not answer")
        stranger.page.reload()
        expect(log).to_contain_text("1: bold")
        say(stranger, "more", "2: bold")
        stranger.press("Start again")
        say(stranger, "new", "1: new")
        assert stranger.complaints == []
        stranger.press("Start again")
        sent_twice_runs_once(stranger, "**/v1/chats/*", "1: twice")


def test_an_answer_shows_its_files_and_none_of_them_runs_or_fetches(visitor, browser):
    with WebService() as elsewhere, browser.new_context(viewport={"width": 390, "height": 740}) as signed_out:
        url = elsewhere.url
        script = f"<script>document.body.remove(); fetch('{url}')</script>"
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{script}<image href="{url}"/></svg>'
        html = (
            f'<!doctype html><meta http-equiv=refresh content="0;{url}"><link rel=stylesheet href="{url}">{script}'
            f'<h1 style="color: red; background: url({url})">Hello</h1><img src="{url}" onerror="document.write()">'
            f'<a href="{url}">Go</a><iframe src="{url}"></iframe>'
        )
        made = {"drawn.txt": svg.encode(), "said.wav": wav(), "a.pdf": pdf("One", "Two"), "page.png": html.encode()}
        files = [picture(side=100), *(file_value(name, data) for name, data in made.items())]
        workflow = showing()
        workflow["inputs"]["shown"]["default"] = files
        visitor.open_file(json.dumps({"sayflow": 1, **workflow}))
        visitor.press("Run the test")
        expect(visitor.cards("test_result").get_by_role("img", name="dot.png").first).to_be_visible()
        visitor.press("Publish")
        visitor.press("Switch the chat page on")

        stranger = Visitor(signed_out.new_page())
        page = stranger.page
        page.goto(visitor.cards("publish").locator("pre").first.inner_text())
        say(stranger, "Hi", "said.wav")
        page.reload()
        expect(page.get_by_role("img", name="dot.png")).to_have_js_property("naturalWidth", 100)
        expect(page.get_by_role("img", name="drawn.txt")).to_have_js_property("naturalWidth", 9)
        expect(page.get_by_label("said.wav", exact=True)).to_have_js_property("duration", 0.1)
        expect(page.get_by_role("log")).not_to_contain_text("[file")
        for _ in range(2):
            stranger.button("Show").first.click()
        expect(page.get_by_role("img", name="a.pdf, 2 of 2")).to_have_js_property("naturalHeight", 1200)
        shown = page.frame_locator("iframe").frame_locator("iframe")
        shown.get_by_role("link", name="Go").click()
        expect(shown.get_by_role("heading", name="Hello")).to_have_css("color", "rgb(255, 0, 0)")
        with page.expect_download() as download:
            stranger.press("Download said.wav")
        assert download.value.path().read_bytes() == wav()
        assert elsewhere.requests == []
