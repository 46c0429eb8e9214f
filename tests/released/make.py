"""Makes the files of this release, which every later one must open: `.venv/bin/python -m tests.released.make`.

They go in a folder named for the version. Once it is released they never change; until then, `--replace` makes them
again. Every key in them is made for them alone, and every address is under .invalid.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from builder.app import App
from builder.files.workflows import read_workflow, write_workflow
from builder.llm.scripted import calls
from builder.maintenance.backup import back_up
from builder.publishing.chats import Participant
from builder.resources.accounts import Accounts
from builder.settings import Settings
from builder.store import archive
from contract.publishing import ChatMessage
from contract.shape_docs import members, tag
from contract.workflow.steps import Step, walk
from tests.support.chat import Chat, retitle
from tests.support.flows import approval, flow, output, step
from tests.support.publishing import multiplier, publish
from tests.support.released import FOLDER, asking_as
from tests.support.thinking import asking, connect, ran

KEYS = {
    "password": "a made-up password",
    "secret": "made-up-secret",
    "connection": "made-up-key",
    "model": "made-up-too",
}


def add_resources(app, ask):
    ask("PUT /api/secrets/signing", value=KEYS["secret"])
    crm = {"kind": "http", "base_url": "https://crm.invalid", "auth": "bearer"}
    ask("PUT /api/connections/crm", settings=crm, secret=KEYS["connection"])
    ask("PUT /api/connections/post", settings={"kind": "smtp", "host": "mail.invalid", "sender": "me@mail.invalid"})
    model = {"protocol": "openai", "base_url": "https://model.invalid/v1", "model": "small", "key": KEYS["model"]}
    ask("PUT /api/models/saved/small", **model)
    ask("PUT /api/models/choice", offline=True)
    app.knowledge.add("handbook", "leave.md", "# Leave\nHoliday is 28 days.\n# Café\nLunch is free.".encode())
    ask("PUT /api/resources/audit", kind="knowledge", name="handbook", audited=True)
    ask("PUT /api/policy", forbid_waivers=True)
    ask("PUT /api/retention", days=3650)


def add_a_live_workflow(app, ask):
    """With two versions, a skill, a template, every way in, and a good and a failed run. Gives its keys."""
    chat = Chat(app).open(multiplier()).act("run_test").act("publish_workflow").act("accept_learning")
    chat.edit(retitle("out", "The product")).act("run_test").act("publish_workflow")
    path = f"/api/workflows/{(workflow_id := chat.view.workflow_id)}"
    assert [app.workflows.run_published(workflow_id, {"n": n}, wait=True).status for n in (4, 0)] == [
        "succeeded",
        "failed",
    ]
    ask("POST /api/templates", workflow_id=workflow_id, title="Doubling")
    ask(f"PUT {path}/positions", positions={"out": {"x": 40, "y": 120}})
    ask(f"POST {path}/form")
    ask(f"PUT {path}/schedule", cron="0 9 * * 1", zone="Europe/Berlin", inputs={"n": 1})
    ask(f"PUT {path}/notify", mail_to="me@mail.invalid", connection="post")
    app.publishing.keys.upload(workflow_id, "bytes.bin", bytes(range(256)))
    return {**ask(f"POST {path}/keys"), "webhook": ask(f"POST {path}/webhook", signed=True)["secret"]}


def add_a_conversation(app):
    remember = step("variables", "remember", set={"said": "{{ vars.said ~ inputs.message }}"})
    steps = remember, step("answer", "reply", text="{{ vars.said }}")
    example = {"inputs": {"message": "a"}, "expect": {"answer": "a"}}
    fields = {"name": "echo", "chat": {}, "variables": {"said": ""}, "examples": [example]}
    workflow = flow(*steps, inputs={"message": {}}, **fields)
    party, conversation_id = Participant(publish(app, workflow.model_dump(mode="json")), "api", "visitor"), ""
    for message in "ab":
        turn = app.publishing.chats.send(party, workflow, ChatMessage(message=message, conversation_id=conversation_id))
        conversation_id = turn.conversation_id
        app.engine.execute(turn.run_id)


def add_other_runs(app):
    fresh = step("table", "fresh", rows=[{"id": 1}], operations=[{"op": "only_new"}])
    ran(app, flow(fresh, output(new="{{ fresh.count }}"), name="digest"))
    connect(app, calls(("write_file", {"name": "notes.md", "text": "née"})), "Done.")
    ran(app, asking("agent", tools=["files"]))
    first = step("compute", "first", values={"kept": "Zürich 😀"})
    ran(
        app,
        flow(first, approval("ask", 7), output(after=["ask.approved"], got=["{{ first.kept }}", "{{ ask.value }}"])),
    )


def make(into, data):
    settings = Settings(data=data, database_url="", secret_key="", model="", embeddings="off")
    with App(settings) as app:
        accounts = Accounts(app.db)
        accounts.add("owner", "admin", KEYS["password"])
        accounts.add("reader", "viewer", KEYS["password"])
        ask = asking_as(app, token := accounts.personal_token("owner"))
        add_resources(app, ask)
        keys = {**KEYS, "token": token, **add_a_live_workflow(app, ask)}
        add_a_conversation(app)
        recorded = Chat(app).build().act("publish_workflow").act("skip_learning")
        (into / "session.recording").write_bytes(app.sessions.recording(recorded.id).encode())
        Chat(app).plan()
        add_other_runs(app)
        with app.db.read() as connection:
            empty = {table.name for table in archive.tables()} - set(archive.filled(connection))
        assert not empty, f"Add a row to {empty} here, and a reader for it to test_releases.py."
    (into / "keys.json").write_text(json.dumps(keys, indent=2) + "\n", "utf-8")
    back_up(settings, into / "all.backup", with_key=True)
    with closing(sqlite3.connect(data / "sayflow.db")) as connection:
        connection.execute("VACUUM")
    shutil.make_archive(into / "data", "zip", data)

    workflow = read_workflow(FOLDER / "every-step.template")
    missing = set(map(tag, members(Step))) - {one.kind for one in walk(workflow.steps)}
    assert not missing, f"Add {missing} to every-step.template."
    write_workflow(workflow, into / "every-step.workflow")


def main(arguments, release):
    if release.exists() and arguments != ["--replace"]:
        sys.exit(f"{release} exists, and a release's files never change. If it is not released yet, pass --replace.")
    with TemporaryDirectory() as made, TemporaryDirectory() as data:
        make(Path(made), Path(data))
        release.mkdir(exist_ok=True)
        for file in Path(made).iterdir():
            shutil.copyfile(file, release / file.name)


if __name__ == "__main__":
    main(sys.argv[1:], FOLDER / version("sayflow"))
