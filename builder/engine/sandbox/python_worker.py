"""Runs in the worker process that drives Monty and serves its calls to CPython. It imports nothing of Sayflow.

Everything that leaves Monty (results, errors, printed text, arguments) arrives here and not in the server.
"""

import json
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic_monty import Monty, MontyError

MAX_HOST_CALLS = 1_000_000  # in one run; time runs out first

# Values cross as JSON text, which is several times faster than Monty's conversion, and takes less memory.
# A value may be referenced many times, so the result is measured before it is serialized.
# The default arguments capture built-in names, which users' code may rebind.
PRELUDE = """


def __prepare(len=len, sum=sum, map=map, range=range, isinstance=isinstance, str=str, dict=dict, list=list):
    from collections import deque
    from json import dumps, loads
    lists = (list, tuple, deque)

    def as_list(item):  # such as a named tuple
        return list(item) if isinstance(item, lists) else dumps(item)

    def written(result, values, characters):
        level = [result]
        for depth in range(200):
            characters -= sum([len(item) for item in level if isinstance(item, str)])
            objects = [item for item in level if isinstance(item, dict)]
            arrays = [item for item in level if isinstance(item, lists)]
            values -= sum(map(len, objects)) + sum(map(len, arrays))
            if values < 0 or characters < 0:
                raise MemoryError
            if not objects and not arrays:
                return dumps(result, ensure_ascii=False, allow_nan=False, default=as_list, separators=(",", ":"))
            characters -= sum([len(key) for item in objects for key in item if isinstance(key, str)])
            level = [inner for item in objects for inner in item.values()]
            level += [inner for item in arrays for inner in item]
        raise ValueError("it holds itself, or is nested too deeply")

    return loads(__inputs), written

__inputs, __written = __prepare()
"""


def interpreter(allowed: dict[str, list[str]]) -> Callable[[bytes], bytes]:
    """Returns a handler. A request is a line of settings, then inputs. A reply is an error line, then a result."""
    from pydantic_monty import MontyError

    def call_host(module: str, name: str, arguments: Any, named: Any) -> tuple[list[str] | None, Any]:
        if not _is_plain((arguments, named)):
            return ["TypeError"], f"In the sandbox, {module}.{name} takes only plain values."
        try:
            if name not in allowed[module]:
                raise AttributeError(name)
            return None, _plain(getattr(import_module(module), name)(*arguments, **named))
        except MemoryError:
            raise
        except Exception as error:
            return [kind.__name__ for kind in type(error).__mro__], str(error)

    def answer(request: bytes) -> bytes:
        head, inputs = request.split(b"\n", 1)
        asked, stage = json.loads(head), "inputs"
        try:
            with _pool(asked["program"]).checkout(
                limits={
                    "max_feed_duration_secs": asked["seconds"],
                    "max_total_sleep_secs": asked["seconds"],
                    "max_memory": asked["memory"],
                    "max_suspensions": MAX_HOST_CALLS,
                },
                assert_message_annotations=False,
                os_policy={"datetime": datetime.fromisoformat(asked["now"])},
            ) as session:
                session.feed_run(PRELUDE, inputs={"__inputs": inputs.decode()})
                stage = "code"
                source = asked["source"] + "\n__result = main(**__inputs)"
                session.feed_run(source, external_lookup={"_call_host": call_host}, print_callback=_ignore)
                stage = "result"
                written = f"__written(__result, {asked['values']}, {asked['bytes']})"
                result: bytes = session.feed_run(written, print_callback=_ignore).encode()
            if len(result) <= asked["bytes"]:
                return b"null\n" + result
            failure: tuple[str, str, list[int]] = ("MemoryError", "", [])
        except MontyError as error:
            failure = _failure(error)
        return json.dumps([stage, *failure]).encode() + b"\n"

    return answer


@cache
def _pool(program: str) -> "Monty":
    from pydantic_monty import Monty

    return Monty(binary_path=program, max_processes=1).__enter__()  # it ends with this process


def _ignore(stream: str, text: str) -> None:
    pass


def _failure(error: "MontyError") -> tuple[str, str, list[int]]:
    """Returns the kind of error, the start of its message, and the lines of its traceback."""
    from pydantic_monty import MontyCrashedError, MontyRuntimeError, MontySyntaxError

    if isinstance(error, MontyCrashedError) and error.timed_out:
        return "TimeoutError", "", []
    cause = error.exception()
    frames = error.traceback() if isinstance(error, MontyRuntimeError | MontySyntaxError) else []
    return type(cause).__name__, f"{cause!s:.1000}", [frame.line for frame in frames]


def _is_plain(value: object) -> bool:
    """Returns whether a value is plain data. Host functions get nothing else, so no user code runs here."""
    if isinstance(value, dict):
        return all(map(_is_plain, value.items()))
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | bytes | int | float)


def _plain(result: Any) -> Any:
    if isinstance(result, tuple | Iterator):
        return tuple(map(_plain, result))
    if isinstance(result, int) and not isinstance(result, bool):  # such as a day of the week
        return int(result)
    if isinstance(result, re.Match):
        return result.regs, dict(result.re.groupindex)
    if type(result).__name__ == "Element":
        return result.tag, result.attrib, result.text, result.tail, list(map(_plain, result))
    return result
