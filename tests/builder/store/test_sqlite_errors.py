"""A locked database, a full disk and a read-only folder, each made for real."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from tempfile import TemporaryDirectory

import pytest

from builder import dispatcher
from builder.planner.factory import PlannerFactory
from builder.server.factory import create_app
from builder.sessions import scheduler
from builder.store import database
from tests.support.chat import Chat
from tests.support.command import sayflow, write_flow
from tests.support.publishing import eventually, multiplier, publish
from tests.support.server import AS_OWNER, SEND_GOAL, Conversation, client, serving

pytestmark = pytest.mark.sqlite
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It needs prlimit")

# Root may write anywhere, so the child gives that up once it has imported what it needs.
READ_ONLY = """
import ctypes, sys

# Root gives up its right to write anywhere. As another user it might not be able to read the checkout.
libc, header, rights = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
assert libc.capget(header, rights) == 0
rights[:3] = [held & ~2 for held in rights[:3]]  # CAP_DAC_OVERRIDE
assert libc.capset(header, rights) == 0

from pathlib import Path
from builder.app import App
from builder.settings import Settings
from contract.errors import Unavailable
from contract.workspace import Policy

data = Path(sys.argv[1])
with App(Settings(data=data)) as app:
    app.workspace.set_policy(Policy(auto_repair=True))

def attempt(work):
    try:
        print(work())
    except Unavailable as error:
        print(error)

def chmod(mode):
    for path in [data, *data.iterdir()]:
        path.chmod(mode)

chmod(0o500)
attempt(lambda: App(Settings(data=data)))
data.chmod(0o700)
with App(Settings(data=data)) as app:
    attempt(lambda: app.workspace.set_policy(Policy()))
    chmod(0o700)
    attempt(lambda: app.workspace.info().policy.auto_repair)
    attempt(lambda: app.workspace.set_policy(Policy()) or app.workspace.info().policy.auto_repair)
"""


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.5)
    monkeypatch.setattr(dispatcher, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(scheduler, "RETRY_SECONDS", 0.05)


def lock(app):
    other = sqlite3.connect(app.db.path, isolation_level=None, check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    return other


def test_a_lock_is_named_and_work_goes_on_without_it(app, tmp_path):
    web, path = create_app(app).test_client(), f"/api/workflows/{publish(app, multiplier())}/runs?wait=1"
    with closing(lock(app)):
        refused = web.post(path, json={"inputs": {"n": 2}}, headers=AS_OWNER)
        done = sayflow("run", write_flow(tmp_path / "flow.json", multiplier()), "--inputs", '{"n": 2}')
        assert web.get("/api/runs", headers=AS_OWNER).json["runs"] == []
    assert (refused.status_code, done.code) == (503, 1)
    assert "another program has it locked" in refused.json["error"] and "another program has it locked" in done.err
    assert web.post(path, json={"inputs": {"n": 2}}, headers=AS_OWNER).json["outputs"]["product"] == 4


def test_a_run_that_was_stored_but_not_begun_goes_on_by_itself(app):
    run = app.publishing.live.start_run(publish(app, multiplier()), {"n": 2})
    with closing(lock(app)), pytest.raises(Exception, match=r"locked.* The run is saved\. Do not start it again"):
        app.dispatcher.dispatch(run.run_id, wait=True)
    app.recover()
    assert eventually(lambda: app.engine.run(run.run_id).outputs)["product"] == 4


def test_a_turn_that_could_not_be_saved_goes_on_by_itself(app, monkeypatch):
    app.recover()
    session, plan, locks = Chat(app).view, PlannerFactory._base_planner, []

    def lock_while_planning(*arguments):
        locks[:] = locks or [lock(app)]
        return plan(*arguments)

    monkeypatch.setattr(PlannerFactory, "_base_planner", lock_while_planning)
    with app.sessions.follow(session.id) as feed:
        app.sessions.submit(session.id, json.dumps({"id": "1", "version": session.version, "action": SEND_GOAL}), "me")
        (told,) = eventually(lambda: [each.text for each in feed.next(0) if "saved" in getattr(each, "text", "")])
    assert "another program has it locked" in told and told.endswith("It goes on by itself once that is mended.")
    locks[0].close()
    eventually(lambda: "approve_plan" in [offer.action for offer in app.sessions.view(session.id).offers])


@on_linux
def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    import resource

    with serving("--no-browser") as (process, address), client(address) as http:
        talk = Conversation(http)
        talk.publish(multiplier())

        def run():
            return http.post(f"{talk.workflow}/runs?wait=1", json={"inputs": {"n": 2}})

        before, room = run().json(), resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, room[1]))
        for refused in (run(), http.post("/api/sessions")):
            assert (refused.status_code, "Free some space" in refused.json()["error"]) == (503, True)
        assert http.get("/api/runs").json()["runs"] == [before]
        assert (http.get("/readyz").status_code, http.get("/healthz").status_code) == (503, 200)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, room)
        assert http.get("/readyz").status_code == 200
        after = run().json()
        assert (after["status"], http.get("/api/runs").json()["runs"]) == ("succeeded", [after, before])
    with closing(sqlite3.connect(tmp_path / "data" / database.FILE_NAME)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@on_linux
def test_a_read_only_folder_is_named_and_work_goes_on_once_it_is_writable():
    with TemporaryDirectory() as data:
        done = subprocess.run([sys.executable, "-c", READ_ONLY, data], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    opening, writing, *afterwards = done.stdout.splitlines()
    assert "is read-only for this user" in opening and "is read-only for this user" in writing
    assert afterwards == ["True", "False"]
