"""How long one quick run waits behind other workflows' work, and what becomes of a burst, on the real server.

With SAYFLOW_DATABASE_URL set, two workers run beside it. Words on the command line choose among the cases.
"""

import json
import os
import subprocess
import sys
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Barrier, Event, Thread
from time import perf_counter, sleep
from typing import Any, NamedTuple

from benchmarks.served import SAYFLOW, Served, print_table, served

BURST = 400
PATIENCE_SECONDS = 15
CALLS = {"webhook": {"n": 1}, "form": {"inputs": {"n": 1}}, "key": {"inputs": {"n": 1}, "user": "bench"}}


class Silent(BaseHTTPRequestHandler):
    """Answers nothing until it is told to."""

    answers = Event()

    def do_GET(self) -> None:
        self.answers.wait()
        with suppress(OSError):
            self.send_response(204)
            self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


class Service(ThreadingHTTPServer):
    request_queue_size = 1_000


class Published(NamedTuple):
    server: Served
    id: str
    paths: dict[str, str]
    key: str

    def call(self, door: str, together: Barrier | None = None) -> int | str:
        connection = HTTPConnection("127.0.0.1", self.server.port, timeout=120)
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.key}"}
        if together:
            together.wait()
        try:
            connection.request("POST", self.paths[door], json.dumps(CALLS[door]).encode(), headers)
            (reply := connection.getresponse()).read()
        except (OSError, HTTPException) as error:
            return type(error).__name__
        finally:
            connection.close()
        return reply.status

    def statuses(self) -> Counter[str]:
        page = self.server.call("GET", path := f"/workflows/{self.id}/runs?limit=200")
        found = Counter(run["status"] for run in page["runs"])
        while page.get("next"):
            page = self.server.call("GET", f"{path}&before={page['next']}")
            found.update(run["status"] for run in page["runs"])
        return found

    def wait_for_one(self) -> str:
        began = perf_counter()
        if (status := self.call("webhook")) != 202:
            return f"refused with {status}"
        while not self.statuses()["succeeded"]:
            if perf_counter() - began > PATIENCE_SECONDS:
                return f"over {PATIENCE_SECONDS} s"
            sleep(0.02)
        return f"{perf_counter() - began:.2f} s"


def publish(server: Served, *steps: dict[str, Any]) -> Published:
    output = {"id": "out", "kind": "output", "after": [step["id"] for step in steps], "values": {"n": "{{ inputs.n }}"}}
    workflow = {
        "name": f"w{uuid.uuid4().hex[:8]}",
        "inputs": {"n": {"type": "number"}},
        "steps": [*steps, output],
        "examples": [{"inputs": {"n": 2}, "expect": {"n": 2}}],
    }
    session = server.call("POST", "/sessions")
    actions = {"kind": "open_workflow", "workflow": workflow}, {"kind": "run_test"}, {"kind": "publish_workflow"}
    for action in actions:
        offered = {offer["action"]: offer["arguments"] for offer in session["offers"]}.get(action["kind"], {})
        submission = {"id": uuid.uuid4().hex, "version": session["version"], "action": offered | action}
        session = server.call("POST", f"/sessions/{session['id']}/actions?wait=1", submission)["session"]
    path = f"/workflows/{session['workflow_id']}"
    form, hook = (server.call("POST", f"{path}/{kind}", {})["path"] for kind in ("form", "webhook"))
    paths = {"webhook": hook, "form": f"/v1{form}", "key": "/v1/workflows/run"}
    return Published(server, session["workflow_id"], paths, server.call("POST", f"{path}/keys")["api_key"])


def until_idle(server: Served) -> None:
    while server.metric("sayflow_queue_depth"):
        sleep(0.1)


def behind(server: Served, step: dict[str, Any], workflows: int, runs: int, door: str) -> str:
    busy, quick = [publish(server, step) for _ in range(workflows)], publish(server)
    Silent.answers.clear()
    with ThreadPoolExecutor(8 if door == "webhook" else runs) as callers:
        calls = [callers.submit(each.call, door) for each in busy for _ in range(runs)]
        while server.metric("sayflow_queue_depth") + sum(call.done() and call.result() != 202 for call in calls) < len(
            calls
        ):
            sleep(0.2)
        if runs >= 1_000:  # what is queued is quick from now on
            Silent.answers.set()
        waited = quick.wait_for_one()
        Silent.answers.set()
    until_idle(server)
    return waited


def burst(server: Served, door: str) -> str:
    published, together = publish(server), Barrier(BURST)
    with ThreadPoolExecutor(BURST) as callers:
        began = perf_counter()
        answers = Counter(callers.map(lambda _: published.call(door, together), range(BURST)))
    until_idle(server)
    return f"{perf_counter() - began:.1f} s; answers {dict(answers)}; runs {dict(published.statuses())}"


@contextmanager
def with_workers(**settings: str) -> Iterator[Served]:
    settings["SAYFLOW_ALLOW_HOSTS"] = "127.0.0.1"
    with served(**settings) as server, ExitStack() as stack:
        for _ in range(2 if os.environ.get("SAYFLOW_DATABASE_URL") else 0):
            worker = subprocess.Popen([SAYFLOW, "worker"], env=os.environ | settings, stderr=subprocess.PIPE)
            stack.enter_context(worker)
            stack.callback(worker.kill)
            assert worker.stderr and b"ready" in worker.stderr.readline()
        yield server


def is_chosen(name: str) -> bool:
    return not sys.argv[1:] or any(word in name for word in sys.argv[1:])


def main() -> None:
    with Service(("127.0.0.1", 0), Silent) as service:
        Thread(target=service.serve_forever, daemon=True).start()
        read = {"id": "read", "kind": "http", "url": f"http://127.0.0.1:{service.server_port}/", "timeout": 120}
        Silent.answers.set()
        with with_workers(SAYFLOW_CALLS_A_MINUTE="1000000") as server:
            for name, workflows, runs, door in [
                ("32 silent reads", 1, 32, "webhook"),
                ("3 workflows of 40 silent reads", 3, 40, "webhook"),
                ("1,000 quick runs", 1, 1_000, "webhook"),
                ("400 blocking calls", 1, 400, "key"),
                ("400 forms", 1, 400, "form"),
            ]:
                if is_chosen(name):
                    print_table({f"a quick run behind {name}": behind(server, read, workflows, runs, door)})
        with with_workers() as server:
            for door in CALLS:
                if is_chosen(name := f"{BURST} at once, by {door}"):
                    print_table({name: burst(server, door)})


if __name__ == "__main__":
    main()
