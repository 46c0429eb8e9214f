"""Every screen and every kind of card under axe-core. The `visitor` fixture fails on a request to another host."""

import re
from pathlib import Path
from typing import get_args

from playwright.sync_api import expect

from contract.cards import Card
from tests.support.chat import Chat, big_orders
from tests.support.planning import with_model
from tests.support.publishing import publish
from tests.support.scripted import disconnect
from tests.support.skills import learn
from tests.support.talking import echo

WEB = Path(__file__).parents[2] / "web"
CARDS = {card.model_fields["kind"].default for card in get_args(get_args(Card)[0])}
SCAN = """async ([within, options]) => {
    for (const moving of document.getAnimations()) moving.cancel();
    const quickly = { preload: false, resultTypes: ["violations"] };
    const { violations } = await axe.run(within ?? document, { ...options, ...quickly });
    return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}"""
SIDEWAYS = """[...document.querySelectorAll("html, main, aside, [role=dialog]")]
    .filter((part) => part.scrollWidth > part.clientWidth).map((part) => `${part.tagName} scrolls sideways`)"""
SPOIL = """() => {
    document.querySelector("main").appendChild(document.createElement("button")).style.width = "500px";
    document.querySelector("h1").style.color = "#333";  // too faint only on dark
}"""


class Tour:
    def __init__(self, page):
        self.page, self.faults, self.paths, self.cards = page, [], set(), set()
        page.evaluate((WEB / "node_modules/axe-core/axe.min.js").read_text("utf-8"))

    def visit(self, path, shown):
        """With no reload, which would have to start the page and axe-core again."""
        self.page.evaluate("path => history.pushState(null, '', path)", path)
        self.paths.add(path)
        self.scan(shown)

    def scan(self, shown, within=None):
        page = self.page
        height = 3000 if "/sessions/" in page.url and not within else 900  # so that every card is in sight
        page.set_viewport_size({"width": 1440, "height": height})
        expect(page.get_by_text(shown).first).to_be_visible()
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        self.cards.update(page.locator("[data-card]").evaluate_all("all => all.map(card => card.dataset.card)"))
        for scheme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
            page.emulate_media(color_scheme=scheme)
            expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", scheme)
            self.faults += [f"{shown}, {scheme}: {fault}" for fault in page.evaluate(SCAN, [within, rules])]
        page.set_viewport_size({"width": 390, "height": 800})
        self.faults += [f"{shown}: {fault}" for fault in page.evaluate(SIDEWAYS)]
        page.set_viewport_size({"width": 1440, "height": 900})

    def unvisited(self):
        routes = re.findall(r'<Route path="(.+?)"', "".join(file.read_text() for file in WEB.glob("src/*.tsx")))
        assert routes
        patterns = (re.sub(r"/:\w+", "(?:/[^/]+)", route) for route in routes)  # a "?" after one makes it optional
        return [pattern for pattern in patterns if not any(re.fullmatch(pattern, path) for path in self.paths)]


def test_no_screen_or_card_has_a_serious_fault(app, visitor):
    page = visitor.page

    def post(path, **body):
        return page.request.post(f"/api{path}", data=body).json()

    built = Chat(app).build().act("publish_workflow")
    learn(app)
    lacking = Chat(app).plan("Answer questions from my handbook", {"inputs": {"question": "How much holiday?"}})
    opened = Chat(app).act("open_workflow", workflow=big_orders("amuont"), file="orders.yaml").act("run_test")
    with_model(app, {"questions": [{"text": "To what?"}]}, then="Not a plan")
    opened.act("continue_adjusting", request="Raise it").act("continue_adjusting", request="Lower it")
    disconnect(app)
    asking = publish(app, page.request.get("/api/templates/approved-refund").json() | {"sample_addresses": []})
    run = post(f"/workflows/{asking}/runs", inputs={"order": "B-2", "amount": 50})["run_id"]
    page.request.post("/api/knowledge/handbook/documents?name=leave.md", data=b"Holiday is 28 days.")

    tour = Tour(page)
    for path, shown in {
        "/": "Template gallery",
        "/runs": "Version 1",
        "/inbox": "Refund order B-2?",
        f"/runs/{run}": "Timeline",
        "/knowledge": "leave.md",
        "/skills": "1 version",
        "/skills/streaks": "Built for",
        "/audit": "Published version 1",
        "/recording": "Choose a file",
        "/nowhere": "Not found",
        post(f"/workflows/{asking}/form")["path"]: "Amount",
        post(f"/workflows/{publish(app, echo())}/chat")["path"]: "Hello",
        f"/sessions/{lacking.id}/past": "Back to now",
        f"/sessions/{opened.id}": "To what?",
        "/settings": "Old runs",
    }.items():
        tour.visit(path, shown)

    visitor.button("Connect a model").press("Enter")
    tour.scan("List models", within="[role=dialog]")
    page.keyboard.press("Escape")
    expect(visitor.button("Connect a model")).to_be_focused()

    page.evaluate("path => history.pushState(null, '', path)", f"/sessions/{built.id}")
    visitor.steps().nth(1).click()
    tour.scan("Runs after")
    for tab, shown in (("History", "Revision 1"), ("Run", "Step through"), ("Publish", "Cron line")):
        page.get_by_role("tab", name=tab, exact=True).click()
        tour.scan(shown, within="aside")
    visitor.press("Add a step")
    tour.scan("Other systems", within=".palette")
    page.keyboard.press("Escape")

    visitor.box("Message").fill("What does it do?")
    visitor.press("Send")
    expect(page.get_by_role("log", name="New in the conversation")).to_contain_text(re.compile(r"\w"))

    page.context.clear_cookies()
    tour.scan("Sign in to Sayflow", within="main")
    assert not tour.faults, "\n".join(tour.faults)
    assert (tour.unvisited(), CARDS - tour.cards) == ([], set())

    page.evaluate(SPOIL)
    tour.scan("Sign in to Sayflow", within="main")
    assert {fault.split(":")[1].strip() for fault in tour.faults} >= {
        "button-name",
        "color-contrast",
        "HTML scrolls sideways",
    }


def test_the_focus_follows_to_a_new_screen_and_one_that_cannot_be_fetched_says_so(visitor):
    page = visitor.page
    page.goto("/skills")
    expect(page.get_by_text("No skill is saved yet")).to_be_visible()
    page.keyboard.press("Tab")
    expect(visitor.button("Skip to the content")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_be_focused()
    page.get_by_role("link", name="Inbox").press("Enter")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    expect(page.get_by_role("main")).to_be_focused()

    page.route("**", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("Sayflow is not answering")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    page.get_by_role("link", name="Workflows").click()
    visitor.press("Reload the page")
    expect(page.get_by_text("Sayflow is not answering")).to_be_visible()

    page.unroute("**")
    visitor.press("Reload the page")
    expect(visitor.box("Your goal")).to_be_visible()
