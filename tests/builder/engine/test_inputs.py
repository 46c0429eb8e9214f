import pytest

from contract.errors import BadInput
from tests.support.flows import flow, output


def echo(**declared):
    return flow(output(value="{{ inputs.amount }}"), inputs={"amount": declared})


@pytest.mark.parametrize(
    ("wanted", "given", "value"),
    [
        ("number", " 42 ", 42),
        ("number", "-1.5", -1.5),
        ("boolean", "True", True),
        ("list", "[1, 2]", [1, 2]),
        ("object", '{"a": 1}', {"a": 1}),
        ("text", " 42 ", " 42 "),
        ("any", None, None),
    ],
)
def test_text_that_spells_the_declared_type_becomes_it(run, wanted, given, value):
    got = run(echo(type=wanted), amount=given).outputs["value"]
    assert (got, type(got)) == (value, type(value))


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        ("number", "lots"),
        ("number", "nan"),
        ("number", "1e999"),
        ("number", True),
        ("number", None),
        ("text", 5),
        ("boolean", 1),
        ("list", '{"a": 1}'),
        ("list", "[NaN]"),
        ("object", [1]),
    ],
)
def test_a_value_of_another_type_is_refused_and_nothing_is_stored(engine, wanted, given):
    with pytest.raises(BadInput, match="The input 'amount' must be"):
        engine.start(echo(type=wanted), {"amount": given})
    assert engine.list_runs() == []


@pytest.mark.parametrize("given", [float("nan"), "\ud800", {1, 2}])
def test_a_value_that_is_not_json_is_refused(engine, given):
    with pytest.raises(BadInput, match="JSON"):
        engine.start(echo(type="any"), {"amount": given})


def test_a_misspelt_input_gets_the_nearest_name(engine):
    with pytest.raises(BadInput, match=r"no input 'Amont'\. Did you mean 'amount'\? The input 'amount' is missing"):
        engine.start(echo(), {"Amont": "x"})


def test_an_optional_input_takes_its_default(run):
    workflow = echo(type="number", required=False, default=7)
    assert run(workflow).outputs == run(workflow, amount="").outputs == {"value": 7}
    assert run(workflow, amount=0).outputs == {"value": 0}


def test_a_workflow_with_problems_is_refused(engine):
    with pytest.raises(BadInput, match=r"cannot run.*nowhere"):
        engine.start(flow(output(x="{{ nowhere.x }}")), {})


NOTE = {"name": "a.txt", "$text": "Hi"}


@pytest.mark.parametrize(
    ("declared", "given", "value"),
    [
        ({"type": "files"}, NOTE, [NOTE]),
        ({"type": "files"}, [NOTE, "Ho"], [NOTE, {"name": "amount.txt", "$text": "Ho"}]),
        ({"type": "files", "required": False}, None, []),
        ({"type": "list"}, [NOTE, NOTE], [NOTE, NOTE]),
    ],
)
def test_an_input_can_be_a_list_of_files(run, declared, given, value):
    assert run(echo(**declared), amount=given).outputs == {"value": value}


@pytest.mark.parametrize(
    ("wanted", "given", "cause"),
    [
        ("files", [], "at least one file"),
        ("files", [NOTE, 3], "must be a file"),
        ("files", ["photo.jpg"], "the file itself, not its name"),
        ("file", [NOTE, NOTE], "takes one file, but got 2"),
    ],
)
def test_what_is_not_a_list_of_files_is_refused(engine, wanted, given, cause):
    with pytest.raises(BadInput, match=cause):
        engine.start(echo(type=wanted), {"amount": given})
