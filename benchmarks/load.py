"""Published workflows, called with their keys through the real server: runs a second, and the time of a stored step.

Run with `.venv/bin/python -m benchmarks.load`. Another checkout, and Burr, take turns with this one if they are named.
The clients are threads of this process, and share the machine with the server. Each call has its own inputs, and waits
for outputs that are then checked. The rate limit is raised, and still counts each call.
"""

import argparse
import json
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from benchmarks.peers.compare import run_once
from benchmarks.peers.with_sayflow import chain
from benchmarks.peers.work import CHAINS, STEPS, expect
from benchmarks.served import SAYFLOW, Served, percentile, print_table, served
from contract.shape import JsonObject, without_defaults

CLIENTS, RUNS, ROUNDS = 16, (1_000, 10_000), 5
RUNS_A_ROUND = 200  # few, so that a change in the machine's speed falls on both sides alike
OURS, BASELINE = "this checkout", "the baseline"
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

Case = Callable[[int], tuple[JsonObject, JsonObject]]
"""The inputs of a numbered call, and its right outputs."""

numbers = count()


def invoice(number: int) -> tuple[JsonObject, JsonObject]:
    return {"customer": f"c{number}", "amount": number}, {"letter": f"Dear C{number}: {number * 3}"}


def lengthened(number: int) -> tuple[JsonObject, JsonObject]:
    return {"text": f"c{number}"}, {"text": f"c{number}{'x' * STEPS}"}


def publish(server: Served, workflow: object = WORKFLOW) -> str:
    """As a person does it. Gives a key."""
    session = server.call("POST", "/sessions")
    action: dict[str, Any] = {"kind": "open_workflow", "workflow": workflow}
    for following in ("run_test", "publish_workflow", None):
        submission = {"id": uuid.uuid4().hex, "version": session["version"], "action": action}
        session = server.call("POST", f"/sessions/{session['id']}/actions?wait=1", submission)["session"]
        if following:
            (offer,) = (offer for offer in session["offers"] if offer["action"] == following)
            action = {"kind": following, **offer["arguments"]}
    return str(server.call("POST", f"/workflows/{session['workflow_id']}/keys")["api_key"])


@dataclass
class Load:
    """Calls of one workflow on one server, and what they have taken so far."""

    server: Served
    key: str
    case: Case
    waits: list[float] = field(default_factory=list)
    seconds: float = 0
    cpu_seconds: float = 0

    def add(self, runs: int, clients: int) -> None:
        left = count(runs, -1)
        cpu, began = self.server.metric("process_cpu_seconds_total"), perf_counter()
        with ThreadPoolExecutor(clients) as threads:
            list(threads.map(self._client, [left] * clients))
        self.seconds += perf_counter() - began
        self.cpu_seconds += self.server.metric("process_cpu_seconds_total") - cpu

    def _client(self, left: "count[int]") -> None:
        with closing(HTTPConnection("127.0.0.1", self.server.port, timeout=60)) as connection:
            while next(left) > 0:
                (inputs, outputs), began = self.case(next(numbers)), perf_counter()
                body = json.dumps({"inputs": inputs, "user": "load"}).encode()
                connection.request("POST", "/v1/workflows/run", body, {"Authorization": f"Bearer {self.key}"})
                reply = json.load(connection.getresponse())
                self.waits.append(perf_counter() - began)
                expect(reply["data"]["outputs"] if "data" in reply else reply, outputs)


def stored(server: Served) -> int:
    found, before = 0, ""
    while before is not None:
        page = server.call("GET", f"/runs?status=succeeded&limit=200&before={before}")
        found, before = found + len(page["runs"]), page["next"]
    return found


def warmed_up(server: Served, workflow: object, case: Case) -> Load:
    key = publish(server, workflow)
    Load(server, key, case).add(CLIENTS, CLIENTS)
    return Load(server, key, case)


def runs_a_second(servers: dict[str, Served], runs: int, clients: int) -> dict[str, Load]:
    loads = {name: warmed_up(server, WORKFLOW, invoice) for name, server in servers.items()}
    before = {name: stored(server) for name, server in servers.items()}
    for left in range(runs, 0, -RUNS_A_ROUND):
        for load in loads.values():
            load.add(min(left, RUNS_A_ROUND), clients)
    print(f"\n{runs:,} three-step runs, {clients} clients: runs a second; the server's CPU a run; a call's median, p99")
    for name, load in loads.items():
        calls = len(load.waits)
        expect(stored(load.server) - before[name], calls)
        waits = f"{percentile(load.waits, 0.5)}, {percentile(load.waits, 0.99)}"
        print_table({name: f"{calls / load.seconds:,.0f}; {load.cpu_seconds / calls * 1000:.2f} ms; {waits}"})
    if BASELINE in loads:
        print_table({"runs a second, over the baseline's": f"{loads[BASELINE].seconds / loads[OURS].seconds:.2f}x"})
    return loads


def time_a_step(servers: dict[str, Served], burr: str | None) -> None:
    loads = {name: warmed_up(server, without_defaults(chain(STEPS)), lengthened) for name, server in servers.items()}
    of_burr = []
    for _ in range(ROUNDS):
        for load in loads.values():
            load.add(CHAINS, 1)
        if burr:
            of_burr.append(run_once(burr, "with_burr")["step"]["ms"])
    print(f"\nA stored step in a chain of {STEPS}, from the call to its reply: median; the server's CPU")
    medians = {name: median(load.waits) * 1000 / STEPS for name, load in loads.items()}
    for name, load in loads.items():
        print_table({name: f"{medians[name]:.3f} ms; {load.cpu_seconds * 1000 / len(load.waits) / STEPS:.3f} ms"})
    if burr:
        print_table({"Burr on WAL, called in its own process": f"{median(of_burr):.3f} ms"})
        print_table({f"{name}, over Burr": f"{ms / median(of_burr):.2f}x" for name, ms in medians.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="another checkout, with Sayflow installed in its .venv")
    parser.add_argument("--burr", help="a Python that has Burr")
    parser.add_argument("--runs", type=int, nargs="*", default=RUNS)
    parser.add_argument("--clients", type=int, default=CLIENTS)
    options = parser.parse_args()
    commands = {OURS: SAYFLOW} | ({BASELINE: options.baseline / ".venv/bin/sayflow"} if options.baseline else {})
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(served(command, SAYFLOW_CALLS_A_MINUTE="1000000"))
            for name, command in commands.items()
        }
        for runs in options.runs:
            runs_a_second(servers, runs, options.clients)
        time_a_step(servers, options.burr)


if __name__ == "__main__":
    main()
