from playwright.sync_api import expect

from tests.support.skills import learn


def test_a_skill_is_inspected_tested_audited_and_retired(app, visitor):
    page = visitor.page
    learn(app)
    page.get_by_role("link", name="Skills").click()
    page.get_by_role("link", name="streaks").click()
    expect(page.get_by_role("group", name="Parameters")).to_contain_text("sales_over is 100")
    page.get_by_role("button", name="Count days over 100").click()
    expect(page.get_by_role("group", name="Steps")).to_contain_text("LEAST = SALES_OVER")
    visitor.press("Run its tests")
    expect(page.get_by_role("group", name="Examples")).to_contain_text("Passed")
    page.get_by_role("switch", name="streaks is audited").click()
    expect(page.get_by_role("switch", name="streaks is audited")).to_be_checked()
    visitor.press("Retire")
    expect(visitor.button("Put back in use")).to_be_visible()
    page.get_by_role("link", name="Skills").click()
    expect(page.get_by_text("Retired", exact=True)).to_be_visible()
