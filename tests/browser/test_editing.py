import json
import re

from playwright.sync_api import expect

from contract.catalogue import catalogue
from tests.support.browser import Visitor
from tests.support.chat import big_orders

THRESHOLD = "Operations › 1 › where › right"
COLUMN = "Operations › 1 › where › left"
IS_CENTRED = """() => {
    const [canvas, ...nodes] = [...document.querySelectorAll(".react-flow, .react-flow__node")]
        .map((part) => part.getBoundingClientRect());
    const [left, right] = [Math.min(...nodes.map(({ left }) => left)), Math.max(...nodes.map(({ right }) => right))];
    return Math.abs(left + right - canvas.left - canvas.right) < 4;
}"""


def open_workflow(visitor, workflow=None, test=True):
    visitor.open_file(json.dumps({"sayflow": 1, **(workflow or big_orders())}))
    expect(visitor.button("Run the test")).to_be_enabled()
    if test:
        visitor.press("Run the test")
        expect(visitor.cards("test_result")).to_contain_text("Passed")


def step(visitor, name):
    return visitor.steps(f"[data-step={name}]")


def panel(visitor):
    return visitor.page.get_by_role("complementary")


def places(visitor):
    return visitor.steps().evaluate_all(
        "steps => Object.fromEntries(steps.map(step => [step.dataset.step, step.parentElement.style.transform]))"
    )


def say(visitor, text):
    visitor.box("Message").fill(text)
    visitor.press("Send")


def save(visitor, label="Save"):
    visitor.press(label)
    expect(panel(visitor).get_by_text("Not saved yet")).to_have_count(0)


def add(visitor, kind):
    visitor.press("Add a step")
    visitor.page.locator(f"[data-kind={kind}]").click()
    expect(step(visitor, kind)).to_have_attribute("data-selected", "true")


def pick(visitor, field, expression):
    visitor.press(f"Pick a value for {field}")
    visitor.page.get_by_role("menuitem", name=expression).click()


def drag(visitor, source, x, y):
    source.hover()
    visitor.page.mouse.down()
    visitor.page.mouse.move(x, y, steps=6)
    visitor.page.mouse.up()


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def draft(visitor):
    (workflow,) = visitor.page.request.get("/api/workflows").json()["workflows"]
    frames = visitor.page.request.get(f"/api/sessions/{workflow['session_id']}/frames").json()["frames"]
    return [frame for frame in frames if frame["kind"] == "canvas"][-1]


def test_a_drag_voids_nothing_and_places_outlast_a_reload_and_an_edit_by_chat(visitor):
    page = visitor.page
    open_workflow(visitor)
    expect(visitor.button("Look for a repair")).to_have_count(0)
    automatic, before = places(visitor), draft(visitor)
    x, y = centre(step(visitor, "result"))
    with page.expect_response(lambda response: response.request.method == "POST" and "positions" in response.url):
        drag(visitor, step(visitor, "result"), x + 150, y + 60)
    moved = places(visitor)
    assert moved["result"] != automatic["result"]
    page.reload()
    expect(visitor.button("Publish")).to_be_enabled()
    expect(visitor.steps()).to_have_count(2)
    assert (places(visitor), draft(visitor)) == (moved, before)

    say(visitor, "Make it 250, not 100")
    expect(step(visitor, "keep_big")).to_contain_text("100 → 250")
    expect(step(visitor, "result")).to_contain_text("Affected")
    expect(visitor.cards("plan").locator("del, ins")).to_have_text(["100", "250"])
    visitor.press("Approve and build")
    expect(page.get_by_role("group", name="Expected until now")).to_contain_text("150")
    expect(page.get_by_role("group", name="After your change")).not_to_contain_text("150")
    visitor.press("The new results are right")
    expect(visitor.button("Publish")).to_be_enabled()
    assert places(visitor) == moved
    visitor.press("Tidy up")
    assert places(visitor) == automatic

    visitor.press("History")
    expect(page.locator("[data-revision='1']")).to_contain_text("No longer applies")
    page.get_by_label("Compare revision 1").check()
    expect(step(visitor, "keep_big")).to_contain_text("100 → 250")
    visitor.press("Stop comparing")
    visitor.press("Restore revision 1")
    expect(page.locator("[data-revision='4']")).to_contain_text("The draft")
    assert draft(visitor)["hash"] == before["hash"]


