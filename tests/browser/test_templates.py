from playwright.sync_api import expect

from tests.support.server import client


def test_a_gallery_template_becomes_ones_own_and_is_renamed_used_and_deleted(visitor):
    page = visitor.page
    visitor.press("Start from Requirement to demo")
    visitor.press("Run the test")
    expect(visitor.cards("test_result")).to_contain_text("3 of 3 examples")
    expect(visitor.cards("test_result")).to_contain_text("Answered from a pinned reply")
    first = page.url

    visitor.press("More")
    page.get_by_role("menuitem", name="Save as a template").click()
    visitor.box("Name").fill("My demo")
    visitor.press("Save")
    page.get_by_role("link", name="Sayflow home").click()
    visitor.press("Manage My demo")
    page.get_by_role("menuitem", name="Rename").click()
    expect(visitor.box("Name")).to_be_focused()
    visitor.box("Name").fill("Leap years")
    visitor.press("Rename")

    visitor.press("Start from Leap years")
    expect(page.get_by_role("heading", level=1)).to_have_text("Leap years")
    expect(visitor.steps()).to_have_count(6)
    assert page.url != first

    page.get_by_role("link", name="Sayflow home").click()
    visitor.press("Manage Leap years")
    page.get_by_role("menuitem", name="Delete").click()
    visitor.press("Delete")
    expect(page.get_by_role("region", name="Your templates")).to_have_count(0)
    expect(page.get_by_role("link", name="Leap years")).to_be_visible()


def test_the_bundle_carries_the_notices_of_its_font_and_libraries(server):
    with client(server.address) as http:
        notices = http.get("/licences.txt").text
    assert all(part in notices for part in ("SIL OPEN FONT LICENSE", "react-dom", "@xyflow/react", "@mantine/core"))
