"""Callers and builders. Each sends the same request again, to any server, until it is acknowledged."""

import json
import socket
import ssl
from contextlib import suppress
from random import Random
from typing import Any
from uuid import uuid4

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from benchmarks.faults.stage import Stage
from contract.shape import JsonObject

ORDERS = "region,status,amount\nNorth,paid,10\nSouth,paid,30\nNorth,refunded,99\nNorth,paid,5\n"
TOTALS: list[Any] = [{"region": "South", "total": 30}, {"region": "North", "total": 15}]
GOAL: JsonObject = {
    "kind": "send_goal",
    "goal": "Drop the refunded orders, total the amount per region, highest first",
    "examples": [{"inputs": {"orders": ORDERS}, "expect": {"totals": TOTALS}}],
}
BUTTONS = ("approve_plan", "publish_workflow", "run_test")
MOST_ACTIONS = 6
PATIENCE = 120
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # else each client loads every certificate


class Client:
    def __init__(self, stage: Stage, chance: Random) -> None:
        self.stage, self._chance = stage, chance

    def address(self) -> str:
        up = self.stage.until("a server is up", lambda: [at for node in self.stage.servers if (at := node.address)])
        return self._chance.choice(up)

    def http(self, token: str) -> httpx.Client:
        signed = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=self.address(), headers=signed, timeout=PATIENCE, trust_env=False, verify=NO_TLS)

    def call(self, method: str, path: str, body: object = None) -> Any:
        def attempt() -> Any:
            with suppress(httpx.TransportError), self.http(self.stage.token) as http:
                if (reply := http.request(method, f"/api{path}", json=body)).status_code != 503:
                    return reply.raise_for_status().json()
            return None

        return self.stage.until(f"{path} answers", attempt)

    def start_run(self, key: str, number: int, **inputs: int) -> str:
        """Blocking or streaming. Gives the run's id."""
        mode = self._chance.choice(["blocking", "streaming"])
        body, once = {"inputs": {"n": number, **inputs}, "user": "faults", "response_mode": mode}, str(number)

        def attempt() -> str | None:
            run_id = None
            with (
                suppress(httpx.TransportError),
                self.http(key) as http,
                http.stream("POST", "/v1/workflows/run", json=body, headers={"Idempotency-Key": once}) as reply,
            ):
                for line in reply.raise_for_status().iter_lines() if reply.status_code != 503 else ():
                    if line.startswith(("{", "data: ")):
                        run_id = json.loads(line.removeprefix("data: "))["workflow_run_id"]
            return run_id

        return self.stage.until(f"run {number} is acknowledged", attempt)


class Builder(Client):
    """Takes a session from its opening to a published workflow, over a socket, and keeps every frame as it came."""

    def __init__(self, stage: Stage, chance: Random, opening: JsonObject) -> None:
        super().__init__(stage, chance)
        self._opening = opening
        self.view: Any = None
        self.frames: list[Any] = []
        self.acknowledged: list[str] = []
        self.server = ""  # that its socket is open to
        self._socket: ClientConnection | None = None
        self._unanswered: JsonObject | None = None
        self._version_wanted = 0

    def build(self) -> None:
        self.view = self.call("POST", "/sessions")
        self.stage.until(f"session {self.view['id']} is done", self._talk)

    def cut(self) -> bool:
        """With no goodbye, as when a network fails."""
        with suppress(OSError):
            if self._socket:
                self._socket.socket.shutdown(socket.SHUT_RDWR)
                return True
        return False

    def _talk(self) -> bool:
        after, server = self.frames[-1]["seq"] if self.frames else 0, self.address()
        url = f"ws{server.removeprefix('http')}/api/sessions/{self.view['id']}/socket?after={after}"
        signed = {"Authorization": f"Bearer {self.stage.token}"}
        try:
            with connect(url, additional_headers=signed, proxy=None, max_size=None, close_timeout=1) as line:
                self._socket, self.server = line, server
                if self._unanswered:
                    line.send(json.dumps(self._unanswered))
                while self._act(line):
                    self._hear(json.loads(line.recv(PATIENCE)))
            return True
        except (WebSocketException, OSError):
            return False
        finally:
            self._socket, self.server = None, ""

    def _act(self, line: ClientConnection) -> bool:
        """False once there is nothing left to do or hear."""
        if self._unanswered or self.view["busy"] or self.view["version"] < self._version_wanted:
            return True
        if self.view["phase"] == "done" or len(self.acknowledged) == MOST_ACTIONS:
            return False
        offers = {offer["action"]: offer["arguments"] for offer in self.view["offers"]}
        buttons = [{"kind": kind, **offers[kind]} for kind in BUTTONS if kind in offers and self.acknowledged]
        if self.view["state"] == "execution":
            buttons.reverse()  # an untested draft is tested first
        action = buttons[0] if buttons else self._opening
        self._unanswered = {"id": uuid4().hex, "version": self.view["version"], "action": action}
        self._version_wanted = self.view["version"] + 1
        line.send(json.dumps(self._unanswered))
        return True

    def _hear(self, frame: Any) -> None:
        if "seq" in frame:
            self.frames.append(frame)
        if frame["kind"] == "state":
            self.view = frame["session"]
        elif frame["kind"] == "accepted":
            self.acknowledged.append(frame["id"])
            self._unanswered = None
        elif frame["kind"] == "refused":
            raise RuntimeError(f"Session {self.view['id']} refused an action: {frame['error']}")
