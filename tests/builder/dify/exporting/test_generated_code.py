"""Generated code against the engine, on seeded values: in CPython, as Dify runs it, and in our sandbox."""

import inspect
import json
import random
from datetime import UTC, datetime

import pytest

from builder.engine.faults import StepError
from builder.engine.language.expressions import evaluate
from builder.engine.language.filters import FILTERS, TESTS
from builder.engine.sandbox import Sandbox
from contract.errors import BadInput
from tests.support.exports import nodes_of
from tests.support.flows import flow, output, step
from tests.support.tables import read_table

ROWS = [{"id": 2, "name": "Zoë", "n": 1.005}, {"id": "2", "name": "ann", "n": None}, {"id": 1, "name": "Ann", "n": 3}]
NUMBERS = [0, 1, 2, -3, 2.5, -0.5, 1.005, 0.1, 1234567.891, 1e-7, "42", "1,234.50", "1.234,5 €", "(12)", "1,234"]
TEXTS = ["", " a  b ", "Élan's ßig-deal", "a,b\nc", "<a href='x'>&", "%s: %05.1f%%", '{"a": [1.0]}', "007", "yes"]
DATES = ["2026-01-31", "2026-03-01T09:30:00+01:00", "5 May 2026", "03/04/2026", "31/01/2026", "09:30", 46023]
LISTS = [[], [3, "10", None, 2.5], ["b", "A", "a", ""], [[1, 2], ["k", "v"]], ROWS, {"a": 1, "b": [True]}]
VALUES = [None, True, *NUMBERS, *TEXTS, *DATES, *LISTS]
ARGUMENTS = {
    "attribute name key": ["id", "name", "n", 0, None],
    "pattern": [r"\w+", r"(\d)(\d)?", r"(?P<first>[a-z])", "^A"],
    "replacement": ["-", r"[\g<0>]"],
    "format": ["%d/%m/%Y", "%-d %B %Y, %H:%M", "%Y-%m"],
    "zone assume": ["UTC", "+05:30", "Asia/Tokyo"],
    "method": ["common", "ceil", "floor"],
    "decimal thousands separator characters end old new text": [".", ",", "a", " "],
    "ignore_case reverse case_sensitive boolean first": [True, False],
    "holidays": [None, ["2026-02-02"]],
    "other whole part item value default fallback": VALUES,
}
NAMING_ANOTHER = ("map", "select", "reject", "selectattr", "rejectattr")
FAILS = "<fails>"
EACH = f"""
one = main
def main(cases):
    results = []
    for case in cases:
        try:
            results.append(one(case)["x"])
        except Exception:
            results.append({FAILS!r})
    return results
"""


@pytest.fixture(scope="module")
def sandbox():
    yield (opened := Sandbox())
    opened.close()


def check(sandbox, written, cases, work_out, may_fail=False):
    """`written` is a step that reads inputs.it, and `work_out` what the engine makes of that."""
    given = "data" if written["kind"] == "parse" else "x"
    node = nodes_of(flow(written, output(x="done"), inputs={"it": {"type": "object"}}))["s"]
    code = node["code"] + EACH.replace('"x"', repr(given))

    def expected(case):
        try:
            value = work_out(case)
        except (StepError, BadInput):
            return FAILS
        return {"value": value} if node["outputs"][given]["type"] == "object" else value

    wanted, names = list(map(expected, cases)), {}
    assert wanted.count(FAILS) < len(cases)
    exec(code, names)
    ran = {"CPython": names["main"](cases)}
    if "zoneinfo" not in code:  # which the sandbox lacks, as the export's notes say
        ran["sandbox"] = sandbox.call_main(code, {"cases": cases}, datetime.now(UTC))
    for where, results in ran.items():
        pairs = zip(cases, wanted, results, strict=True)
        differences = [(case, ours, got) for case, ours, got in pairs if json.dumps(ours) != json.dumps(got)]
        differences = [each for each in differences if not (may_fail and each[2] == FAILS)]
        assert results.count(FAILS) < len(cases)
        assert not differences, f"{where}: {differences[:2]}"


def check_template(sandbox, template, cases):
    written = step("compute", "s", values={"x": template})
    check(sandbox, written, cases, lambda case: evaluate(template, {"inputs": {"it": case}}))


