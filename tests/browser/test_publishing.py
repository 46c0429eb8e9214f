from playwright.sync_api import expect

from tests.support.browser import TOTALS_CSV, Visitor, cells
from tests.support.chat import Chat
from tests.support.publishing import multiplier, publish
from tests.support.server import GOAL, ORDERS


def test_a_timed_goal_becomes_a_schedule_and_a_form_that_a_stranger_can_use(visitor, browser):
    page = visitor.page
    visitor.state_goal(f"Every weekday at 9 Berlin time, {GOAL}")
    visitor.paste("input", ORDERS)
    visitor.paste("expected output", TOTALS_CSV)
    visitor.press("Make a plan")
    expect(visitor.cards("plan")).to_contain_text("every weekday at 09:00, Europe/Berlin")
    visitor.press("Approve and build")
    visitor.press("Publish")
    card = visitor.cards("publish")
    expect(card).to_contain_text("only from this machine")
    expect(card).to_contain_text("It cannot start a run yet")
    visitor.press("Share or schedule it")

    schedule = page.get_by_role("region", name="Schedule")
    expect(schedule.get_by_role("listitem")).to_have_count(5)
    schedule.locator("textarea").fill(ORDERS)
    schedule.get_by_label("Let its runs overlap").check()
    with page.expect_response("**/schedule") as saved:
        visitor.press("Save the schedule")
    assert saved.value.json()["schedule"]["may_overlap"]
    expect(schedule.get_by_role("status")).to_contain_text("On: At 09:00")
    expect(card).not_to_contain_text("cannot start")

    visitor.press("Switch the form on")
    address = page.get_by_role("region", name="Form").locator("pre").inner_text()
    with browser.new_context() as signed_out:
        stranger = Visitor(signed_out.new_page())
        stranger.page.goto(address)
        stranger.page.locator("textarea").fill("region,status,amount\n<b>East</b>,paid,7\nWest,paid,8\n")
        stranger.press("Run")
        result = stranger.page.get_by_role("region", name="Result")
        expect(result).to_contain_text("Succeeded")
        assert cells(result)[1:] == [["West", "8"], ["<b>East</b>", "7"]]

        visitor.press("Unpublish")
        visitor.press("Unpublish it")
        expect(card).to_contain_text("No version is live now")
        stranger.press("Run")
        expect(stranger.page.get_by_role("alert")).to_contain_text("No version of this workflow is live")
        assert stranger.complaints == []
    visitor.press("Make it live")
    expect(card).to_contain_text("Version 1 is live")


def test_versions_are_compared_and_rolled_back_and_a_key_is_revoked(app, visitor):
    page = visitor.page
    workflow = publish(app, multiplier(3), publish(app, multiplier(2)))
    page.goto(f"/sessions/{Chat(app, workflow).open(multiplier(3)).id}")
    visitor.press("History")
    page.get_by_label("Compare revision 1").check()
    expect(page.get_by_role("group", name="Comparison")).to_contain_text("inputs.n * 2")

    page.get_by_role("tab", name="Publish").click()
    first = page.get_by_role("group", name="Version 1")
    visitor.press("How it differs from version 2")
    expect(first).to_contain_text("inputs.n * 2")
    visitor.press("Create an API key")
    key = page.get_by_role("group", name="Your key").locator("pre").inner_text()

    def call():
        body, signed = {"inputs": {"n": 2}, "user": "me"}, {"Authorization": f"Bearer {key}"}
        return page.request.post("/v1/workflows/run", data=body, headers=signed)

    assert call().json()["data"]["outputs"]["product"] == 6
    visitor.press("Roll back to it")
    expect(first).to_contain_text("Live")
    assert call().json()["data"]["outputs"]["product"] == 4

    revoke = page.get_by_role("button", name="Revoke the key")
    revoke.press("Enter")
    visitor.button("Go back").press("Escape")  # closes the dialog, and not the panel behind it
    expect(revoke).to_be_focused()
    revoke.press("Enter")
    visitor.press("Revoke it")
    expect(page.get_by_text(key)).to_have_count(0)
    assert call().status == 401
