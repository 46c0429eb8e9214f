from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import freezegun
import pytest
from freezegun import freeze_time

from builder.app import App
from builder.store import audit_log, triggers
from builder.store.tables import schedules
from contract.errors import BadInput
from contract.publishing import Notify, ScheduleForm
from tests.support.chat import EXAMPLE, GOAL
from tests.support.publishing import eventually, multiplier, publish

freezegun.configure(extend_ignore_list=["huggingface_hub", "openai", "anthropic"])  # a scan would import all of them


@pytest.fixture(autouse=True)
def fold_kept(monkeypatch):
    """freezegun forgets which pass of a repeated hour a time is in, so that a search through it would never end."""
    convert = freezegun.api.datetime_to_fakedatetime
    monkeypatch.setattr(freezegun.api, "datetime_to_fakedatetime", lambda time: convert(time).replace(fold=time.fold))


def schedule(app, workflow_id, cron, zone="Europe/Berlin", may_overlap=True):
    """By default the clock may jump on without waiting for the last run."""
    form = ScheduleForm(cron=cron, zone=zone, inputs={"n": 4}, may_overlap=may_overlap)
    app.publishing.schedules.set(workflow_id, form)


def starts(app, workflow_id):
    return [f"{run.started_at:%d %H:%M}" for run in reversed(app.engine.list_runs(workflow_id))]


@pytest.mark.parametrize(
    ("cron", "day", "hours", "expected_in_utc"),
    [
        ("0 9 * * *", "2027-03-27", 36, ["27 08:00", "28 07:00"]),
        ("0 9 * * *", "2027-10-30", 36, ["30 07:00", "31 08:00"]),
        ("30 2 * * *", "2027-03-27", 50, ["27 01:30", "28 01:00", "29 00:30"]),
        ("30 2 * * *", "2027-10-30", 50, ["30 00:30", "31 00:30", "01 01:30"]),
        ("0 * * * *", "2027-03-28", 3, ["28 01:00", "28 02:00", "28 03:00"]),
        ("30 * * * *", "2027-10-31", 3, ["31 00:30", "31 01:30", "31 02:30"]),
    ],
)
def test_it_keeps_local_time_and_fires_once_across_both_clock_changes(
    app, workflow_id, cron, day, hours, expected_in_utc
):
    with freeze_time(day) as clock:
        schedule(app, workflow_id, cron)
        previewed = app.publishing.schedules.get(workflow_id).next.times[: len(expected_in_utc)]
        for _ in range(hours * 2):
            clock.tick(timedelta(minutes=30))
            app.publishing.schedules.fire_due()
    assert starts(app, workflow_id) == expected_in_utc
    assert [f"{datetime.fromisoformat(time).astimezone(UTC):%d %H:%M}" for time in previewed] == expected_in_utc


def test_two_servers_fire_it_once_even_if_one_dies_half_way(app, workflow_id, monkeypatch):
    with App(app.settings) as second, freeze_time("2027-01-04") as clock, ThreadPoolExecutor(2) as pool:
        schedule(app, workflow_id, "* * * * *")
        for _ in range(5):
            clock.tick(60)
            list(pool.map(lambda server: server.publishing.schedules.fire_due(), (app, second)))
        clock.tick(60)
        with monkeypatch.context() as dying:
            dying.setattr(triggers, "update_if_unchanged", lambda *args, **values: None)
            app.publishing.schedules.fire_due()
        second.publishing.schedules.fire_due()
        assert len(starts(app, workflow_id)) == 6


def test_only_the_latest_missed_time_is_made_up_and_only_within_a_day(app, workflow_id):
    schedules = app.publishing.schedules
    with freeze_time("2027-01-04") as clock:
        schedule(app, workflow_id, "0 9 * * 1", "UTC")
        for moment in ("2027-01-06", "2027-01-18 15:00", "2027-01-18 15:01"):
            clock.move_to(moment)
            schedules.fire_due()
        assert starts(app, workflow_id) == ["18 15:00"]
        assert "missed" in schedules.get(workflow_id).last

        app.publishing.live.set_live(workflow_id, None)
        clock.move_to("2027-01-25 09:00")
        schedules.fire_due()
        app.publishing.live.set_live(workflow_id, 1)
        schedules.fire_due()
        assert (len(starts(app, workflow_id)), "Not run" in schedules.get(workflow_id).last) == (1, True)


def test_a_time_is_skipped_while_its_last_run_has_not_ended(app, workflow_id, monkeypatch):
    def tick():
        clock.tick(60)
        app.publishing.schedules.fire_due()
        return app.publishing.schedules.get(workflow_id).last

    monkeypatch.setattr(app.dispatcher, "submit", lambda run_id: None)  # so that each run stays under way
    with freeze_time("2027-01-04") as clock:
        app.publishing.schedules.set(workflow_id, ScheduleForm(cron="* * * * *", zone="Europe/Berlin", inputs={"n": 4}))
        app.workflows.run_published(workflow_id, {"n": 1}, wait=False)
        first = tick().removeprefix("Started ").rstrip(".")
        assert tick() == f"Skipped 2027-01-04 01:02, because {first} had not ended."
        app.engine.execute(first)
        app.publishing.schedules.fire_due()
        assert tick().endswith("The time before it was skipped.")
        schedule(app, workflow_id, "* * * * *", may_overlap=True)
        tick()
    assert starts(app, workflow_id) == ["04 00:00", "04 00:01", "04 00:03", "04 00:04"]


