import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count, cycle
from threading import Barrier

import pytest
from sqlalchemy import func, select

from builder.app import App
from builder.engine.new_items.item_store import ItemStore
from builder.llm.scripted import calls
from builder.maintenance.backup import back_up, restore
from builder.progress import ProgressMonitor
from builder.settings import Settings
from builder.store import tables
from builder.store.base import now
from builder.store.tables import runs
from contract.shape import without_defaults
from contract.workflow.definition import Workflow
from tests.support.command import sayflow, write_flow
from tests.support.flows import approval, branch, call, flow, for_each, get, output, post, step
from tests.support.runs import HANG_UP, decide, resolve, save_skill
from tests.support.thinking import connect
from tests.support.web_service import WebService

DIGEST = Workflow.model_validate(
    {
        "inputs": {"rows": {"type": "list"}, "n": {"type": "number", "required": False, "default": 1}},
        "steps": [
            {
                "id": "fresh",
                "kind": "table",
                "rows": "{{ inputs.rows }}",
                "operations": [{"op": "only_new", "by": ["{{ row.id }}"]}],
            },
            {
                "id": "out",
                "kind": "output",
                "after": ["fresh"],
                "values": {"rows": "{{ fresh.rows }}", "share": "{{ 1 / inputs.n }}"},
            },
        ],
        "examples": [{"inputs": {"rows": [{"id": 1}, {"id": 9}]}, "expect": {"rows": [{"id": 1}, {"id": 9}]}}],
    }
)


def passed(app, ids, n=1, workflow_id="one", **options):
    inputs = {"rows": [{"id": each} for each in ids], "n": n}
    run = app.engine.execute(app.engine.start(DIGEST, inputs, workflow_id=workflow_id, **options).run_id)
    return [row["id"] for row in run.outputs["rows"]] if run.status == "succeeded" else run.status


def test_rows_that_are_only_output_are_done_when_a_real_run_of_that_workflow_succeeds(app):
    assert passed(app, [1, 2]) == [1, 2]
    assert passed(app, ["2", 3], n=0) == "failed"
    assert passed(app, [2, 3], simulate_writes=True) == [3]
    assert app.engine.test(DIGEST, key="k", workflow_id="one").verdict == "passed"
    assert passed(app, ["1", 2, 3, 9]) == [3, 9]
    assert passed(app, [1, 3]) == []
    assert passed(app, [1], workflow_id="another") == [1]


def test_a_goal_can_ask_for_only_new_items(chat):
    rows = [{"id": 1, "title": "a"}, {"id": 2, "title": "b"}]
    chat.plan("Keep only new items", {"inputs": {"posts": rows}, "expect": {"fresh": rows}}).act("approve_plan")
    (operation,) = [op for step in chat.draft.workflow.steps for op in getattr(step, "operations", ())]
    assert (operation.op, operation.by) == ("only_new", ["{{ row.id }}"])


NEW = {"op": "only_new", "by": ["{{ row.id }}"]}
FIRST = {"op": "limit", "count": 1}
ROWS = [{"id": 1, "team": "a", "rank": 20}, {"id": 2, "team": "b", "rank": 30}, {"id": 3, "team": "a", "rank": 10}]
URL = "{{ inputs.url }}"


def table(id, rows, *operations):
    return step("table", id, rows=rows, operations=list(operations))


def fresh(*operations):
    return table("fresh", "{{ inputs.rows }}", NEW, *operations)


def send(what="each.item.id", id="send", to="", **fields):
    return post(id, f"{URL}/{to}{{{{ {what} }}}}", **fields)


def each(items="fresh.rows", *body, **fields):
    return for_each("each", f"{{{{ {items} }}}}", *(body or [send()]), **fields)


def digest(rows="fresh.rows", **fields):
    return send(f"{rows} | join('-', attribute='id')", **fields)


def if_any(write):
    return branch("any", "{{ fresh.count }}", ">", 0), write | {"after": ["any.yes"]}


def code(body, **inputs):
    text = f"def main(rows):\n    return {{'rows': {body}}}"
    return step("code", "code", code=text, inputs={"rows": "{{ fresh.rows }}"}, outputs=["rows"])


def find(pattern):
    return step("extract_pattern", "find", text="{{ list.text }}", pattern=pattern)


class Feed:
    """Runs one workflow again and again, against a service that refuses the paths in `replies`."""

    def __init__(self, app, service):
        self.engine, self.service, self.replies, self._read = app.engine, service, {}, 0
        service.routes["*"] = lambda request: self.replies.get(request.path[1:], {"json": {"at": request.path[1:]}})

    def use(self, *steps, **fields):
        self.workflow = flow(*steps, output(after=["fresh"], ok=True), inputs=["rows", "url"], name="feed", **fields)

    def refuse(self, *paths):
        self.replies = {path: {"status": 400} for path in paths}

    def start(self, rows=ROWS, **options):
        return self.engine.start(self.workflow, {"rows": rows, "url": self.service.url}, **options)

    def run(self, rows=ROWS, **options):
        self.last = self.engine.execute(self.start(rows, **options).run_id)
        return self.sent()

    def run_by_steps(self, rows=ROWS):
        """Each step in a walk of its own, which knows only what the rows say."""
        self.last = self.engine.execute(self.start(rows, steps=1).run_id)
        while self.last.status == "paused":
            self.engine.controls.resume(self.last.run_id, 1)
            self.last = self.engine.execute(self.last.run_id)
        return self.sent()

    def rerun(self, run):
        self.engine.controls.rerun(run.run_id)
        self.last = self.engine.execute(run.run_id)
        return self.sent()

    def sent(self):
        """Since it was last asked."""
        paths, self._read = [write["path"][1:] for write in self.service.writes[self._read :]], len(self.service.writes)
        return " ".join(paths)


@pytest.fixture
def feed(app):
    with WebService() as service:
        yield Feed(app, service)


