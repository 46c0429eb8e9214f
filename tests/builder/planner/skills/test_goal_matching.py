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


def differences(one, other):
    made = match(one, [], other)
    return made.added + made.dropped


PLURALS = (
    "order/orders category/categories box/boxes status/statuses address/addresses batch/batches ID/IDs SKU/SKUs "
    "movie/movies case/cases shelf/shelves life/lives analysis/analyses index/indices quiz/quizzes hero/heroes "
    "person/people child/children salesman/salesmen criterion/criteria day/days total/sums average/means"
)
SYNONYMS = [
    *((f"Count each {one}", f"Count each {many}") for one, many in (pair.split("/") for pair in PLURALS.split())),
    ("Send a report", "SEND A REPORT"),
    ("Send a report", "Send A Report"),
    ("Keep grade A rows", "keep grade A rows"),
    ("Keep rows of grade A", "keep rows of grade a."),
    ("Total the sales", "Hi, could you please total the sales for me? Thanks!"),
    ("Total the sales", "I'd like you to kindly total our sales, thank you"),
    ("Total the sales", "I’d like to total the sales…"),
    ("Total the sales", "We need to add up the sales"),
    ("Drop refunds, sort by date", "- drop refunds\n- sort by date"),
    ("Drop refunds, sort by date", "1. Drop refunds\n2. Sort by date"),
    ("Drop refunds, sort by date", "Drop refunds — and then (please) sort by `date`"),
    ("List the follow-up tasks", "List the follow up tasks"),
    ("List the customer's orders", "List the customers’ orders"),
    ("Keep what isn't paid", "Keep what is not paid"),
    ("Drop rows that are over 5", "Filter  out rows that are greater than 5"),
]


@pytest.mark.parametrize(("one", "other"), SYNONYMS)
def test_capitals_plurals_punctuation_and_filler_make_no_difference(one, other):
    assert differences(one, other) == differences(other, one) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("List the news", "List the new"),
        ("Keep notes", "Keep not"),
        ("Keep rates", "Keep rat"),
        ("Keep grade a", "Keep grade"),
        ("Keep grade A rows", "Keep grade rows"),
        ("Give price - cost", "Give price, cost"),
        ("Give (x + y) * z", "Give x + y * z"),
        ("Keep (red or blue) and big", "Keep red or (blue and big)"),
        ("Keep just paid orders", "Keep paid orders"),
        ("Keep all rows", "Keep rows"),
        ("Sort, then take 3", "Take 3, then sort"),
    ],
)
def test_what_only_looks_like_those_is_a_difference(one, other):
    assert differences(one, other) and differences(other, one)


def test_the_plural_of_a_value_is_that_value_and_a_new_one_keeps_its_words():
    assert match(GOAL, PARAMETERS, GOAL.replace("gold", "golds")).values["tier"] == "Gold"
    assert match(GOAL, PARAMETERS, GOAL.replace("gold", "semi-pro")).values["tier"] == "Semi-pro"
