"""Threads for the steps of one run."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from builder.watch import Watch


@contextmanager
def step_threads(width: int, watch: Watch, name: str = "") -> Iterator[ThreadPoolExecutor]:
    """Ctrl-C reaches only the main thread, so it stops the others, or it would wait for all their work."""
    with ThreadPoolExecutor(width, thread_name_prefix=name) as threads:
        try:
            yield threads
        except KeyboardInterrupt:
            watch.stopped.set()
            raise
