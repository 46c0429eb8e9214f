"""The program of a Jinja2 worker: a line of JSON in, a line of JSON out. It imports nothing of Sayflow.

Jinja2's own sandbox keeps a template from Python's insides. Should that ever fail, the process has no secrets in its
environment, and refuses to open a file, a socket or another process.
"""

import faulthandler
import json
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Template

LOADED_LATE = (
    "jinja2.debug",
    "jinja2.constants",
    "html",
    "pprint",
    "textwrap",
    "unicodedata",
    "encodings.unicode_escape",
)
FORBIDDEN = ("open", "import", "os.", "socket.", "subprocess.", "ctypes.", "shutil.", "resource.", "_winapi.")
BROKEN = 2  # an exit status apart from the watchdog's


def serve(path: list[str], extensions: list[str], memory: int) -> None:
    sys.path[:] = path
    from jinja2.sandbox import SandboxedEnvironment

    compiled = lru_cache(maxsize=256)(SandboxedEnvironment(extensions=extensions).from_string)
    _confine(memory)
    for line in sys.stdin.buffer:
        try:
            reply = _rendered(compiled, *json.loads(line))
        except MemoryError:
            reply = ["too_large"]
        except Exception as error:
            reply = ["failed", _explained(error)]
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")
        sys.stdout.buffer.flush()


def _confine(memory: int) -> None:
    for name in LOADED_LATE:
        import_module(name)
    with suppress(ImportError, ValueError, OSError):  # only Linux is sure to hold this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))

    def refuse(event: str, _: object) -> None:
        if event.startswith(FORBIDDEN):
            raise PermissionError("A template cannot reach outside.")

    sys.addaudithook(refuse)


def _rendered(
    compiled: Callable[[str], "Template"], text: str, names: dict[str, Any], seconds: float, room: int
) -> list[str]:
    faulthandler.dump_traceback_later(seconds, exit=True)  # a watchdog that needs no turn from the interpreter
    pieces = []
    for piece in compiled(text).generate(names):
        room -= len(piece)
        if room < 0:
            return ["too_long"]
        if piece:
            pieces.append(piece)
    return ["text", "".join(pieces)]


def _explained(error: Exception) -> str:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == "<template>"]
    return (f"Line {lines[-1]}: " if lines else "") + f"{type(error).__name__}: {error!s:.1000}"


if __name__ == "__main__":
    try:
        serve(*json.loads(sys.argv[1]))
    finally:
        os._exit(BROKEN)
