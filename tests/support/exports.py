"""Runs a workflow here and its export elsewhere: imported again, or in graphon."""

import json
import os
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import yaml

from builder.dify.exporting import export
from builder.files.yaml_reader import LOADER
from builder.workflow_loader import open_text
from tests.support.flows import flow
from tests.support.flows import output as ending

RUNNER = Path(__file__).parents[2] / "benchmarks" / "dify" / "run_graphon.py"
GRAPHON = os.environ.get("GRAPHON_PYTHON", "")
FAILS = "<fails>"
EACH = f"""
one = main
def main(cases):
    results = []
    for case in cases:
        try:
            results.append(one(case))
        except Exception:
            results.append({FAILS!r})
    return results
"""


def nodes_of(workflow):
    """Each exported node's data, by id."""
    graph = yaml.load(export(workflow).text, LOADER)["workflow"]["graph"]
    return {node["id"]: node["data"] for node in graph["nodes"]}


def check_code(sandbox, written, output, cases, work_out, may_fail=lambda case: False):
    """Runs the code node of a step that reads inputs.it: in CPython, as Dify does, and in our sandbox.

    `work_out` is what the engine makes of a case. Where `may_fail`, the node may fail instead, but not differ.
    """
    node = nodes_of(flow(written, ending(x="done"), inputs={"it": {"type": "object"}}))[written["id"]]
    code, wanted, names = node["code"] + EACH, list(map(work_out, cases)), {}
    exec(code, names)
    ran = {"CPython": names["main"](cases)}
    if "zoneinfo" not in code:  # which the sandbox lacks, as the export's notes say
        ran["sandbox"] = sandbox.call_main(code, {"cases": cases}, datetime.now(UTC))
    is_boxed = node["outputs"][output]["type"] == "object"
    for where, results in ran.items():
        results = [each if each == FAILS else each[output]["value"] if is_boxed else each[output] for each in results]
        differences = [
            (case, ours, got)
            for case, ours, got in zip(cases, wanted, results, strict=True)
            if json.dumps(ours) != json.dumps(got) and not (got == FAILS and may_fail(case))
        ]
        assert not differences, f"{where}, {len(differences)} in all: {differences[:3]}"
        assert results.count(FAILS) < len(cases)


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
