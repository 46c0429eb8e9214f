"""Getting frames to whoever follows a session."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from threading import Event, Lock
from typing import NamedTuple

from contract.frames import Frame, Numbered, StoredFrame

BACKLOG = 1_000


class FramesStored(NamedTuple):
    """Word that another process has stored frames, up to this number."""

    seq: int


class Feed:
    """Every stored frame once and in order. What is pushed only saves a read: any gap is filled from the store."""

    def __init__(
        self,
        after: int,
        stored_after: Callable[[int], list[StoredFrame]],
        shown: Callable[[Frame], Frame] = lambda frame: frame,
    ) -> None:
        self._last, self._stored_after, self._shown = after, stored_after, shown
        self._pushed: deque[Frame | FramesStored] = deque(maxlen=BACKLOG)
        self._woken = Event()
        self._behind = True

    def send(self, frame: Frame | FramesStored) -> None:
        self._pushed.append(frame)
        self._woken.set()

    def is_before(self, seq: int) -> bool:
        return self._last < seq

    def next(self, timeout: float | None = None) -> list[Frame]:
        """What is new; nothing if the time runs out first."""
        frames: list[Frame] = self._catch_up() if self._behind else []
        if not frames and not self._woken.wait(timeout):
            return self._catch_up()  # another process may have written
        self._woken.clear()
        while self._pushed:
            frame = self._pushed.popleft()
            if isinstance(frame, FramesStored):  # no further, or later frames would overtake the deltas before them
                frames += self._catch_up(frame.seq) if frame.seq > self._last else []
            elif not isinstance(frame, Numbered):
                frames.append(frame)
            elif frame.seq == self._last + 1:
                frames.append(self._shown(frame))
                self._last = frame.seq
            elif frame.seq > self._last:
                frames += self._catch_up()
        return frames

    def _catch_up(self, up_to: float = inf) -> list[Frame]:
        stored = [frame for frame in self._stored_after(self._last) if frame.seq <= up_to]
        self._last, self._behind = stored[-1].seq if stored else self._last, False
        return list(stored)


class FrameBroker:
    def __init__(self) -> None:
        self._feeds: dict[str, tuple[Feed, ...]] = {}
        self._lock = Lock()

    @contextmanager
    def following(self, session_id: str, feed: Feed) -> Iterator[Feed]:
        with self._lock:
            self._feeds[session_id] = (*self._feeds.get(session_id, ()), feed)
        try:
            yield feed
        finally:
            with self._lock:
                if others := tuple(other for other in self._feeds.pop(session_id) if other is not feed):
                    self._feeds[session_id] = others

    def publish(self, session_id: str, frames: Sequence[Frame | FramesStored]) -> None:
        for feed in self._feeds.get(session_id, ()):
            for frame in frames:
                feed.send(frame)
