"""Provides the thread pools that run the steps of one run in parallel."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from builder.progress import ProgressMonitor

T = TypeVar("T")

QUEUED_ITEMS = 2_000


@contextmanager
def step_threads(concurrency: int, monitor: ProgressMonitor, name: str = "") -> Iterator[ThreadPoolExecutor]:
    """Opens a pool that stops its steps on Ctrl-C, which reaches only the main thread."""
    with ThreadPoolExecutor(concurrency, thread_name_prefix=name) as threads:
        try:
            yield threads
        except KeyboardInterrupt:
            monitor.stopped.set()
            raise


def in_order(threads: ThreadPoolExecutor, work: Callable[[int], T], count: int) -> Iterator[T]:
    """Works like `threads.map` over a range, but with a bounded queue. A failure cancels the queued work."""
    queued: deque[Future[T]] = deque()
    try:
        for index in range(count):
            queued.append(threads.submit(work, index))
            if len(queued) > QUEUED_ITEMS:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        for future in queued:
            future.cancel()
