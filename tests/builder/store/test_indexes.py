import pytest
from sqlalchemy import event

from benchmarks import listing

pytestmark = pytest.mark.sqlite


def test_no_look_at_the_runs_reads_or_sorts_them_all(app):
    listing.fill(app, range(101))
    asked = []
    event.listen(app.db._engine, "before_cursor_execute", lambda _, __, *query: asked.append(query[:2]))
    for name, look in listing.looks(app).items():
        asked.clear()
        look()
        queries = [query for query in asked if query[0].startswith("SELECT")]
        with app.db.read() as connection:
            plans = [connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {text}", values).all() for text, values in queries]
        lines = [row.detail for plan in plans for row in plan]
        assert lines and not [line for line in lines if line.startswith("SCAN")], name
        if name not in ("the inbox", "one run with its steps"):  # these sort only what they show
            assert "USE TEMP B-TREE FOR ORDER BY" not in lines, name
