import pytest

from contract.planning import Brief
from tests.support.thinking import connect

GOAL = "Answer questions from my handbook"


@pytest.mark.parametrize(
    ("goal", "base", "kinds"),
    [
        (GOAL, "handbook", ["llm", "compute"]),
        ("Use our staff handbook to answer employee questions, with citations", "staff-handbook", ["llm", "compute"]),
        ("Answer questions from the knowledge base HR_2030", "HR_2030", ["llm", "compute"]),
        ("Answer questions from the knowledge base sayflow-manual", "sayflow-manual", ["llm", "compute"]),
        ("Answer questions from the knowledge base docs", "docs", ["llm", "compute"]),
        ("Answer questions from the knowledge base 手册", "手册", ["llm", "compute"]),
        ("Search the docs", "docs", []),
    ],
)
def test_it_searches_and_then_writes(built, goal, base, kinds):
    search, *rest, _ = built(goal).steps
    assert (search.base, [step.kind for step in rest]) == (base, kinds)


def test_an_example_names_the_input_and_the_output(built):
    workflow = built(GOAL, {"ask": "How much holiday do I get?"}, {"result": {"$contains": "28"}})
    assert (list(workflow.inputs), workflow.steps[-1].values) == (["ask"], {"result": "{{ reply.answer }}"})


def test_a_further_wish_is_asked_about(planner):
    assert planner.plan(Brief(goal=f"{GOAL} in the style of a pirate")).plan is None


def test_it_is_published_with_no_model_and_cites_once_there_is_one(app, chat):
    app.knowledge.add("handbook", "a.md", b"# Leave\nHoliday is 28 days.")
    chat.plan(GOAL, {"inputs": {"question": "Holiday?"}})
    chat.act("confirm_resources").act("approve_plan").act("publish_workflow", waiver="Passages will do")
    assert [(need.kind, need.optional) for need in chat.card("summary").needs] == [("model", True)]

    def outputs():
        return app.workflows.run_published(chat.view.workflow_id, {"question": "How much holiday?"}, wait=True).outputs

    alone = outputs()
    assert alone["answer"].startswith("No model answered") and alone["answer"].endswith("Holiday is 28 days.")
    model = connect(app, "28 days [1]")
    assert outputs() == alone | {"answer": "28 days [1]", "sources": ["[1] a.md, Leave"]}
    assert "[1] a.md, Leave\nHoliday is 28 days." in model.requests[0].text
