"""What each release wrote must open whole in this one. Never mend a failure here by making those files again."""

import gzip
import json
import shutil
from base64 import b64decode
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from builder.app import App
from builder.files.workflows import read_workflow
from builder.maintenance.backup import restore
from builder.publishing.chats import Participant
from builder.resources.accounts import Accounts
from builder.sessions.recording_frames import open_recording
from builder.sessions.recordings import load_recording, read_recording
from builder.settings import Settings
from contract import limits
from contract.files import file_value
from tests.released import make
from tests.support.chat import Chat
from tests.support.released import RELEASES, asking_as
from tests.support.thinking import ran

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def rows_of(release):
    """By table, as that release stored them, read without Sayflow's help."""
    tables, heading = {}, {}
    for line in map(json.loads, gzip.decompress((release / "all.backup").read_bytes()).splitlines()):
        if isinstance(line, list):
            tables[heading["table"]].append(SimpleNamespace(**dict(zip(heading["columns"], line, strict=True))))
        elif "table" in line:
            tables[line["table"]], heading = [], line
    return tables


def within(old, new):
    """Whether all that was stored is still there. A later release may add fields."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(old) == len(new) and all(map(within, old, new))
    return old == new


def among(listed, **fields):
    return any(within(fields, each) for each in listed)


def stored(content):
    return json.loads(content) if isinstance(content, str) else content


def dumped(shape):
    return shape.model_dump(mode="json")


class Readers:
    """For each table: whether the product gives a row of it back."""

    def __init__(self, app, keys, tables):
        self.app, self.keys, self.tables = app, keys, tables
        self.ask = asking_as(app, keys["token"])
        self.get = cache(lambda path: self.ask(f"GET /api/{path}"))

    def about(self, row, part):
        return self.get(f"workflows/{row.workflow_id}/{part}")

    def api_keys(self, row):
        return self.app.publishing.keys.find(self.keys["api_key"]) == (row.id, row.workflow_id)

    def audit_log(self, row):
        return among(self.get("audit")["entries"], number=row.number, actor=row.actor, kind=row.kind, text=row.text)

    def audits(self, row):
        return among(self.get("resources")["resources"], kind=row.kind, name=row.name, audited=True)

    def checkpoints(self, row):
        (revision,) = [each for each in self.about(row, "history")["revisions"] if each["number"] == row.revision]
        return among(revision["checkpoints"], label=row.label)

    def conversations(self, row):
        party = Participant(row.workflow, row.channel, row.end_user)
        return len(self.app.publishing.chats.transcript(party, row.id).turns) == row.length

    def conversation_turns(self, row):
        (its,) = [each for each in self.tables["conversations"] if each.id == row.conversation_id]
        turn = self.app.publishing.chats.turn(Participant(its.workflow, its.channel, its.end_user), row.run_id)
        return (turn.message, turn.answer) == (row.message, row.answer)

    def documents(self, row):
        return any(among(base["documents"], name=row.name) for base in self.get("knowledge")["bases"])

    def doors(self, row):
        return self.app.publishing.links.resolve(row.kind, row.token) == row.workflow_id

    def frames(self, row):
        return within(stored(row.content), self.get(f"sessions/{row.session_id}/frames")["frames"][row.seq - 1])

    def knowledge_bases(self, row):
        return among(self.get("knowledge")["bases"], name=row.name)

    def notifications(self, row):
        return within(stored(row.content), self.about(row, "publication")["notify"])

    def passages(self, row):
        return row.text in [found.text for found in self.app.knowledge.search("handbook", row.text).passages]

    def positions(self, row):
        return self.about(row, "positions")["positions"][row.step] == {"x": row.x, "y": row.y}

    def preferences(self, row):
        content = stored(row.content)
        match row.name:
            case "StoredConnections":
                listed = self.get("connections")["connections"]
                return all(among(listed, name=name, **its) for name, its in content["saved"].items())
            case "StoredModels":
                models = self.get("models")
                saved = all(among(models["saved"], name=name, **its) for name, its in content.pop("saved").items())
                return saved and within(content, models)
        return within(content, self.get("workspace")["policy"] | self.get("retention"))

    def revisions(self, row):
        return within(stored(row.content), self.about(row, f"compare?before=0&after={row.number}")["after"])

    def run_files(self, row):
        return among(self.app.engine.agents_files(row.run_id), **{"name": row.name, "$text": row.text})

    def run_steps(self, row):
        outputs = {"outputs": stored(row.outputs)} if row.outputs else {}
        return among(self.get(f"runs/{row.run_id}")["steps"], step=row.step, status=row.status, **outputs)

    def run_workflows(self, row):
        run = next(each for each in self.tables["runs"] if each.workflow_hash == row.hash)
        return within(stored(row.content), dumped(self.app.engine.workflow_of(run.run_id)))

    def runs(self, row):
        values = {name: stored(value) for name in ("inputs", "outputs", "fault") if (value := getattr(row, name))}
        return within({"status": row.status, **values}, self.get(f"runs/{row.run_id}")["run"])

    def schedules(self, row):
        schedule = {"cron": row.cron, "zone": row.zone, "inputs": stored(row.inputs)}
        return within(schedule, self.about(row, "publication")["schedule"])

    def secrets(self, row):
        return self.app.secrets.get(row.name, row.address) in self.keys.values()

    def seen(self, row):
        return ran(self.app, self.app.engine.workflow_of(row.run_id)).outputs == {"new": 0}

    def sessions(self, row):
        return within({"state": row.state, "version": row.version}, self.get(f"sessions/{row.id}"))

    def skills(self, row):
        return within(stored(row.content), self.get(f"skills/{row.name}?version={row.version}")["skill"])

    def templates(self, row):
        return within(stored(row.content), self.get(f"templates/{row.id}"))

    def turns(self, row):
        turn = load_recording(self.get(f"sessions/{row.session_id}/recording"), "it").turns[row.number - 1]
        return within(stored(row.content), dumped(turn.turn)) and turn.outcome

    def uploads(self, row):
        with patch.object(limits, "UPLOAD_KEPT_HOURS", 100 * 365 * 24):
            sent = {"file": {"transfer_method": "local_file", "upload_file_id": row.id}}
            found = self.app.publishing.keys.resolve_uploads(row.workflow_id, sent)
        return found == {"file": file_value(row.name, b64decode(row.content))}

    def user_tokens(self, row):
        return self.get("me")["user"]["name"] == row.name

    def users(self, row):
        accounts = Accounts(self.app.db)
        return accounts.for_token(accounts.sign_in(row.name, self.keys["password"])).role == row.role

    def versions(self, row):
        return among(self.about(row, "versions")["versions"], number=row.number, verdict=row.verdict)

    def workflows(self, row):
        return among(self.get("workflows")["workflows"], id=row.id, name=row.name, live_version=row.live_version)


@pytest.fixture(
    params=[
        pytest.param("folder", marks=pytest.mark.sqlite),
        pytest.param("backup", marks=pytest.mark.sqlite),
        pytest.param("backup on PostgreSQL", marks=pytest.mark.postgres),
    ]
)
def opened(request, release):
    settings = Settings(secret_key="")
    if request.param == "folder":
        shutil.unpack_archive(release / "data.zip", settings.data)
    else:
        restore(settings, release / "all.backup")
    with App(settings) as app:
        yield Readers(app, json.loads((release / "keys.json").read_text("utf-8")), rows_of(release))


@each_release
def test_every_row_comes_back_and_the_work_carries_on(opened, release):
    app, ask, tables = opened.app, opened.ask, opened.tables
    assert all(tables.values())
    assert [(name, row) for name, rows in tables.items() for row in rows if not getattr(opened, name)(row)] == []

    (planned,) = [row for row in tables["sessions"] if row.state == "plan_approval"]
    assert Chat(app, session_id=planned.id).act("approve_plan").card("test_result").report.verdict == "passed"

    (waiting,) = ask("GET /api/inbox")["items"]
    decided = ask(f"POST /api/runs/{waiting['run_id']}/decide?wait=1", decision="approved")
    assert decided["outputs"] == {"got": ["Zürich 😀", 7]}

    called = ask("POST /v1/workflows/run", opened.keys["api_key"], inputs={"n": 4}, user="me")
    assert called["data"]["outputs"] == {"product": 8, "part": 2}

    (talk,) = tables["conversations"]
    key = app.publishing.keys.create(talk.workflow)
    assert ask("POST /v1/chat-messages", key, query="c", user=talk.end_user, conversation_id=talk.id)["answer"] == "abc"

    report = app.engine.test(read_workflow(release / "every-step.workflow"), key="every-step", offline=True)
    assert (report.verdict, report.unreached) == ("passed", ["foreign"]), report


@each_release
def test_its_workflows_are_titled_found_by_name_and_can_be_erased(opened, release):
    app, listed = opened.app, opened.app.workflows.listing()
    assert len({each.title for each in listed}) == len(opened.tables["workflows"])
    assert all(app.workflows.published_as(each.name) == each.id for each in listed if each.live_version)
    assert {run.run_id for run in app.engine.list_runs() if run.trigger == "chat"} == {
        turn.run_id for turn in opened.tables["conversation_turns"]
    }
    for each in listed:
        app.workflows.erase(each.id)
    assert (app.workflows.listing(), [run for run in app.engine.list_runs() if run.workflow_id]) == ([], [])


@each_release
def test_its_recording_opens_whole(release):
    """It need not replay: a later release may word a card otherwise."""
    recording = read_recording(release / "session.recording")
    cards = [card for turn in recording.turns for card in turn.outcome.cards]
    assert recording.turns[-1].outcome.state == "complete"
    assert [
        frame.card for frame in open_recording(recording).frames if frame.kind == "card" and frame.card in cards
    ] == cards


def test_a_release_is_not_overwritten_unasked():
    with pytest.raises(SystemExit, match="never change"):
        make.main([], RELEASES[-1])