def test_a_step_is_checked_and_tried_as_it_is_typed_then_saved_undone_and_fixed(visitor):
    page = visitor.page
    open_workflow(visitor)
    step(visitor, "keep_big").click()
    visitor.box("Rows").fill("{{ inputs.order }}")
    expect(step(visitor, "keep_big")).to_contain_text("There is no input 'order'")
    pick(visitor, "Rows", "inputs.orders 3 rows")
    pick(visitor, COLUMN, "row.id")
    visitor.box(THRESHOLD).fill("2")
    visitor.press("Run this step")
    expect(page.get_by_role("group", name="Just now")).to_contain_text("300")
    expect(page.get_by_role("group", name="Just now")).not_to_contain_text("150")
    assert draft(visitor)["revision"] == 1
    save(visitor)
    visitor.box("Title").fill("Late ones")
    save(visitor)

    panel(visitor).focus()
    page.keyboard.press("Control+z")
    expect(visitor.box("Title")).to_have_value("")
    expect(visitor.button("Undo")).to_be_enabled()
    page.keyboard.press("Control+z")
    expect(visitor.box(THRESHOLD)).to_have_value("100")
    expect(visitor.button("Redo the edit")).to_be_enabled()
    page.keyboard.press("Control+Shift+z")
    expect(visitor.box(THRESHOLD)).to_have_value("2")
    visitor.press("Undo")
    expect(visitor.cards("hand_edits")).to_contain_text("6 edits by hand")
    visitor.press("Revert")
    expect(page.get_by_role("dialog")).to_contain_text("Nothing has changed since")
    visitor.press("Go back")

    visitor.box("Rows").fill("{{ inputs.order }}")
    save(visitor)
    visitor.press("Fix this")
    visitor.press("Approve the repair")
    expect(visitor.button("Publish")).to_be_enabled()

    step(visitor, "keep_big").click()
    visitor.box("Title").fill("Big ones")
    save(visitor)
    visitor.press("Revert")
    visitor.press("Revert it all")
    expect(visitor.box("Rows")).to_have_value("{{ inputs.order }}")


def test_a_workflow_is_built_by_hand_from_an_empty_canvas(visitor):
    page = visitor.page
    visitor.press("Build by hand")
    add(visitor, "code")
    page.locator(".step:not([data-step])").click()
    visitor.press("Add to Inputs")
    visitor.box("Inputs: name 1").fill("n")
    page.get_by_label("Inputs › n › type").select_option(label="Number")
    save(visitor)

    step(visitor, "code").click()
    visitor.press("Add to Inputs")
    visitor.box("Inputs: name 1").fill("n")
    pick(visitor, "Inputs › n", "inputs.n")
    expect(step(visitor, "code")).to_contain_text("does not take")
    visitor.box("Code").press("Control+a")
    page.keyboard.insert_text("def main(n):\n    return {'twice': n * 2}")
    visitor.press("Add to Outputs")
    visitor.box("Outputs › 1").fill("twice")
    save(visitor)
    add(visitor, "output")
    pick(visitor, "Values › name", "code.twice")
    save(visitor)

    visitor.press("Duplicate")
    expect(step(visitor, "output_2")).to_have_attribute("data-selected", "true")
    panel(visitor).focus()
    page.keyboard.press("Delete")
    expect(visitor.steps()).to_have_count(2)
    expect(panel(visitor)).to_have_count(0)
    page.wait_for_function(IS_CENTRED)  # in the room that the panel left
    page.mouse.click(*centre(page.locator("[data-id='code>output'] path").first))
    page.get_by_role("menuitem", name="Disconnect").click()
    expect(step(visitor, "output")).to_contain_text("does not run before it")
    drag(visitor, step(visitor, "code").locator(".source"), *centre(step(visitor, "output")))
    expect(visitor.steps("[data-problem]")).to_have_count(0)

    visitor.press("Examples")
    visitor.press("Add an example")
    visitor.paste("input", "21")
    visitor.paste("expected output", "42")
    visitor.press("Save the example")
    expect(panel(visitor).get_by_role("group", name="Example 1")).to_be_visible()
    visitor.press("Run the test")
    expect(panel(visitor)).to_contain_text("Passed")
    visitor.press("Publish")
    visitor.press("Run it on new data")
    visitor.paste("input", "4")
    visitor.press("Run version 1")
    visitor.press("Keep as an example")
    expect(visitor.button("Kept as an example")).to_be_visible()
    assert [example["expect"] for example in draft(visitor)["draft"]["examples"]] == [{"name": 42}, {"name": 8}]


def test_every_kind_of_step_can_be_added_and_has_a_form(visitor):
    """With bare events, which cost far less than a moving mouse. Other stories use the mouse on the same controls."""
    page = visitor.page
    visitor.press("Build by hand")
    for kind in (each.kind for each in catalogue().kinds if each.kind != "placeholder"):
        page.locator("button:enabled", has_text="Add a step").first.dispatch_event("click")
        page.locator(f"[data-kind={kind}]").dispatch_event("click")
        step(visitor, kind).and_(page.locator("[data-selected=true]")).wait_for(state="attached")
        page.locator("aside button", has_text=re.compile("^Advanced")).dispatch_event("click")
        expect(page.locator("aside").get_by_label("Id", exact=True)).to_have_value(kind)


