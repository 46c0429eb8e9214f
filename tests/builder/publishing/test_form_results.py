import csv
import io
import json

import pytest

from builder.files.contents import read_table, xlsx_file
from tests.support.flows import flow, for_each, output, step
from tests.support.publishing import eventually, publish

ROWS = [{"name": "=1+1", "n": -2}, {"name": "Zürich [secret connection.crm]", "n": 3}]
READ = step("parse", "read", text="{{ inputs.file }}", format="csv")
TOTAL = {"op": "group", "aggregates": {"total": {"fn": "sum", "of": "{{ row.amount }}"}}}


@pytest.fixture
def form(app, owner):
    def opened(*steps, example, **inputs):
        workflow = flow(*steps, inputs=inputs, examples=[{"inputs": example}]).model_dump(mode="json")
        return "/v1" + owner.post(f"/api/workflows/{publish(app, workflow)}/form").json()["path"]

    return opened


def ending(reply):
    return json.loads(reply.text.split("data: ")[-1])


@pytest.mark.parametrize("times", [1, 5000])
def test_a_table_is_downloaded_whole_with_text_as_text_and_no_mark(form, stranger, times):
    values = {"rows": "{{ inputs.rows }}", "report": {"a.b": "{{ inputs.rows }}"}}
    address = form(output(**values), example={"rows": ROWS}, rows={"type": "list"})
    sent = stranger.post(f"{address}?whole=0", json={"inputs": {"rows": ROWS * times}})
    link = sent.headers["Location"]
    assert ("$summary" in ending(sent)["outputs"]["rows"]) == (times > 1)
    for path in ("rows", "report.a.b"):
        text = stranger.get(f"{link}/csv", params={"path": path}).content.decode("utf-8-sig")
        assert list(csv.reader(io.StringIO(text)))[1:] == [["'=1+1", "-2"], ["Zürich [hidden]", "3"]] * times
    book = stranger.get(f"{link}/xlsx?path=rows").content
    assert read_table(book, "rows.xlsx") == [ROWS[0], {"name": "Zürich [hidden]", "n": 3}] * times
    assert stranger.get(f"{link}/value?path=rows&first=1").json() == ROWS[:1]
    assert stranger.get(f"{link}/csv?path=inputs").status_code == 404


def test_a_file_is_shown_with_no_account(form, stranger):
    book = xlsx_file("a.xlsx", ROWS[:1])
    address = form(output(files=["{{ inputs.file }}"]), example={"file": book}, file={"type": "file"})
    link = stranger.post(address, json={"inputs": {"file": book}}).headers["Location"]
    assert stranger.get(f"{link}/contents?path=files[0]").json() == ROWS[:1]


def test_a_link_leads_to_one_waiting_result_until_the_form_is_switched_off(app, form, owner, stranger):
    ask = step("approval", "ask", title="Ask the boss", question="Pay?")
    address = form(ask, output(after=["ask.approved"], n="{{ inputs.n }}"), example={"n": 1}, n={"type": "number"})
    first, second = (stranger.post(address, json={"inputs": {"n": n}}) for n in (1, 2))
    link, run_id = first.headers["Location"], ending(first)["run_id"]
    assert ending(stranger.get(link))["status"] == "waiting"
    assert [item["title"] for item in owner.get("/api/inbox").json()["items"]] == ["Ask the boss"] * 2
    owner.post(f"/api/runs/{run_id}/decide", json={"decision": "approved"})
    assert eventually(lambda: ending(stranger.get(link))["outputs"]) == {"n": 1}
    assert ending(stranger.get(second.headers["Location"]))["outputs"] == {}
    for guess in (run_id, run_id.removeprefix("run_")):
        assert stranger.get(f"{address}/{guess}").status_code == 404
    owner.post(f"/api/workflows/{app.engine.run(run_id).workflow_id}/form")
    assert stranger.get(link).status_code == 404


