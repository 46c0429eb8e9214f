import json

from playwright.sync_api import expect

from builder.resources.accounts import Accounts
from tests.support.chat import big_orders
from tests.support.server import PASSWORD, TOKEN, client
from tests.support.web_service import WebService

MARKUP = "<img src=x onerror=alert(1)>"


def sign_in(visitor, name, password=PASSWORD):
    visitor.box("Name").fill(name)
    visitor.box("Password").fill(password)
    visitor.press("Sign in")


def test_from_a_token_to_a_team_whose_second_person_publishes(visitor, server, db, cheap_hashing):
    page, accounts = visitor.page, Accounts(db)
    assert page.url == f"{server.address}/"
    page.context.clear_cookies()
    expect(page.get_by_text("Open the link that sayflow serve printed")).to_be_visible()
    visitor.box("Token").fill(TOKEN)
    visitor.press("Sign in")
    expect(visitor.box("Your goal")).to_be_visible()
    with page.context.new_page() as tab:
        with WebService({"*": {"text": "Another local server"}}) as other:
            tab.goto(other.url)
        seen = other.requests[0].headers["cookie"]
        with client(server.address, None) as http:
            assert TOKEN not in seen and http.get("/api/workflows", headers={"Cookie": seen}).status_code == 401
        tab.goto("/")
        expect(tab.get_by_role("textbox", name="Your goal")).to_be_visible()

    accounts.add("ann", "admin", PASSWORD)
    accounts.add("bob", "viewer", PASSWORD)
    sign_in(visitor, "ann", "wrong")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    sign_in(visitor, "ann")
    page.get_by_role("link", name="Settings").click()
    policy = page.get_by_role("region", name="Policy")
    policy.get_by_role("switch", name="Require a second person").check()
    policy.get_by_role("button", name="Save").click()
    expect(policy.get_by_role("status")).to_have_text("Saved")

    page.get_by_role("link", name="Sayflow home").click()
    visitor.open_file(json.dumps({"sayflow": 1, **big_orders(examples=[{"inputs": {"orders": [{"amount": 1}]}}])}))
    visitor.press("Run the test")
    expect(visitor.cards("summary")).to_contain_text("A publisher other than ann must approve")
    expect(visitor.button("Ask to publish")).to_be_visible()
    review = page.url
    visitor.press("Signed in as ann")
    page.get_by_role("menuitem", name="Sign out").click()

    sign_in(visitor, "bob")
    expect(page.get_by_text("It takes the role builder to start a workflow.")).to_be_visible()
    expect(page.get_by_role("link", name="Settings")).to_have_count(0)
    page.goto(review)
    expect(page.get_by_text("It takes the role builder to change this workflow.")).to_be_visible()
    expect(page.get_by_role("toolbar", name="Next steps").get_by_role("button")).to_have_count(0)

    accounts.set_role("bob", "admin")
    visitor.box("Why publish without a passed test?").fill(MARKUP)
    visitor.press("Approve and publish")
    expect(visitor.cards("publish")).to_be_visible()
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("listitem").filter(has_text="Waiver")).to_contain_text(MARKUP)
    expect(page.get_by_role("listitem").filter(has_text="Published version 1")).to_contain_text("bob")
    with page.expect_download() as export:
        page.get_by_role("link", name="Export as CSV").click()
    assert MARKUP in export.value.path().read_text("utf-8")
