"""A pool of CPython processes for work that cannot bound its own time or memory."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from threading import BoundedSemaphore
from typing import Literal

from builder.engine.sandbox import worker as program
from contract import limits

WORKERS = 4
OUT_OF_TIME = 1  # the status with which a worker's watchdog ends it


class Workers:
    def __init__(self, job: Literal["render", "lend"], setting: object) -> None:
        self._job = [job, setting]
        self._idle: list[Popen[bytes]] = []
        self._places = BoundedSemaphore(WORKERS)

    def ask(self, request: bytes, seconds: float) -> bytes:
        """Raises TimeoutError, MemoryError, or ChildProcessError if the worker ended for another reason."""
        with self._places:
            worker = self._take()
            assert worker.stdin and worker.stdout
            with suppress(OSError):  # it has ended, and gives no reply
                program.send(worker.stdin, str(seconds).encode(), request)
            reply = program.receive(worker.stdout)
            if reply:
                self._idle.append(worker)
                return reply
            status = _end(worker)
        error = {OUT_OF_TIME: TimeoutError, program.OUT_OF_MEMORY: MemoryError}.get(status, ChildProcessError)
        raise error(f"The sandbox's process ended with status {status}.")

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                _end(self._idle.pop())

    def _take(self) -> Popen[bytes]:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _end(worker)
            return worker
        settings = json.dumps([sys.path, limits.CODE_MEMORY_BYTES, *self._job])
        environment = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
        command = [sys.executable, "-I", "-S", str(Path(program.__file__)), settings]
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, start_new_session=True)


def _end(worker: Popen[bytes]) -> int:
    worker.kill()  # one that is already ending keeps its own status
    worker.communicate()
    return worker.returncode
