from playwright.sync_api import expect

from tests.support.publishing import multiplier, publish


def test_a_workflow_is_renamed_duplicated_removed_and_erased_and_its_failed_run_rerun(app, visitor):
    page, workflow_id = visitor.page, publish(app, multiplier())
    failed = app.workflows.run_published(workflow_id, {"n": 0}, wait=True).run_id
    repaired = multiplier()
    del repaired["steps"][-1]["values"]["part"]
    publish(app, repaired, workflow_id)
    rows = page.get_by_role("region", name="Your workflows").get_by_role("link")

    def choose(action, title):
        visitor.press(f"Actions for {title}")
        page.get_by_role("menuitem", name=action).click()

    page.goto(f"/runs/{failed}")
    visitor.press("Run on the live version")
    visitor.press("Run")
    expect(page.get_by_text("started by a rerun of")).to_contain_text("Version 2")
    page.get_by_role("link", name="an earlier run").click()
    expect(page.get_by_text("started by a person")).to_be_visible()
    visitor.press("Delete the run")
    visitor.press("Delete")
    expect(page.get_by_role("link", name="multiply")).to_have_count(1)

    page.get_by_role("link", name="Sayflow home").click()
    choose("Duplicate", "multiply")
    choose("Rename", "multiply")
    expect(visitor.box("Title")).to_be_focused()
    visitor.box("Title").fill("Copy of multiply")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Another workflow is called")).to_be_visible()
    visitor.box("Title").fill("Doubling")
    page.keyboard.press("Enter")
    page.get_by_role("searchbox").fill("doubl")
    expect(rows).to_have_count(1)
    choose("Remove", "Doubling")
    expect(page.get_by_role("dialog")).to_contain_text("Version 2 is live")
    visitor.press("Remove")
    visitor.press("Undo")
    expect(rows).to_contain_text("Version 2 is live")

    rows.click()
    expect(page.get_by_role("heading", name="Doubling")).to_be_visible()
    expect(visitor.cards("summary")).to_contain_text("Doubling")
    app.workflows.remove(workflow_id)  # as from another tab
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("dialog")).to_contain_text("“Doubling” was removed")
    visitor.press("Go to your workflows")
    visitor.press("Removed (1)")
    visitor.press("Erase…")
    visitor.press("Erase for good")
    expect(visitor.button("Removed (1)")).to_have_count(0)
    assert app.engine.list_runs() == []
