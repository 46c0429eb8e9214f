import json

from playwright.sync_api import expect

from tests.support.browser import TOTALS_CSV
from tests.support.model_server import ModelServer
from tests.support.server import GOAL, ORDERS

MARKUP = "<img src=x onerror=alert(1)><b>bold</b><script>alert(2)</script>"
LONG_ID = 2**53 + 1
OLDER_BROWSER = """
    const parse = JSON.parse;
    JSON.parse = (text, revive) => parse(text, revive && ((key, value) => revive(key, value)));
    delete JSON.rawJSON;
    delete JSON.isRawJSON;
"""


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


def test_markup_in_a_goal_a_title_an_output_and_a_models_reply_is_shown_as_text(visitor):
    page = visitor.page

    def as_text(*places):
        for place in places:
            expect(place).to_contain_text(MARKUP)
        expect(page.locator("img[src=x], b, #root script")).to_have_count(0)

    visitor.state_goal(MARKUP)
    as_text(visitor.cards("user"))
    expect(visitor.cards("form")).to_be_visible()  # a goal is listed once it has been read
    page.get_by_role("link", name="Sayflow home").click()
    as_text(page.get_by_role("link").filter(has_text="bold"))

    run_test(visitor, doubling(MARKUP))
    visitor.steps("[data-step=give]").click()
    as_text(visitor.steps("[data-step=work]"), page.get_by_role("heading", level=1))
    as_text(visitor.cards("test_result").get_by_role("table"), page.get_by_role("complementary"))

    with ModelServer({"kind": "question", "reply": MARKUP}) as model:
        page.request.put("/api/models/saved/local", data=model.form().model_dump())
        visitor.box("Message").fill("What does it do?")
        visitor.press("Send")
        as_text(visitor.cards("assistant_turn"))


def test_only_the_wrong_cell_is_marked_and_a_step_shows_its_values(visitor):
    visitor.page.add_init_script(OLDER_BROWSER)
    run_test(visitor, doubling(expect={"rows": [{"note": "Double it", "twice": LONG_ID}]}))
    expect(visitor.cards("test_result").locator("mark")).to_have_text([str(LONG_ID), "4"])

    visitor.steps("[data-step=work]").click()
    expect(visitor.page.get_by_role("group", name="Went in")).to_contain_text("2")
    expect(visitor.page.get_by_role("group", name="Came out")).to_contain_text("twice4")

    visitor.press("Edit the examples")
    visitor.press("Skip")
    expect(visitor.button("Stop skipping")).to_be_visible()
    [workflow] = visitor.page.request.get("/api/workflows").json()["workflows"]
    assert str(LONG_ID) in visitor.page.request.get(f"/api/workflows/{workflow['id']}/file").text()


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
