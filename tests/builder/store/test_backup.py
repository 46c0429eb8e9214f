import errno
import gzip
import json
import os
from contextlib import closing

import pytest

from builder.app import App
from builder.maintenance.backup import back_up, restore
from builder.resources.accounts import Accounts
from builder.settings import Settings
from builder.store import archive, audit_log
from builder.store.database import Database
from builder.store.tables import run_files
from contract.api import DecideRequest
from contract.errors import BadInput, Unavailable
from tests.support.chat import Chat, stored
from tests.support.command import sayflow
from tests.support.flows import approval, flow, output
from tests.support.publishing import multiplier, publish

pytestmark = pytest.mark.sqlite
VALUE = "marker-91b4e0c2"
QUESTIONS = ["holidays", "running costs of a café", "who approves refunds"]


def fill(app):
    """Gives a session that waits for approval of its plan, and a run that waits for a person."""
    workflow_id = publish(app, multiplier())
    app.publishing.keys.create(workflow_id)
    app.publishing.keys.upload(workflow_id, "all.bin", bytes(range(256)))
    app.workflows.run_published(workflow_id, {"n": 0}, wait=True)
    app.secrets.set("crm", VALUE)
    for number, text in enumerate(["# Holidays\nThe cafe runs on a holiday.", "Refunds cost. Ann approves.", "Run."]):
        app.knowledge.add("handbook", f"{number}.md", text.encode())
    run = app.engine.start(
        flow(approval("ask"), output(after=["ask.approved"], got="{{ inputs.v }}"), inputs=["v"]), {"v": "a\0b 😀"}
    )
    assert app.engine.execute(run.run_id).status == "waiting"
    with app.db.write() as connection:
        run_files.put(connection, run_id=run.run_id, name="notes", text="a\0\1a")
    return Chat(app).plan().id, run.run_id


def everything(app):
    rows = stored(app)
    found = [app.knowledge.search("handbook", question).passages for question in QUESTIONS]
    assert all(found)
    return {table.name: sorted(map(repr, rows[table.name])) for table in archive.tables()}, found


def carry_on(app, session_id, run_id):
    assert Chat(app, session_id=session_id).act("approve_plan").card("test_result").report.verdict == "passed"
    app.engine.controls.decide(run_id, DecideRequest(decision="approved"), "ann")
    assert app.engine.execute(run_id).outputs == {"got": "a\0b 😀"}
    app.knowledge.add("another", "a.md", b"New.")
    assert app.secrets.get("crm") == VALUE


def test_a_restored_copy_is_the_same_and_carries_on(app, tmp_path, monkeypatch):
    waiting, file = fill(app), tmp_path / "all.backup"
    assert "their key, so" in sayflow("backup", file, "--with-key").out
    assert file.stat().st_mode & 0o777 == 0o600 and "exists already" in sayflow("backup", file).err
    assert "not empty" in sayflow("restore", file).err
    monkeypatch.setenv("SAYFLOW_DATA", str(tmp_path / "new"))
    assert "no database" in sayflow("backup", tmp_path / "nothing").err
    assert sayflow("restore", file, "--carry-on", "--json").json["secrets"] == 1
    with App(Settings()) as restored:
        assert everything(restored) == everything(app)
        carry_on(restored, *waiting)


@pytest.mark.postgres
def test_data_moves_to_postgresql_and_back(app, databases, tmp_path):
    waiting = fill(app)
    key = (app.settings.data / "secret.key").read_text()
    with databases.empty() as url:
        there = Settings(data=tmp_path / "there", database_url=url, secret_key=key)
        back = Settings(data=tmp_path / "back", secret_key=key)
        back_up(app.settings, tmp_path / "1")
        restore(there, tmp_path / "1", carry_on=True)
        back_up(there, tmp_path / "2")
        restore(back, tmp_path / "2", carry_on=True)
        with pytest.raises(BadInput, match="not empty"):
            restore(there, tmp_path / "2")
        for settings in (there, back):
            with App(settings) as moved:
                assert everything(moved) == everything(app)
                carry_on(moved, *waiting)


