"""Generated code against the engine, on seeded values: in CPython, as Dify runs it, and in our sandbox."""

import ast
import inspect
import random
import re
import sys
from typing import get_args

import pytest

from builder.dify import runtime
from builder.dify.exporting.library import is_available, needed_by, parts
from builder.engine.errors import StepError
from builder.engine.language.conditions import prepare_condition
from builder.engine.language.expressions import evaluate
from builder.engine.language.filters import FILTERS, TESTS
from contract.workflow.conditions import Comparison
from tests.support.exports import FAILS, check_code
from tests.support.flows import step

ROWS = [{"id": 2, "name": "Zoë", "n": 1.005}, {"id": "2", "name": "ann", "n": None}, {"id": 1, "name": "Ann", "n": 3}]
NUMBERS = [0, 1, 2, -3, 2.5, -0.5, 1.005, 0.1, 1234567.891, 1e-7, "42", "1,234.50", "1.234,5 €", "(12)", "1,234"]
TEXTS = ["", " a  b ", "Élan's ßig-deal", "a,b\nc", "<a href='x'>&", "%s: %05.1f%%", '{"a": [1.0]}', "007", "yes"]
DATES = [
    "2026-01-31",
    "2026-03-01T09:30:00+01:00",
    "5 May 2026",
    "03/04/2026",
    "31/01/2026",
    "09:30",
    46023,
    1767225600,
]
LISTS = [[], [3, "10", None, 2.5], ["b", "A", "a", ""], [[1, 2], ["k", "v"]], ROWS, {"a": 1, "b": [True]}]
VALUES = [None, True, *NUMBERS, *TEXTS, *DATES, *LISTS]
ARGUMENTS = {
    "attribute name key": ["id", "name", "n", 0, None],
    "pattern": [r"\w+", r"(\d)(\d)?", r"(?P<first>[a-z])", "^A"],
    "replacement": ["-", r"[\g<0>]"],
    "format": ["%d/%m/%Y", "%-d %B %Y, %H:%M", "%Y-%m"],
    "zone assume": ["UTC", "+05:30", "Asia/Tokyo"],
    "unit": ["s", "ms"],
    "century": [None, None, 1900, 19],
    "method": ["common", "ceil", "floor"],
    "decimal thousands separator characters end old new text": [".", ",", "a", " "],
    "ignore_case reverse case_sensitive boolean first": [True, False],
    "holidays": [None, ["2026-02-02"]],
    "other whole part item value default fallback": VALUES,
}
NAMING_ANOTHER = ("map", "select", "reject", "selectattr", "rejectattr")
COMPARING = ("sort", "min", "max", "lt", "le", "gt", "ge", "eq", "ne", "in", "containing", "index", "unique")
READ_LESS = ("1,234.50", "1.234,5 €", "(12)", "1,234", "5 May 2026", "03/04/2026", "31/01/2026", "09:30")


def is_read_less(case):
    """Whether it has a figure or a date that an export does not compare."""
    return any(repr(text) in repr(case) for text in READ_LESS)


def check_template(sandbox, template, cases, may_fail=lambda case: False):
    def work_out(case):
        try:
            return evaluate(template, {"inputs": {"it": case}})
        except StepError:
            return FAILS

    check_code(sandbox, step("compute", "s", values={"x": template}), "x", cases, work_out, may_fail)


@pytest.mark.parametrize(
    ("mark", "entry"),
    [
        pytest.param(mark, entry, id=f"{registry.noun} {name}")
        for mark, registry in (("|", FILTERS), ("is", TESTS))
        for name, entry in registry.listed().items()
        if name not in (*NAMING_ANOTHER, "file_info", "markdown_table")
    ],
)
def test_each_filter_and_test_gives_what_the_engine_gives(sandbox, mark, entry):
    names, pick = list(inspect.signature(entry.function).parameters)[1:], random.Random(7).choice
    pools = [next((pool for key, pool in ARGUMENTS.items() if name in key.split()), [0, 1, 2, -1]) for name in names]
    pools = [DATES] if entry.name.endswith("_between") else [LISTS[-2:]] if entry.name == "merge" else pools
    arguments = ", ".join(f"inputs.it.a[{at}]" for at in range(len(names)))
    cases = [{"v": value, "a": list(map(pick, pools))} for value in VALUES + LISTS * 3 + DATES]
    check_template(
        sandbox,
        f"{{{{ inputs.it.v {mark} {entry.name}({arguments}) }}}}",
        cases,
        lambda case: entry.name in COMPARING and is_read_less(case),
    )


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
    check_template(
        sandbox,
        template.replace("A", "inputs.it.a").replace("B", "inputs.it.b"),
        cases,
        lambda case: re.search("[<>!=]=?|not in", template) and is_read_less(case),
    )


