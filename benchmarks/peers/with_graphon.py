"""graphon, which is Dify's engine, on the same chain of templates. It stores nothing, and loading is not timed."""

import json
from itertools import pairwise
from typing import Any

from graphon import dsl

from benchmarks.peers.work import CHAINS, STEPS, expect, measure, report


def chain() -> str:
    ids = ["start", *(f"s{n}" for n in range(STEPS)), "end"]
    nodes: dict[str, dict[str, Any]] = {
        "start": {"type": "start", "variables": [{"variable": "output", "label": "Text", "type": "text-input"}]}
    }
    for before, id in pairwise(ids):
        reads = [{"variable": "text", "value_selector": [before, "output"]}]
        template = {"type": "template-transform", "template": "{{ text }}x", "variables": reads}
        nodes[id] = {"type": "end", "outputs": reads} if id == "end" else template
    graph = {
        "nodes": [{"id": id, "data": {"title": id, **data}} for id, data in nodes.items()],
        "edges": [{"id": f"{source}-{target}", "source": source, "target": target} for source, target in pairwise(ids)],
    }
    app = {"name": "chain", "mode": "workflow"}
    return json.dumps({"kind": "app", "version": "0.3.0", "app": app, "workflow": {"graph": graph}})


def main() -> None:
    engines = [dsl.loads(chain(), start_inputs={"output": ""}) for _ in range(CHAINS + 1)]

    def run_chain() -> None:
        *_, ending = engines.pop().run()
        expect(ending.outputs, {"text": "x" * STEPS})

    report({"step": measure(run_chain, CHAINS, None, per=STEPS)})


if __name__ == "__main__":
    main()
