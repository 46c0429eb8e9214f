import pytest

from builder.llm.scripted import calls
from tests.support.flows import flow, output, step
from tests.support.thinking import asking, connect, ran, report_on

LEAVE = b"# Leave\nEveryone gets 28 days."


def searching(*examples):
    find = step("knowledge_search", "find", base="handbook", query="days of leave")
    return flow(find, output(text="{{ find.text }}", passages="{{ find.passages }}"), examples=list(examples))


def test_passages_come_with_their_sources_and_a_run_s_example_pins_them(app):
    app.knowledge.add("handbook", "a.md", LEAVE)
    run = ran(app, searching())
    passage = {"text": "Everyone gets 28 days.", "document": "a.md", "headings": ["Leave"], "page": None}
    text = "[1] a.md, Leave\nEveryone gets 28 days."
    assert run.outputs == {"text": text, "passages": [passage | {"source": "a.md, Leave"}]}

    example = app.engine.tester.as_example(run.run_id).model_copy(update={"expect": run.outputs})
    app.knowledge.remove("handbook")
    report = report_on(app, searching(example))
    assert (report.verdict, report.pinned) == ("passed", ["find"])


def test_a_missing_base_is_a_need_that_no_test_passes_and_no_run_hides(app):
    workflow = searching({"expect": {"text": {"$contains": "1"}}})
    assert [(need.kind, need.name, need.steps) for need in app.inventory.needs(workflow)] == [
        ("knowledge", "handbook", ["find"])
    ]
    assert report_on(app, workflow).verdict == "unknown"
    assert ran(app, workflow).fault.code == "unavailable"
    app.knowledge.add("handbook", "a.md", LEAVE)
    assert (app.inventory.needs(workflow), report_on(app, workflow, offline=True).verdict) == ([], "passed")


@pytest.mark.parametrize("pin", ["text", {"passages": [{"txt": "a"}]}, {"rows": []}])
def test_a_pin_that_no_search_could_give_is_a_fault_of_the_example(app, pin):
    (result,) = report_on(app, searching({"replies": {"find": pin}})).results
    assert result.fault.code == "bad_input"


def test_an_agent_searches_only_the_bases_granted(app):
    app.knowledge.add("handbook", "a.md", LEAVE)
    app.knowledge.add("salaries", "b.md", b"Leave these days alone.")
    model = connect(app, calls(("search_knowledge1", {"query": "leave"})), "28 days [1]")
    workflow = asking("agent", knowledge=["handbook"])
    assert ran(app, workflow).outputs["got"]["text"] == "28 days [1]"
    assert [tool.name for tool in model.requests[0].tools] == ["search_knowledge1", "set_plan"]
    assert "[1] a.md, Leave" in model.requests[1].text and "b.md" not in model.requests[1].text
    assert [need.name for need in app.inventory.needs(asking("agent", knowledge=["gone"]))] == ["gone"]
