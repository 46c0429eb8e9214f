"""What is written, noted and refused, and the two doors."""

import json
from itertools import combinations
from pathlib import Path

import pytest
import yaml

from builder.cli import sayflow
from builder.cli.results import run_command
from builder.dify.exporting import export
from builder.dify.exporting.document import NodeBox
from builder.dify.exporting.steps import WRITERS
from builder.files.workflows import write_workflow
from builder.workflow_loader import open_file, open_text
from contract.connections import ConnectionForm, HttpConnection
from contract.editing import Position
from contract.errors import BadInput
from tests.support.exports import nodes_of
from tests.support.flows import approval, branch, flow, for_each, get, output, step

TEXT = {"text": {"type": "text"}}
GALLERY = Path(__file__).parents[4] / "builder" / "templates" / "gallery"


def test_all_that_dify_lacks_is_named_at_once():
    workflow = flow(
        approval("ask"),
        step("llm", "write", prompt="{{ ask.value }}", self_check={"criteria": "Short"}, after=["ask.approved"]),
        step("extract_pattern", "find", text="{{ write.text }}", pattern=r"\p{L}+"),
        step("compute", "day", values={"x": "{{ '2026-01-31' | format_date('%c') }}"}),
        for_each("each", [1], step("variables", "add", set={"n": "{{ vars.n + 1 }}"})),
        output(history="{{ write.history }}"),
        variables={"n": 0},
    )
    with pytest.raises(BadInput) as refusal:
        export(workflow)
    for cause in ("'ask' (approval)", "`self_check`", r"\p{L}+", "date format %c", "the variable n", "write.history"):
        assert cause in str(refusal.value)


def test_a_node_is_given_only_the_code_that_it_needs_and_its_limits_are_noted():
    workflow = flow(
        step("parse", "read", title="Read", text="{{ inputs.text }}", encoding="windows-1250"),
        step("compute", "loud", values={"text": "{{ inputs.text | upper }}"}),
        output(x=1),
        inputs=TEXT,
    )
    code = nodes_of(workflow)["loud"]["code"]
    assert "def do_upper" in code
    assert "def do_lower" not in code
    notes = [note for note in export(workflow).notes if note.startswith("“Read”")]
    assert ["`encoding`" in notes[0], "only a plain table" in notes[1]] == [True, True]


def test_a_download_is_refused_or_fails_and_is_not_taken_for_an_empty_table():
    def reading(name):
        return flow(
            get("get", "https://example.com/a.csv"), step("parse", "read", text=f"{{{{ get.{name} }}}}"), output(x=1)
        )

    with pytest.raises(BadInput, match=r"get\.file"):
        export(reading("file"))
    exec(nodes_of(reading("text"))["get_check"]["code"], names := {})
    assert names["main"](200, "", {"content-length": "0"}) == {"status": 200}
    with pytest.raises(ValueError, match="The reply is a file"):
        names["main"](200, "", {"content-disposition": "attachment; filename=a.csv"})


def test_a_field_that_its_writer_does_not_list_is_refused(monkeypatch):
    monkeypatch.setitem(WRITERS, "extract_pattern", (WRITERS["extract_pattern"][0], "text pattern"))
    with pytest.raises(BadInput, match="`ignore_case`"):
        export(flow(step("extract_pattern", "find", text="a", pattern="A", ignore_case=True), output(x=1)))


def test_what_dify_can_read_itself_needs_no_code():
    workflow = flow(
        branch("is_greeting", "{{ inputs.text }}", "contains", "hi"),
        step(
            "llm",
            "write",
            title="Greet",
            prompt="Greet {{ inputs.text }} as {{ vars.tone }}",
            after=["is_greeting.yes"],
        ),
        output(reply="{{ write.text }}"),
        inputs=TEXT,
        variables={"tone": "warm"},
    )
    nodes = nodes_of(workflow)
    assert [data["type"] for data in nodes.values()] == ["start", "if-else", "llm", "end"]
    assert nodes["write"]["prompt_template"] == [{"role": "user", "text": "Greet {{#inputs.text#}} as {{#env.tone#}}"}]
    assert export(workflow).notes == ["“Greet”: Choose its model in Dify."]


@pytest.mark.parametrize("name", ["04-ticket-triage", "07-handbook-answers", "08-invoice-pdf"])
def test_model_steps_come_back_as_the_same_kinds(name):
    workflow = open_file(GALLERY / f"{name}.yaml").workflow
    again = open_text(export(workflow).text, name).workflow
    kinds = [[step.kind for step in each.steps if step.family == "model"] for each in (workflow, again)]
    assert kinds[0] == kinds[1] != []


def test_a_key_is_never_written(app):
    settings = HttpConnection(base_url="https://api.example.com/v1", auth="header", key_name="X-Key")
    app.connections.save("shop", ConnectionForm(settings=settings, secret="very-secret-value"))
    workflow = flow(get("get", "/orders", connection="shop"), output(x=1), variables={"token": "[secret token]"})
    exported = export(workflow, connections=app.connections.list())
    written = yaml.safe_load(exported.text)["workflow"]
    assert "very-secret-value" not in exported.text
    assert {(v["name"], v["value_type"], v["value"]) for v in written["environment_variables"]} == {
        ("token", "secret", ""),
        ("shop_key", "secret", ""),
    }
    request = written["graph"]["nodes"][1]["data"]
    assert (request["url"], request["headers"]) == ("https://api.example.com/v1/orders", "x-key:{{#env.shop_key#}}")


@pytest.mark.parametrize("placed", [{}, {"fork": Position(x=500, y=70), "out": Position(x=900, y=70)}])
def test_positions_and_notes_are_kept_and_no_nodes_overlap(placed):
    workflow = flow(
        branch("fork", "{{ inputs.text | length }}", ">", 3),
        output("out", ["fork.else"], text="{{ inputs.text }}!"),
        inputs=TEXT,
        notes=[{"id": "why", "text": "One\nTwo"}],
    )
    text = export(workflow, placed).text
    nodes = yaml.safe_load(text)["workflow"]["graph"]["nodes"]
    boxes = [NodeBox(node["width"], node["height"], **node["position"]) for node in nodes]
    assert not any(a.meets(b) for a, b in combinations(boxes, 2))
    assert all(node["position"] == placed[node["id"]].model_dump() for node in nodes if node["id"] in placed)
    assert [note.text for note in open_text(text, "It").workflow.notes] == ["One\nTwo"]


def test_the_command_writes_either_format_or_nothing(tmp_path, monkeypatch, capsys):
    def command(source, target):
        out = tmp_path / f"{source.stem}-{target}.yml"
        monkeypatch.setattr("sys.argv", ["sayflow", "export", str(source), "--to", target, "--out", str(out), "--json"])
        return run_command(sayflow), json.loads(capsys.readouterr().out), out

    write_workflow(flow(output(text="{{ inputs.text }}"), inputs=TEXT), plain := tmp_path / "plain.yaml")
    code, said, exported = command(plain, "dify")
    assert (code, said) == (0, {"out": str(exported), "notes": []})
    assert open_file(command(exported, "sayflow")[2]).workflow.output_names() == ["text"]
    code, said, out = command(GALLERY / "02-approved-refund.yaml", "dify")
    assert (code, said["out"], out.exists()) == (1, None, False)
    assert "approval" in said["error"]
