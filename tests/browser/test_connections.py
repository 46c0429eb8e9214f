import json
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.support.flows import chain, output, step
from tests.support.systems import KEY, MailServer, serving_tools, shop
from tests.support.web_service import WebService

TOKEN = "xoxb-" + "1a2B" * 8


def test_connections_are_added_and_tested_and_a_tool_becomes_a_step(visitor, tmp_path):
    page = visitor.page

    def add(way, name, box, text):
        visitor.press("Add a connection")
        page.get_by_label("Connect to").select_option(label=way)
        visitor.box("Name that workflows use").fill(name)
        visitor.box(box).fill(text)
        visitor.press("Save and test")
        return page.locator(f"[data-connection={name}]")

    page.goto("/settings")
    with WebService({"*": {"status": 401, "text": f"Unknown key {KEY}"}}) as service, serving_tools([]) as tools:
        crm = add(
            "A web service, from a curl line", "crm", "The curl line", f"curl {service.url}/me -H 'X-Api-Key: {KEY}'"
        )
        expect(page.get_by_role("dialog")).to_contain_text("answered 401: Unknown key [secret connection.crm]")
        visitor.press("Close")
        service.routes["*"] = {"json": {}}
        visitor.press("Test crm")
        expect(crm).to_contain_text("answered 200")
        visitor.press("Change crm")
        visitor.box("Test path").fill("/you")
        elsewhere = {"settings": {"kind": "http", "base_url": f"{service.url}/v2", "auth": "bearer"}, "secret": KEY}
        put = "body => fetch('/api/connections/crm', {method: 'PUT', body: JSON.stringify(body)}).then(r => r.ok)"
        assert page.evaluate(put, elsewhere)
        visitor.press("Save and test")
        expect(crm).to_contain_text("/v2/you answered 200")
        assert service.requests[-1].headers["authorization"] == f"Bearer {KEY}"
        expect(add("A database", "shop", "Database URL", shop(tmp_path / "shop.db"))).to_contain_text("It has 1 table.")
        expect(add("An MCP server", "notes", "Server address", tools)).to_contain_text("Ready")
    assert KEY not in page.content()

    page.goto("/")
    visitor.open_file("sayflow: 1\nname: sums\nsteps:\n  - {id: out, kind: output, values: {done: true}}\n")
    expect(visitor.steps("[data-step=out]")).to_be_visible()  # the empty canvas before it has the button too
    visitor.press("Add a step")
    visitor.box("Find a kind of step").fill("two numbers")
    page.locator("[data-kind=mcp]").click()
    expect(visitor.box("Arguments › a")).to_have_value("0")
    expect(page.get_by_text("integer · optional")).to_be_visible()


def test_a_pasted_key_is_offered_a_place_in_the_store(visitor):
    visitor.state_goal(f"Post the total to Slack with {TOKEN}")
    visitor.box("Store it as a secret named").fill("slack")
    visitor.press("Store it and send")
    expect(visitor.cards().first).to_contain_text("with [secret slack]")
    expect(visitor.box("Message")).to_have_value("")
    assert TOKEN not in visitor.page.content() + visitor.page.evaluate("JSON.stringify(sessionStorage)")


def test_a_review_follows_its_needs_and_a_removal_names_the_live_workflow(visitor):
    page, review = visitor.page, visitor.cards("summary").last
    tell = step("email", "tell", connection="mail", to="a@a.test", subject="Hi", text="Hi")
    steps = chain(step("knowledge_search", "find", base="staff", query="holiday"), tell, output(done=True))
    visitor.open_file(
        json.dumps({"sayflow": 1, "name": "news", "steps": steps, "examples": [{"expect": {"done": True}}]})
    )
    visitor.press("Run the test")
    review.get_by_role("button", name="Set up the mail server mail").click()
    expect(visitor.box("Name that workflows use")).to_have_value("mail")
    with (
        ThreadPoolExecutor() as beside,
        beside.submit(MailServer).result() as mail,
    ):  # Playwright has this thread's loop
        visitor.box("Host").fill(mail.settings["host"])
        page.get_by_label("Encryption").select_option("none")
        visitor.box("Port").fill(str(mail.settings["port"]))
        visitor.box("From address").fill("shop@a.test")
        visitor.press("Save and test")
        expect(page.get_by_role("dialog")).to_have_count(0)
    expect(review).not_to_contain_text("No mail server")
    expect(visitor.button("Publish")).to_be_disabled()
    assert page.evaluate(
        "fetch('/api/knowledge/staff/documents?name=a.md', {method: 'POST', body: 'Hi'}).then(r => r.ok)"
    )
    expect(review).not_to_contain_text("Not ready to publish")
    visitor.box("Why publish without a passed test?").fill("The search was simulated")
    visitor.press("Publish")
    expect(visitor.cards("publish")).to_be_visible()
    page.goto("/settings")
    visitor.press("Remove mail")
    expect(page.get_by_role("dialog")).to_contain_text("news, version 1: the step “tell”")
