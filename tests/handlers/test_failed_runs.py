import pytest

from builder.llm.interface import ProviderError
from tests.support.chat import AMOUNTS, Chat, big_orders, fetching
from tests.support.planning import with_model
from tests.support.web_service import WebService

EMPTY = [{"inputs": {"orders": []}, "expect": {"big": []}}]
TOTAL = {
    "name": "total",
    "inputs": {"sheet": {"type": "file"}},
    "steps": [
        {"id": "read", "kind": "parse", "format": "csv", "text": "{{ inputs.sheet }}"},
        big_orders()["steps"][0] | {"after": ["read"], "rows": "{{ read.data }}"},
        big_orders()["steps"][1],
    ],
    "examples": [{"inputs": {"sheet": {"name": "a.csv", "$text": "id,amount\n1,5\n"}}, "expect": {"big": []}}],
}


def live(app, workflow):
    chat = Chat(app).open(workflow).act("run_test").act("publish_workflow")
    assert chat.card("publish").version == 1
    return chat


def refusal(chat, run):
    """The card, once it is sure that nothing else has changed."""
    draft, state = chat.draft, chat.state
    chat.act("fix", run_id=run.run_id)
    assert (chat.draft, chat.state) == (draft, state)
    return chat.cards()[-1]


def run_live(chat, **inputs):
    return chat.app.workflows.run_published(chat.view.workflow_id, inputs, wait=True)


def pinned(url):
    return fetching(url, examples=[{"replies": {f"GET {url}": {"text": ""}}, "expect": {"status": 200}}])


@pytest.mark.parametrize("status", [500, 401, 404])
def test_a_services_error_is_told_and_a_rerun_is_offered(app, status):
    with WebService({"GET /rates": {"status": status}}) as service:
        chat = live(app, pinned(f"{service.url}/rates"))
        run = run_live(chat)
    card = refusal(chat, run)
    assert (f"answered {status}" in card.message, card.rerun) == (True, run.run_id)
    assert "address" in card.next


def test_a_model_that_is_down_adds_no_example(app):
    steps = [
        {"id": "ask", "kind": "llm", "prompt": "Hello"},
        {"id": "result", "kind": "output", "after": ["ask"], "values": {"text": "{{ ask.text }}"}},
    ]
    with_model(app, then=ProviderError("is down."))
    chat = live(
        app, {"name": "ask", "steps": steps, "examples": [{"replies": {"ask": "Hi"}, "expect": {"text": "Hi"}}]}
    )
    assert "is down" in refusal(chat, run_live(chat)).message


@pytest.mark.parametrize(
    "sheet",
    [
        {"name": "b.csv", "$text": "id,price\n1,5\n"},
        {"name": "b.csv", "$text": "id,amount\n1,5\n2,lots\n"},
        {"name": "b.xlsx", "$base64": "UEsDBAAAAAA="},
    ],
)
def test_a_visitors_bad_file_adds_no_example(app, sheet):
    chat = live(app, TOTAL)
    assert refusal(chat, run_live(chat, sheet=sheet)).title == "The fault is in what the run was given"


def test_a_file_that_crashes_code_becomes_an_example_only_if_a_model_can_repair_the_code(app):
    code = "def main(rows):\n    return {'rows': [row for row in rows if row['amount'] > 100]}"
    keep = {"id": "keep_big", "kind": "code", "after": ["read"], "inputs": {"rows": "{{ read.data }}"}}
    read, _, result = TOTAL["steps"]
    chat = live(app, TOTAL | {"steps": [read, keep | {"code": code, "outputs": ["rows"]}, result]})
    run = run_live(chat, sheet={"name": "b.csv", "$text": "id,price\n1,5\n"})
    assert refusal(chat, run).title == "The fault is in what the run was given"
    mend = {"op": "update", "step": "keep_big", "fields": {"code": code.replace("['amount']", ".get('amount', 0)")}}
    with_model(app, {"cause": "A row may have no amount.", "ops": [mend]})
    assert "approve_repair" in chat.act("fix", run_id=run.run_id).offers


def test_a_run_that_succeeded_or_was_cancelled_has_nothing_to_repair(app):
    chat = live(app, big_orders())
    assert refusal(chat, run_live(chat, orders=[])).rerun is None
    paused = app.workflows.run_published(chat.view.workflow_id, {"orders": []}, wait=True, steps=1)
    app.engine.controls.cancel(paused.run_id)
    assert refusal(chat, paused).rerun == paused.run_id


@pytest.mark.parametrize(
    ("ops", "title"),
    [
        ({"step": "keep_big", "fields": {"operations": big_orders()["steps"][0]["operations"]}}, "does not fail"),
        ({"fields": {"inputs": {"orders": {"type": "list"}, "more": {"type": "text"}}}}, "cannot be tried"),
    ],
)
def test_a_run_of_an_older_version_is_tried_on_the_draft_first(app, ops, title):
    chat = live(app, big_orders("amuont", EMPTY))
    run = run_live(chat, orders=AMOUNTS)
    assert title in refusal(chat.edit([{"op": "update", **ops}]), run).title


def test_a_test_run_does_not_become_a_second_example(chat):
    with WebService({"GET /rates": {"status": 500}}) as service:
        optional = {"inputs": {"day": {"required": False, "default": "today"}}}
        before = chat.open(fetching(f"{service.url}/rates") | optional).act("run_test").draft
        assert chat.act("fix", run_id=chat.card("test_result").report.results[0].run_id).draft == before
