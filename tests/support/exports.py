"""Runs a workflow here and its export elsewhere: imported again, or in graphon."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import yaml

from builder.dify.exporting import export
from builder.files.yaml_reader import LOADER
from builder.opening import open_text

RUNNER = Path(__file__).parents[2] / "benchmarks" / "dify" / "run_graphon.py"
GRAPHON = os.environ.get("GRAPHON_PYTHON", "")


def nodes_of(workflow):
    """Each exported node's data, by id."""
    graph = yaml.load(export(workflow).text, LOADER)["workflow"]["graph"]
    return {node["id"]: node["data"] for node in graph["nodes"]}


def outcome(app, workflow, inputs):
    run = app.engine.execute(app.engine.start(workflow, inputs).run_id)
    return {"status": run.status, "outputs": {} if run.status == "failed" else run.outputs, "error": run.fault}


def imported_again(app, text, inputs, query):
    workflow = open_text(text, "The export").workflow
    return outcome(app, workflow, inputs | ({} if query is None else {workflow.chat.message: query}))


@contextmanager
def graphon(folder):
    assert GRAPHON, "Run `make test-dify`, or set GRAPHON_PYTHON to a Python that has graphon."
    with subprocess.Popen([GRAPHON, RUNNER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def run(_app, text, inputs, query):
            (file := folder / "exported.yml").write_text(text, encoding="utf-8")
            print(json.dumps({"file": str(file), "inputs": inputs, "query": query}), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield run


def as_dify_takes(workflow, inputs):
    """Lists as JSON text, and a value for each input, as Dify's server hands them to its engine."""
    given = {name: inputs.get(name, wanted.default) for name, wanted in workflow.inputs_beside_message().items()}
    as_text = [name for name, wanted in workflow.inputs.items() if wanted.type in ("list", "any")]
    return given | {name: json.dumps(given[name]) for name in as_text if isinstance(given[name], list | dict)}
