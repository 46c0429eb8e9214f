"""A client of a real server, and the story that it tells."""

import json
import re
import ssl
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
from websockets.sync.client import connect

from builder.resources.accounts import Accounts

PATIENCE = 30
TOKEN = "the-token-of-the-test-server"
PASSWORD = "a long enough password"
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # else each client loads every certificate, for plain HTTP
AS_OWNER = {"Authorization": f"Bearer {TOKEN}"}
GOAL = "Drop the refunded orders, total the amount per region, highest first"
ORDERS = "region,status,amount\nNorth,paid,10\nSouth,paid,30\nNorth,refunded,99\nNorth,paid,5\n"
TOTALS = [{"region": "South", "total": 30}, {"region": "North", "total": 15}]
SEND_GOAL = {
    "kind": "send_goal",
    "goal": GOAL,
    "examples": [{"inputs": {"orders": ORDERS}, "expect": {"totals": TOTALS}}],
}


def client(address, token=TOKEN):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=address, headers=headers, timeout=PATIENCE, trust_env=False, verify=NO_TLS)


class Conversation:
    def __init__(self, http):
        self.http = http
        self.view = http.post("/api/sessions").json()
        self.path = f"/api/sessions/{self.view['id']}"
        self.workflow = f"/api/workflows/{self.view['workflow_id']}"

    def submission(self, action):
        return {"id": uuid.uuid4().hex, "version": self.http.get(self.path).json()["version"], "action": action}

    def act(self, action):
        reply = self.http.post(f"{self.path}/actions?wait=1", json=self.submission(action))
        assert reply.status_code == 200, reply.text
        self.view = reply.json()["session"]
        return reply.json()["frames"]

    def take(self, kind):
        """Presses the button of that name."""
        (offer,) = [offer for offer in self.view["offers"] if offer["action"] == kind]
        return self.act({"kind": kind, **offer["arguments"]})

    def publish(self, workflow):
        self.act({"kind": "open_workflow", "workflow": workflow})
        self.take("run_test")
        self.take("publish_workflow")

    def frames(self, after=0):
        return self.http.get(f"{self.path}/frames", params={"after": after}).json()["frames"]

    def socket(self, after=0, **options):
        address = self.http.base_url.copy_with(scheme="ws").join(f"{self.path}/socket?after={after}")
        signed = {"Authorization": self.http.headers.get("Authorization", "")}
        return connect(str(address), additional_headers=signed, proxy=None, max_size=None, **options)


def receive(socket, until):
    """Frames up to and with the first that `until` accepts."""
    frames = []
    while not (frames and until(frames[-1])):
        frames.append(json.loads(socket.recv(PATIENCE)))
    return frames


def stored(frames):
    return [frame for frame in frames if "seq" in frame]


@contextmanager
def serving(*options, program=None):
    """The real command in a process of its own, and its address."""
    command = [program or Path(sys.executable).with_name("sayflow"), "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            found = re.search(r"http://\S+", line)
            assert found, line + process.stderr.read()
            yield process, found[0]
        finally:
            process.kill()


def account(app, name, role):
    """Adds a user, and gives their personal token."""
    accounts = Accounts(app.db)
    accounts.add(name, role, PASSWORD)
    return accounts.personal_token(name)
