import pytest

from builder.planner.skills.matching import match
from contract.goal_values import Parameter

GOAL = "Take 15% off orders over 1,000 if the tier is gold, and mail a@example.com"
PARAMETERS = [
    Parameter(name=name, type=type, value=value, said=said, start=GOAL.index(said), percent=name == "off")
    for name, type, value, said in [
        ("off", "number", 0.15, "15"),
        ("over", "number", 1000, "1,000"),
        ("tier", "text", "Gold", "gold"),
        ("to", "address", "a@example.com", "a@example.com"),
    ]
]


def test_values_are_bound_as_the_steps_hold_them():
    goal = "take 7 percent off the orders above 2,500.50 when tier is rose gold. Then mail b@example.org."
    made = match(GOAL, PARAMETERS, goal.replace("rose gold", "silver"))
    assert made.values == {"off": 0.07, "over": 2500.5, "tier": "Silver", "to": "b@example.org"}
    assert made.added == made.dropped == []
    assert match(GOAL, PARAMETERS, goal).added == ["rose"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("is gold", "is not gold"),
        ("is gold", "isn't silver"),
        ("is gold", "is not silver"),
        ("gold", "silver or bronze"),
        ("gold", "silver and bronze"),
        ("gold", '"{{ now }}"'),
        ("15%", "15"),
        ("1,000", "10k"),
        ("1,000", "1,5"),
        ("1,000", ".5"),
        ("1,000", "2024-01-05"),
        ("over", "under"),
        ("over", ">="),
        (", and mail", ", or mail"),
    ],
)
def test_a_change_of_meaning_is_a_difference(old, new):
    made = match(GOAL, PARAMETERS, GOAL.replace(old, new))
    assert made.added or made.dropped


def test_a_number_that_is_no_parameter_must_stay():
    assert match("top 3 by score", [], "top 4 by score").added == ["4"]
