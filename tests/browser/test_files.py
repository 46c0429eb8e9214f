import io
import re

from openpyxl import load_workbook
from playwright.sync_api import expect

from contract.files import file_value
from tests.support.browser import Visitor, cells, file
from tests.support.documents import xlsx

GOAL = "Total the amount per region, and give the result as a spreadsheet"
MARCH = [["Orders of March"], [], ["region", "amount"], ["North", 10], ["South", 30], ["North", 5]]
APRIL = [["Region", "Amount"], ["=1+1", "1.234,50"], ["East", "2,5"]]
UNTIDY = "Orders\r\nRegion; Amount; Status\r\nZürich ; 1.200,50; paid\r\nBern; 1000; refunded \r\nTotal;2.200,50;\r\n"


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


def test_an_untidy_file_gives_the_right_total_and_shows_how_it_was_read(visitor, browser):
    page, orders = visitor.page, file("orders.csv", UNTIDY.encode("cp1252"))
    visitor.state_goal()
    page.locator("input[aria-label^='File for input']").set_input_files(orders)
    expect(visitor.button("Download orders.csv")).to_be_visible()
    visitor.paste("expected output", "region,total\nZürich,1200.5")
    visitor.press("Make a plan")
    visitor.press("Approve and build")
    expect(visitor.cards("test_result").get_by_role("group", name="How it was read")).to_contain_text("is a total")
    visitor.press("Publish")
    visitor.press("Run it on new data")
    page.locator("input[aria-label^='File for input']").set_input_files(orders)
    expect(visitor.button("Download orders.csv").last).to_be_visible()
    visitor.press("Run version 1")
    expect(page.get_by_role("complementary").get_by_role("group", name="How it was read")).to_contain_text("1252")

    page.get_by_role("tab", name="Publish").click()
    visitor.press("Create an API key")
    key = page.get_by_role("group", name="Your key").locator("pre").inner_text()
    body = {"inputs": {"csv": file_value("orders.csv", orders["buffer"])}, "user": "me"}
    ran = page.request.post("/v1/workflows/run", data=body, headers={"Authorization": f"Bearer {key}"}).json()["data"]
    assert (ran["outputs"], len(ran["notes"])) == ({"rows": [{"region": "Zürich", "total": 1200.5}]}, 5)

    visitor.press("Switch the form on")
    address = page.get_by_role("region", name="Form").locator("pre").inner_text()
    with browser.new_context() as signed_out:
        stranger = Visitor(signed_out.new_page())
        stranger.page.goto(address)
        stranger.page.locator("input[type=file]").set_input_files(orders)
        expect(stranger.button("Remove the file")).to_be_visible()
        stranger.press("Run")
        result = stranger.page.get_by_role("region", name="Result")
        expect(result).to_contain_text("Line 5 is a total")
        assert cells(result)[1:] == [["Zürich", "1200.5"]]


READER = """
sayflow: 1
name: reader
inputs: {papers: {type: files}}
steps:
  - {id: read, kind: document_text, file: "{{ inputs.papers }}"}
  - {id: out, kind: output, after: [read], values: {text: "{{ read.text }}"}}
examples:
  - inputs: {papers: [{name: a.txt, $text: Apple}]}
    expect: {text: {$contains: Apple}}
"""


def test_several_files_are_chosen_for_an_example_a_run_and_a_form(visitor, browser):
    page, pear, plum = visitor.page, file("pear.txt", b"Pear"), file("plum.txt", b"Plum " * 100_000)
    visitor.open_file(READER)
    visitor.press("Examples")
    page.get_by_role("group", name="Example 1").get_by_role("button", name="Edit").click()
    page.get_by_label("File for input papers").set_input_files([pear, plum])
    visitor.press("Remove pear.txt")
    visitor.press("Save the example")
    page.get_by_role("group", name="Example 1").get_by_role("button", name="Edit").click()
    page.get_by_label("File for input papers").set_input_files(pear)
    expect(page.get_by_role("group", name="input papers")).to_contain_text(re.compile("a.txt.*plum.txt.*pear.txt"))
    visitor.press("Save the example")
    visitor.press("Run the test")
    visitor.press("Publish")
    visitor.press("Run it on new data")
    page.get_by_label("File for input papers").set_input_files([pear, file("fig.txt", b"Fig")])
    visitor.press("Run version 1")
    expect(page.get_by_role("complementary")).to_contain_text(re.compile(r"Pear\s+# fig.txt\s+Fig"))

    page.get_by_role("tab", name="Publish").click()
    visitor.press("Switch the form on")
    address = page.get_by_role("region", name="Form").locator("pre").inner_text()
    with browser.new_context() as signed_out:
        stranger = Visitor(signed_out.new_page())
        stranger.page.goto(address)
        for chosen in (pear, file("fig.txt", b"Fig")):
            stranger.page.get_by_label("Files for papers").set_input_files(chosen)
            expect(stranger.button(f"Remove {chosen['name']}")).to_be_visible()
        stranger.press("Run")
        expect(stranger.page.get_by_role("region", name="Result")).to_contain_text(re.compile("Pear.*Fig", re.S))
