import json

from playwright.sync_api import expect

from tests.support.browser import TOTALS_CSV
from tests.support.server import GOAL, ORDERS

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def doubling(title="Double it", **example):
    steps = [
        {"id": "work", "kind": "compute", "title": title, "values": {"twice": "{{ inputs.item.size * 2 }}"}},
        {
            "id": "give",
            "kind": "output",
            "after": ["work"],
            "values": {"rows": [{"note": title, "twice": "{{ work.twice }}"}]},
        },
    ]
    examples = [{"inputs": {"item": {"size": 2}}, **example}]
    return json.dumps(
        {
            "sayflow": 1,
            "name": "double",
            "title": title,
            "inputs": {"item": {"type": "object"}},
            "steps": steps,
            "examples": examples,
        }
    )


def run_test(visitor, workflow):
    visitor.open_file(workflow)
    visitor.press("Run the test")
    expect(visitor.cards("test_result")).to_be_visible()


def test_cards_from_before_a_revert_are_void_and_offer_nothing(visitor):
    visitor.build()
    expect(visitor.page.get_by_text("Void")).to_have_count(0)
    visitor.press("Revert")

    for kind in ("plan", "test_result", "summary"):
        expect(visitor.cards(kind)).to_contain_text("Void")
    expect(visitor.button("Publish")).to_have_count(0)


def test_markup_is_shown_as_text(visitor):
    page = visitor.page
    run_test(visitor, doubling(MARKUP))
    visitor.box("Message").fill(MARKUP)
    visitor.press("Send")
    visitor.steps("[data-step=give]").click()

    for place in (visitor.cards("user").last, visitor.cards("test_result"), page.get_by_role("complementary")):
        expect(place).to_contain_text(MARKUP)
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator("img[src=x], b")).to_have_count(0)


def test_only_the_wrong_cell_is_marked_and_a_step_shows_its_values(visitor):
    run_test(visitor, doubling(expect={"rows": [{"note": "Double it", "twice": 5}]}))
    expect(visitor.cards("test_result").locator("mark")).to_have_text(["5", "4"])

    visitor.steps("[data-step=work]").click()
    expect(visitor.page.get_by_role("group", name="Went in")).to_contain_text("2")
    expect(visitor.page.get_by_role("group", name="Came out")).to_contain_text("twice4")


def test_an_unproven_workflow_needs_a_reason_and_its_failed_run_can_be_fixed(visitor):
    run_test(visitor, doubling())
    expect(visitor.button("Publish")).to_be_disabled()
    visitor.box("Why publish without a passed test?").fill("Checked it by eye")
    visitor.press("Publish")
    expect(visitor.cards("publish")).to_contain_text("Checked it by eye")

    visitor.press("Run it on new data")
    visitor.paste("input", '{"weight": 3}')
    visitor.press("Run version 1")
    visitor.press("Fix this")
    expect(visitor.cards("test_result").last).to_contain_text("Failed")


def test_a_bad_file_and_an_unknown_address_are_explained(visitor):
    visitor.open_file("sayflow: 1\nsteps: [{id: a, kind: teleport}]")
    expect(visitor.page.get_by_role("alert")).to_contain_text("teleport")

    visitor.page.goto("/sessions/nothing")
    expect(visitor.page.get_by_text("Not found")).to_be_visible()


def test_a_plan_that_leaves_something_out_is_approved_only_with_a_tick(visitor):
    visitor.state_goal(f"{GOAL}, and frobnicate the widgets")
    visitor.paste("input", ORDERS)
    visitor.paste("expected output", TOTALS_CSV)
    visitor.press("Make a plan")
    visitor.press("Leave it out")
    visitor.press("Make a plan")

    expect(visitor.page.get_by_role("group", name="Left out")).to_contain_text("widgets")
    expect(visitor.button("Approve and build")).to_be_disabled()
    visitor.page.get_by_role("checkbox").check()
    visitor.press("Approve and build")
    expect(visitor.cards("decision")).to_contain_text("waiving")
