"""Small inputs that would make large work are refused before it is done, and long work can be stopped."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from builder.engine import threads
from builder.engine.language import columns, patterns, values
from builder.engine.language.columns import column, key_column
from builder.engine.language.expressions import evaluate
from builder.engine.steps import for_each as for_each_step
from builder.files.contents import read_table
from builder.files.tables.writer import write_table, write_workbook
from builder.progress import STOP
from contract import limits
from contract.errors import BadInput, Stopped
from contract.workflow.matching import pattern_problem
from contract.workflow.patterns import search_seconds
from tests.support.flows import flow, for_each, output, post, step

SAME_KEY = [{"k": "a", "n": n} for n in range(5_000)]
WIDE = [{f"c{n}": 1 for n in range(5_000)}]
JOIN = {"op": "join", "other": "{{ inputs.b }}", "key": "{{ row.k | default(0) }}", "other_key": "{{ row.k }}"}
WITH_B = {"op": "columns", "set": {"b": "{{ inputs.b }}"}}
CODE = "def main(a):\n    return {}"
MANY_TIMES = ["{{ inputs.a }}"] * 500


def table(*operations):
    return step("table", "work", rows="{{ inputs.a }}", operations=operations)


@pytest.mark.parametrize(
    ("work", "a", "b", "cause"),
    [
        (table(JOIN | {"matches": "all"}), SAME_KEY, SAME_KEY, "join would add 24,995,000 rows"),
        (table(JOIN | {"keep": "both"}), WIDE, SAME_KEY, "add 25,000,000 cells"),
        (table({"op": "append", "other": "{{ inputs.b }}"}), SAME_KEY, WIDE, "add 25,000,002 cells"),
        (table({"op": "columns", "set": WIDE[0]}), SAME_KEY, 0, "add 25,000,000 cells"),
        (step("format", "work", data="{{ inputs.a }}"), SAME_KEY + WIDE, 0, "add 25,000,002 cells"),
        (step("format", "work", data="{{ inputs.a }}", format="xlsx"), SAME_KEY + WIDE, 0, "add 25,000,002 cells"),
        (step("format", "work", data=MANY_TIMES, format="json"), "x" * limits.MB, 0, "limit of 400 MB"),
        (step("format", "work", data=MANY_TIMES), {"a": "x" * limits.MB}, 0, "limit of 400 MB"),
        (
            step("compute", "work", values={"many": MANY_TIMES, "text": "See {{ work.many }}"}),
            "x" * limits.MB,
            0,
            "limit of 400 MB",
        ),
        (post("work", "http://nowhere.invalid", MANY_TIMES), "x" * limits.MB, 0, "limit of 400 MB"),
        (step("code", "work", inputs={"a": MANY_TIMES}, code=CODE, outputs=[]), "x" * limits.MB, 0, "limit of 400 MB"),
        (step("template", "work", lenient=True, names={"a": MANY_TIMES}, text="."), "x" * limits.MB, 0, "of 400 MB"),
        (table(WITH_B, {"op": "dedupe"}, {"op": "limit", "count": 1}), SAME_KEY, ["x" * limits.MB], "limit of 400 MB"),
        (step("compute", "work", values={"a": "{{ inputs.a | list }}"}), "x" * 2 * limits.MB, 0, "2,000,000 items"),
    ],
    ids=lambda given: given.get("kind", "") if isinstance(given, dict) else "",
)
def test_what_would_multiply_a_value_is_refused(run, work, a, b, cause):
    ended = run(flow(work, output(ok=True), inputs=["a", "b"]), a=a, b=b)
    assert (ended.fault.code, ended.fault.step) == ("limit", "work")
    assert cause in ended.fault.message


@pytest.mark.parametrize("template", ["{{ text ~ row.n }}", "{{ row.n | zfill(1000) }}"])
def test_a_column_is_refused_while_it_is_being_made(template, monkeypatch):
    monkeypatch.setattr(limits, "VALUE_BYTES", limits.MB)
    with pytest.raises(BadInput, match="limit of 1 MB"):
        column(template, SAME_KEY, {"text": "x" * 1000})


def test_a_key_is_weighed_before_it_is_copied(monkeypatch):
    monkeypatch.setattr(limits, "VALUE_BYTES", limits.MB)
    with pytest.raises(BadInput, match="limit of 1 MB"):
        key_column("{{ row }}", [{"all": SAME_KEY}] * 100, {})


def test_a_for_each_stops_once_it_has_collected_too_much(run, engine, monkeypatch):
    monkeypatch.setattr(for_each_step, "VALUE_BYTES", limits.MB)
    body = step("template", "long", text="{{ 'x' | repeat(300000) }}")
    each = for_each("each", list(range(50)), body, collect="{{ long.text }}", on_item_error="skip")
    ended = run(flow(each, output(ok=True)))
    assert "limit of 1 MB" in ended.fault.message
    assert sum(record.step == "long" for record in engine.detail(ended.run_id).steps) == 4


def test_items_are_queued_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(threads, "QUEUED_ITEMS", 5)
    begun = []
    with ThreadPoolExecutor(2) as pool:
        assert list(threads.in_order(pool, str, 20)) == list(map(str, range(20)))
        results = threads.in_order(pool, begun.append, 10_000)
        next(results)
    assert sorted(begun) == list(range(6))


def test_a_search_of_every_row_for_every_row_is_refused_with_advice(run, monkeypatch):
    monkeypatch.setattr(columns, "SAMPLE_SECONDS", 0.01)
    monkeypatch.setattr(limits, "TABLE_SECONDS", 1)
    rank = {"op": "columns", "set": {"rank": "{{ inputs.a | selectattr('n', '<', row.n) | length }}"}}
    ended = run(flow(table(rank), output(ok=True), inputs=["a"]), a=SAME_KEY)
    assert ended.fault.code == "timeout"
    assert ended.fault.message.startswith("Working this out for every row")
    assert "use `join`" in ended.fault.message


@pytest.mark.parametrize(
    "work",
    [
        lambda: column("No. {{ row.n }}", SAME_KEY, {}),
        lambda: column("{{ row.n | string }}", SAME_KEY, {}),
        lambda: evaluate("{% for n in range(9) %}.{% endfor %}", {}),
        lambda: write_table(SAME_KEY),
        lambda: write_workbook(SAME_KEY, ["n"]),
    ],
)
def test_work_on_rows_can_be_stopped(work, monkeypatch):
    monkeypatch.setattr(columns, "CHECK_SECONDS", -1)
    stop = threading.Event()
    stop.set()
    token = STOP.set(stop)
    try:
        with pytest.raises(Stopped):
            work()
    finally:
        STOP.reset(token)


@pytest.mark.parametrize("pattern", ["((a{1000}){1000}){1000}", "a{99999999}", r"(?:[)\]]{400,}\)){400}"])
def test_a_pattern_whose_counts_multiply_is_not_compiled(pattern):
    assert "more than 100,000 repeats" in pattern_problem(pattern)


@pytest.mark.parametrize("pattern", [r"\d{900}-\d{900}-\d{900}", "(a{1,9999}){0,9999}", r"\{999999\}[{999999}]"])
def test_counts_that_do_not_multiply_are_taken(pattern):
    assert pattern_problem(pattern) is None


def test_groups_that_look_ahead_cannot_copy_a_text_many_times(run, monkeypatch):
    monkeypatch.setattr(values, "TEXT_CHARACTERS", 1000)
    assert len(patterns.find_all("ab " * 1000, r"(\w+)")) == 1000
    ended = run(flow(step("extract_pattern", "find", text="a" * 500, pattern="(?=(.*))"), output(ok=True)))
    assert ended.fault.code == "limit"


def test_a_long_text_may_be_searched_for_longer():
    assert (search_seconds("short"), search_seconds("x" * 4_000_000)) == (2, 4)


def test_long_column_names_count_in_every_row(monkeypatch):
    monkeypatch.setattr(limits, "VALUE_BYTES", limits.MB)
    with pytest.raises(BadInput, match="Shorten the names"):
        read_table("a" * 2000 + ",b\n" + "1,2\n" * 2000)