BY_RANK = {"op": "sort", "by": [{"value": "{{ row.rank }}"}]}
RENAMED = {"op": "columns", "set": {"n": "{{ row.id }}", "same": 1}, "only": True}
BY_TEAM = {"op": "group", "by": {"team": "{{ row.team }}"}, "aggregates": {"rows": {"fn": "list"}}}
TEAMS = [{"team": "a", "lead": "x"}, {"team": "a", "lead": "y"}, {"team": "b", "lead": "z"}]
JOINED = {"op": "join", "other": TEAMS, "key": "{{ row.team }}", "other_key": "{{ row.team }}", "matches": "all"}
ONE_A_RUN = ["1", "2", "3", ""]
FIRST_IN_A_LOOP = "{% for row in fresh.rows %}{% if loop.first %}{{ row.id }}{% endif %}{% endfor %}"
REPARSED = [
    step("format", "json", data="{{ fresh.rows }}", format="json"),
    step("parse", "read", text="{{ json.text }}", format="json"),
]
LAST_IN_A_NAMESPACE = "{% set n = namespace() %}{% for r in fresh.rows %}{% set n.id = r.id %}{% endfor %}{{ n.id }}"
LISTED = step("template", "list", text="{{ fresh.rows | join('-', attribute='id') }}")
JINJA = step("template", "list", lenient=True, names={"rows": "{{ fresh.rows }}"}, text="{{ rows[0].id }}")
WITH_UUID = {
    "code": "import uuid\ndef main(rows):\n"
    "    return {'rows': {'id': str(uuid.uuid4()), 'n': sum(r['rank'] for r in rows)}}"
}
USES = {
    "all at once": ([fresh(), each()], ["1 2 3", ""]),
    "limit": ([fresh(FIRST), each()], ONE_A_RUN),
    "later limit": ([fresh(), table("top", "{{ fresh.rows }}", FIRST), each("top.rows")], ONE_A_RUN),
    "slice": ([fresh(), each("fresh.rows[:1]")], ONE_A_RUN),
    "first": ([fresh(), *if_any(send("(fresh.rows | first).id"))], ONE_A_RUN),
    "index": ([fresh(), *if_any(send("fresh.rows[0].id", body="of {{ fresh.count }}"))], ONE_A_RUN),
    "guarded": ([fresh(), *if_any(send("fresh.rows and fresh.rows[0].id", body="{{ fresh.rows != [] }}"))], ONE_A_RUN),
    "index by pass": ([fresh(), each("range([fresh.count, 1] | min)", send("fresh.rows[each.index].id"))], ONE_A_RUN),
    "sorted": ([fresh(BY_RANK, FIRST), each()], ["3", "1", "2", ""]),
    "sorted in a template": ([fresh(), each("(fresh.rows | sort(attribute='rank'))[:2]")], ["3 1", "2", ""]),
    "largest": ([fresh(), *if_any(send("(fresh.rows | max(attribute='rank')).id"))], ["2", "1", "3", ""]),
    "one column": ([fresh(), each("(fresh.rows | map(attribute='id'))[:2]", send("each.item"))], ["1 2", "3", ""]),
    "template loop": ([fresh(), *if_any(post("send", f"{URL}/{FIRST_IN_A_LOOP}"))], ONE_A_RUN),
    "set": ([fresh(), *if_any(post("send", URL + "/{% set all = fresh.rows %}{{ all[0].id }}"))], ONE_A_RUN),
    "computed": (
        [fresh(), step("compute", "c", values={"all": "{{ fresh.rows }}", "top": "{{ c.all[:1] }}"}), each("c.top")],
        ONE_A_RUN,
    ),
    "variable": ([fresh(), step("variables", "v", set={"kept": "{{ fresh.rows }}"}), each("vars.kept[:1]")], ONE_A_RUN),
    "merged": (
        [fresh(), step("merge", "m", values=["{{ fresh.rows[:1] }}", "{{ fresh.rows }}"]), each("m.value")],
        ONE_A_RUN,
    ),
    "collected": (
        [
            fresh(),
            for_each("read", "{{ fresh.rows }}", get("get", URL + "/{{ read.item.id }}"), collect="{{ get.json }}"),
            each("read.results[:1]", send("each.item.at")),
        ],
        ONE_A_RUN,
    ),
    "reshaped": ([fresh(RENAMED, FIRST), each("fresh.rows", send("each.item.n"))], ONE_A_RUN),
    "reshaped by code": ([fresh(), code("[{'id': r['id'], 'x': 1} for r in rows[:1]]"), each("code.rows")], ONE_A_RUN),
    "renamed by code": (
        [
            fresh(),
            code("[{'fields': {'n': r['id']}} for r in rows[:1]]"),
            each("code.rows", send("each.item.fields.n")),
        ],
        ONE_A_RUN,
    ),
    "worded by code": (
        [fresh(), code("['n %d' % r['id'] for r in rows]"), each("code.rows[:1]", send("each.item[-1]"))],
        ONE_A_RUN,
    ),
    "wrapped by code": (
        [fresh(), code("{'all': rows['rows']}") | {"inputs": {"rows": "{{ fresh }}"}}, each("code.rows.all[:1]")],
        ONE_A_RUN,
    ),
    "digest by code": (
        [fresh(), code("'-'.join(str(r['id']) for r in rows[:2])"), *if_any(send("code.rows"))],
        ["1-2", "3", ""],
    ),
    "counted beside by code": (
        [
            fresh(),
            code("rows[:1], 'left': len(rows) - 1") | {"outputs": ["rows", "left"]},
            *if_any(digest("code.rows", body="and {{ code.left }} more")),
        ],
        ONE_A_RUN,
    ),
    "counted by code, to what is also an id": ([fresh(), code("len(rows)"), *if_any(send("code.rows"))], ["3", ""]),
    "appended": (
        [fresh(), table("t", [], {"op": "append", "other": "{{ fresh.rows }}"}, FIRST), each("t.rows")],
        ONE_A_RUN,
    ),
    "joined": ([fresh(FIRST, JOINED), each("fresh.rows", send("each.item.match.lead"))], ["x y", "z", "x y", ""]),
    "looked up": (
        [
            fresh(),
            table("t", TEAMS[1:], JOINED | {"other": "{{ fresh.rows }}", "keep": "matched"}, FIRST),
            each("t.rows", send("each.item.match.id")),
        ],
        ["1", "3", "2", ""],
    ),
    "grouped": ([fresh(BY_TEAM, FIRST), each("fresh.rows", digest("each.item.rows"))], ["1-3", "2", ""]),
    "deduped": ([fresh({"op": "dedupe", "by": ["{{ row.team }}"]}), each()], ["1 2", ""]),
    "unique": ([fresh(), each("fresh.rows | column('team') | unique", send("each.item"))], ["a b", ""]),
    "batches": ([fresh(), each("(fresh.rows | batch(2))[:1]", digest("each.item"))], ["1-2", "3", ""]),
    "digest": ([fresh(), *if_any(digest())], ["1-2-3", ""]),
    "digest of some": ([fresh(), *if_any(digest("fresh.rows[:2]"))], ["1-2", "3", ""]),
    "digest as text": (
        [
            fresh(),
            step("format", "csv", data="{{ fresh.rows[:2] }}"),
            *if_any(send("fresh.count", body="{{ csv.text }}")),
        ],
        ["3", "1", ""],
    ),
    "parsed and sliced": ([fresh(), *REPARSED, each("read.data[:1]")], ONE_A_RUN),
    "parsed and limited": ([fresh(), *REPARSED, table("t", "{{ read.data }}", FIRST), each("t.rows")], ONE_A_RUN),
    "parsed and cut by code": (
        [fresh(), *REPARSED, code("rows[:1]") | {"inputs": {"rows": "{{ read.data }}"}}, each("code.rows")],
        ONE_A_RUN,
    ),
    "split": (
        [fresh(), each("(fresh.rows | join('-', attribute='id') | split('-') | select)[:1]", send("each.item"))],
        ONE_A_RUN,
    ),
    "shortened": ([fresh(), *if_any(send("(fresh.rows | join('-', attribute='id'))[:3]"))], ["1-2", "3", ""]),
    "counted within by code": (
        [fresh(), code("'-'.join(str(r['rank']) for r in rows[:2]) + '-of%d' % len(rows)"), *if_any(send("code.rows"))],
        ["20-30-of3", "10-of1", ""],
    ),
    "partly totalled by code": (
        [fresh(), code("sum(r['rank'] for r in rows[:2]) + 100"), *if_any(send("code.rows"))],
        ["150", "110", ""],
    ),
    "averaged by code": (
        [fresh(), code("round(sum(r['rank'] for r in rows) / max(len(rows), 1) / 9) + 5"), *if_any(send("code.rows"))],
        ["7", ""],
    ),
    "totalled by code": (
        [
            fresh(),
            code("'%d-of%d' % (rows[0]['rank'], sum(r['rank'] for r in rows)) if rows else ''"),
            *if_any(send("code.rows")),
        ],
        ["20-of60", ""],
    ),
    "last picked by code": (
        [fresh(), *if_any(code("rows[-1]['rank'] * 7")), send("code.rows")],
        ["70", "210", "140", ""],
    ),
    "best picked by code": (
        [fresh(), *if_any(code("sum(sorted(r['rank'] for r in rows)[-2:]) + 1")), send("code.rows")],
        ["51", "11", ""],
    ),
    "averaged by code, to what is also a cell": (
        [fresh(), *if_any(code("sum(r['rank'] for r in rows) // len(rows)")), send("code.rows")],
        ["20", ""],
    ),
    "median by code": (
        [fresh(), *if_any(code("sorted(r['rank'] for r in rows)[len(rows) // 2]")), send("code.rows")],
        ["20", ""],
    ),
    "share by code": (
        [fresh(), *if_any(code("100 * sum(r['team'] == 'a' for r in rows) // len(rows)")), send("code.rows")],
        ["66", ""],
    ),
    "distinct values by code": (
        [fresh(), *if_any(code("'-'.join(sorted({r['team'] for r in rows}))")), send("code.rows")],
        ["a-b", ""],
    ),
    "initials by code": (
        [fresh(), code("[r['team'].upper() for r in rows]"), each("code.rows", send("each.item"))],
        ["A B A", ""],
    ),
    "looked up by code": (
        [fresh(), *if_any(code("{'a': 'x', 'b': 'y'}[rows[-1]['team']]")), send("code.rows")],
        ["x", "y", "x", ""],
    ),
    "totalled beside a random id": ([fresh(), *if_any(code("") | WITH_UUID), send("code.rows.n")], ["60", ""]),
    "first match": ([fresh(), *if_any(LISTED), find(r"\d+"), send("find.first")], ONE_A_RUN),
    "first match in a template": ([fresh(), *if_any(LISTED), send("list.text | regex_find('[0-9]')")], ONE_A_RUN),
    "only match": ([fresh(), *if_any(LISTED), find(r"^\d+"), send("find.first")], ONE_A_RUN),
    "match of everything": ([fresh(), *if_any(LISTED), find(".+"), send("find.first")], ["1-2-3", ""]),
    "replaced away": ([fresh(), *if_any(LISTED), send("list.text | regex_replace('-.*')")], ONE_A_RUN),
    "namespace": ([fresh(), *if_any(post("send", f"{URL}/{LAST_IN_A_NAMESPACE}"))], ["3", "2", "1", ""]),
    "imported template": ([fresh(), *if_any(JINJA), send("list.text")], ONE_A_RUN),
    "count alone": ([fresh(), *if_any(send("fresh.count"))], ["3", ""]),
    "count beside": (
        [fresh(), each("fresh.rows[:2]"), send("fresh.rows | length", id="sum", to="n")],
        ["1 2 n3", "3 n1"],
    ),
    "through a skill": ([fresh(), call("use", "first", inputs={"rows": "{{ fresh.rows }}", "url": URL})], ONE_A_RUN),
    "from a skill": (
        [call("fresh", "new", inputs={"rows": "{{ inputs.rows }}"}), each("fresh.outputs.rows[:1]")],
        ONE_A_RUN,
    ),
    "on each page": (
        [
            for_each(
                "fresh", "{{ [inputs.rows[:2], inputs.rows[1:]] }}", table("t", "{{ fresh.item }}", NEW), each("t.rows")
            )
        ],
        ["1 2 3", ""],
    ),
}


