import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.browser import TOTALS_CSV, cells, file
from tests.support.server import ORDERS, TOTALS

TABLE = [["region", "total"], ["South", "30"], ["North", "15"]]
OTHER_ORDERS = "region;status;amount\r\nZürich;paid;7\r\n=1+1;paid;-2\r\nZürich;refunded;50\r\n".encode("cp1252")
WATCH_LIGHTS = """() => {
    window.lit = [];
    new MutationObserver(() => {
        const step = document.querySelector("[data-light=running]")?.dataset.step;
        if (step && !lit.includes(step)) lit.push(step);
    }).observe(document.body, { subtree: true, attributes: true, childList: true });
}"""


@pytest.mark.kills_server
def test_from_a_goal_to_a_published_workflow_that_survives_a_kill(visitor, server):
    page = visitor.page
    visitor.state_goal()
    expect(visitor.cards("form")).to_contain_text("refunded")
    expect(visitor.cards("form").locator("textarea").first).to_be_focused()
    page.keyboard.insert_text(ORDERS)
    visitor.paste("expected output", TOTALS_CSV)
    expect(page.get_by_text("Read as a table of 4 rows")).to_be_visible()
    visitor.press("Make a plan")

    expect(visitor.steps("[data-mark=added]").first).to_be_visible()
    planned = visitor.steps().evaluate_all("steps => steps.map(step => step.dataset.step)")
    expect(visitor.cards("plan").locator(".planned-steps li")).to_have_count(len(planned))
    page.evaluate(WATCH_LIGHTS)
    visitor.press("Approve and build")
    expect(visitor.steps("[data-light=succeeded]")).to_have_count(len(planned))
    assert page.evaluate("lit") == planned

    result = visitor.cards("test_result")
    expect(result).to_contain_text("Passed")
    assert cells(result.get_by_role("group", name="Expected")) == TABLE
    assert cells(result.get_by_role("group", name="Actual")) == TABLE
    built = visitor.canvas()

    expect(page.get_by_text("From before a revert")).to_have_count(0)
    visitor.press("Revert")
    expect(page.get_by_text("The canvas is empty")).to_be_visible()
    for kind in ("plan", "test_result", "summary"):
        expect(visitor.cards(kind)).to_contain_text("From before a revert")
    expect(visitor.button("Publish")).to_have_count(0)
    visitor.press("Redo")
    expect(visitor.steps()).to_have_count(len(planned))
    visitor.press("Run the test")
    expect(visitor.steps("[data-light=succeeded]")).to_have_count(len(planned))
    assert visitor.canvas() == built

    visitor.press("Publish")
    visitor.press("Not now")
    visitor.press("Run it on new data")
    panel = page.get_by_role("complementary")
    panel.locator("input[type=file]").set_input_files(file("orders.csv", OTHER_ORDERS))
    expect(visitor.button("Download orders.csv")).to_be_visible()
    visitor.press("Run version 1")
    with page.expect_download() as download:
        visitor.press("Download CSV")
    assert cells(panel) == [["region", "total"], ["Zürich", "7"], ["=1+1", "-2"]]
    assert download.value.path().read_text("utf-8-sig") == "region,total\nZürich,7\n'=1+1,-2\n"

    visitor.box("Message").fill("half a thought")
    said = visitor.cards().all_inner_texts()
    server.kill()
    expect(page.get_by_text("Reconnecting…")).to_be_visible()
    server.start_again()
    page.reload()
    expect(visitor.steps()).to_have_count(len(planned))
    assert visitor.cards().all_inner_texts() == said
    assert visitor.canvas() == built
    expect(visitor.box("Message")).to_have_value("half a thought")
    visitor.press("Run")
    expect(panel).to_contain_text("Succeeded")
    page.get_by_role("link", name="Sayflow home").click()
    expect(page.get_by_text("Version 1 is live")).to_be_visible()


def test_a_failed_test_is_repaired_and_passes(visitor):
    visitor.state_goal("keep the orders where amuont is over 100")
    visitor.press("Make a plan")
    visitor.press("Go on without an example")
    visitor.press("Approve and build")
    visitor.paste("input", "id,amount\n1,50\n2,150\n")
    visitor.paste("expected output", "id,amount\n2,150\n")
    visitor.press("Run the test")

    expect(visitor.cards("test_result")).to_contain_text("Failed")
    expect(visitor.cards("change_set").last).to_contain_text("Proposed")
    expect(visitor.steps("[data-mark=changed]").first).to_be_visible()
    visitor.press("Approve the repair")

    expect(visitor.cards("test_result")).to_have_count(2)
    expect(visitor.cards("test_result").last).to_contain_text("Passed")
    expect(visitor.cards("test_result").first).to_contain_text("For an earlier draft")
    expect(visitor.button("Publish")).to_be_enabled()


def test_a_published_workflow_answers_its_curl_line_and_can_become_a_skill(visitor):
    visitor.build()
    visitor.press("Publish")
    visitor.press("Run it on new data")
    visitor.page.get_by_role("tab", name="Publish").click()
    visitor.press("Create an API key")
    line = visitor.page.locator("pre", has_text="curl").inner_text()

    reply = subprocess.run(["sh", "-c", f"{line} --noproxy '*'"], capture_output=True, check=True).stdout
    assert list(json.loads(reply)["data"]["outputs"].values()) == [TOTALS]

    visitor.box("Skill name").fill("regional totals")
    visitor.press("Save as a skill")
    expect(visitor.cards("build_learning").last).to_contain_text("Saved as the skill “regional-totals”")
    visitor.page.get_by_role("link", name="Sayflow home").click()
    visitor.submit_example()
    visitor.page.get_by_label("Start from").select_option("regional-totals")
    visitor.press("Continue")
    expect(visitor.cards("decision")).to_contain_text("regional-totals")


def test_a_starter_reaches_a_passed_test_by_keyboard_on_a_phone(visitor):
    page = visitor.page
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator(".starter").first.press("Enter")
    expect(visitor.button("Approve and build")).to_be_enabled()
    page.keyboard.press("Tab")
    expect(visitor.button("Approve and build")).to_be_focused()
    page.keyboard.press("Enter")

    expect(visitor.cards("test_result")).to_contain_text("Passed")
    expect(page.get_by_role("log")).to_contain_text("The review is ready.")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
