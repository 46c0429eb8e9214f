"""The slow steps that are under way. They have no result yet, so the rows cannot show them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Lock

from builder.progress import ProgressMonitor
from builder.store.schema import now
from contract.runs import RunDetail, StepEvent, StepRecord

Place = tuple[str, tuple[int, ...]]


class LiveSteps:
    def __init__(self) -> None:
        self._runs: dict[str, dict[Place, StepRecord]] = {}
        self._elsewhere: dict[str, dict[Place, StepRecord]] = {}
        self._lock = Lock()
        self.tell: Callable[[str, list[StepRecord] | None], None] = lambda run_id, begun: None
        """Hears of each change to a run's slow steps in this process, and with None that the run was let go."""

    @contextmanager
    def watching(self, run_id: str, monitor: ProgressMonitor) -> Iterator[ProgressMonitor]:
        """The same watch, whose step events are also noted here."""
        begun: dict[Place, StepRecord] = {}

        def steps(for_run: str, events: list[StepEvent]) -> None:
            with self._lock:
                had_any = bool(begun)
                for event in events:
                    earlier = begun.pop(_place(event), None)
                    if event.status == "running":
                        started_at = earlier.started_at if earlier else now()
                        begun[_place(event)] = StepRecord(**dict(event), started_at=started_at)
                if had_any or begun:
                    self.tell(run_id, list(begun.values()))
            monitor.steps(for_run, events)

        def writing(step: str, text: str) -> None:
            with self._lock:
                if record := begun.get((step, ())):
                    begun[step, ()] = record.model_copy(update={"outputs": {"text": text}})
                    self.tell(run_id, list(begun.values()))

        self._runs[run_id] = begun
        try:
            yield replace(monitor, steps=steps, writing=writing)
        finally:
            self._runs.pop(run_id, None)
            self._elsewhere.pop(run_id, None)
            self.tell(run_id, None)

    def note_elsewhere(self, run_id: str, begun: list[StepRecord]) -> None:
        if begun:
            self._elsewhere[run_id] = {_place(record): record for record in begun}
        else:
            self._elsewhere.pop(run_id, None)

    def forget_others(self) -> None:
        self._elsewhere.clear()

    def shown_in(self, detail: RunDetail) -> RunDetail:
        """The rows win: a step that has ended since is left as they have it."""
        with self._lock:
            begun = dict(self._runs.get(detail.run.run_id, self._elsewhere.get(detail.run.run_id, {})))
        if not begun or detail.run.status != "running":
            return detail
        records = list(detail.steps)
        latest = {_place(record): index for index, record in enumerate(records)}
        for place, live in begun.items():
            row = records[latest[place]] if place in latest else None
            if row is None or row.status == "failed":
                records.append(live.model_copy(update={"attempt": row.attempt + 1 if row else 1}))
            elif row.status in ("running", "waiting"):
                records[latest[place]] = row.model_copy(update={"plan": live.plan})
        return detail.model_copy(update={"steps": records})


def _place(event: StepEvent) -> Place:
    return event.step, tuple(event.path)
