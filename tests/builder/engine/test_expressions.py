from collections.abc import Mapping
from decimal import Decimal
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.engine.errors import StepError
from builder.engine.language import operations
from builder.engine.language.expressions import evaluate, render
from contract.workflow.templates import read_template

SCOPE = {
    "order": {"total": 12.5, "Unit Price": 2.0, "note": None, "items": [3, 1], "keys": "k", "values": "v"},
    "rows": [{"qty": 1}, {"qty": 2}],
    "nothing": [],
    "sneaky": "{{ order.total }}",
}


def fault(template, scope=SCOPE):
    with pytest.raises(StepError) as caught:
        evaluate(template, scope)
    return caught.value.fault


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("{{ order.total }}", 12.5),
        ("{{ order['Unit Price'] }}", 2),
        ("{{ order.note }}", None),
        ("{{ rows[-1].qty }}", 2),
        ("{{ order.total > 3 }}", True),
        ("{{ {'b': rows[0], 'a': [1, (2, 3)]} }}", {"b": {"qty": 1}, "a": [1, [2, 3]]}),
        (" {{ order.total }}", " 12.5"),
        ("{{ order.total }}\n", "12.5\n"),
        ({"a": ["{{ 1 + 1 }}", "n{{ 2 }}", 3]}, {"a": [2, "n2", 3]}),
        ("{{ sneaky }}", "{{ order.total }}"),
        ("<{{ sneaky | trim }}>", "<{{ order.total }}>"),
        ("{{ order.note }}|{{ true }}|{{ rows[0] }}|{{ 4 / 2 }}|{{ 1e-7 }}", '|true|{"qty": 1}|2|0.0000001'),
        ("{{ [order.items, order.keys, order.values] }}", [[3, 1], "k", "v"]),
        ("{{ order.items }}", [3, 1]),
        ("{{ rows[0].items() }}", [["qty", 1]]),
        ("{{ '42' > 100 }}", False),
        ("{{ '9' < '10' }}", True),
        ("{{ '42' == 42 and '007' != '7' and true != 1 }}", True),
        ("{{ 1 < '2' <= 2 }}", True),
        ("{{ '42' * 2 }}", 84),
        ("{{ 'a' + 'b' ~ 1.0 ~ none }}", "ab1"),
        ("{{ '3' in order.items and 2 not in order.items }}", True),
        ("{{ 0.1 + 0.2 }}", 0.3),
        ("{{ 100.1 - 100 }}", 0.1),
        ("{{ 1 / 7 * 63 }}", 9),
        ("{{ [0.3 // 0.1, -7 // 2, -7 % 3, 2 ** 10, -order.total] }}", [3, -4, 2, 1024, -12.5]),
        ("{{ order.gift is defined }}", False),
        ("{{ order.note is defined }}", True),
        ("{{ absent.deep[0] | default(order.gift) | default(5) }}", 5),
        ("{{ order.note.name | default('Unknown') }}", "Unknown"),
        ("{{ order.total | default(absent) }}", 12.5),
        ("{{ absent if false else 'only the way taken is read' }}", "only the way taken is read"),
        ("{{ nothing or 'none' }}", "none"),
        ("{{ 'héllo'[1:3] }}", "él"),
        ("{{ ' A b '.strip().lower().split(' ') }}", ["a", "b"]),
        ("{{ '-'.join(order.items) }}", "3-1"),
        (r"{{ 'it\'s\n\d\\' }}", "it's\n\\d\\"),
        ("{% for r in rows if r.qty %}{{ loop.index }}:{{ r.qty }}{{ ',' if not loop.last }}{% endfor %}", "1:1,2:2"),
        ("{% for r in nothing %}x{% else %}none{% endfor %}", "none"),
        ("{% for k, v in rows[0].items() %}{{ k }}={{ v }}{% endfor %}", "qty=1"),
        ("{% if false %}a{% elif rows %}b{% else %}c{% endif %}", "b"),
        ("{% set n = namespace(t=0) %}{% for r in rows %}{% set n.t = n.t + r.qty %}{% endfor %}{{ n.t }}", "3"),
        ("{% set rows = rows | length %}{% with run = rows + 1 %}{{ run }}{% endwith %}", "3"),
        ("{% for n in [1, 2] %}{{ last | default('-') }}{% set last = n %}{% endfor %}{{ last | d('.') }}", "--."),
        ("{% for r in rows %}{{ loop.previtem.qty | d(0) }}{{ loop.nextitem.qty | d(0) }}{% endfor %}", "0210"),
        ("{% set n = namespace(t=0) %}{% set old = n %}{% set n.t = 1 %}{{ old.t }}{{ n.t }}", "01"),
        ("{{ dict(rows[0], more=2.0) }}", {"qty": 1, "more": 2}),
        ("{% raw %}{{ kept }}{% endraw %}{# gone #}", "{{ kept }}"),
    ],
)
def test_values(value, expected):
    result = evaluate(value, SCOPE)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    "expression",
    ["'' > 100", "none < 100", "'n/a' > 1", "'ab' * 2", "[1] * 2", "none + 1", "true + 1", "'4' + '2'", "[1] < [2]"],
)
def test_unlike_types_fail(expression):
    assert fault(f"{{{{ {expression} }}}}").code == "wrong_type"


