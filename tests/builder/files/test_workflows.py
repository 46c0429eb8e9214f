import json
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings

from builder.files import yaml_reader
from builder.files.workflows import dump_workflow, load_examples, load_workflow, read_workflow
from builder.files.yaml_writer import dump
from contract.errors import BadInput
from contract.shape import without_defaults
from contract.workflow.plan_checks import PlanWarnings, plan_warnings
from contract.workflow.validate import validate
from tests.support.strategies import json_values, workflows

ROOT = Path(__file__).parents[3]
STEP = "sayflow: 1\nsteps:\n  - id: a\n"
TEMPLATE = STEP + "    kind: template\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.fixture(params=[yaml_reader.LOADER, yaml.SafeLoader], ids=["fastest", "pure"])
def either_parser(request, monkeypatch):
    monkeypatch.setattr(yaml_reader, "LOADER", request.param)


@given(workflows(unique_ids=False))
def test_the_round_trip_is_exact(workflow):
    for text in (dump_workflow(workflow), json.dumps({"sayflow": 1, **without_defaults(workflow)}, indent="\t")):
        loaded = load_workflow(text, "w")
        assert (loaded, loaded.hash()) == (workflow, workflow.hash())


@settings(max_examples=300)
@given(json_values)
def test_any_value_reads_back_here_and_in_yaml_1_1(value):
    text = dump({"v": value})
    assert json.dumps(yaml_reader.load(text, "w")) == json.dumps(yaml.safe_load(text)) == json.dumps({"v": value})


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.yaml")), ids=lambda path: path.name)
def test_the_shipped_examples_are_sound_and_written_as_sayflow_writes_them(path):
    workflow = read_workflow(path)
    assert validate(workflow) == []
    assert plan_warnings(workflow, workflow.goal) == PlanWarnings([], [], [])
    assert dump_workflow(workflow) == path.read_text(encoding="utf-8")


def test_the_manuals_workflow_is_valid():
    text = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/workflows.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert validate(load_workflow(text, "manual")) == []


def test_only_jsons_spellings_stop_being_text(either_parser):
    [example] = load_examples("inputs:\n  on: [no, 2026-01-31, 02134, 12:30, 1_000, .nan, '1', 1e3, -2, true, ~]", "e")
    assert example.inputs == {"on": ["no", "2026-01-31", "02134", "12:30", "1_000", ".nan", "1", 1e3, -2, True, None]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# nothing", "is empty"),
        ("name: a", "`sayflow: 1`"),
        ("sayflow: 2\nnovel: 1", "newer Sayflow"),
        ("sayflow: true", "no known format"),
        ("sayflow: 1\nname: a\nname: b", "line 3: the key 'name' is there twice"),
        ('{"sayflow": 1,\n"sayflow": 1}', "line 2: the key 'sayflow' is there twice"),
        ("sayflow: 1\n---\nsayflow: 1", "line 3: a second document"),
        ("sayflow: 1\nname: !!python/name:os.system a", "line 2: the tag"),
        ("sayflow: 1\ninputs:\n\tx: text", "line 3: it is indented with a tab"),
        ("sayflow: 1\nname: \x01", "line 2: there is a character"),
        (
            "sayflow: 1\ninputs:\n  x: numbr",
            "line 3, at inputs.x.type: 'numbr' is not allowed here. Did you mean 'number'",
        ),
        (STEP, "line 3, at steps[0]: 'kind' is missing"),
        (STEP + "    kind: tabel", "line 4, at steps[0].kind: there is no kind 'tabel'. Did you mean 'table'?"),
        (TEMPLATE + "    txt: a", "line 5, at steps[0].txt: 'txt' is not a known key here. Did you mean 'text'?"),
        (TEMPLATE + "    text: 5", "line 5, at steps[0].text: this should be text"),
        (TEMPLATE + "    text: {{ inputs.x }}", "line 5: a value that starts with {{ needs quotes"),
        (TEMPLATE + "    text: {{ row['x'] }} more", "line 5: a value that starts with {{ needs quotes"),
        (STEP + "    kind: loop\n    until: {any: [{left: 1, op: emty}]}", "at steps[0].until.any[0].op: 'emty'"),
        (STEP + "    kind: loop\n    steps: [{id: b, kind: loop, untl: 1}]", "Did you mean 'until'?"),
        ("sayflow: 1\nexamples: [{calls: [{metod: POST}]}]", "Did you mean 'method'?"),
        pytest.param(BOMB, "aliases repeat more than", id="alias bomb"),
        pytest.param("a: &a 1\nb: [" + "*a, " * 201 + "]", "more than 200 aliases", id="many aliases"),
        ('{"sayflow": 1,\n"variables": {"n": 1,250}}', "line 2, column 22: this is not valid JSON"),
        ('{"sayflow": 1, "title": None}', "not valid JSON"),
        ("sayflow:\xa01\nname: a", "line 1: it has a no-break space"),
        ("```yaml\nsayflow: 1\ntitle:\n```\n", "line 3, at title: this has no value"),
        ("a: &a [*a]", "refers to nothing"),
        pytest.param("[" * 100_000, "nested more than", id="deep"),
        pytest.param("[" * 200 + "]" * 200, "nested more than", id="deep JSON"),
    ],
)
def test_a_bad_file_gets_one_message_that_names_the_place(either_parser, text, words):
    with pytest.raises(BadInput, match=r"\Aw\.yaml.*\Z") as refusal:
        load_workflow(text, "w.yaml")
    assert words in str(refusal.value)


def test_a_fault_in_a_json_file_of_examples_names_its_line():
    with pytest.raises(BadInput, match=r"line 3, at \[1\].expected: .* Did you mean 'expect'"):
        load_examples('[\n{"inputs": {}},\n{"expected": {}}\n]', "e.json")
