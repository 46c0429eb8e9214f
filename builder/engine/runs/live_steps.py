"""Tracks the slow steps that are in progress. They have no row yet, so viewers learn of them here."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from builder.progress import ProgressMonitor
from builder.store.base import now
from contract.runs import RunDetail, StepEvent, StepRecord
from contract.shape import replace

StepKey = tuple[str, tuple[int, ...]]


class LiveSteps:
    def __init__(self) -> None:
        self._runs: dict[str, dict[StepKey, StepRecord]] = {}
        self._remote: dict[str, dict[StepKey, StepRecord]] = {}
        self._lock = Lock()
        self.on_change: Callable[[str, list[StepRecord] | None], None] = lambda run_id, running: None
        """Called when a local run's slow steps change, and with None when the run is released."""

    @contextmanager
    def watching(self, run_id: str, monitor: ProgressMonitor) -> Iterator[ProgressMonitor]:
        """Yields a monitor that also records the run's step events here."""
        running: dict[StepKey, StepRecord] = {}

        def steps(event_run_id: str, events: list[StepEvent]) -> None:
            with self._lock:
                had_any = bool(running)
                for event in events:
                    earlier = running.pop(_key(event), None)
                    if event.status == "running":
                        started_at = earlier.started_at if earlier else now()
                        running[_key(event)] = StepRecord(**dict(event), started_at=started_at)
                if had_any or running:
                    self.on_change(run_id, list(running.values()))
            monitor.steps(event_run_id, events)

        def writing(step: str, text: str) -> None:
            with self._lock:
                if record := running.get((step, ())):
                    running[step, ()] = replace(record, outputs={"text": text})
                    self.on_change(run_id, list(running.values()))

        self._runs[run_id] = running
        try:
            yield replace(monitor, steps=steps, writing=writing)
        finally:
            self._runs.pop(run_id, None)
            self._remote.pop(run_id, None)
            self.on_change(run_id, None)

    def note_elsewhere(self, run_id: str, running: list[StepRecord]) -> None:
        if running:
            self._remote[run_id] = {_key(record): record for record in running}
        else:
            self._remote.pop(run_id, None)

    def forget_others(self) -> None:
        self._remote.clear()

    def shown_in(self, detail: RunDetail) -> RunDetail:
        """Adds the steps in progress to a run's detail. A step that has finished since keeps its row."""
        with self._lock:
            running = dict(self._runs.get(detail.run.run_id, self._remote.get(detail.run.run_id, {})))
        if not running or detail.run.status != "running":
            return detail
        records = list(detail.steps)
        latest = {_key(record): index for index, record in enumerate(records)}
        for key, live in running.items():
            row = records[latest[key]] if key in latest else None
            if row is None or row.status == "failed":
                records.append(replace(live, attempt=row.attempt + 1 if row else 1))
            elif row.status in ("running", "waiting"):
                records[latest[key]] = replace(row, plan=live.plan)
        return replace(detail, steps=records)


def _key(event: StepEvent) -> StepKey:
    return event.step, tuple(event.path)
