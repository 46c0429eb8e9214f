import json
import subprocess

from playwright.sync_api import expect

from tests.support.browser import Visitor
from tests.support.talking import echo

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
