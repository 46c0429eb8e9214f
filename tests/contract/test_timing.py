import pytest

from contract.schedule_phrases import timing_in


@pytest.mark.parametrize(
    ("goal", "cron", "zone", "rest"),
    [
        ("Every weekday at 9, total the orders", "0 9 * * 1-5", "", "total the orders"),
        ("Total the orders every day at 6:30pm.", "30 18 * * *", "", "Total the orders."),
        ("Total them. Run it daily at 07:15 UTC.", "15 7 * * *", "UTC", "Total them."),
        ("Total them and run it at noon on Fridays", "0 12 * * 5", "", "Total them"),
        ("Each Monday and Thursday at 12 am New York time: sum it", "0 0 * * 1,4", "America/New_York", "sum it"),
        ("Sum it every evening at 7 and mail it", "0 19 * * *", "", "Sum it and mail it"),
        ("Every night at 2, sum it", "0 2 * * *", "", "sum it"),
        ("Every morning, sum it", "0 9 * * *", "", "sum it"),
        ("Every 15 minutes, check it", "*/15 * * * *", "", "check it"),
    ],
)
def test_a_time_is_taken_out_of_a_goal(goal, cron, zone, rest):
    timing = timing_in(goal)
    assert (timing.cron, timing.zone, timing.rest) == (cron, zone, rest)


@pytest.mark.parametrize(
    "goal",
    [
        "Give a total for every day",
        "Give the temperature for each day at 9",
        "Every day in the list needs a total",
        "Compound it daily at 5%",
        "Every weekday at 25, sum it",
        "Every weekday at 9 EST, sum it",
        "Every weekday at 9 Mars time, sum it",
        "Every day at 9 and 17, sum it",
        "Every day at 9 except Sunday, sum it",
        "Every 7 minutes, check it",
    ],
)
def test_words_about_the_data_and_half_understood_times_stay_in_the_goal(goal):
    assert timing_in(goal) is None
