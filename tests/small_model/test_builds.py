import pytest

from benchmarks.goals.score import read_goals, score

pytestmark = pytest.mark.small_model
GOALS = read_goals()[::9]  # ten, across the kinds


@pytest.mark.parametrize("goal", GOALS, ids=lambda goal: goal["id"])
def test_a_model_that_talks_nonsense_gives_a_valid_plan_or_an_honest_error(goal, small_model, monkeypatch):
    monkeypatch.setenv("SAYFLOW_MODEL", "openai:smol")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{small_model.url}/v1")
    outcome, said = score(goal, timeout=1800)
    print(outcome, said)
    assert outcome in ("solved", "asked"), said
    assert "fault of its own" not in said
