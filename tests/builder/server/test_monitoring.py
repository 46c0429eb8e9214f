import json
import logging
from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text

from builder.app import App
from builder.llm.interface import ModelMessage, ModelRequest
from builder.llm.model import Model
from builder.llm.scripted import ScriptedProvider
from builder.monitoring import logs
from builder.server.factory import create_app
from builder.server.listen import serving_probes
from builder.settings import Settings
from builder.store.base import now
from builder.store.tables import schedules
from contract.publishing import ScheduleForm
from tests.support.publishing import multiplier, publish
from tests.support.server import AS_OWNER, client

SCRAPER = {"Authorization": "Bearer for-the-scraper"}
PRIVATE = "the-value-of-a-user"


@pytest.fixture
def app():
    with App(Settings(metrics_token="for-the-scraper", queue_limit=1, log_level="INFO")) as app:
        yield app


@pytest.fixture
def web(app):
    """No dispatcher ticks here, so a run that is only stored stays in the queue."""
    return create_app(app).test_client()


@pytest.fixture
def workflow_id(app):
    return publish(app, multiplier())


@pytest.fixture
def lines(app, capsys):
    logs.configure(app.settings)
    yield lambda: [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    logs.configure(Settings())


def scrape(web):
    families = text_string_to_metric_families(web.get("/metrics", headers=SCRAPER).text)
    return {
        " ".join(
            [sample.name.removeprefix("sayflow_"), *(sample.labels[key] for key in sorted(sample.labels))]
        ): sample.value
        for family in families
        for sample in family.samples
    }


def test_it_is_ready_while_the_database_answers_and_it_is_not_stopping(app, web):
    def rename(old, new):
        with app.db.write() as connection:
            connection.execute(text(f"ALTER TABLE {old} RENAME TO {new}"))

    def asked():
        return web.get("/healthz").status_code, web.get("/readyz").status_code, scrape(web)["database_up"]

    assert asked() == (200, 200, 1)
    rename("sessions", "away")
    assert (asked(), web.get("/readyz").json["error"]) == ((200, 503, 0), "The database does not answer.")
    rename("away", "sessions")
    app.draining.set()
    assert asked() == (200, 503, 1)


def test_the_scrapers_token_opens_the_metrics_and_nothing_else(web):
    tried = [{}, {"Authorization": "Bearer wrong"}, SCRAPER, AS_OWNER, {**SCRAPER, "Host": "sayflow:8765"}]
    assert [web.get("/metrics", headers=headers).status_code for headers in tried] == [401, 401, 200, 200, 200]
    assert web.get("/api/runs", headers=SCRAPER).status_code == 401


def test_a_worker_answers_probes_and_nothing_else(app):
    with serving_probes(app, "127.0.0.1", 0) as port, client(f"http://127.0.0.1:{port}", token=None) as http:
        paths = ("/healthz", "/readyz", "/metrics", "/api/runs")
        assert [http.get(path).status_code for path in paths] == [200, 200, 401, 404]
        assert "sayflow_queue_depth 0.0" in http.get("/metrics", headers=SCRAPER).text


def test_the_metrics_count_what_happened(app, web):
    before = scrape(web)
    workflow_id = publish(app, multiplier())
    for n in (1, 2, 0):
        web.post(f"/api/workflows/{workflow_id}/runs?wait=1", json={"inputs": {"n": n}}, headers=AS_OWNER)
    web.open(f"/api/{PRIVATE}", method="ODD")
    Model(ScriptedProvider("Hello")).reply(ModelRequest(messages=[ModelMessage("user", "Hi")]))
    app.publishing.live.start_run(workflow_id, {"n": 1})
    after = scrape(web)
    wanted = {
        "runs_total succeeded": 2,
        "runs_total failed": 1,
        "run_seconds_count": 3,
        "requests_total POST /api/workflows/<workflow_id>/runs 200": 3,
        "model_call_seconds_count done": 1,
        "queue_depth": 1,
        "unfinished_runs running": 1,
    }
    gained = {name: value - before.get(name, 0) for name, value in after.items()}
    assert {name: gained[name] for name in wanted} == wanted
    assert gained["turn_seconds_count done"] >= 3
    assert after["queue_age_seconds"] > 0
    assert not [name for name in after if PRIVATE in name or "ODD" in name or workflow_id in name]


def test_the_log_has_ids_and_nothing_private(app, web, lines, monkeypatch):
    workflow_id = publish(app, multiplier())
    hook = app.publishing.links.enable(workflow_id, "webhook").path
    run = app.workflows.run_published(workflow_id, {"n": 2}, wait=True)
    app.secrets.set("key", "a-saved-secret")
    for said in (PRIVATE, f"{PRIVATE} a-saved-secret"):
        monkeypatch.setattr(app.publishing.live, "start_run", lambda *_, said=said, **__: int(said))
        assert web.post(hook, json={"n": PRIVATE}).status_code == 500
    logging.getLogger("httpx").info("GET https://example.com/%s", PRIVATE)
    logging.getLogger("httpx").warning("GET %s failed", PRIVATE)

    logged = lines()
    assert not [word for word in (PRIVATE, "a-saved-secret", hook.rpartition("/")[2]) if word in json.dumps(logged)]
    by_message = {line["message"]: line for line in logged}
    assert (by_message["Run ended"]["run"], by_message["Run ended"]["status"]) == (run.run_id, "succeeded")
    assert {"session", "turn"} <= by_message["Turn ended"].keys() and "session" not in by_message["Run ended"]
    faults = [line for line in logged if line["level"] == "error"]
    assert [(line["error"], line["trace"][-1]) for line in faults] == [("ValueError", "raised ValueError")] * 2
    assert [line["level"] for line in logged if line["logger"] == "httpx"] == ["warning"]


def test_gunicorn_logs_no_path_and_no_errors_text(lines):
    from gunicorn.config import Config

    from builder.server.gunicorn_server import GunicornLogger

    GunicornLogger(Config()).error("Error handling request %s", f"/v1/forms/{PRIVATE}", exc_info=ValueError(PRIVATE))
    (line,) = (line for line in lines() if line["logger"] == "gunicorn.error")
    assert (line["error"], PRIVATE in json.dumps(line)) == ("ValueError", False)


def test_a_full_queue_refuses_at_every_door_and_stores_nothing(app, web, workflow_id):
    publishing, inputs = app.publishing, {"n": 2}
    keyed = {"Authorization": f"Bearer {publishing.keys.create(workflow_id)}"}
    form = publishing.links.enable(workflow_id, "form").path
    tool = {"id": 1, "method": "tools/call", "params": {"name": "multiply", "arguments": inputs}}
    doors = [
        (f"/api/workflows/{workflow_id}/runs", {"inputs": inputs}, AS_OWNER),
        (f"/api/workflows/{workflow_id}/runs", {"inputs": inputs, "draft": True}, AS_OWNER),
        ("/v1/workflows/run", {"inputs": inputs, "user": "u"}, keyed),
        ("/v1/workflows/run", {"inputs": inputs, "user": "u", "response_mode": "streaming"}, keyed),
        ("/v1/mcp", tool, keyed),
        (f"/v1{form}", {"inputs": inputs}, {}),
        (publishing.links.enable(workflow_id, "webhook").path, inputs, {}),
    ]
    queued = publishing.live.start_run(workflow_id, inputs, dedup_key=("key", "first"))
    for path, body, headers in doors:
        reply = web.post(path, json=body, headers=headers)
        assert (reply.status_code, reply.headers["Retry-After"], reply.json["code"]) == (429, "5", "queue_full"), path
    assert [run.run_id for run in app.engine.list_runs()] == [queued.run_id]

    path, body, _ = doors[2]
    assert web.post(path, json=body, headers={**keyed, "Idempotency-Key": "first"}).json["task_id"] == queued.run_id
    assert web.post(path, json=body, headers=keyed).json["data"]["status"] == "succeeded"


def test_a_schedule_waits_for_room_and_says_so(app, workflow_id):
    timetable = app.publishing.schedules
    timetable.set(workflow_id, ScheduleForm(cron="0 * * * *", zone="UTC", inputs={"n": 2}))
    with app.db.write() as connection:
        connection.execute(schedules.update().values(since=now() - timedelta(hours=1)))
    queued = app.publishing.live.start_run(workflow_id, {"n": 1})
    timetable.fire_due()
    assert ("the queue is full" in timetable.get(workflow_id).last, len(app.engine.list_runs())) == (True, 1)
    app.engine.execute(queued.run_id)
    timetable.fire_due()
    assert timetable.get(workflow_id).last.startswith("Started run_")
