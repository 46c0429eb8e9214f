"""What opening a Dify file tells, keeps and refuses."""

import copy
import json
import random

import pytest

from builder.files.workflows import dump_workflow
from builder.workflow_loader import open_text
from contract.errors import BadInput
from contract.workflow.validate import validate
from tests.support.command import sayflow
from tests.support.dify_files import (
    assign,
    code,
    container,
    declared,
    dify,
    document,
    end,
    ending,
    holds,
    http,
    if_else,
    node,
    start,
    template,
)

ROUNDS = 200
KEY = "Zk3v9Qw81LmPx7Tt"
BEARER = {"type": "api-key", "config": {"type": "bearer", "api_key": KEY}}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "flow.yml").write_text(text, encoding="utf-8")
        return path

    return save


def test_ids_are_words_and_what_never_runs_is_a_note():
    sticky = json.dumps({"root": {"children": [{"type": "paragraph", "children": [{"text": "Mind this"}]}]}})
    nodes = [
        start(),
        node("171", "template-transform", title="Clean up!", template="a"),
        node("172", "template-transform", title="整理", template="b"),
        node("173", "template-transform", title="Stray", template="kept"),
        node("174", "", text=sticky) | {"type": "custom-note"},
        end(r="172.output"),
    ]
    opened = open_text(dify(nodes, "start 171 172 end, 173 end, 172 gone"), "a.yml")
    assert [(step.id, step.title) for step in opened.workflow.steps[:2]] == [
        ("clean_up", "Clean up!"),
        ("template", "整理"),
    ]
    stray, note = opened.workflow.notes
    assert "template: kept" in stray.text
    assert note.text == "Mind this"
    assert "there is no node 'gone'" in opened.remarks[0]
    assert open_text(dump_workflow(opened.workflow, opened.positions), "b").positions == opened.positions
    assert opened.positions.keys() == {"clean_up", "template", "end", "stray", "note"}


def test_what_cannot_run_is_a_need_that_no_waiver_passes(saved):
    tool = node("171", "tool", tool_name="search", tool_parameters={"q": {"type": "mixed", "value": "{{#start.n#}}"}})
    script = code("js", "1", "number", code_language="javascript")
    nodes = [
        start(n={"type": "number", "required": False}),
        if_else("i", holds("start.n", ">", "1"), holds("start.n", "<", "1")),
        tool,
        script,
    ]
    path = saved(text := dify([*nodes, end(r="171.text")], "start i:true 171 js end, i:false end"))
    checked = sayflow("check", path, "--json").json
    assert checked["problems"] == []
    assert [(need["kind"], need["name"]) for need in checked["needs"]] == [
        ("placeholder", "search"),
        ("placeholder", "js"),
    ]
    assert open_text(text, "a").workflow.steps[1].settings["tool_parameters"]["q"]["value"] == "{{#inputs.n#}}"
    assert "JavaScript" in sayflow("publish", path, "--waive", "Trust me", "--json").json["error"]
    assert "is left as it is" in sayflow("pull", path).err
    assert path.read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("app: {mode: chat}\nmodel_config: {}", "line 1, at app.mode: a Dify app of the mode 'chat' has no workflow"),
        ("app: {mode: workflow}\nworkflow: {}", "at workflow.graph: this Dify app has no graph"),
        ("workflow: {graph: {nodes: [{data: {}}]}}", "at workflow.graph.nodes[0].id: 'id' is missing"),
        (
            dify([start(), end(r="gone.text")]),
            "at workflow.graph.nodes[1].data.outputs[0].value_selector: it reads gone",
        ),
        (dify([start(), template("a", ""), template("b", "")], "start a b a"), "edges[2]: this edge closes a circle"),
    ],
    ids=["chat", "no graph", "no id", "reference", "circle"],
)
def test_a_problem_names_its_path(saved, text, said):
    assert said in sayflow("check", saved(text), "--json").json["error"]


def test_a_broken_reference_runs_as_in_dify_but_bars_publishing_in_any_format(app, saved, tmp_path):
    text = dify([start(), node("say", "answer", answer="<{{#gone.text#}} {{#env.x#}}>")], mode="advanced-chat")
    own, back = tmp_path / "own.yaml", tmp_path / "back.yml"
    sayflow("export", saved(text), "--to", "sayflow", "--out", own)
    sayflow("export", own, "--to", "dify", "--out", back)
    assert "<{{#gone.text#}} {{#env.x#}}>" in back.read_text(encoding="utf-8")
    assert ending(app, text, message="Hi")[1] == {"answer": "<gone.text env.x>"}
    refused = sayflow("publish", own, "--waive", "Trust me", "--json").json["error"]
    assert "“say”, field text, reads gone.text" in refused


