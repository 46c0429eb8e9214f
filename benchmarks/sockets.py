"""How soon an action is answered while 1,000 sockets are open, each on its own session, and 50 of them build.

Run with `.venv/bin/python -m benchmarks.sockets [PAUSE]`. Each builder states a goal, approves the plan, which
builds and tests it, and publishes. Before each action it pauses for a random time of up to PAUSE seconds, 10 unless
given; with 0, all 50 act at the same instant. The planner is the offline one, so planning takes the server's own CPU.
"""

import asyncio
import json
import random
import resource
import sys
import uuid
from contextlib import AsyncExitStack
from time import perf_counter
from typing import Any

from websockets.asyncio.client import ClientConnection, connect

from benchmarks.served import TOKEN, Served, percentile, print_table, served
from benchmarks.startup import GOAL

SOCKETS, BUILDERS = 1_000, 50
PAUSE_SECONDS = 10
IDLE_SECONDS = 5
CPU = "process_cpu_seconds_total"


class SocketBuilder:
    def __init__(self, socket: ClientConnection, session: dict[str, Any]) -> None:
        self._socket, self._session = socket, session
        self.to_first_frame: list[float] = []
        self.to_rest: list[float] = []
        self.verdicts: list[str] = []

    async def build(self, pauses: list[float]) -> None:
        for kind, pause in zip(("send_goal", "approve_plan", "publish_workflow"), pauses, strict=True):
            await asyncio.sleep(pause)
            offer = next(offer for offer in self._session["offers"] if offer["action"] == kind)
            await self._act(GOAL if kind == "send_goal" else {"kind": kind, **offer["arguments"]})

    async def _act(self, action: dict[str, Any]) -> None:
        """The first frame counts only if it is a stored one that this action caused."""
        first, began = None, perf_counter()
        await self._socket.send(
            json.dumps({"id": uuid.uuid4().hex, "version": self._session["version"], "action": action})
        )
        while True:
            frame = json.loads(await asyncio.wait_for(self._socket.recv(), 120))
            if frame["kind"] == "refused":
                sys.exit(f"An action was refused: {frame}")
            if frame.get("turn", 0) == 0:  # not stored, or from before any action
                continue
            first = first or perf_counter()
            if "report" in frame.get("card", {}):
                self.verdicts.append(frame["card"]["report"]["verdict"])
            if frame["kind"] == "state" and not frame["session"]["busy"]:
                self._session = frame["session"]
                self.to_first_frame.append(first - began)
                self.to_rest.append(perf_counter() - began)
                return


async def measure(server: Served, pause: float) -> None:
    async with AsyncExitStack() as stack:
        everyone = []
        for session in [server.call("POST", "/sessions") for _ in range(SOCKETS)]:
            address = f"ws://127.0.0.1:{server.port}/api/sessions/{session['id']}/socket"
            opening = connect(address, additional_headers={"Authorization": f"Bearer {TOKEN}"}, proxy=None)
            everyone.append(SocketBuilder(await stack.enter_async_context(opening), session))
        await everyone.pop().build([0, 0, 0])  # the first build imports the planner
        idle = server.metric(CPU)
        await asyncio.sleep(IDLE_SECONDS)
        idle, chance, builders = server.metric(CPU) - idle, random.Random(0), everyone[:BUILDERS]
        await asyncio.gather(*(each.build([chance.uniform(0, pause) for _ in range(3)]) for each in builders))
        still_open, memory = server.metric("sayflow_open_sockets"), server.metric("process_resident_memory_bytes")
    first = [seconds for each in builders for seconds in each.to_first_frame]
    rest = [seconds for each in builders for seconds in each.to_rest]
    passed = sum(each.verdicts == ["passed"] for each in builders)
    print_table(
        {
            "action to first frame: median; p95 (goal: 100 ms)": f"{percentile(first, 0.5)}; {percentile(first, 0.95)}",
            "action to rest: median; p95": f"{percentile(rest, 0.5)}; {percentile(rest, 0.95)}",
            "the server's memory at the end (goal: 400 MB)": f"{memory / 1e6:,.0f} MB",
            "the server's share of a core while all are idle": f"{idle / IDLE_SECONDS:.1%}",
            "sockets still open; builds that passed their test": f"{still_open:,.0f}; {passed} of {BUILDERS}",
        }
    )
    if (still_open, passed) != (SOCKETS, BUILDERS):
        sys.exit("A socket was lost, or a build failed.")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * SOCKETS, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with served() as running:
        asyncio.run(measure(running, float(sys.argv[1]) if sys.argv[1:] else PAUSE_SECONDS))
