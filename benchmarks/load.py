"""Runs a second of a published three-step workflow, called with its key through the real server.

Run with `.venv/bin/python -m benchmarks.load [SECONDS]`. The clients are threads of this process, and share the
machine with the server. Each call has its own inputs, and waits for outputs that are then checked. The rate limit
is raised, and still counts each call.
"""

import json
import sys
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from itertools import count
from time import perf_counter
from typing import Any

from benchmarks.served import Served, percentile, print_table, served

CLIENTS = 32
SECONDS = 10
WORKFLOW = {
    "name": "invoice",
    "inputs": {"customer": {"type": "text"}, "amount": {"type": "number"}},
    "steps": [
        {"id": "greet", "kind": "template", "text": "Dear {{ inputs.customer | upper }}"},
        {"id": "bill", "kind": "template", "after": ["greet"], "text": "{{ greet.text }}: {{ inputs.amount * 3 }}"},
        {"id": "out", "kind": "output", "after": ["bill"], "values": {"letter": "{{ bill.text }}"}},
    ],
    "examples": [{"inputs": {"customer": "ada", "amount": 2}, "expect": {"letter": "Dear ADA: 6"}}],
}

numbers = count()


def publish(server: Served) -> str:
    """As a person does it. Gives a key."""
    session = server.call("POST", "/sessions")
    action: dict[str, Any] = {"kind": "open_workflow", "workflow": WORKFLOW}
    for following in ("run_test", "publish_workflow", None):
        submission = {"id": uuid.uuid4().hex, "version": session["version"], "action": action}
        session = server.call("POST", f"/sessions/{session['id']}/actions?wait=1", submission)["session"]
        if following:
            (offer,) = (offer for offer in session["offers"] if offer["action"] == following)
            action = {"kind": following, **offer["arguments"]}
    return str(server.call("POST", f"/workflows/{session['workflow_id']}/keys")["api_key"])


def call(connection: HTTPConnection, key: str) -> str:
    number = next(numbers)
    body = {"inputs": {"customer": f"c{number}", "amount": number}, "user": "load"}
    try:
        connection.request("POST", "/v1/workflows/run", json.dumps(body).encode(), {"Authorization": f"Bearer {key}"})
        reply = connection.getresponse()
        content = reply.read()
    except (OSError, HTTPException) as error:
        connection.close()
        return type(error).__name__
    if reply.status != 200:
        return f"status {reply.status}"
    return "right" if json.loads(content)["data"]["outputs"] == {"letter": f"Dear C{number}: {number * 3}"} else "wrong"


def client(port: int, key: str, until: float) -> list[tuple[str, float]]:
    connection, calls = HTTPConnection("127.0.0.1", port, timeout=60), []
    while (began := perf_counter()) < until:
        calls.append((call(connection, key), perf_counter() - began))
    connection.close()
    return calls


def stored(server: Served) -> int:
    found, before = 0, ""
    while before is not None:
        page = server.call("GET", f"/runs?status=succeeded&limit=200&before={before}")
        found, before = found + len(page["runs"]), page["next"]
    return found


def main(seconds: float) -> None:
    with served(SAYFLOW_CALLS_A_MINUTE="1000000") as server, ThreadPoolExecutor(CLIENTS) as clients:
        key = publish(server)
        cpu, began = server.metric("process_cpu_seconds_total"), perf_counter()
        each = clients.map(lambda _: client(server.port, key, began + seconds), range(CLIENTS))
        calls = [one for of_a_client in each for one in of_a_client]
        taken, cpu = perf_counter() - began, server.metric("process_cpu_seconds_total") - cpu
        kept = stored(server)
    outcomes, waits = Counter(outcome for outcome, _ in calls), [wait for _, wait in calls]
    right = outcomes.pop("right", 0)
    print_table(
        {
            f"runs a second, {CLIENTS} clients (goal: 200)": f"{right / taken:,.0f}",
            "a call: median; p95; p99": "; ".join(percentile(waits, share) for share in (0.5, 0.95, 0.99)),
            "the server's CPU time for a run": f"{cpu / len(calls) * 1000:.2f} ms",
            "right answers; runs stored; errors": f"{right:,}; {kept:,}; {dict(outcomes) or 0}",
        }
    )
    if outcomes or kept != right:
        sys.exit("Some calls failed, or their runs were not stored.")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else SECONDS)