def test_a_key_moves_to_a_connection(service, app, saved):
    text = dify([start(), http(service.url + "/me", authorization=BEARER), end(r="call.body")])
    checked = sayflow("check", saved(text), "--json")
    assert KEY not in checked.out
    assert [need["kind"] for need in checked.json["needs"]] == ["connection"]
    assert app.secrets.listing() == []
    assert service.requests == []
    assert ending(app, text)[1] == {"r": "fine"}
    ending(app, text.replace(KEY, "another-key-1"))
    assert [request.headers["authorization"] for request in service.requests] == [f"Bearer {KEY}"] * 2


def test_a_file_cannot_allow_itself_a_private_host(service, saved):
    path = saved(dify([start(), http(service.url, authorization=BEARER), end(r="call.body")]))
    assert "not a public address" in sayflow("run", path, "--json").json["error"]
    assert service.requests == []


def test_no_key_stays_wherever_it_was_pasted(app):
    url = "https://api.example.com/v1"
    for holder, variables in [
        (http(url, headers=f"X-Api-Key: {KEY}"), {}),
        (http(url, params=f"key:{KEY}"), {}),
        (http(f"{url}?a=1&access_token={KEY}"), {}),
        (http(url, "post", body={"type": "json", "data": json.dumps({"password": KEY})}), {}),
        (http("{{#start.n#}}", authorization=BEARER), {}),
        (node("t", "tool", tool_configurations={"api_key": {"type": "constant", "value": KEY}}), {}),
        (code("c", f"dict(api_key='{KEY}')", "object"), {}),
        (template("t", f"Authorization: Bearer {KEY}"), {}),
        (template("t", "{{ k }}", k="env.K"), {"K": ("secret", KEY)}),
    ]:
        text = dify([start(n="paragraph"), holder], environment_variables=declared(**variables))
        opened = open_text(text, "a", lambda: app.connections)
        assert KEY not in opened.model_dump_json(), holder
        assert app.secrets.redact(KEY) != KEY
        assert any(step.connections() for step in opened.workflow.steps) or app.inventory.needs(opened.workflow)


def test_a_key_that_is_an_inputs_default_is_taken_out():
    form = start(api_key={"type": "text-input", "required": False, "default": KEY})
    assert KEY not in open_text(dify([form, end()]), "a").model_dump_json()


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


def test_no_damage_to_a_file_crashes_the_import():
    ask = {"model": {"name": "m", "completion_params": {}}, "memory": {"window": {"enabled": True, "size": 2}}}
    counter = {"label": "k", "var_type": "number", "value_type": "constant", "value": "1"}
    classes = [{"id": "1", "name": "One"}, {"id": "2", "name": "Two"}]
    nodes = [
        start(n="number", f="file-list"),
        code("c", "[n]", "array[number]", {"n": "start.n"}, error_strategy="fail-branch"),
        if_else("i", holds("c.r", "contains", "{{#start.n#}}")),
        node("p", "list-operator", variable=["c", "r"], extract_by={"enabled": True, "serial": "1"}),
        *container("it", "iteration", iterator_selector=["p", "result"], output_selector=["t", "output"]),
        template("t", "{{ x }}", "it", x="it.item"),
        *container("l", "loop", loop_count=2, break_conditions=[holds("l.k", ">", "1")], loop_variables=[counter]),
        assign("s", ("l.k", "+=", 1), inside="l"),
        http("https://example.com/{{#l.k#}}", authorization=BEARER, body={"type": "json", "data": [{"value": "{}"}]}),
        node("m", "llm", prompt_template=[{"role": "user", "text": "{{#env.E#}}"}], **ask),
        node("q", "question-classifier", query_variable_selector=["sys", "query"], classes=classes, **ask),
        node("g", "variable-aggregator", variables=[["m", "text"]]),
        node("a", "answer", answer="{{#g.output#}}"),
    ]
    paths = "start c i:true p it l call m q:1 g a, it0 t, l0 s, c:fail-branch a"
    whole = document(nodes, paths, "advanced-chat", environment_variables=declared(E=("string", "e")))
    assert validate(open_text(json.dumps(whole), "a").workflow) == []
    odd = [None, "", "start", "it", "l", "loop", "{{#a.b#}}", "{{", "名", -1, 1e99, True, [], [[]], ["it", "item"], {}]
    chance = random.Random(9)
    for _ in range(ROUNDS):
        damaged = copy.deepcopy(whole)
        for holder, key in chance.sample(list(places(damaged)), 2):
            holder[key] = copy.deepcopy(chance.choice(odd))
        try:
            validate(open_text(json.dumps(damaged), "a.yml").workflow)
        except BadInput as error:
            assert "a.yml" in str(error)
