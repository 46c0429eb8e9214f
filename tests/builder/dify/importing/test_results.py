"""Imported workflows end as they do in Dify."""

import pytest

from contract.errors import BadInput
from tests.support import thinking
from tests.support.dify_files import (
    assign,
    code,
    container,
    declared,
    dify,
    end,
    ending,
    holds,
    http,
    if_else,
    node,
    start,
    template,
)

FORK = [start(n="number"), if_else("i", holds("start.n", ">", "0")), template("a", "A"), template("b", "B")]


def test_conditions_neither_convert_nor_compare_a_null(app):
    for type, value, operator, right, result in [
        ("text-input", None, "is not", "a", False),
        ("text-input", " ", "empty", None, False),
        ("text-input", "5", "=", "5", "failed"),
        ("text-input", "ab", "in", ["ab"], True),
        ("number", 0, "empty", None, True),
        ("number", None, "≠", "1", False),
        ("number", 5, "contains", "5", "failed"),
        ("number", 5, "is", "5", "failed"),
        ("checkbox", "on", "is", "true", True),
        ("checkbox", 0, "is", "false", True),
    ]:
        nodes = [start(x={"type": type, "required": False}), if_else("i", holds("start.x", operator, right))]
        status, outputs = ending(app, dify([*nodes, end(r="i.result")], "start i:true end, i:false end"), x=value)
        assert outputs.get("r", status) == result, (value, operator)


def test_inputs_are_checked_and_undeclared_ones_dropped(app):
    form = start(s={"type": "select", "options": ["a"]}, t={"type": "paragraph", "max_length": 2})
    text = dify([form, end(t="start.t")])
    assert ending(app, text, s="a", t="x\0y", other=1) == ("succeeded", {"t": "xy"})
    with pytest.raises(BadInput, match=r"Choose from: a\..*its limit is 2"):
        ending(app, text, s="b", t="xyz")


def test_joins_and_ends(app):
    assert ending(app, dify([*FORK, end(r="a.output")], "start i:true a end, i:false b"), n=0) == ("succeeded", {})
    joined = dify([*FORK, end(r="a.output")], "start i:true a end, i:false b, start end")
    assert ending(app, joined, n=0) == ("succeeded", {"r": None})
    twice = dify([*FORK, end(answer="a.output"), end("last", answer="b.output")], "start a end, a b last")
    assert ending(app, twice, n=0)[1] == {"answer": "AB"}


def test_an_answer_prints_values_and_leaves_other_braces_alone(app):
    answer = node("say", "answer", answer="{{#a.output#}} {{#b.output#}} {{ x }} {{{#start.n#}}} {{#sys.query#}}")
    text = dify([*FORK, answer], "start i:true a say, i:false b say", mode="advanced-chat")
    assert ending(app, text, n=1, message="hi")[1] == {"answer": "A b.output {{ x }} {1} hi"}


def test_aggregator_groups(app):
    groups = [
        {"group_name": "One", "variables": [["a", "output"]]},
        {"group_name": "Two", "variables": [["a", "output"], ["b", "output"]]},
    ]
    merge = node("g", "variable-aggregator", advanced_settings={"group_enabled": True, "groups": groups})
    text = dify([*FORK, merge, end(one="g.One.output", two="g.Two.output")], "start i:true a g end, i:false b g")
    assert ending(app, text, n=0)[1] == {"one": None, "two": "B"}


def test_an_assigner_works_in_order_and_passes_over_null(app):
    items = [("conversation.n", "+=", 1), ("conversation.n", "*=", 3), ("conversation.l", "append", ("start", "s"))]
    nodes = [start(s={"type": "paragraph", "required": False}), assign("set", *items)]
    variables = declared(n=("number", 1), l=("array[string]", ["x"]))
    text = dify([*nodes, end(n="conversation.n", l="conversation.l")], conversation_variables=variables)
    assert ending(app, text)[1] == {"n": 6, "l": ["x"]}
    assert ending(app, text, s="y")[1] == {"n": 6, "l": ["x", "y"]}


def test_an_iteration_handles_failing_items_and_flattens(app):
    for mode, flatten, expected in [
        ("terminated", True, ("failed", {})),
        ("continue-on-error", False, ("partial_succeeded", {"r": [[4], None, [2]]})),
        ("remove-abnormal-output", True, ("partial_succeeded", {"r": [4, 2]})),
    ]:
        selectors = {"iterator_selector": ["c", "r"], "output_selector": ["d", "r"]}
        each = container("it", "iteration", error_handle_mode=mode, flatten_output=flatten, **selectors)
        body = code("d", "[4 // x]", "array[number]", {"x": "it.item"}, "it")
        nodes = [start(), code("c", "[1, 0, 2]", "array[number]"), *each, body, end(r="it.output")]
        assert ending(app, dify(nodes, "start c it end, it0 d")) == expected


