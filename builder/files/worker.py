"""Runs in the worker process that reads files. Each reader is imported on first use."""

import gc
import os
import pickle
from collections.abc import Callable

from builder.files.notes import collect_notes


def reader(_: None) -> Callable[[bytes], bytes]:
    gc.set_threshold(1_000_000)  # Readers make many objects and few cycles.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each thread's buffer counts against the limit of memory.

    def answer(request: bytes) -> bytes:
        read, args, kwargs = pickle.loads(request)
        with collect_notes() as notes:
            try:
                result = read(*args, **kwargs)
            except (MemoryError, RecursionError):
                raise
            except Exception as error:
                result = error
        return pickle.dumps((result, notes))

    return answer
