from pathlib import Path

from playwright.sync_api import expect

from contract import limits
from tests.support.browser import file
from tests.support.chat import big_orders
from tests.support.command import sayflow
from tests.support.server import Conversation, client

KEPT = Path(__file__).parents[1] / "recordings"


def test_a_long_conversation_opens_on_its_latest_cards_and_the_rest_come_once_each(visitor, server):
    page, talk = visitor.page, Conversation(client(server.address))
    talk.publish(big_orders())
    for number in range(limits.CARDS_A_PAGE // 2 + 1):
        talk.act({"kind": "say", "text": f"What does it do, take {number}?"})
    stored = [str(frame["seq"]) for frame in talk.frames() if frame["kind"] == "card"]
    talk.http.close()

    page.goto(talk.path.removeprefix("/api"))
    expect(visitor.cards()).to_have_count(limits.CARDS_A_PAGE)
    expect(visitor.cards("publish")).to_have_count(0)
    expect(visitor.button("Run")).to_be_visible()  # it is known to be published all the same
    visitor.press("Show earlier messages")
    expect(visitor.button("Show earlier messages")).to_have_count(0)
    expect(visitor.cards()).to_have_count(len(stored))
    assert visitor.cards().evaluate_all("cards => cards.map(card => card.dataset.seq)") == stored


def test_looking_back_exporting_and_opening_a_recording(visitor, tmp_path):
    page, slider = visitor.page, visitor.page.get_by_role("slider", name="Turn")
    visitor.build()
    cards, steps = visitor.cards().count(), visitor.steps().count()

    page.get_by_role("link", name="Look back").click()
    slider.press("Home")
    expect(visitor.cards()).to_have_count(0)
    expect(visitor.steps()).to_have_count(0)
    for _ in range(4):
        visitor.press("Later")
    expect(visitor.cards().last).to_have_attribute("data-card", "plan")
    expect(page.get_by_text("Preview: nothing changes")).to_be_visible()
    expect(visitor.button("Approve and build")).to_have_count(0)
    slider.press("End")
    expect(visitor.cards()).to_have_count(cards)
    visitor.steps().last.click()
    expect(page.get_by_role("tab")).to_have_text(["Step"])
    expect(page.get_by_role("textbox")).to_have_count(0)
    page.get_by_role("link", name="Back to now").click()
    expect(visitor.button("Publish")).to_be_enabled()

    visitor.press("More")
    page.get_by_role("menuitem", name="Export this session").click()
    expect(page.get_by_role("dialog")).to_contain_text("It holds your own data")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the recording").click()
    download.value.save_as(exported := tmp_path / download.value.suggested_filename)
    assert sayflow("replay", exported).code == 0

    page.goto("/")
    page.get_by_role("link", name="Open a recording").click()
    chooser = page.get_by_label("Recording file")
    chooser.set_input_files(file("cut.yaml", exported.read_bytes()[:3000]))
    expect(page.get_by_role("alert")).to_contain_text("the recording is cut off")
    chooser.set_input_files(exported)
    expect(page.get_by_text("every turn came out as it was recorded")).to_be_visible()
    expect(visitor.cards()).to_have_count(cards)
    expect(visitor.steps()).to_have_count(steps)

    visitor.press("Close the recording")
    chooser.set_input_files(KEPT / "must-fail.yaml")
    expect(page.get_by_text("The replay differs at turn 3")).to_be_visible()
    expect(slider).to_have_attribute("aria-valuenow", "3")
    expect(visitor.steps().first).to_be_visible()