def test_a_copied_loop_reads_its_own_steps_and_a_wire_from_a_branch_asks_for_its_way_out(visitor):
    body = [{"id": "note", "kind": "template", "text": "{{ each.item }}"}]
    steps = [
        {"id": "fork", "kind": "branch", "cases": [{"name": "yes", "when": {"left": 1, "op": "not empty"}}]},
        {"id": "each", "kind": "for_each", "items": [1], "collect": "{{ note.text }}", "steps": body},
        {"id": "out", "kind": "output", "after": ["each"], "values": {"all": "{{ each.results }}"}},
    ]
    open_workflow(visitor, {"steps": steps}, test=False)
    drag(visitor, step(visitor, "fork").locator(".source"), *centre(step(visitor, "out")))
    visitor.page.get_by_role("menuitem", name="Else").click()
    expect(visitor.cards("hand_edits")).to_be_visible()
    step(visitor, "each").get_by_role("button").click()
    visitor.press("Duplicate")
    expect(step(visitor, "note_2")).to_be_visible()
    _, each, out, copy = draft(visitor)["draft"]["steps"]
    assert (out["after"], out["values"]) == (["each", "fork.else"], steps[2]["values"])
    assert (each["collect"], each["steps"][0]["text"]) == ("{{ note.text }}", "{{ each.item }}")
    assert (copy["collect"], copy["steps"][0]["text"]) == ("{{ note_2.text }}", "{{ each_2.item }}")


def test_a_hand_edit_while_a_plan_waits_is_kept_by_the_plan(visitor):
    workflow = big_orders()
    workflow["steps"][1]["values"]["most"] = 100
    open_workflow(visitor, workflow, test=False)
    say(visitor, "Make it 250, not 100")
    visitor.press("In keep_big")
    expect(visitor.button("Approve and build")).to_be_enabled()
    step(visitor, "result").click()
    for title in ("Mine", "Still mine"):
        visitor.box("Title").fill(title)
        save(visitor)
    expect(step(visitor, "keep_big")).to_contain_text("100 → 250")
    expect(visitor.cards("plan")).to_have_count(2)
    visitor.press("Approve and build")
    expect(visitor.cards("test_result")).to_be_visible()
    keep, result = draft(visitor)["draft"]["steps"]
    assert (keep["operations"][0]["where"]["right"], result["title"]) == (250, "Still mine")


def test_a_second_tab_neither_saves_over_newer_work_nor_loses_what_was_typed(visitor):
    open_workflow(visitor, test=False)
    other = second_tab(visitor)
    for tab, limit in ((other, "175"), (visitor, "250")):
        step(tab, "keep_big").click()
        tab.box(THRESHOLD).fill(limit)
    save(visitor)
    expect(panel(other)).to_contain_text("Changed elsewhere")
    other.page.reload()
    expect(step(other, "keep_big")).to_contain_text("Not saved")
    step(other, "keep_big").click()
    expect(other.box(THRESHOLD)).to_have_value("175")

    save(other, "Save mine anyway")
    expect(visitor.box(THRESHOLD)).to_have_value("175")
    assert other.complaints == []


def second_tab(visitor):
    other = Visitor(visitor.page.context.new_page())
    other.page.goto(visitor.page.url)
    return other


def test_two_tabs_keep_each_others_notes_and_each_undoes_only_its_own(visitor):
    notes = [{"id": "one", "text": "First"}, {"id": "two", "text": "Second"}]
    open_workflow(visitor, big_orders() | {"notes": notes}, test=False)
    other = second_tab(visitor)
    for tab, note in ((visitor, "First"), (other, "Second")):
        tab.page.locator(".react-flow").get_by_text(note).click()
        tab.box("Note").fill(f"{note}, edited")
    save(visitor)
    expect(other.button("Undo")).to_be_disabled()
    save(other)
    expect(visitor.page.locator(".react-flow")).to_contain_text("Second, edited")
    visitor.press("Undo")
    expect(visitor.box("Note")).to_have_value("First")
    assert [note["text"] for note in draft(visitor)["draft"]["notes"]] == ["First", "Second, edited"]

    other.page.locator(".react-flow").get_by_text("First").click()
    other.box("Note").fill("Typed meanwhile")
    visitor.press("Redo the edit")
    expect(panel(other)).to_contain_text("Changed elsewhere")
    visitor.press("Remove the note")
    expect(panel(other)).to_contain_text("deleted or renamed elsewhere")
    expect(panel(other)).to_contain_text("Typed meanwhile")
    visitor.press("Add a note")
    expect(visitor.box("Note")).to_be_focused()
    assert other.complaints == []


