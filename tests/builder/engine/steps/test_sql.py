import os
import sqlite3
import sys
from contextlib import closing
from decimal import Decimal

import pytest

from builder.engine.connectors.database import _json
from contract.errors import BadInput
from contract.workflow.validate import validate
from tests.support.flows import flow, output, step
from tests.support.systems import connect, rows_in, shop
from tests.support.thinking import ran, report_on

INSERT = "insert into orders (who) values (:who)"


@pytest.fixture
def file(tmp_path):
    shop(tmp_path / "shop #1.db")
    return tmp_path / "shop #1.db"


@pytest.fixture
def opened(app, file):
    return lambda **settings: connect(app, "shop", kind="sql", url=f"sqlite:///{file}", **settings)


def asking(statement, examples=(), **fields):
    ask = step("sql", "ask", connection="shop", statement=statement, parameters={"who": "{{ inputs.who }}"}, **fields)
    inputs = {"who": {"type": "any", "required": False, "default": "Ann"}}
    return flow(ask, output(rows="{{ ask.rows }}", count="{{ ask.count }}"), inputs=inputs, examples=list(examples))


def test_its_test_finds_the_tables_and_values_are_bound(app, opened):
    assert "- orders(id, who, amount)" in opened().description
    by_name = asking("select id, amount from orders where who = :who")
    assert ran(app, by_name, who="O'Neil").outputs == {"rows": [{"id": 2, "amount": 30}], "count": 1}
    assert ran(app, by_name, who="x' or '1'='1").outputs["count"] == 0
    assert ran(app, asking("select id from orders where who in :who"), who=["Ann", "Bo"]).outputs["count"] == 2
    assert "no template" in validate(asking("select * from orders where who = '{{ inputs.who }}'"))[0].message


@pytest.mark.parametrize(
    "statement",
    [
        "delete from orders",
        "with gone as (select 1) delete from orders",
        "select 1; delete from orders",
        "drop table orders",
        "pragma user_version = 7",
        "vacuum into :who",
        "attach :who as other",
    ],
)
def test_a_read_changes_nothing_even_where_changes_are_allowed(app, opened, file, statement):
    opened(allow_changes=True)
    before, other = file.read_bytes(), file.with_name("other.db")
    assert ran(app, asking(statement), who=str(other)).status == "failed"
    assert (file.read_bytes(), other.exists()) == (before, False)


def test_a_change_needs_leave_and_is_simulated_in_a_test(app, opened, file):
    call = {"method": "SQL", "path": "shop", "json": {"statement": INSERT, "parameters": {"who": "Ann"}}}
    adding = asking(INSERT, [{"calls": [call], "replies": {"ask": {"count": 1}}}], changes=True)
    assert "No database is connected as shop" in app.inventory.needs(adding)[0].reason
    opened()
    assert "read-only" in app.inventory.needs(adding)[0].reason
    assert "read-only" in ran(app, adding).fault.message
    opened(allow_changes=True)
    assert (app.inventory.needs(adding), report_on(app, adding).verdict, len(rows_in(file))) == ([], "passed", 3)
    assert report_on(app, asking(INSERT, [{"expect": {"count": 1}}], changes=True)).verdict == "unknown"
    assert (ran(app, adding).outputs["count"], len(rows_in(file))) == (1, 4)


def test_too_many_rows_fail_and_undo_the_change(app, opened, file):
    opened(allow_changes=True)
    assert ran(app, asking("select * from orders", max_rows=3)).outputs["count"] == 3
    assert ran(app, asking("delete from orders returning id", max_rows=2, changes=True)).fault.code == "limit"
    assert len(rows_in(file)) == 3


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("select id, id from orders", "Two columns are named id"),
        ("select :whom", "Did you mean 'who'?"),
        ("select nothing_here from orders", "no such column"),
        ("with recursive n(i) as (select 1 union all select i from n) select count(*) from n", "did not end within"),
    ],
)
def test_a_fault_names_its_cause(app, opened, statement, words):
    opened()
    assert words in ran(app, asking(statement, timeout=0.5)).fault.message


def test_a_run_becomes_an_example_that_passes_with_no_database(app, opened):
    opened()
    statement = "select id from orders where who = :who"
    run = ran(app, asking(statement))
    example = app.engine.tester.as_example(run.run_id).model_dump() | {"expect": run.outputs}
    app.connections.remove("shop")
    report = report_on(app, asking(statement, [example]))
    assert (report.verdict, report.pinned) == ("passed", ["ask"])
    assert report_on(app, asking(statement, [{"expect": run.outputs}])).verdict == "unknown"
    assert "must be an object" in report_on(app, asking(statement, [{"replies": {"ask": 3}}])).results[0].fault.message


@pytest.mark.sqlite
def test_sayflows_own_database_is_refused_however_it_is_spelt(app, opened, file, tmp_path, monkeypatch):
    own = app.db.path
    (tmp_path / "soft.db").symlink_to(own)
    os.link(own, tmp_path / "hard.db")
    monkeypatch.chdir(own.parent)
    spellings = [own, own.name, f"{own.parent}/../{own.parent.name}/{own.name}", f"file:{own}?mode=ro&uri=true"]
    for spelt in [*spellings, tmp_path / "soft.db", tmp_path / "hard.db", f"{own}-wal"]:
        with pytest.raises(BadInput, match="own database"):
            connect(app, "own", kind="sql", url=f"sqlite+pysqlite:///{spelt}")
    opened(allow_changes=True)
    assert "not authorized" in ran(app, asking("attach :who as own", changes=True), who=str(own)).fault.message
    file.unlink()
    file.symlink_to(own)
    assert "own database" in ran(app, asking("select 1")).fault.message


def test_a_table_that_is_not_there_is_a_need(app, opened):
    opened()
    assert (
        app.inventory.needs(asking('with big as (select * from "Orders") select * from big join json_each(:who)')) == []
    )
    assert "no table order. Did you mean 'orders'?" in app.inventory.needs(asking("select * from [order]"))[0].reason


def test_a_full_text_table_is_read_and_a_stale_view_spoils_nothing_else(app, opened, file):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(
            "create virtual table notes using fts5(body); insert into notes values ('Ann called');"
            "create table old (x); create view stale as select * from old; drop table old;"
        )
    tables = opened().test.tables
    assert (tables["notes"], tables["stale"], tables["orders"]) == (["body"], [], ["id", "who", "amount"])
    assert ran(app, asking("select body from notes where notes match :who")).outputs["rows"] == [{"body": "Ann called"}]
    assert ran(app, asking("PRAGMA TABLE_INFO(orders)")).outputs["count"] == 3


def test_a_decimal_that_a_float_would_round_to_other_cents_is_text():
    assert [_json(Decimal(text)) for text in ("12.50", "98765432109876543.21")] == [12.5, "98765432109876543.21"]


@pytest.mark.parametrize("among", [":who", "(:who)", "(select value from json_each(:who))"])
def test_a_list_is_expanded_after_in_and_is_json_elsewhere(app, opened, among):
    opened()
    ask = step("sql", "ask", connection="shop", statement=f"select 1 where 2 in {among}", parameters={"who": [1, 2]})
    assert ran(app, flow(ask, output(count="{{ ask.count }}"))).outputs == {"count": 1}


def test_a_missing_driver_names_the_command_that_installs_it(app, monkeypatch):
    monkeypatch.setitem(sys.modules, "MySQLdb", None)
    assert connect(app, "shop", kind="sql", url="mysql://ann@db.test/shop").problem.endswith(" mysqlclient")
