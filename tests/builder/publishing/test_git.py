import pytest

from builder.files.workflows import load_workflow
from builder.files.yaml_editor import update_workflow_text
from tests.support.chat import Chat, retitle
from tests.support.command import sayflow
from tests.support.publishing import multiplier, publish

FILE = """\
# Kept in git.
sayflow: 1
name: multiply
inputs: { n: number }

steps:
  - id: out   # the only one
    kind: output
    title: Give it
    values: { product: '{{ inputs.n * 2 }}' }
examples:
  - { inputs: { n: 2 }, expect: { product: 4 } }
"""


def test_a_file_goes_to_a_server_and_canvas_edits_come_back(app, address, tmp_path, monkeypatch):
    monkeypatch.setenv("SAYFLOW_DATA", str(tmp_path / "laptop"))
    monkeypatch.setenv("NO_PROXY", "*")
    file = tmp_path / "multiply.yaml"
    file.write_text(FILE)

    def command(name):
        return sayflow(name, file, "--server", address, "--json").json

    first = command("publish")
    workflow_id = first["workflow_id"]
    chat = Chat(app, workflow_id).open(app.workflows.draft(workflow_id).workflow.model_dump(mode="json"))
    edited = chat.edit(retitle("out", "Hand it over")).draft
    assert command("publish") == first | {"api_key": None}
    assert app.workflows.draft(workflow_id) == edited, "an unchanged file leaves even the draft alone"

    assert (command("pull"), command("pull")) == ({"changed": True}, {"changed": False})
    assert file.read_text() == FILE.replace("Give it", "Hand it over")
    assert command("publish") == first | {"version": 2, "api_key": None}
    assert app.publishing.keys.find(first["api_key"])[1] == workflow_id

    file.write_text(FILE.replace("product: 4", "product: 5"))
    assert "Not published" in command("publish")["error"]
    assert app.workflows.draft(workflow_id).workflow == edited.workflow
    monkeypatch.setenv("SAYFLOW_TOKEN", "another-token-altogether")
    assert "refused" in command("publish")["error"]
    assert not (tmp_path / "laptop").exists()


def test_a_file_that_holds_a_key_is_seen_to_be_live_until_its_key_changes(app, address, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    file = tmp_path / "multiply.yaml"
    file.write_text(f"{FILE}variables: {{password: sunshine}}\n")
    workflow_id = sayflow("publish", file, "--server", address, "--json").json["workflow_id"]
    chat = Chat(app, workflow_id).open(app.workflows.draft(workflow_id).workflow.model_dump(mode="json"))
    edited = chat.edit(retitle("out", "Hand it over")).draft
    assert "was already live" in sayflow("publish", file, "--server", address).out
    assert app.workflows.draft(workflow_id).workflow == edited.workflow
    file.write_text(f"{FILE}variables: {{password: moonshine}}\n")
    assert sayflow("publish", file, "--server", address, "--json").json["version"] == 2


def test_an_added_step_adds_only_its_own_lines():
    added = FILE.replace("steps:\n", "steps:\n  - id: first\n    kind: template\n    text: hi\n")
    assert update_workflow_text(FILE, load_workflow(added, "")) == added
    assert update_workflow_text(added, load_workflow(FILE, "")) == FILE


TYPED = """\
sayflow: 1  # é 😀
name: typed
chat: {suggestions: [Where is it?, &late It is late]}
steps:
# The first.
- id: a
  kind: template
  title: *late
  text: |  # kept
    Dear you,

    Hello.

# The second.
-   id: b
    kind: template
    after: [a]
    text: "b"  # short
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Hello.", "Goodbye.\n    Me"),
        ('"b"', '"b 😀\\n"'),
        ("[a]", "[a, c]"),
        ("Where is it?, ", ""),
        ("*late", "'1e3'"),
        ("    after: [a]\n", ""),
        ("    kind: template\n", "    kind: template\n    title: Second\n"),
        ("# short\n", "# short\n- id: c\n  kind: compute\n  values:\n    n: 1\n"),
    ],
)
def test_a_change_touches_only_its_own_text(old, new):
    changed = TYPED.replace(old, new)
    assert update_workflow_text(TYPED, load_workflow(changed, "")) == changed


def test_a_file_never_replaces_another_workflow_that_took_its_name(app, address, workflow_id, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    file = tmp_path / "multiply.yaml"
    file.write_text(FILE)
    other = publish(app, multiplier(3, "other"))
    Chat(app, other).open(multiplier(3))
    Chat(app, workflow_id).open(multiplier(name="renamed"))
    assert [app.workflows.published_as(name) for name in ("multiply", "renamed", "other")] == [
        workflow_id,
        workflow_id,
        other,
    ]

    publish(app, multiplier(3), other)
    assert (
        "2 live workflows are named multiply" in sayflow("publish", file, "--server", address, "--json").json["error"]
    )
    app.publishing.live.set_live(other, None)
    assert sayflow("publish", file, "--server", address, "--json").json["workflow_id"] == workflow_id