@pytest.mark.parametrize(
    "template",
    [
        "{{ order.totl }}",
        "Total: {{ order.totl }}",
        "{{ [order.totl] }}",
        "{{ {'a': order['totl']} }}",
        "{{ order.totl == 1 }}",
        "{{ order.totl is none }}",
        "{{ order.totl or 1 }}",
        "{{ absent | default(order.totl) }}",
        "{% if order.totl %}x{% endif %}",
        "{% for x in order.totl %}{% endfor %}",
        "{{ [order] | map(attribute='totl') }}",
        "{{ [order] | selectattr('totl') }}",
        "{{ [order] | sum(attribute='totl') }}",
    ],
)
def test_a_misspelt_field_is_an_error_that_suggests_the_nearest(template):
    found = fault(template)
    assert (found.code, found.name, found.nearest) == ("unknown_name", "totl", "total")
    assert "'total'" in found.message


def test_a_misspelt_name_suggests_the_nearest():
    assert fault("{{ ordr.total + 1 }}").nearest == fault("{{ ordr }}").nearest == "order"


def test_only_data_can_be_read_and_none_can_be_changed():
    assert fault("{{ order.__class__ }}").code == "unknown_name"
    assert fault("{{ order.clear() }}").code == "bad_expression"
    assert fault("{{ run }}").code == "unknown_name"


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("{{ 1 + }}", "has a mistake"),
        ("{{ 1 | rond }}", "Did you mean 'round'"),
        ("{{ 1 | round(digits=2) }}", "round(precision=0"),
        ("{{ round(1) }}", "is a filter"),
        ("{{ 1e999 }}", "too large"),
        ("{{ 1 / 0 }}", "by zero"),
        ("{{ 9 ** 999 }}", "no usable result"),
        ("{% include 'x' %}", "include is not available"),
        ("{% set mine = rows[0] %}{% set mine.qty = 5 %}", "only assign to namespaces"),
        ("{% for a, b in [1] %}{% endfor %}", "failed"),
    ],
)
def test_a_bad_expression_names_its_cause(template, words):
    found = fault(template)
    assert found.code == "bad_expression"
    assert words in found.message


def _growing(start, step):
    return f"{{% set n = namespace(v={start}) %}}{{% for i in range(99) %}}{{% set n.v = {step} %}}{{% endfor %}}"


@pytest.mark.parametrize(
    "template",
    [
        "{{ 'x' | repeat(10 ** 12) }}",
        "{{ range(10 ** 12) }}",
        "{% set s = 'x' | repeat(9000000) %}{% for i in range(99) %}{{ s }}{% endfor %}",
        _growing("'x' | repeat(9000000)", "n.v ~ n.v"),
        _growing("[1]", "[n.v, n.v]"),
        _growing("[1]", "[n.v]"),
        "{{ " + "(" * 500 + "1" + ")" * 500 + " }}",
    ],
    ids=range(7),
)
def test_a_huge_result_fails_its_step(template):
    assert fault(template).code == "limit"


def test_a_runaway_loop_runs_out_of_fuel(monkeypatch):
    monkeypatch.setattr(operations, "TEMPLATE_FUEL", 10_000)
    assert fault("{% for fuelled in range(99999) %}{% endfor %}").code == "limit"


def test_a_slow_loop_runs_out_of_time(monkeypatch):
    monkeypatch.setattr(operations, "TEMPLATE_SECONDS", 0.05)
    assert fault("{% for i in range(99999) if not range(9999) | sort %}{% endfor %}").code == "timeout"


def test_only_inserted_values_are_escaped():
    assert render("/a b/{{ v }}/{{ v | upper }}", {"v": "x y"}, escape=quote) == "/a b/x%20y/X%20Y"
    assert render("/a b/{{ v }}", {"v": "x y"}, escape=quote) == "/a b/x%20y"


def test_a_scope_is_neither_walked_nor_copied():
    class Vast(Mapping):
        def __getitem__(self, name):
            return SCOPE[name]

        __iter__ = __len__ = None

    assert evaluate("{{ rows }}", Vast()) is SCOPE["rows"]
    assert evaluate("{{ rows if true else 0 }}", Vast()) is SCOPE["rows"]


def test_the_validator_reads_patterns_as_the_engine_does():
    template = r"{{ text | regex_replace('\b(\d+)\.', '\1!') }}"
    assert read_template(template) == ((("text",),), None)
    assert evaluate(template, {"text": "a 12."}) == "a 12!"


@given(st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=20))
def test_money_adds_up_to_the_cent(cents):
    scope = {"amounts": [amount / 100 for amount in cents]}
    assert Decimal(render("{{ amounts | sum }}", scope)) * 100 == sum(cents)
    assert Decimal(render("{{ amounts[0] - amounts[1] }}", scope)) * 100 == cents[0] - cents[1]


@given(st.text())
def test_inserted_text_is_never_changed(text):
    assert evaluate("{% if true %}{{ text }}{% endif %}", {"text": text}) == text
