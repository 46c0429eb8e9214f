from uuid import uuid4

import pytest
from sqlalchemy import make_url

from contract.connections import ConnectionForm
from tests.support.flows import flow, output, step
from tests.support.systems import KEY, connect
from tests.support.thinking import ran

pytestmark = pytest.mark.postgres


@pytest.fixture
def shop(app, databases):
    """Gives a way to count the orders."""
    import psycopg

    with databases.empty() as url, psycopg.connect(url, autocommit=True) as direct:
        direct.execute("create table orders (id serial, who text, amount numeric, day date, tags jsonb)")
        direct.execute("""insert into orders values (7, 'O''Neil', 30.5, '2026-01-02', '{"a": [1]}')""")
        opened = connect(app, "shop", kind="sql", url=url, allow_changes=True)
        assert "orders(id, who, amount, day, tags)" in opened.description
        yield lambda: direct.execute("select count(*) from orders").fetchone()[0]


def asked(app, statement, who="O'Neil", **fields):
    ask = step("sql", "ask", connection="shop", statement=statement, parameters={"who": who}, **fields)
    return ran(app, flow(ask, output(rows="{{ ask.rows }}", count="{{ ask.count }}")))


def test_it_reads_and_writes(app, shop):
    row = {"id": 7, "who": "O'Neil", "amount": 30.5, "day": "2026-01-02", "tags": {"a": [1]}}
    assert asked(app, "select * from orders where who = :who").outputs["rows"] == [row]
    assert (
        asked(app, "select id from orders where who in :who and who like 'O%'", ["O'Neil", "x"]).outputs["count"] == 1
    )
    assert asked(app, "insert into orders (who) values (:who)", changes=True).outputs["count"] == 1
    assert asked(app, "delete from orders returning id", changes=True, max_rows=1).fault.code == "limit"
    assert shop() == 2


def test_a_stored_decimal_keeps_every_digit_and_an_average_stays_a_number(app, shop):
    exact = "1.123456789012345678"
    asked(app, f"insert into orders (who, amount) values ('x', {exact}), ('x', 1), ('x', 2)", changes=True)
    for statement, expected in {
        "select amount from orders where who = 'x' order by id": [exact],
        "select coalesce(amount, 0) from orders where who = 'x' order by id": [exact],
        "select amount, amount / 7 from orders where who = 'x' order by id": [exact, pytest.approx(0.160493827)],
        "select sum(amount) as total, avg(amount) from orders where who = 'x'": [
            "4.123456789012345678",
            pytest.approx(1.374485596),
        ],
    }.items():
        assert list(asked(app, statement).outputs["rows"][0].values()) == expected


def test_a_read_changes_nothing_and_a_fault_names_its_cause(app, shop):
    for statement, cause in {
        "delete from orders": "read-only",
        "with gone as (delete from orders returning id) select * from gone": "shop answered",
        "commit; delete from orders": "one statement",
        "select 1 from orders where who like '%:who%'": "parameter $1",
        "select nothing_here from orders": "does not exist",
    }.items():
        assert cause in asked(app, statement).fault.message
    assert asked(app, "select pg_sleep(30)", timeout=1).fault.code == "timeout"
    assert shop() == 1


def test_sayflows_own_database_is_refused(app):
    app.connections.save("shop", ConnectionForm.model_validate({"settings": {"kind": "sql", "url": app.db.url}}))
    assert "own database" in asked(app, "select * from users").fault.message


@pytest.mark.parametrize(("password", "shown"), [("postgres", "postgres"), (KEY, "[secret connection.shop]")])
def test_a_row_keeps_a_password_that_is_a_word_and_loses_a_real_key(app, databases, password, shown):
    import psycopg

    user = f"reader_{uuid4().hex}"
    with databases.empty() as url, psycopg.connect(url, autocommit=True) as direct:
        direct.execute(f"create role {user} login password '{password}'")
        try:
            login = make_url(url).set(username=user, password=password).render_as_string(hide_password=False)
            connect(app, "shop", kind="sql", url=login)
            run = asked(app, f"select '{password[:4]}' || '{password[4:]}' as who")
        finally:
            direct.execute(f"drop role {user}")
    assert run.outputs["rows"] == [{"who": shown}]


ID = "123e4567-e89b-12d3-a456-426614174000"
FOUND_BY = [
    ("day >= :who", "2026-01-01"),
    ("day::timestamptz < :who", "2026-03-01T10:00:00Z"),
    ("day + cast(:who as interval) > day", "1 day"),
    ("day = :who::date and :who::date::text like '2026%'", "2026-01-02"),
    (f"'{ID}'::uuid = :who", ID),
    (f"'{ID}'::uuid in :who", [ID]),
    ("'paid'::state = :who", "paid"),
    ("'paid'::state = any(:who)", ["paid"]),
    ("id = :who", "7"),
    ("id = :who and who <> :who", "7"),
    ("day = :who and day + time '09:00' < :who", "2026-01-02 10:00"),
    ("who <> '--' and who <> :who and who <> '\\:x' and who <> '12:30' -- :who or :other", "a"),
    ("amount > :who", "30.25"),
    ("round(amount * :who, 2) = 3.05", 0.1),
    ("id * :who * :who = 7000000", 1000),
    ("(id = 7) = :who", True),
    ("tags @> :who", {"a": [1]}),
    ("tags -> 'a' = :who", [1]),
    ("tags -> 'a' @> :who", []),
    ("tags -> :who is not null", "a"),
    ("id in (select n from jsonb_to_recordset(:who) as given(n int))", [{"n": 7}]),
    ("id = any(:who)", [7, None]),
    ("array[id] && :who", [7]),
    ("who = any(:who)", ["O'Neil", 'a,"b"}']),
    ("who <> all(:who)", []),
    ("who in (select unnest(:who))", ["O'Neil"]),
    ("id in (select unnest(:who))", [7]),
    ("day in (:who)", ["2026-01-02", "2026-01-03"]),
    ("amount in :who", [30.5, 1]),
    ("(id, who) in :who", [[7, "O'Neil"]]),
    ("who not in :who and not who in :who", []),
    ("cardinality(:who) = 1 and who in :who", ["O'Neil"]),
    (":who is null or day >= :who", None),
    (":who is null or day >= :who", "2026-01-01"),
    (":who IS NOT NULL and id = :who", 7),
    (":who is null or id in :who", None),
    (":who is null or id = any(:who)", [7]),
    ("who like '%' || :who || '%' and concat(:who, 1) = 'Neil1'", "Neil"),
    ("to_jsonb(:who) = '\"a\"'", "a"),
    ("position('N' in :who) = 1", "Neil"),
    ("who <> :who", "'; drop table orders; --"),
]


def test_a_parameter_takes_the_type_that_its_place_needs(app, shop):
    asked(app, "create type state as enum ('new', 'paid')", changes=True)
    runs = {f"{test} {who!r}": asked(app, f"select id from orders where {test}", who) for test, who in FOUND_BY}
    assert {test: run.fault or run.outputs for test, run in runs.items() if run.outputs.get("count") != 1} == {}

    grouped = "select date_trunc(:who, day)::date as month from orders group by date_trunc(:who, day)"
    assert asked(app, grouped, "month").outputs["rows"] == [{"month": "2026-01-01"}]
    added = asked(app, "insert into orders (tags) values (:who) returning tags", ["a"], changes=True)
    assert added.outputs["rows"] == [{"tags": ["a"]}]
    assert (
        "invalid input syntax for type date"
        in asked(app, "select 1 from orders where day = :who", "soon").fault.message
    )