@pytest.mark.parametrize("use", USES)
def test_each_row_is_sent_once_however_it_is_used(app, feed, use):
    save_skill(app.db, "first", flow(each("inputs.rows[:1]"), output(ok=True), inputs=["rows", "url"]))
    save_skill(app.db, "new", flow(fresh(), output(rows="{{ fresh.rows }}"), inputs=["rows"]))
    steps, expected = USES[use]
    feed.use(*steps, variables={"kept": []})
    ways = cycle([feed.run_by_steps, feed.run])
    assert [(next(ways)(), feed.last.status) for _ in expected] == [(sent, "succeeded") for sent in expected]


TWO_WRITES = send(), send("send.json.at", id="tell", to="told")
SUMMARY = post("sum", URL + "/sum{{ each.results | join('-') }}")
LOOK_UP = get("look", URL + "/r{{ each.item.id }}", on_error="branch")
ALERT = {"after": ["look.failed"], "body": "{{ look.error }}"}
FAILURES = {
    "skipped": ([fresh(), each(on_item_error="skip")], "2", ["1 2 3", "2", "2", ""]),
    "null": ([fresh(), each(on_item_error="keep_null")], "2", ["1 2 3", "2", "2", ""]),
    "stopped": ([fresh(), each()], "2", ["1 2", "2", "2 3", ""]),
    "default": ([fresh(), each("fresh.rows", send(on_error={"default": {}}))], "2", ["1 2 3", "2", "2", ""]),
    "branch": (
        [fresh(), each("fresh.rows", send(on_error="branch"), send(id="warn", to="w", after=["send.failed"]))],
        "2",
        ["1 2 w2 3", "2", "2", ""],
    ),
    "any status accepted": ([fresh(), each("fresh.rows", send(accept="any"))], "2", ["1 2 3", "2", "2", ""]),
    "its status accepted": ([fresh(), each("fresh.rows", send(accept=[400]))], "2", ["1 2 3", "", "", ""]),
    "alert for a row": (
        [fresh(), each("fresh.rows", LOOK_UP, send(), send(id="warn", to="w", **ALERT))],
        "r2",
        ["1 w2 3", "", "2", ""],
    ),
    "alert that only names its row": (
        [fresh(), each("fresh.rows", LOOK_UP, send(), send(id="warn", to="w", after=["look.failed"]))],
        "r2",
        ["1 w2 3", "", "2", ""],
    ),
    "alert after a test of the outcome": (
        [
            fresh(),
            each(
                "fresh.rows",
                LOOK_UP | {"on_error": {"default": {}}},
                branch("ok", "{{ look.succeeded }}", "==", True),
                send(after=["ok.yes"]),
                send(id="warn", to="w", after=["ok.else"]),
            ),
        ],
        "r2",
        ["1 w2 3", "", "2", ""],
    ),
    "alert to each of several people": (
        [
            fresh(),
            each(
                "fresh.rows",
                LOOK_UP,
                send(),
                for_each("to", ["w"], send("to.item ~ each.item.id", "warn"), after=["look.failed"]),
            ),
        ],
        "r2",
        ["1 w2 3", "", "2", ""],
    ),
    "look-up that fails after a write": (
        [fresh(), each("fresh.rows", send(), LOOK_UP, send(id="tell", to="t"))],
        "r2",
        ["1 t1 2 3 t3", "", "t2", ""],
    ),
    "alert for a digest": (
        [fresh(), *if_any(LOOK_UP | {"url": URL + "/r{{ fresh.rows[-1].id }}"}), digest(), send("'w'", "w", **ALERT)],
        "r3",
        ["w", "w", "1-2-3", ""],
    ),
    "default for a digest": (
        [
            fresh(),
            *if_any(get("look", URL + "/r{{ fresh.rows | join('', attribute='id') }}", on_error={"default": {}})),
            send("look.status or 'none'"),
        ],
        "r123",
        ["none", "none", "200", ""],
    ),
    "unrelated step": ([fresh(), each(), send("'x'", id="ping", on_error="branch")], "x", ["1 2 3 x", "x", "x", "x"]),
    "unrelated end": ([fresh(), *if_any(digest()), send("'x'", id="ping")], "x", ["1-2-3 x", "", "", ""]),
    "unrelated in the body": (
        [fresh(FIRST), each("fresh.rows", send("'x'", id="ping", on_error={"default": {}}), send())],
        "x",
        ["x 1", "x 2", "x 3", ""],
    ),
    "second write": (
        [fresh(), each("fresh.rows", *TWO_WRITES, on_item_error="skip")],
        "told2",
        ["1 told1 2 told2 3 told3", "told2", "told2", ""],
    ),
    "read between writes": (
        [
            fresh(),
            each("fresh.rows[:1]", send(), get("get", URL + "/r"), send(id="tell", to="t"), on_item_error="skip"),
        ],
        "r",
        ["1", "2", "3 t3 t1 t2", ""],
    ),
    "summary": ([fresh(), each(collect="{{ each.item.id }}"), SUMMARY], "2", ["1 2", "2 sum1", "2 3 sum2-3", "sum"]),
    "digest": ([fresh(), *if_any(digest(on_error="branch"))], "1-2-3", ["1-2-3", "1-2-3", "1-2-3", ""]),
    "second digest": (
        [fresh(), *if_any(digest()), digest(id="tell", to="t")],
        "t1-2-3",
        ["1-2-3 t1-2-3", "t1-2-3", "t1-2-3", ""],
    ),
    "count": ([fresh(), *if_any(send("fresh.count", on_error="branch"))], "3", ["3", "3", "3", ""]),
    "one of an item's rows": (
        [fresh(JOINED), each("fresh.rows", send("each.item.id ~ each.item.match.lead"), on_item_error="skip")],
        "1y",
        ["1x 1y 2z 3x 3y", "1y", "1y", ""],
    ),
    "one of a group": (
        [fresh(BY_TEAM), each("fresh.rows", for_each("one", "{{ each.item.rows }}", send("one.item.id")))],
        "3",
        ["1 3", "2 3", "3", ""],
    ),
    "one recipient": (
        [fresh(FIRST), each("fresh.rows", for_each("to", ["x", "y"], send("each.item.id ~ to.item")))],
        "1y",
        ["1x 1y", "2x 2y 1y", "3x 3y 1y", ""],
    ),
    "rows that code made": (
        [fresh(), code("['n%d' % r['id'] for r in rows]"), each("code.rows", send("each.item"), on_item_error="skip")],
        "n2",
        ["n1 n2 n3", "n2", "n2", ""],
    ),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_only_what_was_refused_is_sent_again(feed, failure):
    """The service refuses it in two runs, and then takes it."""
    steps, refused, expected = FAILURES[failure]
    feed.use(*steps)
    feed.refuse(refused)
    sent = [feed.run_by_steps(), feed.run()]
    feed.refuse()
    assert [*sent, feed.run_by_steps(), feed.run()] == expected


def ids(*numbers):
    return [{"id": number} for number in numbers]


@pytest.mark.parametrize("on_error", ["stop", "branch"])
def test_a_digest_is_not_sent_again_when_a_later_write_fails_and_more_rows_come(feed, on_error):
    worded = code("'-'.join(str(r['id']) for r in rows)")
    tell = send("send.json.at", id="tell", to="t", on_error=on_error)
    feed.use(send("'login'", id="login"), fresh(), worded, *if_any(send("code.rows")), tell)
    feed.refuse("t1-2", "t3")
    assert [feed.run(ids(1, 2)), feed.run_by_steps(ids(1, 2, 3))] == ["login 1-2 t1-2", "login 3 t3 t1-2"]
    feed.refuse("t1-2")
    assert feed.run_by_steps(ids(1, 2, 3, 4)) == "login 4 t4 t1-2 t3"
    feed.refuse()
    assert [feed.run(ids(2, 1, 3, 4, 5)), feed.run(ids(1, 2, 3, 4, 5))] == ["login 5 t5 t1-2", "login"]


def both(rows="fresh.rows"):
    some = branch("some", f"{{{{ {rows} | length }}}}", ">", 0)
    return some, digest(rows, after=["some.yes"]), digest(rows, id="tell", to="t", after=["send"])


PAGES = "{{ inputs.rows | batch(1) }}"
DIGESTS = {
    "from a skill": [call("fresh", "new", inputs={"rows": "{{ inputs.rows }}"}), *both("fresh.outputs.rows")],
    "in a skill": [fresh(), call("use", "both", inputs={"rows": "{{ fresh.rows }}", "url": URL})],
    "of pages": [
        for_each("fresh", PAGES, table("t", "{{ fresh.item }}", NEW), collect="{{ t.rows }}", flatten=True),
        *both("fresh.results"),
    ],
    "of two sources": [
        table("fresh", "{{ inputs.rows[:1] }}", NEW),
        table("more", "{{ inputs.rows[1:] }}", NEW),
        *both("(fresh.rows + more.rows)"),
    ],
    "from a variable": [
        fresh(),
        step("variables", "v", set={"kept": "{{ vars.kept + fresh.rows }}"}),
        *both("vars.kept"),
    ],
}


@pytest.mark.parametrize("steps", DIGESTS)
def test_half_done_rows_are_finished_apart_wherever_they_come_from(app, feed, steps):
    save_skill(app.db, "new", flow(fresh(), output(rows="{{ fresh.rows }}"), inputs=["rows"]))
    save_skill(
        app.db,
        "both",
        flow(*both("inputs.rows"), output(after=["some.yes", "some.else"], ok=True), inputs=["rows", "url"]),
    )
    feed.use(*DIGESTS[steps], variables={"kept": []})
    feed.refuse("t1-2")
    assert feed.run(ids(1, 2)) == "1-2 t1-2"
    feed.refuse()
    assert [feed.run(ids(1, 2, 3)), feed.last.status, feed.run(ids(1, 2, 3))] == ["3 t3 t1-2", "succeeded", ""]


def test_a_group_that_has_grown_is_not_sent_its_old_rows_again(feed):
    writes = digest("each.item.rows"), digest("each.item.rows", id="tell", to="t")
    feed.use(fresh(BY_TEAM), each("fresh.rows", *writes))
    feed.refuse("t1")
    assert feed.run(ROWS[:1]) == "1 t1"
    feed.refuse()
    assert [feed.run(), feed.run()] == ["2 t2 3 t3 t1", ""]


def test_finishing_earlier_rows_can_wait_for_a_person_and_be_held(app, feed):
    ask = approval("ask", "{{ fresh.rows }}")
    feed.use(fresh(), *if_any(digest()), ask, digest("ask.value", id="tell", to="t", after=["ask.approved"]))
    feed.run(ids(1))
    app.engine.controls.cancel(feed.last.run_id)
    feed.replies = {"t1": HANG_UP}
    assert feed.run(ids(1, 2)) == "2"
    for _ in range(2):
        held = decide(app.engine, feed.last, "approved")
    assert (feed.sent(), held.status, held.fault.step) == ("t2 t1", "needs_reconciliation", "tell")
    assert (resolve(app.engine, held, "done").status, feed.run(ids(1, 2))) == ("succeeded", "")


ASK = step("llm", "ask", prompt="{{ fresh.rows }}", json_schema={"type": "object"})


def answers(app, *lists):
    connect(app, *(json.dumps({"all": each}) for each in lists))


def test_rows_are_recognised_in_a_models_answer_and_those_that_it_left_out_are_done(app, feed):
    feed.use(fresh(), *if_any(ASK), each("ask.json.all[:1]"))
    answers(app, [{"id": 3, "score": 2}, {"id": 1, "score": 3}], [{"id": 1, "score": 3}])
    assert [feed.run_by_steps(), feed.run(), feed.run(), feed.last.status] == ["3", "1", "", "succeeded"]


@pytest.mark.parametrize(
    "steps",
    [
        [each("ask.json.all[:1]", send("each.item"))],
        [send("ask.json.all | first")],
        [code("rows[0].upper()") | {"inputs": {"rows": "{{ ask.json.all }}"}}, send("code.rows")],
        [send("ask.json.all | join | truncate(5)")],
        [
            table("t", "{{ ask.json.all }}", FIRST),
            step("format", "f", data="{{ t.rows }}", format="json"),
            send("f.text"),
        ],
        [post("send", URL + "/{% for line in ask.json.all if line != 'beta' %}{{ line }}{% endfor %}")],
    ],
)
def test_part_of_an_answer_in_which_no_row_can_be_told_is_not_sent(app, feed, steps):
    feed.use(fresh(), ASK, *steps)
    answers(app, ["alpha", "beta"])
    assert (feed.run_by_steps(), feed.last.status) == ("", "failed")
    assert "made from 3 new rows at once" in feed.last.fault.message
    feed.use(fresh(), each())
    assert feed.run() == "1 2 3"


RANDOM = {
    "code": "import random\ndef main(rows):\n    return {'rows': random.choice(rows)['rank'] + random.random() + 99}"
}


@pytest.mark.parametrize(
    "steps",
    [
        [LISTED | {"text": "{% for row in fresh.rows %}n{{ row.id }} {% endfor %}"}, find("n"), send("find.first")],
        [code("") | RANDOM, send("code.rows")],
    ],
)
def test_a_pick_whose_row_cannot_be_told_is_not_sent(feed, steps):
    feed.use(fresh(), *steps)
    assert (feed.run(), feed.last.status) == ("", "failed")
    assert "made from 3 new rows at once" in feed.last.fault.message


def test_a_row_that_code_left_out_of_a_digest_is_sent_once_it_qualifies(feed):
    feed.use(fresh(), code("'-'.join(r['who'] for r in rows if r['state'] != 'draft')"), send("code.rows"))
    rows = [{"id": 1, "who": "alice", "state": "draft"}, {"id": 2, "who": "bruno", "state": "open"}]
    assert [feed.run(rows), feed.run([row | {"state": "open"} for row in rows])] == ["bruno", "alice"]


def test_code_that_picks_among_many_rows_leaves_the_others_new(feed):
    feed.use(fresh(), code("sum(sorted(r['id'] for r in rows)[-3:]) * 10"), send("code.rows"))
    rows = ids(*range(1, 200, 2), *range(2, 201, 2))
    assert [feed.run(rows), feed.run(rows)] == ["5970", "5880"]


@pytest.mark.parametrize(
    ("body", "first", "second"),
    [
        ("sum(r['n'] for r in rows if r['paid'])", "20000", "40000"),
        ("sum(r['n'] for r in rows if r['flag'])", "20000", "40000"),
        ("sum(r['n'] for r in rows if r['state'] != 'draft')", "20000", "40000"),
        ("len([r for r in rows if r['paid']])", "20", "40"),
    ],
)
def test_rows_that_code_filters_out_of_a_total_or_count_are_sent_once_they_qualify(feed, body, first, second):
    def row(at, paid):
        return {"id": at, "n": 1_000, "paid": paid, "flag": int(paid), "state": "open" if paid else "draft"}

    feed.use(fresh(), *if_any(code(body)), send("code.rows"))
    paid = [row(at, True) for at in range(100, 160)]
    assert feed.run([row(at, at % 3 == 0) for at in range(100, 160)]) == first
    assert [feed.run(paid), feed.run(paid)] == [second, ""]


def test_rows_that_add_nothing_to_a_total_are_done_with_it(feed):
    feed.use(fresh(), *if_any(code("sum(r['n'] for r in rows)")), send("code.rows"))
    rows = [{"id": at, "n": at % 2 * 1_000} for at in range(1, 61)]
    assert [feed.run(rows), feed.run(rows)] == ["30000", ""]


@pytest.mark.parametrize("kept", ["rows[:69]", "sorted(rows, key=lambda r: r['n'])[:69]"])
def test_the_one_row_that_code_cuts_from_a_large_total_stays_new(feed, kept):
    feed.use(fresh(), *if_any(code(f"sum(r['n'] for r in {kept}) + 1")), send("code.rows"))
    rows = [{"id": at, "n": 5_000 if at == 36 else 1_000} for at in range(70)]
    assert int(feed.run(rows)) + int(feed.run(rows)) == 74_002
    assert feed.run(rows) == ""


@pytest.mark.parametrize("amounts", [[700] * 7, [900, 800, 700, 700, 700, 700, 100]])
def test_code_that_takes_the_best_of_tied_rows_counts_each_once(feed, amounts):
    feed.use(fresh(), *if_any(code("sum(sorted(r['n'] for r in rows)[-3:]) + 1")), send("code.rows"))
    rows = [{"id": at, "n": n} for at, n in enumerate(amounts)]
    assert sum(int(feed.run(rows)) - 1 for _ in range(3)) == sum(amounts)
    assert feed.run(rows) == ""


def test_a_total_of_more_rows_than_can_be_tried_is_not_sent(feed, monkeypatch):
    monkeypatch.setattr("builder.engine.new_items.probing.MOST_ROWS", 2)
    feed.use(fresh(), code("sum(r['rank'] for r in rows) + 100"), send("code.rows"))
    assert (feed.run(), feed.last.status) == ("", "failed")
    assert "total them in a table step" in feed.last.fault.message


def test_code_may_encode_a_text_of_many_rows_but_not_pick_from_it_unseen(feed):
    text = {"inputs": {"rows": "{{ list.text }}"}}
    feed.use(fresh(), LISTED, code("int(rows[0]) * 77") | text, send("code.rows"))
    assert (feed.run(), feed.last.status) == ("", "failed")
    feed.use(fresh(), *if_any(LISTED), code("rows.encode().hex()") | text, send("code.rows"))
    assert [feed.run(), feed.run()] == [b"1-2-3".hex(), ""]


def test_the_only_match_in_a_models_answer_stands_for_all_its_rows(app, feed):
    feed.use(fresh(), *if_any(ASK), send("ask.text | regex_find('alpha')"))
    answers(app, ["alpha", "beta"])
    assert [feed.run(), feed.run(), feed.last.status] == ["alpha", "", "succeeded"]


def test_unnamed_files_have_a_memory_each_and_keep_what_they_once_shared(app, tmp_path):
    def new(file, *numbers):
        given = json.dumps({"rows": ids(*numbers)})
        return sayflow("run", write_flow(tmp_path / file, without_defaults(DIGEST)), "--inputs", given, "--json").json[
            "outputs"
        ]["rows"]

    assert passed(app, [1], workflow_id=None) == [1]
    assert [new("a.json", 1, 2), new("b.json", 1, 2, 3), new("a.json", 1, 2, 3)] == [ids(2), ids(2, 3), ids(3)]


def test_a_models_digest_may_be_worded_further_by_code(app, feed):
    worded = code("'-'.join(rows['all']).upper()") | {"inputs": {"rows": "{{ ask.json }}"}}
    feed.use(fresh(), *if_any(ASK), worded, send("code.rows | truncate(99)"))
    answers(app, ["alpha", "beta"])
    assert [feed.run(), feed.run(), feed.last.status] == ["ALPHA-BETA", "", "succeeded"]


def test_such_an_answer_is_sent_whole_beside_a_part_of_it(app, feed):
    feed.use(fresh(), *if_any(ASK), send("ask.json.all[0]", body="{{ ask.json.all[:5] }}"))
    answers(app, ["alpha", "beta"])
    assert [feed.run(), feed.run(), feed.last.status] == ["alpha", "", "succeeded"]


def test_a_model_is_not_asked_to_word_again_what_is_half_sent(app, feed):
    feed.use(fresh(), *if_any(ASK), each("ask.json.all", send("each.item")))
    answers(app, ["alpha", "beta"], ["gamma"], ["Alpha", "Beta"])
    feed.refuse("beta")
    assert feed.run() == "alpha beta"
    feed.refuse()
    assert [feed.run(ids(2, 3, 4)), feed.run(ids(2, 3, 4))] == ["gamma beta", ""]


def test_a_part_that_a_branch_passed_over_is_sent_once_it_holds(feed):
    due = branch("due", "{{ each.item | length }}", "<=", "{{ inputs.rows | length }}")
    feed.use(
        fresh(),
        code("['a', 'bbb'] if len(rows) == 2 else []"),
        each("code.rows", due, send("each.item", after=["due.yes"])),
    )
    assert [feed.run(ids(1, 2)), feed.run(ids(1, 2)), feed.run(ids(1, 2, 2)), feed.run(ids(1, 2, 2))] == [
        "a",
        "",
        "bbb",
        "",
    ]


def test_a_rows_own_text_may_be_shortened_when_it_stands_for_its_duplicates(feed):
    feed.use(fresh({"op": "dedupe", "by": ["{{ row.team }}"]}), each("fresh.rows", send("(each.item.team ~ 'x')[:1]")))
    assert [feed.run(), feed.run(), feed.last.status] == ["a b", "", "succeeded"]


def test_a_later_version_may_read_more_of_a_write_that_was_made(feed):
    feed.use(fresh(FIRST), each("fresh.rows", *TWO_WRITES))
    feed.refuse("told1")
    assert feed.run() == "1 told1"
    read = step("parse", "read", text="{{ send.file }}", format="json")
    feed.use(fresh(FIRST), each("fresh.rows", send(), read, send("read.data.at", id="tell", to="t")))
    assert feed.run(ROWS[:1]) == "t1"


HIGH = {"left": "{{ row.rank }}", "op": ">", "right": 15}


@pytest.mark.parametrize(
    "steps",
    [
        [fresh({"op": "filter", "where": HIGH}), each()],
        [fresh(), table("high", "{{ fresh.rows }}", {"op": "filter", "where": HIGH}), each("high.rows")],
        [fresh(), each("fresh.rows | selectattr('rank', '>', 15)")],
        [fresh(), each("fresh.rows", branch("high", "{{ each.item.rank }}", ">", 15), send(after=["high.yes"]))],
    ],
)
def test_a_row_that_a_condition_passed_over_is_sent_once_it_holds(feed, steps):
    feed.use(*steps)
    risen = [row | {"rank": 99} for row in ROWS]
    assert [feed.run(), feed.run(), feed.run(risen), feed.run(risen)] == ["1 2", "", "3", ""]


def test_a_row_that_a_model_or_a_person_turned_down_is_not_put_to_them_again(app, feed):
    ask = step("llm", "ask", prompt="{{ each.item.id }}")
    feed.use(fresh(), each("fresh.rows", ask, branch("b", "{{ ask.text }}", "==", "Post"), send(after=["b.yes"])))
    connect(app, "Skip", "Post", "Skip")
    assert [feed.run(), feed.run(), feed.last.status] == ["2", "", "succeeded"]

    feed.use(fresh(), *if_any(approval("ask", "{{ fresh.rows }}")), digest("ask.value", after=["ask.approved"]))
    feed.run([{"id": 4}])
    decide(app.engine, feed.last, "rejected")
    feed.run([{"id": 4}, {"id": 5}, {"id": 6}])
    decide(app.engine, feed.last, "approved", value=[{"id": 6}])
    assert feed.sent() == "6"
    feed.run([{"id": 4}, {"id": 5}, {"id": 6}])
    assert [item.value for item in app.engine.controls.inbox()] == [[{"id": 5}]]


def test_an_agent_that_may_write_is_given_each_row_once(app, feed):
    save_skill(app.db, "tell", flow(post("send", feed.service.url + "/told"), output(ok=True)))
    agent = step("agent", "agent", prompt="{{ each.item.id }}", may_call=[{"skill": "tell", "version": 1}])
    feed.use(fresh(), each("fresh.rows", agent))
    connect(app, calls(("skill1_tell", {})), "Done.")
    assert [feed.run(ROWS[:1]), feed.run(ROWS[:1]), feed.last.status] == ["told", "", "succeeded"]


def test_rows_that_are_not_output_stay_new(app):
    workflow = flow(fresh(), output(top="{{ fresh.rows[:2] | column('id') }}", of="{{ fresh.count }}"), inputs=["rows"])
    outputs = [app.engine.execute(app.engine.start(workflow, {"rows": ROWS}).run_id).outputs for _ in range(3)]
    assert outputs == [{"top": [1, 2], "of": 3}, {"top": [3], "of": 1}, {"top": [], "of": 0}]


def test_with_neither_write_nor_output_a_row_is_done_when_its_pass_ends_well(feed):
    feed.use(fresh(), each("fresh.rows[:2]", get("get", URL + "/{{ each.item.id }}"), on_item_error="skip"))
    feed.refuse("1")
    for _ in range(3):
        feed.run()
    assert sorted(request.path for request in feed.service.requests) == ["/1", "/1", "/1", "/2", "/3"]


def test_a_key_passes_once_in_a_batch_and_blank_keys_are_not_one_key(feed):
    feed.use(fresh(), each("fresh.rows", send("each.item.n")))
    rows = [{"id": 1, "n": "a"}, {"id": "1", "n": "b"}, {"id": None, "n": "c"}, {"id": None, "n": "d"}]
    assert [feed.run(rows), feed.run([*rows, {"id": " ", "n": "e"}, {"id": None, "n": "f"}])] == ["a c d", "e f"]


def test_two_sources_are_done_each_by_its_own_writes(feed):
    other = table("other", [{"id": 8}, {"id": 9}], NEW)
    feed.use(fresh(), other, digest(), digest("other.rows", id="tell", to="t"))
    feed.refuse("t8-9")
    assert [feed.run(), feed.run([*ROWS, {"id": 4}])] == ["1-2-3 t8-9", "4 t8-9"]


def test_a_waiting_run_keeps_its_rows_until_it_is_cancelled(app, feed):
    feed.use(fresh(FIRST), each("fresh.rows", approval("ask"), send(after=["ask.approved"])))
    waiting = [(feed.run(), feed.last)[1] for _ in range(3)]
    assert (feed.run(), feed.last.status) == ("", "succeeded")
    decide(app.engine, waiting[1], "approved")
    app.engine.controls.cancel(waiting[2].run_id)
    feed.use(fresh(), each())
    assert [feed.sent(), feed.run()] == ["2", "3"]


def test_runs_that_find_the_same_rows_at_once_share_them_out(app, feed, monkeypatch):
    feed.use(fresh(FIRST), each())
    together, taken, first_looks = Barrier(3, timeout=20), ItemStore.taken, set()

    def taken_at_once(memory, source, keys):
        found = taken(memory, source, keys)
        if memory.run.run_id not in first_looks:
            first_looks.add(memory.run.run_id)
            together.wait()
        return found

    monkeypatch.setattr(ItemStore, "taken", taken_at_once)
    with App(app.settings) as second, ThreadPoolExecutor(3) as pool:
        driven = [pool.submit(each.engine.execute, feed.start().run_id) for each in (app, second, app)]
        assert [run.result().status for run in driven] == ["succeeded"] * 3
    assert sorted(feed.sent().split()) == ["1", "2", "3"]


def test_a_cancelled_run_leaves_new_only_what_it_had_not_sent(app, feed):
    feed.use(fresh(), each())
    run_id, monitor, route = feed.start().run_id, ProgressMonitor(), feed.service.routes["*"]
    feed.service.routes["POST /2"] = lambda request: (app.engine.controls.cancel(run_id), route(request))[1]
    assert (app.engine.execute(run_id, monitor).status, feed.sent(), feed.run()) == ("cancelled", "1 2", "3")


@pytest.mark.parametrize(("outcome", "then"), [("done", ""), ("failed", "2")])
def test_a_held_write_is_sent_by_no_other_run_even_after_a_cancel(app, feed, outcome, then):
    feed.use(fresh(), each())
    feed.replies = {"2": HANG_UP}
    assert (feed.run(), feed.last.status) == ("1 2", "needs_reconciliation")
    held = feed.last
    feed.refuse()
    assert feed.run() == ""
    app.engine.controls.cancel(held.run_id)
    assert feed.run() == "3"
    assert held.run_id in feed.last.notes[0].text
    assert (feed.rerun(held), feed.last.status) == ("", "needs_reconciliation")
    resolve(app.engine, held, outcome)
    assert (feed.sent(), feed.run()) == ("", then)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It forks.")
def test_a_run_that_is_killed_at_any_commit_and_then_cancelled_loses_and_doubles_nothing(app, feed):
    feed.use(fresh(), each("fresh.rows", send(), send(id="tell", to="t")))
    command = [sys.executable, "-m", "tests.support.killer"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as killer:
        for fatal in count():
            rows = [{"id": fatal}]
            run = feed.start(rows)
            print(run.run_id, fatal, file=killer.stdin, flush=True)
            if int(killer.stdout.readline()) == 0:
                break
            if app.engine.run(run.run_id).finished_at is None:
                app.engine.controls.cancel(run.run_id)
            sent = feed.run(rows).split()
            if app.engine.follow(run.run_id).fault:  # a write was cut off
                assert feed.rerun(run) == ""
                (held,) = app.engine.controls.inbox()
                resolve(app.engine, run, "done" if len(sent) > (held.step == "tell") else "retry")
                sent += feed.sent().split()
            assert (sent, feed.run(rows)) == ([f"{fatal}", f"t{fatal}"], "")
    assert fatal >= 14


def test_a_rerun_leaves_out_what_another_run_has_done(feed):
    feed.use(fresh(), each("fresh.rows", *TWO_WRITES))
    feed.refuse("2")
    assert feed.run() == "1 told1 2"
    failed = feed.last
    feed.refuse()
    assert feed.run(ROWS[:2]) == "2 told2"
    assert (feed.rerun(failed), feed.last.status, feed.run()) == ("3 told3", "succeeded", "")


@pytest.mark.parametrize(("done", "status", "then"), [(3, "succeeded", ""), (1, "failed", "2-3")])
def test_a_rerun_sends_no_digest_with_rows_that_another_run_has_sent(feed, done, status, then):
    feed.use(fresh(), *if_any(digest()))
    feed.refuse("1-2-3")
    failed = (feed.run(), feed.last)[1]
    feed.refuse()
    feed.run(ROWS[:done])
    assert (feed.rerun(failed), feed.last.status, feed.run()) == ("", status, then)


def test_a_simulated_run_and_a_test_leave_no_trace(app, feed):
    feed.use(fresh(), each(), examples=[{"inputs": {"rows": ROWS, "url": feed.service.url}}])
    assert (feed.run(simulate_writes=True), feed.last.status) == ("", "succeeded")
    assert app.engine.test(feed.workflow, key="k").verdict == "ran"
    with app.db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.seen_items)) == 0


