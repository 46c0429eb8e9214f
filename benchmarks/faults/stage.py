"""PostgreSQL, two servers and two workers on loopback. Each has its own data folder, as on a machine of its own."""

import os
import re
import signal
import subprocess
import sys
from base64 import urlsafe_b64encode
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from secrets import token_bytes, token_hex
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import Any, Self, TypeVar

import psycopg

from benchmarks.faults.receiver import Receiver
from tools.postgres import TemporaryPostgres

T = TypeVar("T")
SAYFLOW = str(Path(sys.executable).with_name("sayflow"))


class OutOfTime(Exception):
    pass


class Node:
    """One `sayflow serve` or `sayflow worker`, which can be started again."""

    def __init__(self, stage: "Stage", name: str, *command: str) -> None:
        self.name, self._stage, self._command = name, stage, command
        self._process: subprocess.Popen[bytes] | None = None
        self._lives = 0
        self.address: str | None = None  # of a server, while it is up

    def start(self) -> None:
        self._lives += 1
        self._folder = self._stage.folder / f"{self.name}.{self._lives}"
        self._log = self._stage.folder / f"{self.name}.{self._lives}.log"
        with self._log.open("w") as log:
            environment = self._stage.environment | {"SAYFLOW_DATA": str(self._folder)}
            self._process = subprocess.Popen(
                [SAYFLOW, *self._command], env=environment, stderr=log, start_new_session=True
            )

    def wait_until_ready(self) -> None:
        def ready() -> re.Match[str] | None:
            if self._process and self._process.poll() is not None:
                raise RuntimeError(f"{self.name} did not start:\n{self._log.read_text()}")
            return re.search(r"is ready(?: at (http://\S+)|\.)\n", self._log.read_text())

        self.address = self._stage.until(f"{self.name} is ready", ready)[1]

    def send(self, number: signal.Signals) -> None:
        assert self._process is not None
        os.killpg(self._process.pid, number)

    def end(self, number: signal.Signals = signal.SIGKILL) -> int:
        assert self._process is not None
        self.address = None
        if self._process.poll() is None:
            self.send(number)
        return self._process.wait()

    def owners(self) -> list[str]:
        """Patterns for the names of its leases, which begin with that of its lock file."""
        return [f"{lock.stem}/%" for lock in self._folder.glob("owners/*.lock")]


class Stage(ExitStack):
    def __init__(self, lease: float, seconds: float) -> None:
        super().__init__()
        self.lease, self.deadline, self.token = lease, monotonic() + seconds, token_hex(16)
        self.servers = [Node(self, f"server{n}", "serve", "--port", "0", "--no-browser") for n in (1, 2)]
        self.workers = [Node(self, f"worker{n}", "worker") for n in (1, 2)]

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(TemporaryDirectory(prefix="sayflow-faults-")))
            self.postgres = stack.enter_context(TemporaryPostgres())
            self.receiver = stack.enter_context(Receiver())
            self.environment = {name: value for name, value in os.environ.items() if not name.startswith("SAYFLOW_")}
            self.environment |= {
                "SAYFLOW_DATABASE_URL": self.postgres.url,
                "SAYFLOW_SECRET_KEY": urlsafe_b64encode(token_bytes(32)).decode(),
                "SAYFLOW_TOKEN": self.token,
                "SAYFLOW_LEASE_SECONDS": str(self.lease),
                "SAYFLOW_DRAIN_SECONDS": "0.5",
                "SAYFLOW_ALLOW_HOSTS": "127.0.0.1",
                "SAYFLOW_CALLS_A_MINUTE": "1000000",
                "SAYFLOW_EMBEDDINGS": "off",
            }
            for node in self.servers + self.workers:
                node.start()
                stack.callback(node.end)
            for node in self.servers + self.workers:
                node.wait_until_ready()
            self.push(stack.pop_all())
        return self

    def __exit__(self, *error: Any) -> bool:
        self.deadline = 0  # clients that are still trying give up
        return bool(super().__exit__(*error))

    def ask(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        def rows() -> list[list[tuple[Any, ...]]]:
            with suppress(psycopg.OperationalError), psycopg.connect(self.postgres.url, autocommit=True) as connection:
                return [connection.execute(query, values or None).fetchall()]
            return []

        return self.until("the database answers", rows)[0]

    def until(self, what: str, look: Callable[[], T | None]) -> T:
        """The first thing that `look` finds. All waits share one deadline."""
        while not (found := look()):
            if monotonic() > self.deadline:
                raise OutOfTime(f"The time ran out while waiting until {what}.")
            sleep(0.1)
        return found

    def logs(self) -> dict[str, str]:
        return {log.stem: log.read_text() for log in sorted(self.folder.glob("*.log"))}
