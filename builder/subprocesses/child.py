"""The program of a worker process. It imports nothing of Sayflow, and has no secrets in its environment."""

import faulthandler
import json
import os
import signal
import sys
from contextlib import suppress
from importlib.util import module_from_spec, spec_from_file_location
from typing import IO

OUT_OF_TIME, BROKEN, OUT_OF_MEMORY = 1, 2, 3  # exit statuses; the first is faulthandler's
WALL_CLOCK_TIMES = 5  # the limit is on processor time, so that a busy machine does not fail sound work


def send(pipe: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        pipe.write(len(message).to_bytes(8))
        pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Empty if the other side has gone."""
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    return message if len(message) == size else b""


def serve(path: list[str], file: str, factory: str, setting: object, memory: int) -> None:
    """`factory`, a function in `file`, takes the setting and gives the function that answers a request."""
    sys.path[:] = path
    _limit_memory(memory)
    spec = spec_from_file_location("job", file)  # not by its name, which would import the packages around it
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
    with suppress(ImportError, ValueError, OSError):  # only Linux is sure to hold this limit
        import resource

        most = resource.getrlimit(resource.RLIMIT_DATA)[1]  # asking for more would leave the last limit in force
        resource.setrlimit(resource.RLIMIT_DATA, (size if most < 0 else min(size, most), most))


def _limit_time(seconds: float) -> None:
    """Neither timer needs a turn from the interpreter. 0 stops them."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    if seconds:
        faulthandler.dump_traceback_later(seconds * WALL_CLOCK_TIMES, exit=True)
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
