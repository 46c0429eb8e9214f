"""What has to hold when several processes use one database. Each `Database` stands for one."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from random import Random
from threading import Barrier

import pytest
from sqlalchemy import select
from werkzeug.exceptions import TooManyRequests

from builder.app import App
from builder.server.application import WebApp
from builder.server.authentication import Authenticator
from builder.settings import Settings
from builder.store import audit_log, tables, workflows
from builder.store.database import CommitUnknown, Database, known_schemas, schema_of
from contract.errors import BadInput, NotFound, Unavailable
from contract.workflow.definition import Workflow
from tests.support.chat import GOAL, Chat
from tests.support.command import sayflow
from tests.support.flows import flow, output, post
from tests.support.publishing import multiplier
from tests.support.web_service import WebService

PASSWORD = "marker-7c1d"
OTHER_KEY = "A" * 43 + "="
counter = tables.preferences


@pytest.fixture
def other(db):
    with closing(Database(db.path.parent, db.url)) as second:
        yield second


def together(work, among, times=6):
    """What `work` gives in several threads that start at once, each with one of `among`."""
    start = Barrier(times)

    def when_all_are_ready(number):
        start.wait(30)
        return work(among[number % len(among)])

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(when_all_are_ready, range(times)))


def count(connection):
    return int(connection.scalar(select(counter.c.content)) or 0)


def add_one(db, only=""):
    with db.write(only) as connection:
        seen = count(connection)
        connection.execute(counter.delete())
        connection.execute(counter.insert(), {"name": "count", "content": str(seen + 1)})
    return seen


def test_no_write_is_based_on_a_stale_read_however_many_threads_there_are(db, other):
    ways = [(db, ""), (other, ""), (db, "run_1"), (other, "run_1")]
    seen = together(lambda way: [add_one(*way) for _ in range(2)], ways, times=48)
    assert sorted(number for some in seen for number in some) == list(range(96))


def test_a_read_is_one_view(db, other):
    with db.read() as connection:
        before = count(connection)
        add_one(other)
        assert count(connection) == before


def test_of_several_servers_one_takes_an_action_and_one_starts_a_run(app):
    with App(app.settings) as second:
        chats = [first := Chat(app), Chat(second, session_id=first.id)]
        message, ids = first.message("send_goal", goal=GOAL), iter(range(9))
        answers = together(lambda chat: chat.submit({**message, "id": f"try{next(ids)}"}).kind, chats)
        assert sorted(answers) == ["accepted"] + ["refused"] * 5
        numbers = [frame.seq for frame in first.settle().frames]
        assert numbers == list(range(1, len(numbers) + 1))

        workflow = Workflow.model_validate(multiplier())
        together(lambda one: one.engine.start(workflow, {"n": 1}, run_id="once"), [app, second])
        assert [run.run_id for run in app.engine.list_runs(None)] == ["once"]


def test_any_text_and_any_64_bit_number_is_kept_and_text_sorts_by_code_point(db):
    texts = ["b", "B", "é", "a\0b", "a\1a", "a\1", "_", "%s", "😀", "x" * 100_000]
    with db.write() as connection:
        for text in texts:
            audit_log.record(connection, "policy", text, text)
        workflow_id = workflows.create(connection)
        connection.execute(tables.workflows.update().values(live_version=2**63 - 1))
    with db.read() as connection:
        assert [entry.text for entry in audit_log.entries(connection, before=2**62)] == texts[::-1]
        subject = tables.audit_log.c.subject
        assert list(connection.scalars(select(subject).order_by(subject))) == sorted(texts)
        assert workflows.head(connection, workflow_id).live_version == 2**63 - 1
        with pytest.raises(NotFound):
            workflows.head(connection, "a\0")
    with pytest.raises(BadInput, match="surrogate"), db.write() as connection:
        audit_log.record(connection, "policy", "", "\ud800")


def test_a_run_keeps_awkward_values(app):
    value = {"nul": "a\0b", "escape": "\1a", "big": 2**70, "small": 1e-300, "z": None, "a": "😀"}
    run = app.engine.execute(app.engine.start(flow(output(got="{{ inputs.v }}"), inputs=["v"]), {"v": value}).run_id)
    assert list(app.engine.run(run.run_id).outputs["got"].items()) == list(value.items())


@pytest.mark.parametrize("fatal", [1, 2], ids=["the intent", "the result"])
def test_a_commit_that_was_made_but_not_confirmed_doubles_and_loses_nothing(app, monkeypatch, fatal):
    with WebService({"*": {"json": 1}}) as service:
        sending = flow(post("send", service.url, {}), post("more", service.url, {}), output(done=True))
        run_id = app.engine.start(sending, {}).run_id
        commit, commits = app.db._commit, []

        def unconfirmed(connection):
            steps = connection.exec_driver_sql("SELECT status FROM run_steps WHERE step = 'send'").scalar()
            commit(connection)
            if steps == ("running", "succeeded")[fatal - 1] and not commits:
                commits.append(steps)
                raise CommitUnknown("It broke.")

        monkeypatch.setattr(app.db, "_commit", unconfirmed)
        with pytest.raises(CommitUnknown):
            app.engine.execute(run_id)
        assert (app.engine.execute(run_id).status, len(service.writes)) == ("succeeded", 2)


@pytest.mark.parametrize(
    "url",
    [
        f"mysql://ann:{PASSWORD}@127.0.0.1:1/shop",
        f"postgres://ann:a@{PASSWORD}@127.0.0.1:1/shop",
        f"postgresql://ann:{PASSWORD}%zz@127.0.0.1:1/shop",
        f"postgresql://127.0.0.1:{PASSWORD}/x@127.0.0.1:1/shop",
    ],
    ids=range(4),
)
def test_a_bad_url_is_explained_without_its_password(monkeypatch, url):
    monkeypatch.setenv("SAYFLOW_DATABASE_URL", url)
    done = sayflow("secrets", "list")
    assert (done.code, "postgresql://user:password@" in done.err, PASSWORD in done.err) == (1, True, False)


def test_a_missing_driver_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(Unavailable, match=r"pip install .*\[postgres\]"):
        Database(tmp_path, "postgresql://127.0.0.1:1/never")


@pytest.mark.postgres
class TestOnPostgres:
    def test_several_processes_may_start_on_an_empty_database(self, databases, tmp_path):
        with databases.empty() as url:
            code = (
                "import sys, pathlib, builder.store.database as d; d.Database(pathlib.Path(sys.argv[1]), sys.argv[2])"
            )
            starts = [subprocess.Popen([sys.executable, "-c", code, tmp_path, url]) for _ in range(3)]
            assert [start.wait(120) for start in starts] == [0, 0, 0]
            with closing(Database(tmp_path, url)) as db, db.read() as connection:
                assert schema_of(connection) == known_schemas()[-1]

    def test_a_name_too_long_for_an_index_is_bad_input(self, db):
        with pytest.raises(BadInput, match="too long"), db.write() as connection:
            connection.execute(counter.insert(), {"name": Random(1).randbytes(4_000).hex(), "content": ""})

    def test_writes_to_two_runs_go_side_by_side(self, db, other):
        with db.write("run_1"):
            assert add_one(other, "run_2") == 0

    @pytest.mark.parametrize("in_a_statement", [False, True])
    def test_a_frozen_writer_is_cut_off_and_saves_nothing(self, db, other, monkeypatch, in_a_statement):
        monkeypatch.setattr("builder.store.postgres.IDLE_WRITER_SECONDS", 0.5)
        monkeypatch.setattr("builder.store.postgres.LOCK_TRY_SECONDS", 0.1)
        with pytest.raises(Unavailable), db.write() as connection:
            connection.execute(counter.insert(), {"name": "count", "content": "99"})
            if in_a_statement:  # where the server's idle timeout does not apply
                wire = connection.connection.driver_connection.pgconn
                wire.enter_pipeline_mode()
                wire.send_query_params(b"SELECT 1", None)
                wire.send_flush_request()
                wire.flush()
            assert add_one(other) == 0
            if in_a_statement:
                connection.invalidate()  # psycopg knows nothing of what was sent behind its back
                raise Unavailable
        assert add_one(db) == 1

    def test_it_is_unavailable_while_the_server_is_down_and_then_carries_on(self, tmp_path):
        from tools.postgres import TemporaryPostgres

        with TemporaryPostgres(durable=False) as cluster, closing(Database(tmp_path, cluster.url)) as db:
            add_one(db)
            cluster.restart()
            assert add_one(db) == 1
            with pytest.raises(CommitUnknown), db.write():
                cluster.stop(crash=True)
            with pytest.raises(Unavailable, match=f"127.0.0.1:{cluster.port}/postgres cannot be used") as raised:
                add_one(db)
            assert cluster.url.split(":")[2].partition("@")[0] not in str(raised.value)
            cluster.start()
            assert add_one(db) == 2

    def test_a_machine_without_the_key_says_so_and_makes_none(self, app, tmp_path):
        with ExitStack() as machines:
            keyless, wrong, right = (
                machines.enter_context(App(Settings(data=tmp_path / "elsewhere", secret_key=key)))
                for key in ("", OTHER_KEY, app.settings.secret_key)
            )
            with pytest.raises(Unavailable, match="SAYFLOW_SECRET_KEY on each"):
                keyless.secrets.set("crm", PASSWORD)
            app.secrets.set("crm", PASSWORD)
            for machine, cause in ((keyless, "is not set"), (wrong, "is not the one")):
                for attempt in (machine.recover, partial(machine.secrets.set, "crm", "new")):
                    with pytest.raises(Unavailable, match=cause):
                        attempt()
            assert right.secrets.get("crm") == PASSWORD
        assert not list(tmp_path.rglob("secret.key"))

    def test_servers_share_their_token_cookie_and_limits(self, db, tmp_path):
        with App(Settings(token="")) as one, App(Settings(token="", data=tmp_path / "elsewhere")) as two:
            first, second = Authenticator(one, loopback=True), Authenticator(two, loopback=True)
            assert second.user(first.token) and first.cookie_name("key") == second.cookie_name("key")

            def is_refused(limiter):
                try:
                    return not limiter.hit({"key": 4}, "")
                except TooManyRequests:
                    return True

            refused = together(is_refused, [WebApp(app, loopback=True).call_limiter for app in (one, two)])
        assert sorted(refused) == [False] * 4 + [True] * 2
