"""A queue in which no workflow waits behind another."""

from collections import Counter, deque
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    """Busy workflows share `places` evenly, and none gets over `each`. Callers hold a lock of their own.

    Work under way cannot be made to give up its place, so a newcomer gets its share at once, up to `most` in all.
    """

    def __init__(self, *, each: int, places: int, most: int) -> None:
        self._each, self._places, self._most = each, places, most
        self._waiting: dict[str, deque[T]] = {}
        self._under_way: Counter[str] = Counter()

    def add(self, workflow: str, item: T) -> None:
        self._waiting.setdefault(workflow, deque()).append(item)

    def withdraw(self, workflow: str, item: T) -> None:
        self._waiting[workflow].remove(item)
        if not self._waiting[workflow]:
            del self._waiting[workflow]

    def next(self) -> tuple[str, T] | None:
        """What may begin now. It has a place until `done`."""
        if not self._waiting or self._under_way.total() >= self._most:
            return None
        workflow = min(self._waiting, key=self._under_way.__getitem__)
        share = self._places // len(self._waiting.keys() | self._under_way.keys())
        if self._under_way[workflow] >= max(1, min(share, self._each)):
            return None
        self._under_way[workflow] += 1
        items = self._waiting.pop(workflow)
        item = items.popleft()
        if items:
            self._waiting[workflow] = items  # behind the others that have as many under way
        return workflow, item

    def done(self, workflow: str) -> None:
        self._under_way -= Counter([workflow])
