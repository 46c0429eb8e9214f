"""A pin falls when what it answered changes."""

from pathlib import Path

import pytest

from builder.files.workflows import read_workflow
from contract.workflow.apply import apply
from contract.workflow.examples import pins_of
from contract.workflow.ops import Add, Disconnect, Remove, Update
from tests.support.chat import retitle
from tests.support.graphs import graph, out, say, step
from tests.support.planning import with_model

READ, URL = "{{ word.it }}", "https://shop.example/find"
PINNED = {
    "sql": ({"connection": "db", "statement": "select :q", "parameters": {"q": READ}}, {"rows": []}, "statement"),
    "mcp": ({"connection": "m", "tool": "find", "arguments": {"q": READ}}, {"text": "found"}, "tool"),
    "email": ({"connection": "m", "to": "a@b.example", "subject": "Hi", "text": READ}, {"message_id": "1"}, "subject"),
    "llm": ({"prompt": READ}, "written", "prompt"),
    "agent": ({"prompt": READ}, "done", "system"),
    "classify": ({"text": READ, "classes": {"a": "", "b": ""}}, "a", "instructions"),
    "extract_fields": ({"text": READ, "fields": {"n": {}}}, {"n": "1"}, "instructions"),
    "knowledge_search": ({"base": "docs", "query": READ}, {"passages": ["One"]}, "base"),
    "http": ({"method": "POST", "url": URL, "body": {"q": READ}}, {"json": 1}, "body"),
    "approval": ({"question": READ}, {"decision": "approved"}, "question"),
}
WORD = step("word", "compute", values={"it": "{{ inputs.x }}", "unread": 1})


def asking(kind):
    settings, pin, _ = PINNED[kind]
    pins = {"approvals" if kind == "approval" else "replies": {f"POST {URL}" if kind == "http" else "ask": pin}}
    steps = WORD, say("apart", "apart"), step("ask", kind, "word", **settings), out(1, "word")
    return graph(*steps, examples=[{"inputs": {"x": "one"}, **pins}])


def of(name, **fields):
    return Update(step=name, fields=fields)


def word(it, unread=1):
    return of("word", values={"it": it, "unread": unread})


def fallen(app, workflow, *ops):
    return [pin.key for pin in app.engine.tester.outdated_pins(workflow, apply(workflow, ops, carry=True))]


@pytest.mark.parametrize("kind", PINNED)
def test_the_pin_of_any_kind_falls_with_its_request_and_only_then(app, kind):
    workflow = asking(kind)
    keys = list(pins_of(workflow.examples[0]))
    for op in (of("ask", **{PINNED[kind][2]: "other"}), word("{{ inputs.x | upper }}"), Remove(step="ask")):
        assert fallen(app, workflow, op) == keys, op
    for op in (
        of("ask", title="Asks", retry={"attempts": 2}),
        of("ask", id="other"),
        of("word", id="other"),
        of("apart", text="other"),
        word("{{ inputs.x | trim }}"),
        word("{{ inputs.x }}", unread=2),
        Update(fields={"inputs": {"y": {"description": "Renamed"}}}),
        Add(step=say("unfinished", "{{ nowhere }}", "word"), before="ask"),
        Disconnect(source="word", target="ask"),
    ):
        assert fallen(app, workflow, op) == [], op


def test_a_pin_falls_with_one_that_its_request_is_made_from(app):
    steps = [
        step("rows", "sql", connection="db", statement="select 1"),
        say("text", "{{ rows.rows }}", "rows"),
        step(
            "each", "for_each", "text", items=["{{ text.text }}"], steps=[step("ask", "llm", prompt="{{ each.item }}")]
        ),
        step("apart", "llm", "rows", prompt="{{ inputs.x }}"),
    ]
    replies = {"rows": {"rows": []}, "ask": ["a"], "apart": "b"}
    workflow = graph(*steps, out(1), examples=[{"inputs": {"x": "1"}, "replies": replies}])
    assert fallen(app, workflow, of("rows", statement="select 2")) == ["rows", "ask"]


def test_only_the_examples_whose_request_is_altered_lose_their_pins(app):
    examples = [{"inputs": {"x": x}, "replies": {"ask": "written"}} for x in ("UP", "low")]
    workflow = apply(asking("llm"), [Update(fields={"examples": examples})])
    assert [
        pin.example
        for pin in app.engine.tester.outdated_pins(workflow, apply(workflow, [word("{{ inputs.x | upper }}")]))
    ] == [1]


