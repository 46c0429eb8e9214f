import pytest

from builder.engine.language.expressions import evaluate
from builder.engine.language.leniency import LenientScope
from contract.workflow.validate import validate
from tests.support.flows import branch, flow, output, step

GIVEN = step("compute", "given", values={"order": {"total": 2.5}, "no": False}, after=[])
SKIPPED = [
    branch("which", 1, "==", 2),
    step("compute", "never", values={"n": 1}, after=["which.yes"]),
]


def reading(value, after=("given",), **settings):
    return step("output", "out", values={"got": value}, after=list(after), **settings)


@pytest.mark.parametrize(
    ("template", "got"),
    [
        ("{{ given.order.tax }}", None),
        ("{{ given.order.nothing.deeper }}", None),
        ("<{{ never.n }}>", "<>"),
        ("{{ [never.n, given.order.tax | upper] }}", [None, None]),
        ("<{% if never.n %}a{% else %}b{% endif %}", "<b"),
    ],
)
def test_what_is_missing_is_null_for_a_lenient_step_and_fails_any_other(run, template, got):
    def ran(lenient):
        return run(flow(GIVEN, *SKIPPED, reading(template, ["given", "never"], lenient=lenient)))

    assert ran(True).outputs == {"got": got}
    assert ran(False).fault.code == "unknown_name"


def test_a_step_that_is_not_upstream_is_null_even_if_it_happened_to_run_first(run):
    first = step("compute", "first", values={"n": 1})
    assert run(flow(first, GIVEN, reading("{{ first.n }}", lenient=True))).outputs == {"got": None}
    assert [fault.code for fault in validate(flow(first, GIVEN, reading("{{ first.n }}")))] == ["bad_reference"]


def test_an_output_that_a_step_does_not_give_is_null(run):
    assert run(flow(GIVEN, reading("{{ given.usage }}", lenient=True))).outputs == {"got": None}


def test_a_name_that_no_step_has_is_still_a_problem():
    assert [fault.nearest for fault in validate(flow(GIVEN, reading("{{ givn.no }}", lenient=True)))] == ["given"]


def test_a_lenient_loop_collects_leniently_and_leaves_its_body_strict(run):
    def ran(inner):
        body = [step("compute", "inner", values={"n": inner})]
        each = step("for_each", "each", items=[{}], steps=body, collect="{{ inner.n.x }}", lenient=True)
        return run(flow(each, output(got="{{ each.results }}")))

    assert ran("{{ each.item }}").outputs == {"got": [None]}
    assert ran("{{ each.item.x }}").fault.code == "unknown_name"


def test_only_the_user_may_make_a_step_lenient():
    assert flow(reading(1, [], lenient=True)).steps[0].waivers() == {"lenient"}


def test_a_lenient_template_reads_only_its_names(run):
    text = "{{ order }} {{ gone }} [{{ given }}]\n"
    names = {"order": "{{ given.order }}", "gone": "{{ given.gone }}"}
    written = step("template", "written", text=text, names=names, lenient=True, after=["given"])
    assert run(flow(GIVEN, written, output(got="{{ written.text }}"))).outputs == {"got": "{'total': 2.5} None []"}


@pytest.mark.parametrize(
    ("value", "prompt", "markdown"),
    [
        (None, "", ""),
        (True, "True", "True"),
        (2.0, "2.0", "2.0"),
        ({"é": None}, '{"é": null}', '{\n  "é": null\n}'),
        (["é", "b"], '["é", "b"]', "- é\n- b"),
        ([{"a": True}, 1], "[{'a': True}, 1]", "- {'a': True}\n- 1"),
        ([], "", ""),
    ],
)
def test_values_print_as_imported_workflows_expect(value, prompt, markdown):
    assert evaluate(["{{ x | as_prompt }}", "{{ x | as_markdown }}"], LenientScope({"x": value})) == [prompt, markdown]
