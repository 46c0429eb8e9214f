"""Delivers a session's frames to its subscribers, in this process and in others."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from threading import Event, Lock
from typing import Any, NamedTuple

from builder.cluster import Cluster
from contract.frames import DeltaFrame, Frame, NumberedFrame, ProgressFrame, StoredFrame

BACKLOG = 1_000
UNSTORED_FRAMES: dict[str, type[ProgressFrame | DeltaFrame]] = {"progress": ProgressFrame, "delta": DeltaFrame}


class FramesStored(NamedTuple):
    """Tells a feed to read the frames up to this number from the store."""

    seq: int


Frames = Sequence[Frame | FramesStored]


class Feed:
    """Yields every stored frame once and in order. A push only saves a read: gaps are filled from the store."""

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
        """Return the new frames, or none if the timeout passes first."""
        frames: list[Frame] = self._catch_up() if self._behind else []
        if not frames and not self._woken.wait(timeout):
            return self._catch_up()  # Another process may have written.
        self._woken.clear()
        while self._pushed:
            frame = self._pushed.popleft()
            if isinstance(frame, FramesStored):  # Reading further would let frames overtake earlier deltas.
                frames += self._catch_up(frame.seq) if frame.seq > self._last else []
            elif not isinstance(frame, NumberedFrame):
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
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._feeds: dict[str, tuple[Feed, ...]] = {}
        self._lock = Lock()
        cluster.subscribe("frames", self._on_remote_frames, on_connect=self._catch_up)

    @contextmanager
    def subscribe(self, session_id: str, feed: Feed) -> Iterator[Feed]:
        with self._lock:
            self._feeds[session_id] = (*self._feeds.get(session_id, ()), feed)
        try:
            yield feed
        finally:
            with self._lock:
                if others := tuple(other for other in self._feeds.pop(session_id) if other is not feed):
                    self._feeds[session_id] = others

    def publish(self, session_id: str, frames: Frames) -> None:
        """Other processes get unstored frames whole, and of the stored ones only the last number."""
        self._deliver(session_id, frames)
        unstored = [frame for frame in frames if isinstance(frame, ProgressFrame | DeltaFrame)]
        numbers = [frame.seq for frame in frames if isinstance(frame, NumberedFrame)]
        self._cluster.publish("frames", session_id, [*unstored, *numbers[-1:]])

    def _on_remote_frames(self, session_id: str, sent: list[Any]) -> None:
        frames = [FramesStored(one) if isinstance(one, int) else UNSTORED_FRAMES[one["kind"]](**one) for one in sent]
        self._deliver(session_id, frames)

    def _catch_up(self) -> None:
        for session_id in self._feeds.copy():
            self._deliver(session_id, [FramesStored(sys.maxsize)])

    def _deliver(self, session_id: str, frames: Frames) -> None:
        for feed in self._feeds.get(session_id, ()):
            for frame in frames:
                feed.send(frame)
