from playwright.sync_api import expect

SET_VISIBILITY = "value => Object.defineProperty(document, 'visibilityState', { value, configurable: true })"
COUNT_REQUESTS = "() => { const real = fetch; window.count = 0; window.fetch = (...all) => (count++, real(...all)) }"
POLL_MS = 3000


def test_a_failed_refetch_keeps_the_data_and_what_is_typed_and_a_hidden_tab_does_not_poll(visitor):
    page = visitor.page
    page.clock.install()
    page.goto("/settings")
    retention = page.get_by_role("region", name="Old runs")
    retention.get_by_role("switch").check()
    days = retention.get_by_role("textbox")
    days.fill("12")

    page.route("**/api/retention", lambda route: route.abort(), times=1)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(retention.get_by_role("alert")).to_contain_text("Sayflow is not answering")
    expect(days).to_have_value("12")

    assert page.request.put("/api/retention", data={"days": 30}).ok
    retention.get_by_role("button", name="Try again").click()
    expect(retention.get_by_role("alert")).to_have_count(0)
    expect(days).to_have_value("12")

    def requests_while(visibility):
        page.evaluate(SET_VISIBILITY, visibility)
        page.evaluate(COUNT_REQUESTS)
        page.clock.run_for(3 * POLL_MS)
        return page.evaluate("count")

    assert requests_while("hidden") == 0
    assert requests_while("visible") > 0
