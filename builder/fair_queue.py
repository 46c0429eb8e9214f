"""Queues work so that no workflow waits behind another."""

from collections import Counter, deque
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    """Busy workflows share `slots` evenly, each up to `per_workflow`. The queue is not thread-safe.

    Running work cannot be preempted, so a newly busy workflow gets its share on top, up to `limit` in total.
    """

    def __init__(self, *, per_workflow: int, slots: int, limit: int) -> None:
        self._per_workflow, self._slots, self._limit = per_workflow, slots, limit
        self._waiting: dict[str, deque[T]] = {}
        self._running: Counter[str] = Counter()

    def add(self, workflow: str, item: T) -> None:
        self._waiting.setdefault(workflow, deque()).append(item)

    def withdraw(self, workflow: str, item: T) -> None:
        self._waiting[workflow].remove(item)
        if not self._waiting[workflow]:
            del self._waiting[workflow]

    def next(self) -> tuple[str, T] | None:
        """Return an item that may start now. It holds a slot until `done` is called."""
        if not self._waiting or self._running.total() >= self._limit:
            return None
        workflow = min(self._waiting, key=self._running.__getitem__)
        share = self._slots // len(self._waiting.keys() | self._running.keys())
        if self._running[workflow] >= max(1, min(share, self._per_workflow)):
            return None
        self._running[workflow] += 1
        items = self._waiting.pop(workflow)
        item = items.popleft()
        if items:
            self._waiting[workflow] = items  # Reinserting it moves the workflow to the back.
        return workflow, item

    def done(self, workflow: str) -> None:
        self._running -= Counter([workflow])