def test_a_loop_stops_before_it_begins_at_its_end_node_or_at_its_count(app):
    counter = {"label": "k", "var_type": "number", "value_type": "variable", "value": ["start", "n"]}
    loop = container("l", "loop", loop_count=4, break_conditions=[holds("l.k", "≥", "9")], loop_variables=[counter])
    body = [assign("s", ("l.k", "+=", 1), inside="l"), if_else("i", holds("l.k", "=", "2"), inside="l")]
    nodes = [start(n="number"), *loop, *body, node("x", "loop-end", "l"), end(k="l.k", rounds="l.loop_round")]
    text = dify(nodes, "start l end, l0 s i:true x")
    assert [tuple(ending(app, text, n=n)[1].values()) for n in (9, 0, 3)] == [(9, None), (2, 2), (7, 4)]


def test_the_list_operator_orders_text_by_code(app):
    filtering = {"enabled": True, "conditions": [{"comparison_operator": "not empty"}]}
    pick = node("p", "list-operator", variable=["c", "r"], filter_by=filtering, order_by={"enabled": True})
    text = dify([start(), code("c", "['a', '', 'B', '9', '10']", "array[string]"), pick, end(r="p.result")])
    assert ending(app, text)[1] == {"r": ["10", "9", "B", "a"]}


def test_an_output_of_the_wrong_type_takes_the_default(app):
    failing = {"error_strategy": "default-value", "default_value": [{"key": "r", "type": "number", "value": "7"}]}
    text = dify(
        [start(), code("c", "'a'", "number", **failing), end(r="c.r", why="c.error_message", kind="c.error_type")]
    )
    status, outputs = ending(app, text)
    assert (status, outputs["r"], outputs["kind"]) == ("partial_succeeded", 7, "OutputValidationError")
    assert "whose type is number" in outputs["why"]


def test_request_bodies_and_failing_statuses(service, app):
    def sent(type, data):
        call = http(service.url + "/to/{{#start.s#}}", "post", body={"type": type, "data": data})
        assert ending(app, dify([start(s="paragraph"), call, end(r="call.body")]), s='a/"b')[1] == {"r": "fine"}
        return service.requests[-1]

    assert sent("json", '{"s": "{{#start.s#}}"}').json == {"s": 'a/"b'}
    assert sent("json", [{"value": "{'n': 1,}"}]).json == {"n": 1}
    multipart = sent("form-data", [{"key": "s", "value": "{{#start.s#}}"}])
    assert b'name="s"\r\n\r\na/"b\r\n' in multipart.body
    assert multipart.path.startswith("/to/a/")
    for more, expected in [
        ({}, ("succeeded", 404)),
        ({"error_strategy": "default-value"}, ("partial_succeeded", None)),
    ]:
        status, outputs = ending(app, dify([start(), http(service.url + "/gone", **more), end(r="call.status_code")]))
        assert (status, outputs["r"]) == expected


def test_a_model_gets_its_examples_and_the_message(app):
    provider = thinking.connect(app, "Hola", name="gpt-4o")
    said = [("system", "Translate."), ("user", "Yes"), ("assistant", "Sí")]
    messages = [{"role": role, "text": text} for role, text in said]
    ask = node("ask", "llm", model={"name": "openai/GPT-4o"}, prompt_template=messages, memory={"window": {}})
    text = dify([start(), ask, node("say", "answer", answer="{{#ask.text#}}")], mode="advanced-chat")
    assert ending(app, text, message="Hello")[1] == {"answer": "Hola"}
    assert [message.text for message in provider.requests[0].messages] == ["Yes", "Sí", "Hello"]


def test_what_is_worked_out_from_a_skipped_node_is_null(app):
    nodes = [*FORK[:2], if_else("j", holds("start.n", ">", "0")), end(r="j.result", case="j.selected_case_id")]
    assert ending(app, dify(nodes, "start i:true j:true end, i:false end"), n=0)[1] == {"r": None, "case": None}


def test_a_divided_number_prints_as_a_fraction(app):
    answer = node("say", "answer", answer="{{#conversation.n#}} {{#a.output#}}")
    nodes = [*FORK[:3], assign("s", ("conversation.n", "/=", 2), ("conversation.n", "+=", 1)), answer]
    variables = declared(n=("number", 6))
    text = dify(nodes, "start s i:true a say, i:false say", "advanced-chat", conversation_variables=variables)
    assert ending(app, text, n=0, message="hi")[1] == {"answer": "4.0 a.output"}


def test_code_that_may_fail_can_have_an_output_named_error(app):
    source, outputs = "def main():\n    return {'error': 'own'}", {"error": {"type": "string"}}
    step = code("c", "", "", code=source, outputs=outputs, error_strategy="fail-branch")
    assert ending(app, dify([start(), step, end(r="c.error", why="c.error_message")]))[1] == {"r": "own", "why": None}


def test_a_trigger_gives_inputs_and_a_form_is_a_placeholder(app):
    hook = node("start", "trigger-webhook", body=[{"name": "n", "type": "number"}], headers=[{"name": "x-id"}])
    nodes = [hook, if_else("i", holds("start.n", ">", "0")), node("form", "human-input"), end(id_="start.x_id")]
    text = dify(nodes, "start i:true form:approve end, i:false end")
    assert ending(app, text, n=0, x_id="7") == ("succeeded", {"id_": "7"})
    assert ending(app, text, n=1) == ("failed", {})
    daily = node("start", "trigger-schedule", cron_expression="0 9 * * *")
    assert ending(app, dify([daily, template("t", "T"), end(r="t.output")]))[1] == {"r": "T"}
