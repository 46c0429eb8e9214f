import io

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.support.browser import file
from tests.support.documents import xlsx

GOAL = "Total the amount per region, and give the result as a spreadsheet"
MARCH = [["Orders of March"], [], ["region", "amount"], ["North", 10], ["South", 30], ["North", 5]]
APRIL = [["Region", "Amount"], ["=1+1", "1.234,50"], ["East", "2,5"]]


def as_typed(sheet):
    sheet["A2"].data_type = "s"


def test_a_workbook_is_uploaded_run_and_downloaded(visitor):
    page = visitor.page
    visitor.state_goal(GOAL)
    page.locator("input[aria-label^='File for input']").set_input_files(file("march.xlsx", xlsx(MARCH)))
    visitor.press("Show")
    expect(page.get_by_role("group", name="Example 1")).to_contain_text("South30")
    visitor.paste("expected output", "region,total\nNorth,15\nSouth,30")
    visitor.press("Make a plan")
    visitor.press("Approve and build")
    expect(visitor.button("Publish")).to_be_enabled()
    visitor.press("Publish")
    visitor.press("Run it on new data")

    chooser = page.locator("input[aria-label^='File for input']")
    chooser.set_input_files(file("april.xlsx", xlsx(APRIL)[:900]))
    expect(visitor.button("Download april.xlsx")).to_be_visible()
    visitor.press("Run version 1")
    expect(page.get_by_text("april.xlsx is damaged").first).to_be_visible()
    chooser.set_input_files(file("april-2.xlsx", xlsx(APRIL, as_typed)))
    expect(visitor.button("Download april-2.xlsx")).to_be_visible()
    visitor.press("Run version 1")
    with page.expect_download() as download:
        page.get_by_role("complementary").get_by_role("button", name="Download spreadsheet.xlsx").click()
    sheet = load_workbook(io.BytesIO(download.value.path().read_bytes())).active
    assert list(sheet.values) == [("region", "total"), ("=1+1", 1234.5), ("East", 2.5)]
    assert sheet["A2"].data_type == "s"
    assert "UEsDB" not in page.inner_text("body")  # how a workbook starts in base64
