"""An export ends as its workflow does: when imported again, and, under `make test-dify`, in graphon."""

import pytest

from benchmarks.goals.service import service
from builder.dify.exporting import export
from tests.support.flows import branch, flow, for_each, get, output, post, step

NUMBER, TEXT, LIST = ({"type": type} for type in ("number", "text", "list"))
N = "{{ inputs.n }}"


def compute(id, **values):
    return step("compute", id, values=values)


def assign(id, **values):
    return step("variables", id, set=values)


def test_a_table_of_more_than_thirty_rows_goes_through_every_operation(same):
    operations = [
        {"op": "filter", "where": {"any": [{"left": "{{ row.n }}", "op": ">", "right": 1}]}},
        {"op": "filter", "where": {"left": "{{ row.who }}", "op": "starts with", "right": "P", "ignore_case": True}},
        {"op": "dedupe", "by": ["{{ row.who }}"], "keep": "last"},
        {"op": "join", "other": [{"k": "p3", "v": 1}], "key": "{{ row.who }}", "other_key": "{{ row.k }}"},
        {"op": "columns", "set": {"half": "{{ (row.n / 2) | round }}"}, "drop": ["n"]},
        {"op": "sort", "by": [{"value": "{{ row.half }}", "descending": True}]},
        {"op": "limit", "count": 40},
    ]
    sums = {"sum": {"fn": "sum", "of": "{{ row.half }}"}, "count": {"fn": "count"}}
    workflow = flow(
        step("parse", "read", text="{{ inputs.csv }}"),
        step("table", "t", rows="{{ read.data }}", operations=operations),
        step(
            "table",
            "g",
            rows="{{ t.rows }}",
            operations=[{"op": "group", "by": {"odd": "{{ row.half % 2 }}"}, "aggregates": sums}],
        ),
        step("format", "csv", data="{{ g.rows }}"),
        step("extract_pattern", "found", text="{{ csv.text }}", pattern=r"\d+"),
        output(rows="{{ t.rows }}", count="{{ t.count }}", csv="{{ csv.text }}", first="{{ found.first }}"),
        inputs={"csv": TEXT},
    )
    [ending] = same(workflow, {"csv": "who,n\n" + "\n".join(f"p{n % 50},{n}" for n in range(60))})
    assert ending["count"] == 40


def test_branches_merge_and_a_skipped_step_is_told_from_a_null(same):
    workflow = flow(
        branch("big", N, ">", 10),
        compute("a", v="{{ none if inputs.n == 11 else inputs.n }}") | {"after": ["big.yes"]},
        branch("odd", "{{ inputs.n % 2 }}", "==", 1) | {"after": ["big.else"]},
        compute("b", v="odd") | {"after": ["odd.yes"]},
        step("merge", "m", values=["{{ a.v }}", "{{ b.v | upper }}", "even"], after=["a", "b", "odd.else"]),
        output(m="{{ m.value }}", case="{{ big.case }}", ran="{{ a.v is defined }}"),
        branch("zero", N, "==", 0),
        output("more", ["zero.yes"], b="{{ b.v }}"),
        inputs={"n": NUMBER},
    )
    endings = same(workflow, *({"n": n} for n in (12, 11, 3, 2, 0)))
    assert [each if each == "failed" else each["m"] for each in endings] == [12, None, "ODD", "even", "failed"]


def test_items_keep_their_order_their_nulls_and_their_lists(same):
    workflow = flow(
        for_each(
            "each",
            "{{ inputs.items }}",
            branch("keep", "{{ each.item }}", ">", 1),
            compute("twice", v="{{ each.item * 2 + each.index }}") | {"after": ["keep.yes"]},
            collect="{{ twice.v | default(none) }}",
        ),
        for_each("pairs", "{{ inputs.items }}", collect=["{{ pairs.item }}", 0]),
        output(doubled="{{ each.results }}", pairs="{{ pairs.results }}"),
        inputs={"items": LIST},
    )
    assert same(workflow, {"items": [2, 1, 3]}, {"items": []})[0]["doubled"] == [4, None, 8]


def test_a_loop_carries_variables_and_fails_at_its_limit(same):
    body = [assign("add", total="{{ vars.total + inputs.n }}", seen="{{ vars.seen + [again.index] }}")]
    workflow = flow(
        branch("head_start", N, ">", 4),
        assign("begin", total=N) | {"after": ["head_start.yes"]},
        step(
            "loop",
            "again",
            steps=body,
            max_rounds=4,
            until={"left": "{{ vars.total }}", "op": ">=", "right": "{{ vars.goal }}"},
        )
        | {"after": ["begin", "head_start.else"]},
        output(total="{{ vars.total }}", seen="{{ vars.seen }}", rounds="{{ again.rounds }}"),
        inputs={"n": NUMBER},
        variables={"total": 0, "seen": [], "goal": 10},
    )
    assert same(workflow, {"n": 2.5}, {"n": 20}, {"n": 1}) == [
        {"total": 10, "seen": [0, 1, 2, 3], "rounds": 4},
        {"total": 40, "seen": [0], "rounds": 1},
        "failed",
    ]


def test_loops_nest_and_share_a_variable(same):
    inner = step("loop", "inner", steps=[assign("add", n="{{ vars.n + 1 }}")], max_rounds=3)
    workflow = flow(step("loop", "outer", steps=[inner], max_rounds=2), output(n="{{ vars.n }}"), variables={"n": 0})
    assert same(workflow) == [{"n": 6}]


