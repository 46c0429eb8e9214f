import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from websockets.exceptions import ConnectionClosed
from werkzeug.test import Client
from werkzeug.wrappers import Response

from builder.server.admission import AdmissionControl
from tests.support.chat import fetching
from tests.support.command import sayflow
from tests.support.server import PATIENCE, Conversation, client, receive, serving
from tests.support.web_service import WebService


@pytest.mark.parametrize("is_in_time", [True, False], ids=["finished", "handed over"])
def test_sigterm_fails_readiness_takes_nothing_new_and_loses_no_run(app, monkeypatch, is_in_time):
    def slow(request):
        asked.set()
        release.wait(2 * PATIENCE)
        return {}

    asked, release = Event(), Event()
    monkeypatch.setenv("SAYFLOW_ALLOW_HOSTS", "127.0.0.1")
    monkeypatch.setenv("SAYFLOW_LEASE_SECONDS", "600")
    monkeypatch.setenv("SAYFLOW_DRAIN_SECONDS", "600" if is_in_time else "0")
    with (
        WebService({"*": slow}) as service,
        serving("--no-browser") as (process, address),
        client(address) as http,
        ThreadPoolExecutor() as threads,
    ):
        talk = Conversation(http)
        talk.act({"kind": "open_workflow", "workflow": fetching(service.url)})
        answer = threads.submit(http.post, f"{talk.workflow}/runs?wait={int(is_in_time)}", json={"draft": True})
        assert asked.wait(PATIENCE), answer.result().text
        with talk.socket() as socket, pytest.raises(ConnectionClosed) as closed:
            receive(socket, lambda frame: True)
            process.send_signal(signal.SIGTERM)
            receive(socket, lambda frame: False)
        assert closed.value.rcvd.code == 1001
        if is_in_time:
            assert [http.get("/readyz").status_code, http.post("/api/sessions").status_code] == [503, 503]
            release.set()
            assert answer.result().json()["status"] == "succeeded"
        assert process.wait(PATIENCE) == 0
        release.set()
        (run,) = app.engine.list_runs()
        assert app.engine.unfinished() == ([] if is_in_time else [run.run_id])
        assert app.engine.follow(run.run_id).status == "succeeded"


def test_sockets_past_the_limit_are_turned_away_and_requests_are_not():
    http, upgrade = Client(AdmissionControl(Response("fine"), Event(), max_sockets=1)), {"Upgrade": "websocket"}
    with http.get("/", headers=upgrade), http.get("/", headers=upgrade) as second, http.get("/") as plain:
        assert (second.status_code, plain.status_code) == (503, 200)
        assert "limit of 1 open sockets" in second.json["error"]
    with http.get("/", headers=upgrade) as later:
        assert later.status_code == 200


@pytest.mark.sqlite
def test_a_worker_refuses_sqlite():
    done = sayflow("worker")
    assert done.code == 1 and "needs PostgreSQL" in done.err


@pytest.mark.postgres
def test_on_postgresql_gunicorn_serves_and_refuses_a_socket_from_a_foreign_page():
    from websockets.exceptions import InvalidStatus

    with serving("--no-browser") as (process, address), client(address) as http:
        assert http.get("/readyz").headers["Server"] == "gunicorn"
        with pytest.raises(InvalidStatus, match="403"), Conversation(http).socket(origin="http://site.example"):
            pass
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=PATIENCE), process.returncode) == (("", ""), 0)


@pytest.mark.postgres
def test_a_worker_started_with_a_port_answers_there_until_sigterm(monkeypatch):
    monkeypatch.setenv("SAYFLOW_METRICS_TOKEN", token := "a-token-for-metrics-only")
    command = [Path(sys.executable).with_name("sayflow"), "worker", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = "http://127.0.0.1:" + re.search(r"port (\d+)", process.stderr.readline())[1]
            assert "ready" in process.stderr.readline()
            with client(address, token) as scraper, client(address, None) as stranger:
                assert "sayflow_database_up 1" in scraper.get("/metrics").text
                paths = ("/healthz", "/readyz", "/metrics", "/api/runs")
                assert [stranger.get(path).status_code for path in paths] == [200, 200, 401, 404]
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