@pytest.mark.parametrize(
    ("mark", "entry"),
    [
        pytest.param(mark, entry, id=f"{registry.noun} {name}")
        for mark, registry in (("|", FILTERS), ("is", TESTS))
        for name, entry in registry.listed().items()
        if name not in (*NAMING_ANOTHER, "file_info")
    ],
)
def test_each_filter_and_test_gives_what_the_engine_gives(sandbox, mark, entry):
    names, pick = list(inspect.signature(entry.function).parameters)[1:], random.Random(7).choice
    pools = [next((pool for key, pool in ARGUMENTS.items() if name in key.split()), [0, 1, 2, -1]) for name in names]
    pools = [DATES] if entry.name.endswith("_between") else [LISTS[-2:]] if entry.name == "merge" else pools
    arguments = ", ".join(f"inputs.it.a[{at}]" for at in range(len(names)))
    cases = [{"v": value, "a": list(map(pick, pools))} for value in VALUES + LISTS * 3 + DATES]
    check_template(sandbox, f"{{{{ inputs.it.v {mark} {entry.name}({arguments}) }}}}", cases)


@pytest.mark.parametrize(
    "template",
    [
        *(f"{{{{ A {op} B }}}}" for op in ("+", "-", "*", "/", "//", "%", "~", "==", "!=", "<", ">=", "not in", "or")),
        "{{ [-A, A ** 2, 0 < A <= 2] }}",
        "{{ {'k': A[0], 'rest': A[1:], 'n': A.a | default(B)} }}",
        "{{ A.a is defined }}, {{ A if B }}",
        "{{ A | map('round', 1) | select('>', 2) }}",
        "{{ A | rejectattr('n', 'none') | selectattr('name') | map(attribute='id', default=0) | reject('odd') }}",
        "{{ ', '.join(A) }}{{ B.upper() }}{{ range(3) }}",
        "{% for x in A if x %}{{ loop.index }}/{{ loop.length }} {{ x }}{{ loop.last }}{% else %}-{% endfor %}",
        "{% set n = 1 %}{% for k, v in A.items() %}{% set n = n + 1 %}{{ k }}{{ n }}{% endfor %}{{ n }}",
        "{% set s = namespace(n=0) %}{% for x in A %}{% set s.n = s.n + 1 %}{% endfor %}{{ s.n }}",
        "{% if A is number %}{% set t = 1 %}{% elif A %}{% with t = B %}{{ t }}{% endwith %}{% endif %}{{ t | d(9) }}",
        "\"\"\"'''\\{{ A }}\n{% raw %}{{ x }}{% endraw %}",
    ],
)
def test_operators_and_tags_give_what_the_engine_gives(sandbox, template):
    pick = random.Random(7).choice
    cases = [{"a": value, "b": pick(pool)} for value in VALUES for pool in (VALUES, NUMBERS)]
    check_template(sandbox, template.replace("A", "inputs.it.a").replace("B", "inputs.it.b"), cases)


@pytest.mark.parametrize("columns", [{}, {"Total": "number", "day": "date", "paid": "boolean"}])
def test_tables_are_read_as_the_engine_reads_them_or_not_at_all(sandbox, columns):
    pick, cases = random.Random(7).choice, []
    for _ in range(40):
        totals = pick([["1", "2.5", ""], ['"1,200.50"', "$3"], ['"1,5"', '"1.234"'], ["007", "x"]])
        days = pick([["2026-01-31", ""], ["31/01/2026", "01/02/2026"], ["46023"]])
        rows = [[pick(["Ann", '"Lee, ""B""\nJr"']), pick(totals), pick(days), pick(["yes", "0", ""])] for _ in range(3)]
        lines = [*pick([[], [["Report"], []]]), ["name", " total", "day", "paid"], *rows, *pick([[], [["Total", "3"]]])]
        cases.append({"text": pick(["", "\ufeff"]) + pick(["\n", "\r\n"]).join(map(pick(",;\t").join, lines))})
    cases += [{"text": text} for text in ("", 'a,b\n"1,2\n3,4', "a,b\n1,2,3", "a,b\n1,2,,", "|a|b|\n|---|---|\n|1|2|")]
    cases += [{"text": "item,mass\n,kg\nnut,2\nbolt,3\nTotal,5"}]
    written = step("parse", "s", text="{{ inputs.it.text }}", columns=columns)
    check(sandbox, written, cases, lambda case: read_table(case["text"], columns), may_fail=True)
