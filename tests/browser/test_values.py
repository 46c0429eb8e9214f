import json
from pathlib import Path

from playwright.sync_api import expect

HEAD = "id,customer,amount\n"
ROWS = "".join(f"{number},Customer {number},{number % 900}\n" for number in range(40_000))
EXAMPLE = {"inputs": {"orders": {"name": "orders.csv", "$text": HEAD + ROWS[: ROWS.index("\n4000,")]}}}
WORKFLOW = {
    "sayflow": 1,
    "inputs": {"orders": "file"},
    "steps": [
        {"id": "read", "kind": "parse", "text": "{{ inputs.orders }}"},
        {"id": "result", "kind": "output", "after": ["read"], "values": {"rows": "{{ read.data }}"}},
    ],
    "examples": [EXAMPLE],
}


def test_large_values_are_previewed_downloaded_and_kept_through_an_edit(visitor):
    page = visitor.page
    visitor.open_file(json.dumps(WORKFLOW))
    page.get_by_role("button", name="Examples").first.click()
    page.get_by_role("group", name="Example 1").get_by_role("button", name="Edit", exact=True).click()
    expect(visitor.button("Remove the file")).to_be_visible()
    page.get_by_role("button", name="Save").first.click()
    visitor.press("Run the test")
    expect(visitor.cards("test_result").last).to_contain_text("without error")

    page.get_by_role("tab", name="Run", exact=True).click()
    chosen = {"name": "all.csv", "mimeType": "text/csv", "buffer": (HEAD + ROWS).encode()}
    page.get_by_label("File for input orders").set_input_files(chosen)
    expect(page.get_by_text("all.csv")).to_be_visible()
    visitor.press("Run the draft")
    page.get_by_role("link", name="Timeline").click()
    result = page.get_by_role("group", name="Result")
    expect(result).to_contain_text("The start of 40,000 rows")
    result.get_by_role("button", name="Show more", exact=True).click()
    expect(result).to_contain_text("8 of 500 rows")
    with page.expect_download() as download:
        result.get_by_role("link", name="Download CSV").click()
    assert Path(download.value.path()).read_text("utf-8-sig").split() == (HEAD + ROWS).split()
