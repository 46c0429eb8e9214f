import pytest

from contract.workflow.references import Reference, references, rename
from tests.support.graphs import graph, say, step


def template(text):
    return graph(say("t", text)).steps[0]


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("{{ read.data }}", [("read", "data")]),
        ("{{ row['Order ID'] | upper }}", [("row", "Order ID")]),
        ("{{ a.rows[0].x }} {{ a.json[b.text].y }}", [("a", "rows"), ("b", "text"), ("a", "json")]),
        ("{{ inputs.x.strip().split(vars.v)[0] }}", [("inputs", "x"), ("vars", "v")]),
        ("{% for r in a.rows if r.x %}{{ r.y }}{{ loop.index }}{% endfor %}{{ r }}", [("a", "rows"), ("r",)]),
        ("{% set a = a.text %}{{ a.other }}", [("a", "text")]),
        ("{% macro m(v) %}{{ v }}{% endmacro %}{{ m(1) }}{% with w = 1 %}{{ w }}{% endwith %}", []),
        ("a.b {# c.d #}{% raw %}{{ e.f }}{% endraw %}{{ 'g.h' }}", []),
        ("{{ broken", []),
    ],
)
def test_what_a_template_reads(text, paths):
    assert [reference.path for reference in references(template(text))] == paths


def test_only_the_steps_own_templated_fields_are_read():
    each = step("e", "for_each", title="{{ a.b }}", items=[{"k": "{{ c.d }}"}], steps=[say("t", "{{ f.g }}")])
    assert references(graph(each).steps[0]) == [Reference("items.0.k", ("c", "d"))]


@pytest.mark.parametrize(
    ("text", "new", "under", "wanted"),
    [
        ("sum {{ row.sum | sum ~ 'sum' ~ row.sums }}", "total", None, "sum {{ row.total | sum ~ 'sum' ~ row.sums }}"),
        ("{{ row.sum }}{{ row['sum'] }}", "Order ID", None, "{{ row['Order ID'] }}{{ row['Order ID'] }}"),
        ("{{ sum.sum }}", "total", "", "{{ total.sum }}"),
        ("{{ sum.x + row.sum + a.sum }}", "total", "row", "{{ sum.x + row.total + a.sum }}"),
        ("{{ a.rows[0].sum }}", "it's", None, '{{ a.rows[0]["it\'s"] }}'),
        ("{{ a.rows | map(attribute='sum') }}", "total", None, "{{ a.rows | map(attribute='total') }}"),
    ],
)
def test_rename_touches_only_the_name(text, new, under, wanted):
    assert rename(template(text), "sum", new, under=under).text == wanted