COLUMNS = [
    ["Zoe", "Éric", "eric", "E\u0301ric", "Éric", "Øyvind", "ann", " Bob", "", None, "李", "ß", "st"],
    ["item 10", "item 9", "Item 009", "A10", "A2", "INV-0012", "INV-2026-3", "12 Main Street", "9 Main Street"],
    ["2026-03-01T09:30:00+01:00", "2026-03-01T08:30:00Z", "2026-03-01T08:45:00.250Z", "2026-02-28T23:00:00-11:00"],
    ["2026-03-01", "2026-03-01T00:00:00", "2026-03-01 09:30", "2026-03-01T09:30:00", "2025-12-31"],
    [1, "1", 1.0, "10", 9, "-2", None, " "],
    [0.1 + 0.2, 0.3, 1, None],
    ["2026-10", "2026-09", "2025-12"],
    ["2026-W10", "2026-W9", "2026-Q1"],
    ["09:30", "10:15", "23:00"],
    ["f47ac10b-58cc-4372-a567-0e02b2c3d479", "09e4b2aa-58cc-4372-a567-0e02b2c3d479"],
    [True, False, None],
]
HARDER_COLUMNS = [
    ["31/01/2026", "01/02/2026", "1/2/2026", "2026-01-31", "5 May 2026", "05 may 2026", "May 5, 2026", "31.01.2026"],
    ["$1,200", "$300", 1200, "1,200", "1.200,50 €", "(12)", "-$5", "n/a", "USD 40"],
    ["5%", "10%", "9.5%", "2 kg", "500 g", "1.5 hours", "1.25 hours", "10 minutes", "3 bn"],
    ["1.10.0", "1.9.0", "v2.0", "2.0-rc1", "10.0.0.2", "9:30", "10:15 pm", "1:02:03"],
    ["March", "Feb", "April", "Monday", "Fri", "Jan 2026", "Dec 2025", "Q1 2026", "Q4 2025", "03/2026"],
    ["2026-03-01T09:30:00", "2026-03-01T09:30:00Z", "2026-03-01", "2026-03-09T09:30:00Z", "soon"],
]


@pytest.mark.parametrize(
    "expression", ["L | sort", "L | sort(true, true)", "L | unique", "L | unique(true)", "L[0] == L[1]", "L[0] < L[1]"]
)
def test_order_and_equality_are_the_engines_or_fail(sandbox, expression):
    template, pick = "{{ " + expression.replace("L", "inputs.it.v") + " }}", random.Random(7).choices
    cases = [
        {"v": pick(column, k=k), "hard": column in HARDER_COLUMNS}
        for column in COLUMNS + HARDER_COLUMNS
        for k in (2, 3, 4) * 5
    ]
    check_template(sandbox, template, cases, may_fail=lambda case: case["hard"])


@pytest.mark.parametrize(
    "format",
    ["DD/MM/YYYY", "D MMM YYYY HH:mm", "YYYY-MM-DDTHH:mm:ss.SSSZ", "%F %T", "%s", "%Y-%m-%dT%H:%M:%SZ", "%d.%m.%y"],
)
def test_dates_are_written_and_read_in_a_format_as_the_engine_does(sandbox, format):
    dates = ["2026-01-31", "1999-03-01T09:30:00.250+01:00", "2026-03-01T23:30:00-05:00", 1767225600, "1767225600123"]
    written = f"inputs.it.v | format_date('{format}')"
    template = f"{{{{ [{written}, {written} | parse_date(format='{format}')] }}}}"
    check_template(sandbox, template, [{"v": date} for date in dates])


@pytest.mark.parametrize(
    ("op", "settings"),
    [
        *(
            (op, {"strict": strict})
            for op in get_args(Comparison.model_fields["op"].annotation)
            for strict in (False, True)
        ),
        *((op, {"ignore_case": True}) for op in ("!=", "<", "in", "matches")),
    ],
    ids=str,
)
def test_each_condition_holds_where_it_does_in_the_engine(sandbox, op, settings):
    where = {"left": "{{ row.a }}", "op": op, "right": "{{ row.b }}", **settings}
    pool = [None, True, False, 0, 1, 2.5, "1", "true", "", " ", "É", "e\u0301a", "a", [], [True], ["a", 1], {"a": 1}]

    def work_out(case):
        try:
            return int(prepare_condition(Comparison(**where), of_cells=True)({"row": case}))
        except StepError:
            return FAILS

    cases = [{"a": a, "b": b} for a in pool for b in pool][::2]
    written = step("table", "s", rows=["{{ inputs.it }}"], operations=[{"op": "filter", "where": where}])
    check_code(sandbox, written, "count", cases, work_out)


def test_each_filter_and_test_takes_the_engines_arguments():
    def arguments(function):
        return [(each.name, each.default) for each in inspect.signature(function).parameters.values()][1:]

    def exported(name):
        assert is_available(name), name
        exec(ast.unparse(parts()[name].statement), names := {})
        return names[name]

    for prefix, registry in (("do", FILTERS), ("is", TESTS)):
        for name, entry in registry.listed().items():
            if name != "markdown_table":  # An export refuses it by name.
                assert arguments(exported(f"{prefix}_{name}")) == arguments(entry.function), name


def test_an_engine_function_that_needs_more_than_the_runtime_has_is_not_exported():
    assert "text_of" in parts()
    assert not is_available("text_of")


def test_each_name_in_copied_code_means_what_it_does_in_its_own_module():
    own = [name for name, part in parts().items() if part.module.startswith(runtime.__name__)]
    for name in needed_by([*own, *called_by_exports()]):
        assert is_available(name), name
        module = sys.modules[parts()[name].module]
        assert not re.search(rf"(?m)^{name} [|+]=", inspect.getsource(module)), "only the first assignment is copied"
        for read in (parts()[name].reads & parts().keys() & vars(module).keys()) - {*own}:
            assert getattr(module, read) is getattr(sys.modules[parts()[read].module], read), (name, read)


def called_by_exports():
    named = [f"{kind}_{name}" for kind, registry in (("do", FILTERS), ("is", TESTS)) for name in registry.listed()]
    named.remove("do_markdown_table")
    return [*named, "STRICT", "OPERATORS", "has_match", "as_data", "join_rows", "append_rows", "drop_columns"]
