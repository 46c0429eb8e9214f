"""The real `sayflow serve` in a process of its own, on an empty data folder, and what it says of itself."""

import os
import re
import subprocess
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from typing import Any

import httpx

SAYFLOW = Path(sys.executable).with_name("sayflow")
TOKEN = uuid.uuid4().hex


@dataclass(frozen=True)
class Served:
    http: httpx.Client
    port: int

    def metric(self, name: str) -> float:
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.http.get("/metrics").raise_for_status().text, re.M)
        return float(found[1]) if found else float("nan")

    def call(self, method: str, path: str, body: object = None) -> Any:
        return self.http.request(method, f"/api{path}", json=body).raise_for_status().json()


@contextmanager
def served(sayflow: Path = SAYFLOW, /, **settings: str) -> Iterator[Served]:
    with TemporaryDirectory() as data:
        given = {"SAYFLOW_DATA": data, "SAYFLOW_TOKEN": TOKEN, "SAYFLOW_MODEL": "", **settings}
        command, log = [str(sayflow), "serve", "--port", "0", "--no-browser"], Path(data, "log")
        with log.open("w") as errors, subprocess.Popen(command, env=os.environ | given, stderr=errors) as process:
            try:
                while not (ready := re.search(r"http://\S+:(\d+)\s", log.read_text())):
                    if process.poll() is not None:
                        sys.exit(f"The server did not start:\n{log.read_text()}")
                    sleep(0.05)
                signed = {"Authorization": f"Bearer {TOKEN}"}
                with httpx.Client(base_url=ready[0].strip(), headers=signed, trust_env=False, timeout=120) as http:
                    yield Served(http, int(ready[1]))
            finally:
                process.kill()
                print(log.read_text().partition("\n")[2][:2_000], end="", file=sys.stderr)


def percentile(seconds: Sequence[float], share: float) -> str:
    return f"{sorted(seconds)[int(share * (len(seconds) - 1))] * 1000:,.0f} ms" if seconds else "none"


def print_table(rows: dict[str, str]) -> None:
    for name, figure in rows.items():
        print(f"{name:52} {figure}")
