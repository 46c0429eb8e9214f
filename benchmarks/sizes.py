"""What large values cost to store and to send, each beside its own size, at the usual size and ten times it.

Run with `.venv/bin/python -m benchmarks.sizes [tables] [storing] [listing] [example] [appending]`. What is stored is
the growth of the SQLite file. Each result is checked.
"""

import csv
import random
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from io import StringIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from flask.testing import FlaskClient

from builder.app import App
from builder.server.factory import create_app
from builder.settings import Settings
from builder.store.values import Values
from contract.files import file_value
from contract.runs import Run
from contract.workflow.definition import Workflow

MB = 1_000_000
READ = {"id": "read", "kind": "parse", "text": "{{ inputs.file }}"}
PAID = {"op": "filter", "where": {"left": "{{ row.status }}", "op": "!=", "right": "refunded"}}
SORTED = {"op": "sort", "by": [{"value": "{{ row.amount }}"}]}
DOUBLED = {"op": "columns", "set": {"twice": "{{ row.amount * 2 }}"}}
SUMS = {"op": "group", "by": {"region": "{{ row.region }}"}, "aggregates": {"n": {"fn": "count"}}}


def orders(size: int, seed: int = 0) -> str:
    chance = random.Random(seed)
    lines = (
        f"{number},2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02},C{chance.randrange(5000)},"
        f"R{chance.randrange(20)},{chance.choice(('paid', 'open', 'refunded'))},{chance.uniform(1, 900):.2f}"
        for number in range(size)
    )
    return "\n".join(("id,date,customer,region,status,amount", *lines))


def survey(size: int) -> str:
    chance = random.Random(0)
    head = ",".join(f"How satisfied were you with part {number} of the service" for number in range(60))
    return "\n".join((head, *(",".join(chance.choices("12345", k=60)) for _ in range(size))))


@contextmanager
def fresh() -> Iterator[tuple[App, Callable[[], int]]]:
    """An empty Sayflow, and what it has stored since."""
    with TemporaryDirectory() as folder, App(Settings(data=Path(folder))) as app:

        def size() -> int:
            with closing(sqlite3.connect(app.db.path)) as db:
                return int(
                    db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
                )

        empty = size()
        yield app, lambda: size() - empty


def client(app: App) -> FlaskClient:
    web = create_app(app)
    http = web.test_client()
    http.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {web.auth.token}"
    return http


def flow(*steps: dict[str, Any], **fields: Any) -> Workflow:
    chained = [step | {"after": [steps[at - 1]["id"]] if at else []} for at, step in enumerate(steps)]
    return Workflow.model_validate({"steps": chained, **fields})


def output(value: str) -> dict[str, Any]:
    return {"id": "result", "kind": "output", "values": {"value": f"{{{{ {value} }}}}"}}


def ran(app: App, workflow: Workflow, **inputs: Any) -> Run:
    run = app.engine.execute(app.engine.start(workflow, inputs).run_id)
    need(run.status == "succeeded", run.fault)
    return run


def need(is_right: bool, detail: object = "") -> None:
    if not is_right:
        raise SystemExit(f"The result is wrong. {detail}")


def table_run(name: str, text: str, rows: int, *operations: dict[str, Any]) -> None:
    sources = ["read.data", *(f"t{at}.rows" for at in range(len(operations)))]
    steps = [
        {"id": f"t{at}", "kind": "table", "rows": f"{{{{ {sources[at]} }}}}", "operations": [operation]}
        for at, operation in enumerate(operations)
    ]
    with fresh() as (app, stored):
        workflow = flow(READ, *steps, output(sources[-1]), inputs={"file": {"type": "file"}})
        given: Any = ran(app, workflow, file=file_value("rows.csv", text.encode())).outputs["value"]
        need(len(given) == rows)
        print(f"{name:40} {len(text) / MB:5.1f} MB in, {stored() / MB:6.1f} MB stored: {stored() / len(text):.2f}x")


def tables() -> None:
    for size in (100_000, 1_000_000):
        text = orders(size)
        table_run(f"{size:,} rows, grouped", text, 20, SUMS)
        table_run(
            f"{size:,} rows, through four steps", text, size - text.count("refunded"), PAID, SORTED, DOUBLED, PAID
        )
    for size in (5_000, 50_000):
        table_run(f"a survey of {size:,} rows", survey(size), size)