def test_test_data_typed_in_one_tab_joins_an_example_saved_in_another(visitor):
    steps = [{"id": "out", "kind": "output", "values": {"n": "{{ inputs.n }}"}}]
    unfit = {"inputs": {"n": "seven"}}
    open_workflow(visitor, {"inputs": {"n": {"type": "number"}}, "steps": steps, "examples": [unfit]}, test=False)
    visitor.press("Run the test")
    visitor.paste("input", "7")
    other = second_tab(visitor)
    other.press("Examples")
    other.press("Add an example")
    panel(other).get_by_role("textbox", name=re.compile("input", re.I)).last.fill("8")
    other.press("Save the example")
    expect(visitor.button("Save the test data")).to_be_visible()
    visitor.press("Run the test")
    expect(visitor.cards("test_result")).to_have_count(2)
    visitor.press("Run the test")
    expect(visitor.cards("test_result")).to_have_count(3)
    assert [example["inputs"] for example in draft(visitor)["draft"]["examples"]] == [{"n": 7}, {"n": 8}]


def test_a_step_goes_on_a_wire_by_mouse_or_keys_and_is_deleted_only_on_purpose(visitor):
    page = visitor.page
    open_workflow(visitor, test=False)
    page.mouse.click(*centre(page.locator("[data-id='keep_big>result'] path").first))
    page.get_by_role("menuitem", name="Insert a step").click()
    page.locator("[data-kind=template]").click()
    expect(step(visitor, "template")).to_have_attribute("data-selected", "true")
    visitor.button("Insert a step before this").press("Enter")
    expect(visitor.box("Find a kind of step")).to_be_focused()
    page.keyboard.type("wait")
    page.keyboard.press("Enter")
    expect(step(visitor, "wait")).to_have_attribute("data-selected", "true")
    wires = {"keep_big": [], "wait": ["keep_big"], "template": ["wait"], "result": ["template"]}
    assert {one["id"]: one["after"] for one in draft(visitor)["draft"]["steps"]} == wires

    for label in ("Save", "Discard"):
        visitor.box("Title").fill(f"Before {label}")
        save(visitor, label)
        page.keyboard.press("Backspace")
    panel(visitor).click(position={"x": 4, "y": 200})
    page.keyboard.press("Backspace")
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("Delete")
    step(visitor, "template").click()
    page.keyboard.press("Backspace")
    expect(step(visitor, "template")).to_have_count(0)
    wires = {"keep_big": [], "wait": ["keep_big"], "result": ["wait"]}
    assert {one["id"]: one["after"] for one in draft(visitor)["draft"]["steps"]} == wires

    page.locator(".step:not([data-step])").click()
    visitor.box("Inputs: name 1").fill("sales")
    save(visitor)
    after = draft(visitor)["draft"]
    assert (after["steps"][0]["rows"], list(after["examples"][0]["inputs"])) == ("{{ inputs.sales }}", ["sales"])


def test_what_no_example_reaches_is_marked_until_one_does(visitor):
    big = {"name": "big", "when": {"left": "{{ inputs.n }}", "op": ">", "right": 10}}
    pinned = {"GET https://example.com/": {"status": 200}}
    steps = [
        {"id": "size", "kind": "branch", "cases": [big]},
        {"id": "yes", "kind": "output", "after": ["size.big"], "values": {"big": True}},
        {"id": "no", "kind": "output", "after": ["size.else"], "values": {"big": False}},
    ]
    examples = [
        {"inputs": {"n": 11}, "expect": {"big": True}},
        {"inputs": {"n": 1}, "expect": {"big": False}, "skip": True, "replies": pinned},
    ]
    open_workflow(visitor, {"inputs": {"n": {"type": "number"}}, "steps": steps, "examples": examples})
    expect(visitor.steps("[data-unreached]")).to_have_attribute("data-step", "no")
    expect(visitor.page.get_by_text("else (no example)")).to_be_visible()

    visitor.press("Examples")
    panel(visitor).get_by_role("button", name="Edit").last.click()
    visitor.paste("input", "2")
    visitor.press("Save the example")
    visitor.press("Stop skipping")
    expect(visitor.button("Stop skipping")).to_have_count(0)
    visitor.press("Run the test")
    expect(visitor.cards("test_result").last).to_contain_text("2 of 2")
    expect(visitor.steps("[data-unreached]")).to_have_count(0)
    edited = draft(visitor)["draft"]["examples"][1]
    assert (edited["inputs"], edited["replies"]) == ({"n": 2}, pinned)
