"""Runs a reader or writer in a worker process, so that no file can take the server's memory or hold it for long."""

import atexit
import pickle
from collections.abc import Callable, Sequence
from typing import Concatenate, ParamSpec, TypeVar, cast

from builder.files.notes import note
from builder.files.worker import reader
from builder.subprocesses.pool import ProcessPool
from contract import limits
from contract.errors import BadInput

P = ParamSpec("P")
C = TypeVar("C", bound=str | bytes)
T = TypeVar("T")


def isolated(read: Callable[Concatenate[C, P], T], content: C, *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls `read(content, ...)` in a worker, with time and memory limits in proportion to the content's size."""
    pace = limits.READ_SECONDS_A_MB if isinstance(content, str) else limits.READ_SECONDS_A_PACKED_MB
    seconds = round(limits.READ_SECONDS + pace * len(content) / limits.MB)
    memory = min(limits.READ_MEMORY_BYTES + limits.READ_MEMORY_TIMES * len(content), limits.READ_MOST_MEMORY_BYTES)
    return cast(T, _ask(_workers, (read, (content, *args), kwargs), seconds, memory))


def isolated_pictures(read: Callable[[bytes, str, Sequence[int]], T], data: bytes, name: str, pages: list[int]) -> T:
    """Works like `isolated`, for work on pixels. Its cost follows the number of pages, and not the file's size."""
    seconds, memory = limits.PICTURE_SECONDS * len(pages), limits.READ_MOST_MEMORY_BYTES
    return cast(T, _ask(_picture_workers, (read, (data, name, pages), {}), seconds, memory))


def isolated_writer(write: Callable[..., T], *args: object) -> T:
    return cast(T, _ask(_writers, (write, args, {}), limits.WRITE_SECONDS, limits.WRITE_MEMORY_BYTES, "make"))


def _ask(workers: ProcessPool, call: object, seconds: int, memory: int, verb: str = "read") -> object:
    try:
        reply = workers.ask(pickle.dumps(call), seconds, memory)
    except TimeoutError:
        raise BadInput(f"The file takes more than the limit of {seconds} seconds to {verb}. Split it.") from None
    except MemoryError:
        raise BadInput(f"The file takes more than the limit of {memory // limits.MB} MB to {verb}. Split it.") from None
    except ChildProcessError:
        raise BadInput("The file is damaged, or nested too deeply, and cannot be read. Save it again.") from None
    result, notes = pickle.loads(reply)
    for text in notes:
        note(text)
    if isinstance(result, Exception):
        raise result
    return result


_workers = ProcessPool(reader, memory=limits.READ_MEMORY_BYTES)
# These keep the OCR models loaded, which would leave no room under the lower limit.
_picture_workers = ProcessPool(reader, memory=limits.READ_MOST_MEMORY_BYTES, size=2)
_writers = ProcessPool(reader, memory=limits.WRITE_MEMORY_BYTES, size=2)
for _pool in (_workers, _picture_workers, _writers):
    atexit.register(_pool.close)
