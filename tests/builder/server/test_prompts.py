import pytest

from builder.llm.scripted import ScriptedProvider
from tests.support.flows import flow, for_each, output, step
from tests.support.scripted import use_provider

WORKFLOW = flow(
    step("template", "intro", text="Hello"),
    for_each("each", "{{ inputs.tickets }}", step("llm", "sum_up", prompt="", hint="one line, no names")),
    step("template", "later", text="Bye"),
    output(all="{{ each.results }}"),
    inputs=["tickets"],
).model_dump(mode="json")


def written(http, **changes):
    return http.post("/api/prompts", json={"workflow": WORKFLOW, "step": "sum_up", **changes})


def test_a_prompt_is_written_from_the_hint_and_reads_only_what_the_step_can(app, http):
    provider = ScriptedProvider({"prompt": "Sum up {{ later.text }}"}, {"prompt": "Sum up {{ each.item }}"})
    use_provider(app, provider)
    assert written(http).json() == {"prompt": "Sum up {{ each.item }}"}
    first, second = (request.text for request in provider.requests)
    assert "Values: {{ inputs.tickets }}, {{ intro.text }}, {{ each.item }}, {{ each.index }}\n" in first
    assert "one line, no names" in first
    assert "does not run before it" in second


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"step": "intro"}, 400, "no llm or agent step"),
        ({"hint": " "}, 400, "Write a hint first"),
        ({}, 503, "No model is connected"),
    ],
)
def test_it_says_why_no_prompt_can_be_written(http, changes, status, cause):
    reply = written(http, **changes)
    assert reply.status_code == status and cause in reply.json()["error"]