def test_a_variable_or_a_default_is_part_of_the_request(app):
    steps = (
        step("keep", "variables", set={"v": "{{ vars.v }}!"}),
        step("ask", "llm", "keep", prompt="{{ vars.v }}{{ inputs.x }}"),
    )
    inputs = {"x": {"required": False, "default": "a"}}
    workflow = graph(*steps, out(1), inputs=inputs, variables={"v": ""}, examples=[{"replies": {"ask": "written"}}])
    other_default = Update(fields={"inputs": {"x": {"required": False, "default": "b"}}})
    for op in (of("keep", set={"v": "?"}), Update(fields={"variables": {"v": "."}}), other_default):
        assert fallen(app, workflow, op) == ["ask"]


def test_a_reply_under_an_address_lasts_while_that_address_is_asked(app):
    get = step("get", "http", url=URL + "/1", query={"q": "a"})
    workflow = graph(get, out(1, "get"), examples=[{"inputs": {"x": "1"}, "replies": {f"GET {URL}/1?q=a": {}}}])
    assert not fallen(app, workflow, of("get", url=URL + "/{{ inputs.x }}"))
    for op in (of("get", url=URL + "/2"), of("get", query={"q": "b"}), of("get", headers={"accept": "text/csv"})):
        assert fallen(app, workflow, op), op


def test_the_pins_of_a_skills_steps_and_of_earlier_turns_fall_too(app):
    steps = step("ask", "llm", prompt="{{ inputs.x }}"), step("use", "skill", skill="s", version=1)
    turn = {"inputs": {"x": "hi"}, "replies": {"ask": "Hello", "use/inner": "a"}}
    workflow = graph(
        *steps, step("say", "answer", text="."), chat={"message": "x"}, examples=[{**turn, "earlier": [turn]}]
    )
    assert fallen(app, workflow, of("ask", prompt="Other")) == ["ask"] * 2
    assert fallen(app, workflow, of("use", version=2)) == ["use/inner"] * 2


def test_mending_a_misspelt_name_keeps_the_pin_but_misspelling_it_does_not(app):
    broken = apply(asking("llm"), [of("ask", prompt="{{ word.ti }}")])
    assert fallen(app, broken, of("ask", prompt=READ)) == []
    assert fallen(app, asking("llm"), of("ask", prompt="{{ word.ti }}")) == ["ask"]


BROKEN = [{"op": "update", "step": "totals", "fields": {"statement": "selct :least"}}]


@pytest.fixture
def report(chat):
    """The SQL template, tested."""
    path = Path(__file__).parents[2] / "builder/templates/gallery/10-sql-report.yaml"
    chat.open(read_workflow(path).model_dump(mode="json")).act("run_test")
    assert verdict(chat) == "passed"
    return chat


def verdict(chat):
    return chat.card("test_result").report.verdict


def is_told(chat):
    return any("Total the orders" in card.text and "Two customers" in card.text for card in chat.cards("notice"))


def test_a_query_broken_by_hand_does_not_pass_on_the_old_rows_and_undo_brings_them_back(report):
    report.edit(retitle("totals", "Total the orders again"))
    assert not is_told(report)
    assert verdict(report.edit(BROKEN).act("run_test")) == "unknown"
    assert is_told(report)
    assert verdict(report.act("restore", revision=2, base=3).act("run_test")) == "passed"


def test_a_query_changed_in_the_chat_does_not_pass_on_the_old_rows(report, app):
    with_model(app, {"ops": BROKEN})
    report.act("continue_adjusting", request="Change the query")
    assert is_told(report)
    if "confirm_resources" in report.offers:
        report.act("confirm_resources")
    assert verdict(report.act("approve_plan")) == "unknown"


def test_rows_pinned_in_a_stale_tab_do_not_answer_the_new_query(report):
    (example,) = report.draft.workflow.model_dump(mode="json")["examples"]
    examples = [example, example | {"name": "Another", "inputs": {"least": 5}}]
    report.edit(BROKEN).act("edit_draft", revision=1, ops=[{"op": "update", "fields": {"examples": examples}}])
    assert [example.replies for example in report.draft.workflow.examples] == [{}, {}]


def test_a_repair_is_not_proved_on_a_pin_that_it_outdates(chat, app):
    steps = [step("rows", "sql", connection="db", statement="select 1"), out("{{ rows.count + 1 }}", "rows")]
    example = {"replies": {"rows": {"rows": []}}, "expect": {"result": 0}}
    ops = [of("rows", statement="selct").model_dump(), of("out", values={"result": "{{ rows.count }}"}).model_dump()]
    with_model(app, *[{"cause": "It adds one.", "ops": ops}] * 2)
    chat.open({"steps": steps, "examples": [example]}).act("run_test")
    assert chat.card("change_set").proof == "unknown"
    assert chat.act("approve_repair").draft.workflow.examples[0].replies == {}
