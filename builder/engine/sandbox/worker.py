"""The program of a worker process. It imports nothing of Sayflow, and has no secrets in its environment."""

import faulthandler
import json
import marshal
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from traceback import walk_tb
from typing import IO, Any

BROKEN, OUT_OF_MEMORY = 2, 3  # exit statuses
JINJA_LOADS_LATE = ("jinja2.debug", "jinja2.constants", "html", "pprint", "unicodedata", "encodings.unicode_escape")
OUTSIDE = ("open", "import", "os.", "socket.", "subprocess.", "ctypes.", "shutil.", "resource.", "_winapi.")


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


def serve(path: list[str], memory: int, job: str, setting: Any) -> None:
    sys.path[:] = path
    with suppress(ImportError, ValueError, OSError):  # only Linux is sure to hold this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    answer = _renderer(setting) if job == "render" else _lender(setting)
    while seconds := receive(sys.stdin.buffer):
        faulthandler.dump_traceback_later(float(seconds), exit=True)  # it needs no turn from the interpreter
        reply = answer(receive(sys.stdin.buffer))
        faulthandler.cancel_dump_traceback_later()
        send(sys.stdout.buffer, reply)


def _renderer(extensions: list[str]) -> Callable[[bytes], bytes]:
    """Jinja2's sandbox keeps a template from Python's insides. Behind it, files, sockets and processes are refused."""
    from jinja2.sandbox import SandboxedEnvironment

    compiled = lru_cache(maxsize=256)(SandboxedEnvironment(extensions=extensions).from_string)
    for name in JINJA_LOADS_LATE:
        import_module(name)
    sys.addaudithook(_refuse_outside)

    def render(text: str, names: dict[str, Any], room: int) -> list[str]:
        pieces = []
        try:
            for piece in filter(None, compiled(text).generate(names)):
                room -= len(piece)
                if room < 0:
                    return ["too_long"]
                pieces.append(piece)
        except MemoryError:
            raise
        except Exception as error:
            lines = [line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == "<template>"]
            return ["failed", (f"Line {lines[-1]}: " if lines else "") + f"{type(error).__name__}: {error!s:.1000}"]
        return ["text", "".join(pieces)]

    return lambda request: json.dumps(render(*json.loads(request))).encode()


def _refuse_outside(event: str, _: object) -> None:
    if event.startswith(OUTSIDE):
        raise PermissionError("A template cannot reach outside.")


def _lender(lent: dict[str, list[str]]) -> Callable[[bytes], bytes]:
    """Calls the listed functions of the standard library. Only plain values cross, so no user's code runs here."""

    def call(request: bytes) -> bytes:
        module, name, arguments, named = marshal.loads(request)
        try:
            if name not in lent[module]:
                raise AttributeError(name)
            result = getattr(import_module(module), name)(*arguments, **named)
            return marshal.dumps((None, _plain(result)))
        except MemoryError:
            raise
        except Exception as error:
            return marshal.dumps(([kind.__name__ for kind in type(error).__mro__], str(error)))

    return call


def _plain(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_plain, result))
    if isinstance(result, int) and not isinstance(result, bool):  # such as a day of the week
        return int(result)
    if type(result).__name__ == "Element":
        return result.tag, result.attrib, result.text, result.tail, list(map(_plain, result))
    return result


if __name__ == "__main__":
    status = BROKEN
    try:
        serve(*json.loads(sys.argv[1]))
    except MemoryError:
        status = OUT_OF_MEMORY
    finally:
        os._exit(status)
