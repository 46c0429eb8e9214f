"""Runs in the worker process that renders Jinja2. It imports nothing of Sayflow."""

import json
import sys
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from traceback import walk_tb
from typing import Any

JINJA_LOADS_LATE = ("jinja2.debug", "jinja2.constants", "html", "pprint", "unicodedata", "encodings.unicode_escape")
OUTSIDE = ("open", "import", "os.", "socket.", "subprocess.", "ctypes.", "shutil.", "resource.", "_winapi.")


def renderer(extensions: list[str]) -> Callable[[bytes], bytes]:
    """Returns the request handler. Behind Jinja2's own sandbox, an audit hook refuses files, sockets and processes."""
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
