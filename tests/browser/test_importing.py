"""A Dify file is dropped on the page, made to run here, and taken back."""

import json
from pathlib import Path

import yaml
from playwright.sync_api import expect

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  for (const kind of ["dragenter", "drop"])
    document.querySelector("h1").dispatchEvent(new DragEvent(kind, { dataTransfer, bubbles: true, cancelable: true }));
}"""


def node(id, x, y, **data):
    return {"id": id, "type": "custom", "position": {"x": x, "y": y}, "data": data}


def tool(id, x, y, title):
    given = {"words": {"type": "mixed", "value": "{{#1.line#}}"}}
    return node(id, x, y, type="tool", title=title, provider_id="horns", tool_name="loud_hailer", tool_parameters=given)


def dify_file():
    line = {"variable": "line", "label": "Line", "type": "text-input", "required": True}
    words = {"root": {"children": [{"type": "paragraph", "children": [{"type": "text", "text": "记得测试"}]}]}}
    nodes = [
        node("1", 0, 0, type="start", title="Start", variables=[line]),
        tool("2", 304, 0, "Shout"),
        tool("3", 608, 0, "Echo"),
        node("4", 620, 20, type="end", title="End", outputs=[{"variable": "said", "value_selector": ["2", "text"]}]),
        node("5", 0, 200, type="", text=json.dumps(words)) | {"type": "custom-note"},
    ]
    edges = [{"id": a + b, "source": a, "target": b} for a, b in ("12", "23", "34")]
    graph = {"nodes": nodes, "edges": edges}
    return yaml.safe_dump(
        {"kind": "app", "version": "0.3.0", "app": {"name": "Loud", "mode": "workflow"}, "workflow": {"graph": graph}}
    )


def export(visitor, name):
    visitor.press("Export")
    visitor.page.get_by_role("menuitem", name=name).click()


def test_a_dropped_dify_file_is_drawn_mended_and_exported(visitor):
    page = visitor.page
    expect(visitor.box("Your goal")).to_be_visible()
    page.evaluate(DROP, ["broken.yml", "app: [unclosed"])
    expect(page.get_by_role("alert")).to_contain_text("broken.yml was not opened")
    assert not [url for url in visitor.requested if url.endswith("/api/sessions")]

    page.evaluate(DROP, ["loud.yml", dify_file()])
    expect(visitor.cards("opened")).to_contain_text("3 steps · 2 placeholders · 1 note")
    expect(visitor.steps("[data-placeholder]")).to_have_count(2)
    shout, echo, end = (step.bounding_box() for step in visitor.steps().all())
    assert shout["y"] == echo["y"] and shout["x"] + shout["width"] < echo["x"]
    assert end["x"] > echo["x"] + echo["width"] or end["y"] > echo["y"] + echo["height"]

    visitor.press("记得测试")
    visitor.box("Note").fill("Tested now")
    visitor.press("Save")
    expect(page.locator("[data-note]")).to_have_text("Tested now")
    page.get_by_role("tab", name="Publish").click()
    expect(page.get_by_role("group", name="The draft cannot be published yet")).to_contain_text("Echo is a placeholder")

    page.get_by_role("complementary").get_by_role("button", name="Echo").click()
    expect(page.get_by_role("group", name="Its settings, as they were")).to_contain_text("loud_hailer")
    visitor.press("Replace by hand")
    expect(page.locator("[data-kind=wait]")).to_be_visible()
    expect(page.locator("[data-kind=placeholder]")).to_have_count(0)
    page.locator("[data-kind=template]").click()
    expect(visitor.steps("[data-placeholder]")).to_have_count(1)

    place = page.locator("[data-id=shout]").evaluate("node => node.style.transform")
    visitor.press("Close the panel")
    visitor.press("Replace it…")
    page.keyboard.type("make the text upper case")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Approve").click()
    expect(visitor.steps("[data-placeholder], [data-mark]")).to_have_count(0)
    assert page.locator("[data-id=shout]").evaluate("node => node.style.transform") == place

    with page.expect_download() as saved:
        export(visitor, "Sayflow file")
    assert "Tested now" in Path(saved.value.path()).read_text("utf-8")
    with page.expect_download() as saved:
        export(visitor, "Dify file")
    assert yaml.safe_load(Path(saved.value.path()).read_text("utf-8"))["app"]["name"] == "Loud"

    visitor.press("Add a step")
    page.locator("[data-kind=email]").click()
    expect(visitor.steps("[data-step=email]")).to_be_attached()
    export(visitor, "Dify file")
    expect(page.get_by_role("dialog", name="Not exported")).to_contain_text("email")
