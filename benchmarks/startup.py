"""How long `sayflow serve` takes to answer, and to turn a goal into a tested workflow.

Run with `.venv/bin/python -m benchmarks.startup`. Each figure is the median of its rounds, beside a bare
`import flask` from the same rounds. Bytecode is compiled beforehand, as pip does when it installs.
"""

import os
import re
import statistics
import subprocess
import sys
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import httpx

TOKEN = uuid.uuid4().hex
ROUNDS = 5
SLOWEST_SHOWN = 8
SCALE = "python -c 'import flask'"
SAYFLOW = Path(sys.executable).with_name("sayflow")
GOAL = {
    "kind": "send_goal",
    "goal": "Drop the refunded orders, total the amount per region, highest first",
    "examples": [
        {
            "inputs": {"orders": "region,status,amount\nNorth,paid,10\nSouth,paid,30\nNorth,refunded,99\nNorth,paid,5"},
            "expect": {"totals": [{"region": "South", "total": 30}, {"region": "North", "total": 15}]},
        }
    ],
}

seconds: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = perf_counter()
    yield
    seconds[name].append(perf_counter() - start)


@contextmanager
def server(**environment: str) -> Iterator[tuple[str, str]]:
    """Its address, and what it printed before that."""
    command = [str(SAYFLOW), "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            for line in process.stderr or ():
                if address := re.search(r"http://\S+", line):
                    break
                printed += line
            else:
                sys.exit(f"The server did not start:\n{printed}")
            yield address[0], printed
        finally:
            process.terminate()


def build(http: httpx.Client, address: str) -> None:
    """The two actions that a person takes, from the first request to the last reply."""
    session = http.post(f"{address}/api/sessions").json()

    def act(action: dict[str, Any], version: int) -> Any:
        submission = {"id": uuid.uuid4().hex, "version": version, "action": action}
        reply = http.post(f"{address}/api/sessions/{session['id']}/actions?wait=1", json=submission)
        return reply.raise_for_status().json()

    planned = act(GOAL, session["version"])["session"]
    approval = next(offer for offer in planned["offers"] if offer["action"] == "approve_plan")
    frames = act({"kind": "approve_plan", **approval["arguments"]}, planned["version"])["frames"]
    verdicts = [frame["card"]["report"]["verdict"] for frame in frames if "report" in frame.get("card", {})]
    if verdicts != ["passed"]:
        sys.exit(f"The workflow did not pass its test: {verdicts}")


def one_round(http: httpx.Client) -> None:
    with timed(SCALE):
        subprocess.run([sys.executable, "-c", "import flask"], check=True)
    with TemporaryDirectory() as data:
        for label in ("first start, to /healthz", "later start, to /healthz"):
            start = perf_counter()
            with server(SAYFLOW_DATA=data, SAYFLOW_TOKEN=TOKEN) as (address, _):
                http.get(f"{address}/healthz").raise_for_status()
                seconds[label].append(perf_counter() - start)
                if label.startswith("first"):
                    for which in ("first", "next"):
                        with timed(f"goal to tested workflow, a server's {which}"):
                            build(http, address)


def import_microseconds() -> Counter[str]:
    """What each package's own modules cost on a later start."""
    with TemporaryDirectory() as data:
        with server(SAYFLOW_DATA=data):
            pass
        with server(SAYFLOW_DATA=data, PYTHONPROFILEIMPORTTIME="1") as (_, printed):
            found = re.findall(r"import time: +(\d+) \| +\d+ \| +(\w+)", printed)
    microseconds: Counter[str] = Counter()
    for own, package in found:
        microseconds[package] += int(own)
    return microseconds


def main() -> None:
    root = Path(__file__).parent.parent
    subprocess.run([sys.executable, "-m", "compileall", "-q", "builder", "handlers", "contract"], cwd=root, check=True)
    with httpx.Client(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=60) as http:
        for _ in range(ROUNDS):
            one_round(http)
    scale = statistics.median(seconds[SCALE])
    for name, taken in seconds.items():
        median = statistics.median(taken)
        print(f"{name:44} {median:5.2f} s  ({min(taken):.2f} to {max(taken):.2f})  {median / scale:4.1f}x")
    slowest = import_microseconds().most_common(SLOWEST_SHOWN)
    print("slowest imports:", ", ".join(f"{package} {own // 1000} ms" for package, own in slowest))


if __name__ == "__main__":
    main()