def test_a_schedule_that_cannot_start_says_so_once_a_day_for_each_cause(app, workflow_id, monkeypatch):
    def told(*minutes):
        before = set(submitted)
        for each in minutes:
            clock.tick(60 * each)
            for server in (app, second):
                server.publishing.schedules.fire_due()
        new = [app.engine.run(run_id).inputs.get("body") for run_id in set(submitted) - before]
        return [body["text"] for body in new if body]

    submitted = []
    with App(app.settings) as second, freeze_time("2027-01-04") as clock:
        for server in (app, second):
            monkeypatch.setattr(server.dispatcher, "submit", submitted.append)  # so that each run stays under way
        app.publishing.notifications.set(workflow_id, Notify(webhook="https://told.test"), "https://flows.test")
        schedule(app, workflow_id, "* * * * *", may_overlap=False)
        assert told(1, 1, 1) == []
        (stuck,) = told(60, 1, 1)
        assert f"skipped until {submitted[0]} ends" in stuck
        app.engine.execute(submitted[0])
        app.publishing.live.set_live(workflow_id, None)
        (unpublished,) = told(1, 1, 60)
        assert "did not start on schedule" in unpublished and "No version" in unpublished
        assert told(24 * 60, 1) == [unpublished]
        app.publishing.live.set_live(workflow_id, 1)
        with app.db.write() as connection:
            connection.execute(schedules.update().values(inputs={}))
        (unfit,) = told(1, 1)
        assert "'n' is missing" in unfit
        schedule(app, workflow_id, "0 9 * * 3")
        (missed,) = told(4 * 24 * 60)
        assert "no server was running" in missed


def test_a_server_fires_it_by_itself_with_its_stored_inputs(app, workflow_id):
    with freeze_time(datetime.now(UTC) - timedelta(minutes=1)):
        schedule(app, workflow_id, "* * * * *")
    app.recover()
    done = eventually(lambda: app.engine.list_runs(workflow_id, statuses=["succeeded"]))
    assert done[0].outputs["product"] == 8


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"cron": "* * * * * *"}, "five parts"),
        ({"cron": "0 25 * * *"}, "hour"),
        ({"cron": "0 0 30 2 *"}, "day"),
        ({"zone": "Europe/Berln"}, "Europe/Berlin"),
        ({"zone": "../x"}, "no time zone"),
        ({"inputs": {}}, "'n' is missing"),
    ],
)
def test_a_schedule_that_could_not_run_is_refused(app, workflow_id, change, cause):
    form = ScheduleForm(**{"cron": "0 9 * * *", "zone": "UTC", "inputs": {"n": 1}} | change)
    with pytest.raises(BadInput, match=cause):
        app.publishing.schedules.set(workflow_id, form)
    assert app.publishing.schedules.get(workflow_id) is None


def test_a_time_in_the_goal_is_shown_in_the_plan_and_set_at_publishing(app, chat):
    workflow_id = chat.plan(f"Every weekday at 9 Berlin time, {GOAL}", EXAMPLE).view.workflow_id
    plan = chat.card("plan")
    assert (plan.schedule, plan.left_out) == ("every weekday at 09:00, Europe/Berlin", [])
    chat.act("approve_plan")
    assert app.publishing.schedules.get(workflow_id) is None
    chat.act("publish_workflow")
    made = app.publishing.schedules.get(workflow_id)
    assert (made.cron, made.zone, made.inputs) == ("0 9 * * 1-5", "Europe/Berlin", {})
    assert "is missing" in made.problem, "an example is never passed off as the day's data"


def test_a_later_version_changes_the_schedule_only_if_its_goal_names_another_time(app):
    workflow_id = publish(app, multiplier() | {"goal": "Multiply it every day at 8"})
    schedule(app, workflow_id, "5 5 * * *")
    publish(app, multiplier(3) | {"goal": "Triple it every day at 8"}, workflow_id)
    assert app.publishing.schedules.get(workflow_id).cron == "5 5 * * *"
    publish(app, multiplier(3) | {"goal": "Triple it every day at 10"}, workflow_id)
    made = app.publishing.schedules.get(workflow_id)
    assert (made.cron, made.zone, made.inputs) == ("0 10 * * *", "Europe/Berlin", {"n": 4})


def test_going_back_to_a_version_brings_back_its_schedule_unless_one_was_set_by_hand(app):
    def cron_at(number):
        app.publishing.live.set_live(workflow_id, number)
        return getattr(app.publishing.schedules.get(workflow_id), "cron", None)

    workflow_id = None
    for goal in ("Multiply it", "Multiply it every day at 8", "Triple it", "Triple it every day at 10"):
        workflow_id = publish(app, multiplier() | {"goal": goal}, workflow_id)
    eight, ten = "0 8 * * *", "0 10 * * *"
    assert [cron_at(number) for number in (3, 1, 4, None, 2)] == [eight, None, ten, ten, eight]
    publish(app, multiplier(3) | {"goal": "Triple it every day at 10"}, workflow_id)
    assert cron_at(5) == ten
    zone = app.publishing.schedules.get(workflow_id).zone
    app.publishing.schedules.set(workflow_id, ScheduleForm(cron=ten, zone=zone, inputs={"n": 1}))
    assert [cron_at(number) for number in (2, 5)] == [eight, ten], "giving it inputs does not set its time"
    for by_hand in ("5 5 * * *", eight):
        schedule(app, workflow_id, by_hand)
        assert [cron_at(number) for number in (2, 1, 5)] == [by_hand] * 3


def test_a_schedule_that_a_goal_sets_is_in_the_audit_log(app):
    publish(app, multiplier() | {"goal": "Multiply it every day at 8 Berlin time"})
    with app.db.read() as connection:
        texts = [entry.text for entry in audit_log.entries(connection)]
    assert "Set the schedule to 0 8 * * * in Europe/Berlin, as the goal of version 1 says" in texts