def storing() -> None:
    """What a table run does beside its steps' work: it checks, stores and reads the file, and stores the rows."""
    for size in (100_000, 1_000_000):
        text = orders(size)
        file = file_value("rows.csv", text.encode())
        rows: Any = [
            row | {"id": int(row["id"]), "amount": float(row["amount"])} for row in csv.DictReader(StringIO(text))
        ]
        workflow = flow(output("1"), inputs={"file": {"type": "file"}})
        with fresh() as (app, _):
            ran(app, workflow, file="a,b")  # loads what a first run loads
            start, values = process_time(), Values()
            ran(app, workflow, file=file)
            values.pack({"data": rows})
            with app.db.write() as connection:
                values.save(connection, "rows")
            middle, totals = process_time(), defaultdict[str, float](float)
            for row in islice(csv.reader(StringIO(text)), 1, None):
                if row[4] != "refunded":
                    totals[row[3]] += float(row[5])
            own, plain = middle - start, process_time() - middle
        print(f"storing {size:,} rows and their file: {own:.2f} s of CPU, {own / plain:.2f}x a csv.reader loop")


def listing() -> None:
    workflow = flow(output("inputs.text"), inputs={"text": {}})
    for megabytes in (4, 40):
        text = orders(megabytes * 24_000)
        with fresh() as (app, _):
            for number in range(50):
                ran(app, workflow, text=f"{number}{text}")
            reply = client(app).get("/api/runs")
            need(len(reply.get_json()["runs"]) == 50)
            print(
                f"50 runs that take and give {len(text) / MB:.1f} MB each: listed in {len(reply.data) / 1000:,.0f} kB"
            )


def example() -> None:
    for megabytes in (5, 50):
        text = orders(megabytes * 24_000)
        counts = [{"region": f"R{number}", "count": text.count(f",R{number},")} for number in range(20)]
        counts.sort(key=lambda row: text.index(f",{row['region']},"))
        examples = [{"inputs": {"orders": text}, "expect": {"counts": counts}}]
        with fresh() as (app, stored):
            http = client(app)
            session = http.post("/api/sessions").get_json()
            path = f"/api/sessions/{session['id']}"
            action = {"kind": "send_goal", "goal": "Count the orders per region", "examples": examples}
            for _ in range(2):
                sent = {"id": str(session["version"]), "version": session["version"], "action": action}
                session = http.post(f"{path}/actions?wait=1", json=sent).get_json()["session"]
                action = {"kind": "approve_plan", **session["offers"][0]["arguments"]}
            frames = http.get(f"{path}/frames").data
            need(session["state"] == "review" and b'"verdict":"passed"' in frames, session["state"])
            print(
                f"a goal with an example of {len(text) / MB:.1f} MB: {stored() / MB:.1f} MB stored, "
                f"{len(frames) / MB:.2f} MB of frames"
            )


def appending() -> None:
    item = "{'id': each.item, 'note': 'row ' ~ each.item}"

    def measure(size: int, value: str) -> tuple[float, int, Any]:
        body = [{"id": "add", "kind": "variables", "set": {"rows": f"{{{{ {value} }}}}"}}]
        each = {"id": "each", "kind": "for_each", "items": f"{{{{ range({size}) }}}}", "steps": body}
        with fresh() as (app, stored):
            start = process_time()
            run = ran(app, flow(each, output("vars.rows"), variables={"rows": []}))
            return process_time() - start, stored(), run.outputs["value"]

    measure(500, f"vars.rows + [{item}]")  # loads what a first run loads
    for size in (3_000, 30_000):
        seconds, stored, rows = measure(size, f"vars.rows + [{item}]")
        need([row["id"] for row in rows] == list(range(size)))
        setting = measure(size, f"[{item}]")[0]
        print(
            f"{size:6,} appends: {stored / MB:.1f} MB stored ({stored / size:,.0f} bytes each), {seconds:.2f} s of CPU "
            f"({seconds / setting:.1f}x as many that only set it)"
        )


def main() -> None:
    for part in (tables, storing, listing, example, appending):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()


if __name__ == "__main__":
    main()
