from benchmarks.goals.score import score
from tests.support.chat import BIG_EXAMPLE, BIG_GOAL


def test_a_build_that_fails_a_hidden_check_is_scored_wrong():
    check = {"inputs": {"orders": [{"id": 4, "amount": 100}]}, "expect": {"big": [{"id": 4, "amount": 100}]}}
    outcome, why = score({"kind": "table", "goal": BIG_GOAL, "examples": [BIG_EXAMPLE], "checks": [check]}, timeout=120)
    assert (outcome, "big" in why) == ("wrong", True)
