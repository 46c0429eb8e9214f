import json
import re

from playwright.sync_api import expect

from builder.llm.scripted import HANG, calls
from builder.templates import GALLERY
from tests.support.chat import big_orders
from tests.support.model_server import ModelServer
from tests.support.runs import HANG_UP, in_turn
from tests.support.thinking import asking
from tests.support.web_service import WebService


def test_a_write_is_consented_to_approved_held_rerun_and_seen_in_its_timeline(visitor):
    page = visitor.page
    status = page.get_by_role("main").get_by_role("status")
    with WebService({"POST /hooks/refund": in_turn({}, HANG_UP, HANG_UP, HANG_UP, {})}) as shop:
        refund = (GALLERY / "02-approved-refund.yaml").read_text()
        visitor.open_file(refund.replace("url: https://shop.example.com", f"url: {shop.url}"))
        visitor.press("Run the test")
        visitor.press("Test with real writes…")
        expect(page.get_by_role("dialog")).to_contain_text("POST /hooks/refund")
        expect(page.get_by_role("dialog")).to_contain_text("A-17")
        assert shop.requests == []
        visitor.press("Send them, this once")
        expect(visitor.cards("test_result").last).to_contain_text("Really sent")

        visitor.press("Publish")
        visitor.press("Run it on new data")
        visitor.box("input order").fill("B-2")
        visitor.box("input amount").fill("50")
        visitor.press("Run version 1")
        page.get_by_role("link", name="Inbox, 1 waiting").click()
        visitor.press("Edit the value")
        visitor.box("amount").fill("forty")
        visitor.press("Approve with this value")
        expect(page.get_by_role("alert")).to_contain_text("amount must stay a number")
        visitor.box("amount").fill("40")
        visitor.box("Comment").fill("Less the postage")
        visitor.press("Approve with this value")

        expect(page.get_by_text("Did this write happen?")).to_be_visible()
        visitor.press("Mark it failed")
        expect(page.get_by_text("Nothing waits for you")).to_be_visible()
        page.get_by_role("link", name="Runs").click()
        page.get_by_label("Status").select_option("Succeeded")
        expect(page.get_by_text("No run matches")).to_be_visible()
        page.get_by_label("Status").select_option("Failed")
        page.get_by_role("link", name="Webhook behind an approval").click()
        visitor.press("Rerun from the failed step")
        visitor.press("Send it again")
        expect(page.get_by_role("button", name="Post the refund").last).to_contain_text(re.compile("3.*unknown"))
        visitor.press("Fill in what it gave")
        visitor.box("Value").fill('{"text": "Seen in the shop"}')
        visitor.press("It happened")
        expect(status).to_have_text("Succeeded")
        expect(page.get_by_role("group", name="Result")).to_contain_text("refunded40")
        page.get_by_role("button", name="Ask a person").last.click()
        page.get_by_role("button", name="Post the refund").last.click()
        expect(page.get_by_role("list", name="Timeline")).to_contain_text(re.compile("the postage.*Seen in the shop"))
        assert [request.json["amount"] for request in shop.requests] == [90, 40, 40, 40]

        page.get_by_role("link", name="Open the workflow").click()
        visitor.press("Run")
        visitor.press("Step through")
        visitor.press("Approve")
        expect(status).to_have_text("Paused")
        assert len(shop.requests) == 4
        visitor.press("Next step")
        expect(page.get_by_role("button", name="Post the refund")).to_contain_text("Succeeded")
        expect(status).to_have_text("Paused")
        visitor.press("Cancel the run")
        expect(status).to_have_text("Cancelled")


def test_an_agents_plan_shows_while_it_works_on_the_canvas_and_in_the_timeline(visitor):
    page = visitor.page
    items = [{"text": "Read the notes", "status": "done"}, {"text": "Write the answer", "status": "doing"}]
    doing = page.locator("[data-plan=doing]")
    with ModelServer(*[calls(("set_plan", {"items": items})), [HANG]] * 2) as model:
        page.request.put("/api/models/saved/local", data=model.form().model_dump())
        visitor.open_file(json.dumps({"sayflow": 1, **asking("agent", [{}]).model_dump(mode="json")}))
        visitor.press("Run the test")
        expect(visitor.steps("[data-step=ask]").locator(doing)).to_have_text("Write the answer")
        assert model.hanging.wait(10)
        visitor.press("Stop")

        [workflow] = page.request.get("/api/workflows").json()["workflows"]
        run = page.request.post(f"/api/workflows/{workflow['id']}/runs", data={"draft": True}).json()
        page.goto(f"/runs/{run['run_id']}")
        expect(doing).to_have_text("Write the answer")
        expect(page.get_by_role("list", name="Timeline")).to_contain_text("15 tokens")
        visitor.press("Cancel the run")
        expect(page.get_by_role("main").get_by_role("status")).to_have_text("Cancelled")


def test_a_draft_is_stepped_through_and_its_failed_run_is_fixed_from_the_timeline(visitor):
    status = visitor.page.get_by_role("status")
    visitor.open_file(json.dumps({"sayflow": 1, **big_orders("amuont", examples=[])}))
    expect(visitor.button("Run the test")).to_be_enabled()
    visitor.steps().first.click()
    visitor.page.get_by_role("tab", name="Run", exact=True).click()
    visitor.box("input orders").fill('[{"amount": 150}]')
    visitor.press("Step through")
    expect(visitor.page.get_by_text("Draft, writes simulated")).to_be_visible()
    expect(status).to_have_text("Failed")
    visitor.press("Fix this")
    expect(visitor.cards("change_set").last).to_contain_text("amuont")
