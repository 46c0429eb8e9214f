import json

from playwright.sync_api import expect

from tests.support.chat import fetching
from tests.support.command import sayflow, write_flow
from tests.support.server import client
from tests.support.web_service import WebService


def test_a_template_asks_for_its_address(visitor):
    visitor.press("Start from Webhook behind an approval")
    visitor.press("Run the test")
    expect(visitor.button("Publish")).to_be_disabled()
    visitor.box("Your address").fill("mine.test")
    visitor.press("Use this address")
    expect(visitor.cards("error")).to_contain_text("begins with https://")
    visitor.box("Your address").fill("https://mine.test/refunds")
    visitor.press("Use this address")
    expect(visitor.button("Publish")).to_be_enabled()


def test_a_passing_fault_is_rerun_and_a_published_file_reaches_the_open_page(visitor, server, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    page = visitor.page
    with WebService({"GET /rates": {"json": {}}}) as service, client(server.address) as http:
        flow = fetching(f"{service.url}/rates")
        visitor.open_file(json.dumps({"sayflow": 1, **flow}))
        visitor.press("Run the test")
        visitor.press("Publish")
        visitor.press("Not now")
        conversation, (workflow,) = page.url, http.get("/api/workflows").json()["workflows"]

        service.routes["GET /rates"] = {"status": 500}
        run = http.post(f"/api/workflows/{workflow['id']}/runs?wait=1", json={"inputs": {}}).json()
        service.routes["GET /rates"] = {"json": {}}
        page.goto(f"/runs/{run['run_id']}")
        visitor.press("Fix this")
        expect(visitor.cards("error")).to_contain_text("answered 500")
        expect(visitor.button("Run on the live version")).to_be_visible()
        visitor.press("Run on the live version")
        page.get_by_role("dialog").get_by_role("button", name="Run", exact=True).click()
        expect(page.get_by_text("Succeeded").first).to_be_visible()

        page.goto(conversation)
        visitor.press("Run the test")
        expect(visitor.button("Publish")).to_be_enabled()
        flow["steps"][0]["title"] = "From the file"
        assert sayflow("publish", write_flow(tmp_path / "flow.yml", flow), "--server", server.address).code == 0
    expect(visitor.steps().first).to_contain_text("From the file")
    expect(visitor.button("Publish")).to_have_count(0)