def test_a_backup_is_of_one_moment(app, tmp_path, monkeypatch):
    publish(app, multiplier())
    before, batches = stored(app), archive._batches

    def while_the_server_works(connection, table):
        if table.name == "sessions":
            Chat(app)
        return batches(connection, table)

    with monkeypatch.context() as patch:
        patch.setattr(archive, "_batches", while_the_server_works)
        back_up(app.settings, tmp_path / "all")
    restore(new := Settings(data=tmp_path / "new"), tmp_path / "all")
    with App(new) as restored:
        assert len(stored(restored)["sessions"]) == len(before["sessions"]) < len(stored(app)["sessions"])


def test_secrets_need_their_key(app, tmp_path):
    app.secrets.set("crm", VALUE)
    back_up(app.settings, file := tmp_path / "all")
    assert (app.settings.data / "secret.key").read_bytes() not in gzip.decompress(file.read_bytes())
    for key, cause in (("", "no key"), ("A" * 43 + "=", "another key")):
        with pytest.raises(BadInput, match=cause):
            restore(new := Settings(data=tmp_path / "new", secret_key=key), file)
    restore(new, file, without_key=True)
    with App(new) as restored:
        assert "cannot be read" in restored.secrets.listing()[0].problem


def test_a_faulty_archive_is_refused_and_leaves_nothing(app, tmp_path):
    Accounts(app.db).add("ann", "admin", "a long enough password")
    back_up(app.settings, file := tmp_path / "all")
    whole = file.read_bytes()
    lines = gzip.decompress(whole).splitlines(keepends=True)
    header = json.loads(lines[0])
    faulty = [
        *((whole[:end], "not a backup|cut short") for end in (0, 30, len(whole) // 2, len(whole) - 1)),
        (whole[:-6] + bytes([whole[-6] ^ 1]) + whole[-5:], "damaged"),
        (b"These are my notes.", "not a backup"),
        (gzip.compress(b"".join(lines[:-1])), "cut short"),
        (gzip.compress(b"".join(line for line in lines if b"argon2" not in line)), "damaged"),
        (gzip.compress(json.dumps(header | {"schema": "9999"}).encode()), "newer Sayflow"),
        (gzip.compress(json.dumps(header | {"sayflow_backup": 2}).encode()), "newer Sayflow"),
    ]
    for content, cause in faulty:
        file.write_bytes(content)
        with pytest.raises(BadInput, match=cause):
            restore(Settings(data=tmp_path / "new"), file)
    assert not list(tmp_path.glob("new/*"))


def test_an_archive_of_the_first_schema_is_migrated(tmp_path):
    lines = [
        {"sayflow_backup": 1, "schema": "0001"},
        {"table": "audit_log", "columns": ["number", "at", "actor", "kind", "subject", "text", "hash"]},
        [7, "2026-01-02T03:04:05+00:00", "ann", "policy", "gates", "Changed", None],
        {"rows": 1},
    ]
    (tmp_path / "old").write_bytes(gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode()))
    restore(Settings(data=tmp_path / "new"), tmp_path / "old")
    with closing(Database(tmp_path / "new")) as db, db.read() as connection:
        assert [(entry.number, entry.at.hour) for entry in audit_log.entries(connection)] == [(7, 3)]


@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_a_backup_that_fails_or_is_overtaken_leaves_only_what_was_there(app, tmp_path, monkeypatch, has_unnamed_files):
    folder, write = tmp_path / "backups", archive.write
    folder.mkdir()
    if not has_unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)

    def on_a_full_disk(*arguments):
        write(*arguments)
        if hasattr(os, "O_TMPFILE"):
            assert not list(folder.iterdir())  # which is all that SIGKILL would leave
        raise OSError(errno.ENOSPC, "No space left on device")

    def overtaken(*arguments):
        (folder / "all").write_text("good")
        return write(*arguments)

    for fault, left in ((on_a_full_disk, []), (overtaken, ["good"])):
        monkeypatch.setattr(archive, "write", fault)
        with pytest.raises(Unavailable, match="cannot be written"):
            back_up(app.settings, folder / "all")
        assert [file.read_text() for file in folder.iterdir()] == left
