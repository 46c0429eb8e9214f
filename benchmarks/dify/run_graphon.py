"""Run a Dify file in graphon, which is Dify's own engine, and print its status and outputs as JSON.

It needs Python 3.12 with graphon, and nothing of Sayflow's. Python code nodes run in this process, with no sandbox,
and HTTP nodes really send: give it only files that you trust. With no FILE it answers each line of standard input,
a JSON object of `file`, `inputs` and perhaps `query`.
"""

import argparse
import io
import json
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from graphon import dsl
from graphon.dsl import node_factory

ENDINGS = {
    "GraphRunSucceededEvent": "succeeded",
    "GraphRunPartialSucceededEvent": "partial_succeeded",
    "GraphRunFailedEvent": "failed",
    "GraphRunAbortedEvent": "cancelled",
}


class LocalCode:
    """Stands in for Dify's sandbox service. Values cross as JSON, as they do there."""

    def __init__(self, _settings: object) -> None:
        pass

    def execute(self, *, language: str, code: str, inputs: Mapping[str, Any]) -> Any:
        if language != "python3":
            raise RuntimeError(f"Only Python runs here, not {language}.")
        names: dict[str, Any] = {"__name__": "__main__"}
        with redirect_stdout(io.StringIO()) if "print" in code else io.StringIO():
            exec(code, names)
            return json.loads(json.dumps(names["main"](**json.loads(json.dumps(inputs)))))

    def is_execution_error(self, _error: Exception) -> bool:
        return True


node_factory.SandboxCodeExecutor = LocalCode


def run(text: str, inputs: Mapping[str, Any], query: str | None = None) -> dict[str, Any]:
    chat = {} if query is None else {"query": query, "conversation_id": "conversation", "dialogue_count": 1}
    try:
        engine = dsl.loads(text, start_inputs=inputs, run_context={"user_id": "user", **chat})
    except dsl.DslError as error:
        return {"status": "not_loaded", "outputs": {}, "error": str(error)}
    result: dict[str, Any] = {"status": "failed", "outputs": {}, "error": None}
    try:
        for event in engine.run():
            if status := ENDINGS.get(type(event).__name__):
                result.update(status=status, outputs=getattr(event, "outputs", {}), error=getattr(event, "error", None))
    except Exception as error:  # a failed run raises after its last event
        result["error"] = result["error"] or str(error)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--inputs", type=json.loads, default={})
    parser.add_argument("--query")
    options, out = parser.parse_args(), sys.stdout
    for job in [vars(options)] if options.file else map(json.loads, sys.stdin):
        result = run(Path(job["file"]).read_text("utf-8"), job.get("inputs", {}), job.get("query"))
        print(json.dumps(result, default=str), file=out, flush=True)


if __name__ == "__main__":
    main()