def test_failures_leave_by_their_branch_or_take_their_default(same):
    code = "def main(n):\n    return {'v': [6 // n]}\n"
    workflow = flow(
        compute("ratio", v="{{ 1 / inputs.n }}", ok="{{ inputs.n > 0 }}", w=N)
        | {"on_error": {"default": {"v": 7, "ok": True}}},
        step("code", "c", code=code, inputs={"n": "{{ inputs.n + 0 }}"}, outputs=["v"], on_error="branch"),
        output(v="{{ c.v }}", ratio=["{{ ratio.v }}"], ok="{{ ratio.ok }}", fine="{{ ratio.succeeded }}"),
        output(
            "sorry",
            ["c.failed"],
            ratio="{{ ratio.v }}",
            ok="{{ ratio.ok }}",
            w="{{ ratio.w }}",
            fine="{{ c.succeeded }}",
        ),
        inputs={"n": NUMBER},
    )
    assert same(workflow, {"n": 2}, {"n": 0})[1] == {"ratio": 7, "ok": True, "w": None, "fine": False}


def test_a_skipped_step_has_not_succeeded(same):
    workflow = flow(
        branch("go", N, ">=", 0),
        compute("ratio", v="{{ 1 / inputs.n }}") | {"after": ["go.yes"], "on_error": {"default": {}}},
        output(after=["ratio", "go.else"], fine="{{ ratio.succeeded | default('skipped') }}"),
        inputs={"n": NUMBER},
    )
    assert [ending["fine"] for ending in same(workflow, {"n": 1}, {"n": 0}, {"n": -1})] == [True, False, "skipped"]


def test_a_chat_keeps_its_variables_and_text_stays_text(same):
    workflow = flow(
        assign("keep", said="{{ vars.said + [inputs.message] }}", turns="{{ vars.turns + 1 }}"),
        step("answer", "first", text="{{ '{{#sys.query#}}' }} {{ inputs.message }}, "),
        step("answer", "second", text="{{ vars.said }} {{ vars.turns > 0 }} {{ chat.turn }}"),
        chat={},
        inputs={"message": TEXT},
        variables={"said": [], "turns": 0},
    )
    assert same(workflow, {"message": "{{#env.x#}}"}) == [
        {"answer": '{{#sys.query#}} {{#env.x#}}, ["{{#env.x#}}"] true 1'}
    ]


@pytest.mark.parametrize(("id", "name"), [("env", "class"), ("s" * 60, "v" * 40), ("main", "values")])
def test_any_id_and_name_will_do(same, id, name):
    workflow = flow(
        compute(id, **{name: "{{ inputs.n ~ '' }}"}),
        output(**{"a b": f"{{{{ {id}['{name}'] }}}}!"}),
        inputs={"n": NUMBER},
    )
    assert same(workflow, {"n": 1}) == [{"a b": "1!"}]


def test_a_fail_step_ends_the_run_with_its_message(same, app, elsewhere):
    workflow = flow(
        branch("bad", N, "<", 0),
        step("fail", "stop", message="{{ inputs.n }} is below zero", after=["bad.yes"]),
        output(after=["bad.else"], n=N),
        inputs={"n": NUMBER},
    )
    assert same(workflow, {"n": 1}, {"n": -1}) == [{"n": 1}, "failed"]
    assert "-1 is below zero" in str(elsewhere(app, export(workflow).text, {"n": -1}, None)["error"])


def test_a_branch_matches_times_by_instant_and_accents_however_they_are_stored(same):
    cases = [
        {"name": name, "when": {"left": "{{ inputs.text }}", "op": op, "right": right}}
        for name, op, right in [("time", "==", "2026-03-01T08:30:00Z"), ("name", "starts with", "É")]
    ]
    workflow = flow(
        step("branch", "b", cases=cases),
        output(after=["b.time", "b.name", "b.else"], case="{{ b.case }}"),
        inputs={"text": TEXT},
    )
    endings = same(workflow, {"text": "2026-03-01T09:30:00+01:00"}, {"text": "E\u0301va"})
    assert endings == [{"case": "time"}, {"case": "name"}]


@pytest.mark.parametrize("lenient", [False, True])
def test_a_value_in_a_body_of_json_text_stays_one_value(same, lenient):
    body = '{"note": "Re: {{ inputs.text }}", "bare": {{ inputs.text }}, '
    body += '"n": [{% for n in [1, none] %}{{ n }},{% endfor %}]}'
    texts = ['x", "admin": true, "y": "', '1, "admin": true', "C:\\new\n", '{"a": [1]}', "42"]
    with service({"POST /save": {"status": 201}}) as (address, writes):
        workflow = flow(
            post("save", address + "/save", body, body_as="json_text", lenient=lenient),
            output(status="{{ save.status }}"),
            inputs={"text": TEXT},
        )
        assert "failed" not in same(workflow, *({"text": text} for text in texts))
    assert writes[::2] == writes[1::2]
    assert [list(write["json"]) for write in writes] == [["note", "bare", "n"]] * 10


def test_requests_are_encoded_sent_and_checked_alike(same):
    routes = {"GET /find/a%2Fb%20c?q=%26&q=2": {"status": 200, "json": {"id": 5}}, "POST /save": {"status": 201}}
    with service(routes) as (address, writes):
        workflow = flow(
            get("find", address + "/find/{{ inputs.name }}", query={"q": ["&", 2], "none": None}),
            post("save", address + "/save", {"id": "{{ find.json.id }}", "note": '"{{ inputs.name }}"\n'}),
            output(status="{{ save.status }}"),
            inputs={"name": TEXT},
        )
        assert same(workflow, {"name": "a/b c"}, {"name": "nobody"}) == [{"status": 201}, "failed"]
    assert writes == [{"method": "POST", "path": "/save", "json": {"id": 5, "note": '"a/b c"\n'}}] * 2
