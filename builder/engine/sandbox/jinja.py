"""Renders lenient templates with Jinja2 itself. It cannot bound its own time or memory, so it runs in workers."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from threading import BoundedSemaphore

from builder.engine.faults import StepError
from contract import limits
from contract.shape import JsonObject
from contract.workflow.jinja_text import EXTENSIONS

WORKERS = 4
PROGRAM = Path(__file__).with_name("jinja_worker.py")
OUT_OF_TIME = 1  # the status with which a worker's watchdog ends it


class Jinja:
    def __init__(self) -> None:
        self._idle: list[Popen[bytes]] = []
        self._places = BoundedSemaphore(WORKERS)

    def render(self, text: str, names: JsonObject) -> str:
        request = json.dumps([text, names, limits.TEMPLATE_SECONDS, limits.JINJA_CHARACTERS]).encode()
        with self._places:
            worker = self._take()
            reply = _ask(worker, request)
            if not reply.endswith(b"\n"):
                if _end(worker) == OUT_OF_TIME:
                    raise StepError("timeout", f"The template ran for more than {limits.TEMPLATE_SECONDS} seconds.")
                raise StepError("limit", "The process that renders the template ended before it was done.")
            self._idle.append(worker)
        match json.loads(reply):
            case ["text", str(rendered)]:
                return rendered
            case ["too_long"]:
                raise StepError("limit", f"The text would be longer than {limits.JINJA_CHARACTERS:,} characters.")
            case ["too_large"]:
                megabytes = limits.CODE_MEMORY_BYTES // limits.MB
                raise StepError("limit", f"The template needs more than the limit of {megabytes} MB.")
            case failure:
                raise StepError("bad_expression", failure[1])

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                _end(self._idle.pop())

    def _take(self) -> Popen[bytes]:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _end(worker)
            return worker
        settings = json.dumps([sys.path, EXTENSIONS, limits.CODE_MEMORY_BYTES])
        environment = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
        command = [sys.executable, "-I", "-S", str(PROGRAM), settings]
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, start_new_session=True)


def _ask(worker: Popen[bytes], request: bytes) -> bytes:
    assert worker.stdin and worker.stdout
    with suppress(OSError):  # it has ended, and gives no reply
        worker.stdin.write(request + b"\n")
        worker.stdin.flush()
    return worker.stdout.readline()


def _end(worker: Popen[bytes]) -> int:
    worker.kill()  # one that has closed its pipes keeps the status that it was ending with
    worker.communicate()
    return worker.returncode
