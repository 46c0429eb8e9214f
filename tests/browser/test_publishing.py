from playwright.sync_api import expect

from tests.support.browser import TOTALS_CSV, Visitor, cells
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
    visitor.press("Save the schedule")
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
