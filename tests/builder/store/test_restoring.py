import pytest

from builder.app import App
from builder.maintenance.backup import back_up
from builder.settings import Settings
from builder.store import sessions
from builder.store.base import now
from builder.store.tables import schedules
from contract.publishing import ScheduleForm
from tests.support.command import sayflow
from tests.support.flows import flow, output, wait
from tests.support.publishing import multiplier, publish
from tests.support.walking import SlowChat

pytestmark = pytest.mark.sqlite


@pytest.mark.parametrize("carry_on", [False, True])
def test_what_was_due_at_the_backup_waits_for_a_person(app, tmp_path, monkeypatch, carry_on):
    workflow_id = publish(app, multiplier())
    app.publishing.schedules.set(workflow_id, ScheduleForm(cron="0 0 1 1 *", zone="UTC", inputs={"n": 1}))
    chat = SlowChat(app).build()
    chat.send("run_test", real_writes=True)
    chat.step()
    under_way = app.engine.start(flow(output(x=1)), {}).run_id
    asleep = app.engine.execute(app.engine.start(flow(wait("rest", seconds=3600), output(x=1)), {}).run_id).run_id
    back_up(app.settings, tmp_path / "all.backup")
    before = now()
    monkeypatch.setenv("SAYFLOW_DATA", str(tmp_path / "new"))
    said = sayflow("restore", tmp_path / "all.backup", *["--carry-on"] * carry_on).out
    with App(Settings()) as restored:
        with restored.db.read() as connection:
            since = schedules.find(connection, workflow_id=workflow_id).since
            consent = sessions.load(connection, chat.id).ctx.consent
        kept = (
            since < before,
            consent is not None,
            restored.engine.unfinished() == [under_way],
            "Paused 2" not in said,
        )
        assert kept == (carry_on,) * 4
        assert [item.run_id for item in restored.engine.controls.inbox()] == ([] if carry_on else [under_way, asleep])
    statuses = [sayflow("runs", "resume", run_id, "--json").json["status"] for run_id in (under_way, asleep)]
    assert statuses == ["succeeded", "waiting"]
