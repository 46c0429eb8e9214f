"""Imported nodes that ask a model, search or read a document: as opened, and after a round trip."""

import pytest

from builder.dify.exporting import export
from builder.workflow_loader import open_text
from contract.files import file_value
from tests.support.dify_files import code, dify, end, node, start, template
from tests.support.documents import picture, saved_as
from tests.support.exports import nodes_of
from tests.support.thinking import connect, ran

MODEL = {"provider": "openai", "name": "m", "completion_params": {"temperature": 0.3, "top_p": 0.9}}
FORM = start(q="paragraph")


@pytest.fixture(params=["as opened", "after a round trip"])
def outputs(request, app):
    def run(text, **inputs):
        workflow = open_text(text, "a.yml").workflow
        if request.param != "as opened":
            workflow = open_text(export(workflow).text, "b.yml").workflow
        done = ran(app, workflow, **inputs)
        assert done.fault is None
        return done.outputs

    return run


def test_a_model_gets_its_context_and_temperature_and_gives_a_structure(app, outputs):
    app.knowledge.add("dataset-abc", "leave.md", b"Holiday is 28 days.")
    provider = connect(app, {"days": 28}, name="m")
    search = node("k", "knowledge-retrieval", query_variable_selector=["start", "q"], dataset_ids=["abc"])
    said = [{"role": "system", "text": "Use {{#context#}}"}, {"role": "user", "text": "{{#start.q#}}?"}]
    shape = {"schema": {"type": "object", "properties": {"days": {"type": "number"}}}}
    context = {"enabled": True, "variable_selector": ["k", "result"]}
    structured = {"structured_output_enabled": True, "structured_output": shape}
    ask = node("ask", "llm", title="Ask it", model=MODEL, prompt_template=said, context=context, **structured)
    first = template("t", "{{ r[0].title }}: {{ r[0].content }}", r="k.result")
    text = dify([FORM, search, ask, first, end(days="ask.structured_output.days", first="t.output")])
    assert outputs(text, q="Holiday") == {"days": 28, "first": "leave.md: Holiday is 28 days."}
    (asked,) = provider.requests
    assert ("28 days" in asked.system, asked.messages[-1].text, asked.temperature) == (True, "Holiday?", 0.3)
    (unsent,) = [remark for remark in open_text(text, "a").remarks if remark.endswith("not sent: top_p.")]
    assert unsent.startswith("Step “Ask it”: ")


def test_a_classifier_takes_the_way_of_its_class(app, outputs):
    provider = connect(app, {"label": "Bugs. Faults"}, name="m")
    classes = [{"id": "1", "name": "About {{#start.q#}}"}, {"id": "17", "name": "Bugs. Faults"}]
    choose = node("c", "question-classifier", model=MODEL, query_variable_selector=["start", "q"], classes=classes)
    nodes = [FORM, choose, template("a", "A"), template("b", "B"), end(a="a.output", b="b.output", c="c.class_name")]
    got = outputs(dify(nodes, "start c:1 a end, c:17 b end"), q="money")
    assert got == {"a": None, "b": "B", "c": "Bugs. Faults"}
    assert "About money" in provider.requests[0].system


def test_an_extractor_gives_an_empty_value_for_what_is_not_there(app, outputs):
    connect(app, {"city": None, "n": None, "rows": [{"a": 1}]}, name="m")
    types = {"city": "string", "n": "number", "rows": "array[object]"}
    wanted = [{"name": name, "type": type, "description": name} for name, type in types.items()]
    read = node("x", "parameter-extractor", model=MODEL, query=["start", "q"], parameters=wanted)
    upper = code("c", "city.upper()", "string", {"city": "x.city"})
    text = dify([FORM, read, upper, end(city="c.r", n="x.n", rows="x.rows")])
    assert outputs(text, q="Hi") == {"city": "", "n": 0, "rows": [{"a": 1}]}
    written = nodes_of(open_text(text, "a").workflow)
    assert list(written) == ["inputs", "x", "c", "end"]
    assert {each["name"]: each["type"] for each in written["x"]["parameters"]} == types


def test_an_agent_without_tools_answers(app, outputs):
    provider = connect(app, "Done", name="m")
    given = {"model": {**MODEL, "model": "m"}, "instruction": "Be brief.", "query": "{{#start.q#}}", "tools": []}
    parameters = {name: {"type": "constant", "value": value} for name, value in given.items()}
    agent = node("a", "agent", agent_strategy_name="ReAct", agent_parameters=parameters)
    assert outputs(dify([FORM, agent, end(r="a.text")]), q="Go") == {"r": "Done"}
    assert (provider.requests[0].messages[0].text, provider.requests[0].temperature) == ("Go", 0.3)


def test_documents_are_read_from_one_file_or_a_list(outputs):
    one, many = (node(id, "document-extractor", variable_selector=["start", id]) for id in ("one", "many"))
    text = dify(
        [start(one="file", many="file-list"), one, many, end(one="one.text", many="many.text", n="start.one.name")]
    )
    file = file_value("a.csv", b"Hi")
    names = template("t", "{{ f.filename }} {{ fs[0].extension }}", f="start.one", fs="start.many")
    named = dify([start(one="file", many="file-list"), names, end(r="t.output")])
    assert outputs(named, one=file, many=[file]) == {"r": "a.csv .csv"}
    got = outputs(text, one=file_value("b.txt", b"Ho"), many=file)
    assert (got["one"], ["Hi" in each for each in got["many"]], got["n"]) == ("Ho", [True], "b.txt")


@pytest.mark.parametrize("selector", [["sys", "files"], ["start", "files"]])
def test_a_model_with_vision_sees_the_files_and_is_told_nothing_when_there_are_none(app, outputs, selector):
    provider = connect(app, "A till.", "Nothing.", name="m")
    vision = {"enabled": True, "configs": {"detail": "low", "variable_selector": selector}}
    ask = node("ask", "llm", model=MODEL, prompt_template=[{"role": "user", "text": "Look."}], vision=vision)
    form = start(files={"type": "file-list", "required": False}) if "start" in selector else start()
    text = dify([form, ask, end(said="ask.text")])
    assert open_text(text, "a").workflow.inputs["files"].type == "files"
    assert outputs(text, files=[file_value("a.png", saved_as(picture("Hi")))]) == {"said": "A till."}
    outputs(text)
    assert [len(asked.messages[-1].pictures) for asked in provider.requests] == [1, 0]
    assert provider.requests[1].text.strip() == "Look."
