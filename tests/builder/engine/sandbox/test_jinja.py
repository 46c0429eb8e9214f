import jinja2
import pytest

from builder.engine.errors import StepError
from contract import limits
from contract.workflow.templates import template_obstacle

NAMES = {
    "rows": [{"k": "é", "n": 2.0}, {"k": "b", "n": 10**20}, {"k": "é", "n": 1}],
    "no": None,
    "text": "a <b> &amp; c",
}


@pytest.mark.parametrize(
    "text",
    [
        "{{ rows }} {{ no }} {{ gone }} {{ no.x }} {{ true }}\n\n",
        "{% macro m(x, y=1) %}{{ x * y }}{{ caller() }}{% endmacro %}{% call m('a', 2) %}!{% endcall %}",
        "{% set ns = namespace(n=0) %}{% for r in rows %}{% set ns.n = ns.n + r.n %}{% endfor %}{{ ns.n }}",
        "{% set l = [] %}{% for r in rows %}{% do l.append(r.k) %}{% if loop.index > 1 %}{% break %}{% endif %}"
        "{% endfor %}{% set s %}{{ l }}{% endset %}{{ s | upper }}",
        "{% for k, group in rows | groupby('k') %}{{ k }}={{ group | sum('n') }}{% endfor %}",
        "{{ '%05.1f' % 2 }} {{ '{:>4}'.format(1) }} {{ '7'.zfill(3) }} {{ 'x' | int }} {{ rows | tojson(indent=2) }}",
        "{{ text | wordcount }} {{ text | truncate(5, true, '', 0) }} {{ text | striptags }} {{ text | wordwrap(3) }}",
        "{{ rows | pprint }} {{ text | urlencode }} {{ text | urlize }} {{ text.encode() }} {{ '\\N{BULLET}\\n' }}",
    ],
)
def test_a_template_gives_what_jinja2_gives(sandbox, text):
    expected = jinja2.Template(text, extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"]).render(NAMES)
    assert template_obstacle(text) is None
    assert sandbox.render(text, NAMES) == expected


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("a\n{{ gone.x }}", "bad_expression", "Line 2: UndefinedError: 'gone' is undefined"),
        ("{{ text.__class__.__mro__ }}", "bad_expression", "SecurityError"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "bad_expression", "RecursionError"),
        ("{{ 'x' * 400001 }}", "limit", "400,000 characters"),
        ("{{ text * 10**9 }}", "limit", "256 MB"),
    ],
)
def test_a_bad_template_fails_with_its_cause_and_the_next_one_renders(sandbox, text, code, said):
    with pytest.raises(StepError, match=said) as caught:
        sandbox.render(text, NAMES)
    assert caught.value.fault.code == code
    assert sandbox.render("{{ no }}", NAMES) == "None"


def test_an_endless_template_is_ended(sandbox, monkeypatch):
    monkeypatch.setattr(limits, "TEMPLATE_SECONDS", 0.1)
    with pytest.raises(StepError, match="ran for more than"):
        sandbox.render("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", {})


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{% if %}", "cannot be read"),
        ("\n{{ a | uper }}", "no filter 'uper' (line 2)"),
        ("{% include 'a' %}", "another"),
    ],
)
def test_what_cannot_render_is_told_from_reading_it(text, said):
    assert said in template_obstacle(text)