def test_an_idempotency_key_gives_the_same_link_and_is_not_part_of_it(form, stranger):
    address = form(output(n="{{ inputs.n }}"), example={"n": 1}, n={"type": "number"})
    first, again, other = (
        stranger.post(address, json={"inputs": {"n": n}}, headers={"Idempotency-Key": "one"}) for n in (1, 1, 2)
    )
    assert first.headers["Location"] == again.headers["Location"]
    assert (other.status_code, stranger.get(f"{address}/one").status_code) == (400, 404)


def test_a_visitor_is_told_what_is_wrong_with_their_own_file(form, stranger):
    total = step("table", "sum", rows="{{ read.data }}", operations=[TOTAL])
    address = form(
        READ, total, output(rows="{{ sum.rows }}"), example={"file": "id,amount\n1,2"}, file={"type": "file"}
    )
    for file, cause in [
        ("id,amout\n1,2", "'amount'"),
        ("id,amount\n1,lots", "lots"),
        ({"name": "a.csv", "$text": ""}, "a.csv is empty"),
        ({"name": "a.xlsx", "$base64": "UEsDBAAA"}, "a.xlsx"),
    ]:
        assert cause in ending(stranger.post(address, json={"inputs": {"file": file}}))["message"]


def test_a_visitor_is_told_which_of_several_files_is_at_fault(form, stranger):
    each = for_each("each", "{{ inputs.files }}", step("document_text", "read", file="{{ each.item }}"))
    good, bad = {"name": "a.txt", "$text": "Hello"}, {"name": "b.pdf", "$text": "%PDF-1.4 cut off"}
    address = form(each, output(n="{{ each.results }}"), example={"files": [good]}, files={"type": "list"})
    assert "b.pdf" in ending(stranger.post(address, json={"inputs": {"files": [good, bad]}}))["message"]


@pytest.mark.parametrize("other", [[{"id": 1, "cost": "private"}], "{{ prices.rows }}"])
def test_a_fault_in_the_owners_data_stays_hidden(form, stranger, other):
    prices = step("table", "prices", rows=[{"id": 1, "cost": "private"}], operations=[{"op": "limit", "count": 1}])
    join = {"op": "join", "other": other, "key": "{{ row.id }}", "other_key": "{{ row.id }}", "keep": "matched"}
    cost = {"op": "group", "aggregates": {"total": {"fn": "sum", "of": "{{ row.price.cost }}"}}}
    total = step("table", "sum", rows="{{ read.data }}", operations=[join | {"into": "price"}, cost])
    steps = READ, prices, total, output(rows="{{ sum.rows }}")
    address = form(*steps, example={"file": "id,n\n2,2"}, file={"type": "file"})
    failed = stranger.post(address, json={"inputs": {"file": "id,n\n1,2"}})
    assert (ending(failed)["status"], "message" in ending(failed), "private" in failed.text) == ("failed", False, False)


@pytest.mark.parametrize(
    ("where", "cell", "told"),
    [
        ({"left": "{{ row.n }}", "op": ">", "right": 7731}, "lots", "the text 'lots' with a number"),
        ({"left": "{{ row.n > 'plan x7731' }}", "op": "==", "right": True}, "5", "with a text"),
        ({"left": "{{ {'a': 1, 'x7731': 2}[row.n] }}", "op": "==", "right": 1}, "b", "'b'"),
        ({"left": "{{ row.amuont }}", "op": "==", "right": 1}, "1", "tell its owner"),
    ],
)
def test_a_visitor_is_told_no_constant_and_is_not_blamed_for_a_column(form, stranger, where, cell, told):
    keep = step("table", "keep", rows="{{ read.data }}", operations=[{"op": "filter", "where": where}])
    address = form(READ, keep, output(rows="{{ keep.rows }}"), example={"file": "id,n\n"}, file={"type": "file"})
    message = ending(stranger.post(address, json={"inputs": {"file": f"id,n\n1,{cell}"}}))["message"]
    assert (told in message, "7731" in message) == (True, False), message
