"""Large values, from a request to the store and back."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from builder.app import App
from builder.files.workflows import load_workflow
from builder.maintenance.backup import back_up, restore
from builder.sessions.recordings import load_recording
from builder.sessions.replay import replay
from builder.settings import Settings
from builder.store import tables
from builder.store.base import now
from builder.store.tables import runs
from contract.api import DecideRequest
from contract.files import file_value
from contract.shape import without_defaults
from contract.summaries import SUMMARY, is_summary
from contract.workflow.definition import Workflow
from tests.support.chat import GOAL, stored
from tests.support.server import receive


def orders(size):
    chance = random.Random(size)
    lines = (f"{n},{chance.choice(['East', 'West'])},{chance.randrange(10**6)},paid" for n in range(size))
    return "\n".join(("order,region,amount,status", *lines))


def chain(*steps, **fields):
    linked = [{"id": f"s{at}", "after": [f"s{at - 1}"] if at else [], **step} for at, step in enumerate(steps)]
    return Workflow.model_validate({"steps": linked, **fields})


def giving(value):
    return {"kind": "output", "values": {"value": f"{{{{ {value} }}}}"}}


def table(rows, **operation):
    return {"kind": "table", "rows": f"{{{{ {rows} }}}}", "operations": [operation]}


def ran(app, workflow, **inputs):
    return app.engine.execute(app.engine.start(workflow, inputs).run_id)


def size_of(app):
    cells = (cell for rows in stored(app).values() for row in rows for cell in row)
    return sum(len(cell if isinstance(cell, bytes) else str(cell)) for cell in cells)


PARSE = {"kind": "parse", "text": "{{ inputs.file }}"}
FILE = {"file": {"type": "file"}}
ECHO = chain(giving("inputs.given"), inputs={"given": {"type": "any"}})


def test_rows_that_pass_through_several_steps_take_little_more_than_their_file(app):
    text = orders(20_000)
    keep = {"op": "filter", "where": {"left": "{{ row.order }}", "op": ">", "right": 9}}
    workflow = chain(
        PARSE,
        table("s0.data", **keep),
        table("s1.rows", op="sort", by=[{"value": "{{ row.amount }}"}]),
        {"kind": "approval", "question": "Go on?"},
        table("s2.rows", op="limit", count=15_000) | {"after": ["s3.approved"]},
        giving("s4.rows"),
        inputs=FILE,
    )
    run = ran(app, workflow, file=file_value("orders.csv", text.encode()))
    app.engine.controls.decide(run.run_id, DecideRequest(decision="approved"), "me")
    app.engine.execute(run.run_id)
    amounts = sorted(int(line.split(",")[2]) for line in text.splitlines()[11:])
    assert [row["amount"] for row in app.engine.run(run.run_id).outputs["value"]] == amounts[:15_000]
    assert size_of(app) < 1.2 * len(text)


def test_a_survey_past_100_megabytes_as_json_is_read(app):
    head = ",".join(f"How satisfied were you with part {number} of the service {'?' * 950}" for number in range(60))
    file = file_value("survey.csv", (head + ("\n" + ",".join("3" * 60)) * 2_500).encode())
    assert ran(app, chain(PARSE, giving("s0.data | length"), inputs=FILE), file=file).outputs == {"value": 2_500}


def test_a_result_that_repeats_a_long_text_fails_its_step_at_the_limit(app):
    each = {"kind": "for_each", "items": "{{ range(5000) }}", "collect": "{{ inputs.text }}"}
    each["steps"] = [{"id": "noop", "kind": "compute", "values": {"n": 1}}]
    run = ran(app, chain(each, giving("s0.results"), inputs={"text": {}}), text="x" * 10**6)
    assert (run.fault.code, run.fault.step, "400 MB" in run.fault.message) == ("limit", "s0", True)


@pytest.mark.parametrize(
    ("first", "value", "last"),
    [
        ([], "{{ vars.all + [{'n': s0.item}] }}", lambda size: [{"n": n} for n in range(size)]),
        ([], "{{ [vars.all, [s0.item * 1000]] | flatten }}", lambda size: [n * 1000 for n in range(size)]),
        (
            "",
            "{{ vars.all }}This is line {{ s0.item }} of a long log. ",
            lambda size: "".join(f"This is line {n} of a long log. " for n in range(size)),
        ),
    ],
)
def test_appending_to_a_variable_stores_what_is_added_however_often_the_run_is_resumed(app, first, value, last):
    def stored_by(size):
        add = {"id": "add", "kind": "variables", "set": {"all": value}}
        each = {"kind": "for_each", "items": f"{{{{ range({size}) }}}}", "steps": [add]}
        before = size_of(app)
        run = app.engine.start(chain(each, giving("vars.all"), variables={"all": first}), {}, steps=size // 2)
        while app.engine.execute(run.run_id).status == "paused":
            app.engine.controls.resume(run.run_id, size // 4)
        assert app.engine.run(run.run_id).outputs == {"value": last(size)}
        return size_of(app) - before

    assert stored_by(1_200) < 3.6 * stored_by(400)


def test_a_list_of_runs_has_summaries_that_lead_to_the_values(app, http):
    text = orders(3_000)
    rows = [{"n": number, "note": "=1+1"} for number in range(3_000)]
    given = [text, rows, file_value("Zürich.bin", b"\0\xff" * 20_000)]
    ids = [ran(app, ECHO, given=value).run_id for value in given]
    reply = http.get("/api/runs")
    assert len(reply.content) < 6_000
    paths = [f"/api/values/{run['outputs']['value'][SUMMARY]['id']}" for run in reply.json()["runs"][::-1]]
    assert [http.get(path).json() for path in paths] == given
    assert http.get(f"{paths[1]}?first=2").json() == rows[:2]
    assert http.get(f"{paths[0]}/file").text == text
    assert http.get(f"{paths[1]}/csv").content.decode("utf-8-sig").splitlines()[:2] == ["n,note", "0,'=1+1"]
    assert http.get(f"{paths[2]}/file").content == b"\0\xff" * 20_000
    assert [http.get(path).status_code for path in (f"{paths[0]}/csv", "/api/values/nothing")] == [400, 404]

    assert [run["inputs"]["given"] for run in http.get("/api/runs?whole=1").json()["runs"]] == given[::-1]
    whole, brief_one = (http.get(f"/api/runs/{ids[0]}{query}").json() for query in ("", "?whole=0"))
    assert whole["run"]["outputs"] == whole["steps"][0]["outputs"] == {"value": text}
    assert is_summary(brief_one["run"]["inputs"]["given"]) and is_summary(brief_one["steps"][0]["outputs"]["value"])

    summary = brief_one["run"]["inputs"]["given"]
    assert ran(app, ECHO, given=summary).outputs == {"value": summary}


def test_an_approval_is_of_the_whole_value_even_if_its_summary_is_sent_back(app, http):
    value = {"text": orders(3_000)}
    ask = {"kind": "approval", "question": "Send?", "value": "{{ inputs.given }}"}
    run = ran(app, chain(ask, giving("s0.value") | {"after": ["s0.approved"]}, inputs=ECHO.inputs), given=value)
    (item,) = http.get("/api/inbox").json()["items"]
    assert is_summary(item["value"]) and http.get("/api/inbox?whole=1").json()["items"][0]["value"] == value
    decided = http.post(f"/api/runs/{run.run_id}/decide?wait=1", json={"decision": "approved", "value": item["value"]})
    assert decided.json()["outputs"] == {"value": value}


def test_pruning_removes_the_values_that_no_other_run_has(app):
    shared, own = orders(3_000), orders(3_001)
    old, new = ran(app, ECHO, given=[shared, own]), ran(app, ECHO, given=shared)
    long_ago = now() - timedelta(days=9)
    with app.db.write() as connection:
        connection.execute(runs.update().filter_by(run_id=old.run_id).values(started_at=long_ago, finished_at=long_ago))
    assert app.pruner.prune(1).runs == 1
    assert app.engine.run(new.run_id).outputs == {"value": shared}
    with app.db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.blobs)) == 1


def test_a_large_example_is_stored_once_sent_as_a_summary_and_never_lost(app, http, talk):
    text = orders(15_000)
    cells = [line.split(",") for line in text.splitlines()[1:]]
    totals = [
        {"region": side, "total": sum(int(row[2]) for row in cells if row[1] == side)} for side in ("East", "West")
    ]
    totals.sort(key=lambda row: -row["total"])
    talk.act(
        {"kind": "send_goal", "goal": GOAL, "examples": [{"inputs": {"orders": text}, "expect": {"totals": totals}}]}
    )
    session = http.get(talk.path).json()
    with talk.socket() as socket:
        socket.send(json.dumps(talk.submission({"kind": "approve_plan", **session["offers"][0]["arguments"]})))
        sent = receive(socket, lambda frame: frame["kind"] == "state" and frame["session"]["state"] == "review")
    assert [frame["seq"] for frame in sent if "seq" in frame] == list(range(1, sent[-1]["seq"] + 1))
    assert len(json.dumps(sent)) < len(text) / 5

    canvas = [frame for frame in sent if frame["kind"] == "canvas"][-1]
    (example,) = canvas["draft"]["examples"]
    assert is_summary(example["inputs"]["orders"])
    unknown = {SUMMARY: example["inputs"]["orders"][SUMMARY] | {"id": "0" * 40}}
    examples = [example | {"name": "Renamed"}, {"inputs": {"orders": unknown}, "skip": True}]
    talk.act(
        {
            "kind": "edit_draft",
            "revision": canvas["revision"],
            "ops": [{"op": "update", "fields": {"examples": examples}}],
        }
    )
    talk.act({"kind": "run_test"})

    draft = app.workflows.draft(session["workflow_id"]).workflow
    assert [(each.name, each.inputs["orders"]) for each in draft.examples] == [("Renamed", text), ("", unknown)]
    cards = [frame["card"] for frame in http.get(f"{talk.path}/frames?whole=1").json()["frames"] if "card" in frame]
    results = [card["report"]["results"][0] for card in cards if card["kind"] == "test_result"]
    assert [(result["verdict"], result["inputs"]["orders"]) for result in results] == [("passed", text)] * 2
    assert len(http.get(f"{talk.path}/moment").content) < len(text) / 5
    assert size_of(app) < 1.2 * len(text)
    assert without_defaults(load_workflow(http.get(f"{talk.workflow}/file").text, "it")) == without_defaults(draft)
    recording = load_recording(http.get(f"{talk.path}/recording").text, "it")
    assert (recording.turns[0].turn.action.examples[0].inputs, replay(recording)) == ({"orders": text}, None)


def test_runs_keep_a_value_that_is_being_pruned_and_a_backup_has_it(app, tmp_path):
    texts, long_ago = [orders(2_000), orders(2_001)], now() - timedelta(days=9)

    def use_and_age(order):
        for _ in range(8):
            run = ran(app, ECHO, given=texts[::order])
            assert app.engine.run(run.run_id).outputs == {"value": texts[::order]}
            with app.db.write() as connection:
                aged = runs.update().filter_by(run_id=run.run_id).values(started_at=long_ago, finished_at=long_ago)
                connection.execute(aged)

    with ThreadPoolExecutor() as threads:
        users = [threads.submit(use_and_age, order) for order in (1, -1, 1)]
        while not all(user.done() for user in users):
            app.pruner.prune(1)
        for user in users:
            user.result()

    last = ran(app, ECHO, given=texts)
    back_up(app.settings, tmp_path / "all.backup")
    elsewhere = Settings(data=tmp_path / "restored", database_url="")
    restore(elsewhere, tmp_path / "all.backup")
    with App(elsewhere) as restored:
        assert restored.engine.run(last.run_id).outputs == {"value": texts}
