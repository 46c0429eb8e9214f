from playwright.sync_api import expect

from tests.support.browser import file
from tests.support.documents import pdf


def test_documents_are_added_from_the_chat_searched_audited_and_preferred(visitor):
    page, card = visitor.page, visitor.cards("resource_select").last

    def plan(goal):
        visitor.state_goal(goal)
        visitor.paste("input", "How much holiday do I get?")
        visitor.press("Make a plan")

    plan("Answer questions from my handbook")
    expect(card.get_by_role("group", name="Knowledge base")).to_contain_text("Missing")
    visitor.press("Add your documents")
    expect(visitor.button("Try it with Sayflow's own manual")).to_be_visible()
    handbook = pdf("Welcome", "Leave\nHoliday is 28 days a year.", bookmarks=[("Leave", 2)])
    page.get_by_label("Documents for handbook").set_input_files(file("handbook.pdf", handbook))
    expect(card.get_by_role("group", name="Knowledge base")).to_contain_text("Ready")
    visitor.press("Continue")
    visitor.press("Approve and build")
    expect(visitor.cards("test_result")).to_contain_text("Holiday is 28 days a year.")

    page.get_by_role("link", name="Knowledge", exact=True).click()
    visitor.box("Name of the knowledge base").fill("policies")
    files = [file("scan.pdf", pdf("")), file("leave.md", b"# Leave\nHoliday is <b>30</b> days.")]
    page.get_by_label("Documents for policies").set_input_files(files)
    expect(page.get_by_role("alert")).to_contain_text("scan.pdf has no text")
    for base, found in (("handbook", "[1] handbook.pdf, Leave, page 2"), ("policies", "<b>30</b>")):
        visitor.box(f"Search {base}").fill('"holidays')
        visitor.box(f"Search {base}").press("Enter")
        expect(page.get_by_role("region", name=base).get_by_role("article")).to_contain_text(found)
    twins = [file("README.md", b"Apples"), file("README.md", b"Pears"), file("leave.md", b"Holiday is 31 days.")]
    page.get_by_label("Documents for policies").first.set_input_files(twins)
    policies = page.get_by_role("region", name="policies")
    expect(policies).to_contain_text("One is kept as README (2).md")
    visitor.press("Replace")
    expect(policies).to_contain_text("Replaced the earlier leave.md")
    page.get_by_role("switch", name="policies is audited").click()
    expect(page.get_by_role("switch", name="policies is audited")).to_be_checked()

    page.get_by_role("link", name="Sayflow home").click()
    plan("Answer questions from our documents")
    expect(card).to_contain_text("Which knowledge base should it use: policies, handbook?")
    expect(visitor.button("Continue")).to_be_disabled()
    page.get_by_label("Where several fit, use the audited one").check()
    visitor.press("Continue")
    expect(visitor.cards("decision").last).to_contain_text("policies, because it is audited")