def test_pruning_forgets_neither_an_item_nor_the_writes_made_for_one(app, feed):
    def prune():
        long_ago = now() - timedelta(days=99)
        with app.db.write() as connection:
            connection.execute(runs.update().values(started_at=long_ago, finished_at=long_ago))
        return app.pruner.prune(30).runs

    feed.use(fresh(), each("fresh.rows", *TWO_WRITES))
    feed.run(ROWS[:1])
    feed.refuse("told2")
    feed.replies["2"] = {"json": {"at": "2", "stored apart": "x" * 500_000}}
    assert (feed.run(), prune()) == ("2 told2", 1)
    feed.refuse()
    assert (feed.run(), prune(), feed.run()) == ("3 told3 told2", 2, "")


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("decision", "edit", "sent"),
    [("approved", {}, "2 3"), ("approved", {"value": ROWS[2:]}, "3"), ("rejected", {}, "")],
)
def test_after_a_restore_a_person_says_which_rows_were_sent_since_the_backup(app, feed, tmp_path, decision, edit, sent):
    feed.use(fresh(), each())
    assert feed.run(ROWS[:1]) == "1"
    back_up(app.settings, tmp_path / "all.backup")
    restore(settings := Settings(data=tmp_path / "new", allow_hosts=app.settings.allow_hosts), tmp_path / "all.backup")
    with App(settings) as restored:
        feed.engine = restored.engine
        assert (feed.run(ROWS[:1]), feed.last.status) == ("", "succeeded")
        assert (feed.run(), feed.last.status) == ("", "waiting")
        assert [item.value for item in feed.engine.controls.inbox()] == [ROWS[1:]]
        assert (decide(feed.engine, feed.last, decision, **edit).status, feed.sent()) == ("succeeded", sent)
        assert feed.run([*ROWS, {"id": 4}]) == "4"


@pytest.mark.parametrize("kept", ["", "seen = []\n"], ids=["plain", "keeping rows between calls"])
def test_a_zero_that_code_finds_under_a_threshold_stays_new(feed, kept):
    counted = "seen.extend(rows) or [r for r in seen" if kept else "[r for r in rows"
    count_big = code(f"len({counted} if r['rank'] > 100])")
    feed.use(fresh(), count_big | {"code": kept + count_big["code"]}, send("code.rows"))
    assert feed.run([{"id": at, "rank": (500, 0, 50)[at % 3]} for at in range(9)]) == "3"
    assert feed.run([{"id": at, "rank": 500} for at in range(9)]) == "6"


def test_a_row_whose_id_stands_in_another_rows_date_stays_new(feed):
    feed.use(fresh(), code("rows[:2]"), *if_any(digest("code.rows")))
    rows = [{"id": 2024 + at, "on": f"2026-01-0{at + 1}"} for at in range(3)]
    assert [feed.run(rows) for _ in range(3)] == ["2024-2025", "2026", ""]
