"""Runs inside a pool's child process. It imports nothing from Sayflow, and its environment holds no secrets."""

import faulthandler
import json
import os
import signal
import sys
from contextlib import suppress
from importlib.util import module_from_spec, spec_from_file_location
from typing import IO

OUT_OF_TIME, BROKEN, OUT_OF_MEMORY = 1, 2, 3  # These are exit statuses. faulthandler exits with 1.
WALL_CLOCK_FACTOR = 5  # The main limit is on CPU time, so that a busy machine does not fail valid work.


def send(pipe: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        pipe.write(len(message).to_bytes(8))
        pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Return empty bytes if the other side has exited."""
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    return message if len(message) == size else b""


def serve(path: list[str], file: str, factory: str, setting: object, memory: int) -> None:
    """Call `factory` from `file` with the setting, and answer requests with the function that it returns."""
    sys.path[:] = path
    _limit_memory(memory)
    spec = spec_from_file_location("job", file)  # Importing by name would load its parent packages.
    assert spec and spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    answer = getattr(module, factory)(setting)
    while budget := receive(sys.stdin.buffer):
        seconds, wanted = json.loads(budget)
        if wanted != memory:
            _limit_memory(memory := wanted)
        _limit_time(seconds)
        reply = answer(receive(sys.stdin.buffer))
        _limit_time(0)
        send(sys.stdout.buffer, reply)


def _limit_memory(size: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Only Linux reliably enforces this limit.
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]  # Exceeding it would leave the previous limit in force.
        resource.setrlimit(resource.RLIMIT_DATA, (size if hard < 0 else min(size, hard), hard))


def _limit_time(seconds: float) -> None:
    """Both timers fire even while native code holds the GIL. Zero cancels them."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    if seconds:
        faulthandler.dump_traceback_later(seconds * WALL_CLOCK_FACTOR, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    status = BROKEN
    try:
        serve(*json.loads(sys.argv[1]))
    except MemoryError:
        status = OUT_OF_MEMORY
    finally:
        os._exit(status)
