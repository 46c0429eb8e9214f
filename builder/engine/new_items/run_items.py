"""Connects the steps and the runner to item tracking, which is loaded only once a run finds a new item."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from threading import RLock
from typing import TYPE_CHECKING

from builder.engine.language.expressions import Scope
from builder.engine.new_items.item_store import ItemStore, ItemUpdate, unprefixed
from builder.engine.origins import NONE, ValueOrigin
from builder.engine.program import RunningStep
from builder.engine.result import Result
from builder.files.notes import note
from builder.store.run_steps import Path, StepRow
from contract import wording
from contract.runs import RunStatus
from contract.shape import Json, JsonObject
from contract.workflow.base import Value
from contract.workflow.steps import ForEachStep

if TYPE_CHECKING:
    from builder.engine.new_items.probing import Call
    from builder.engine.new_items.templates import TemplateTracer
    from builder.engine.new_items.tracker import ItemTracker
    from builder.engine.program import Program
    from builder.engine.skills import SkillLoader


class NewItems:
    """Thread-safe. With no store, as in a test, every row is new and none is remembered."""

    def __init__(self, store: ItemStore | None = None, of: "tuple[Program, SkillLoader] | None" = None) -> None:
        self._store, self._of_paths = store, of
        self._tracker: ItemTracker | None = None
        self._own_keys: dict[str, set[str]] = defaultdict(set)  # by source
        self._numbers = count(1)
        self._lock = RLock()

    def resume(self, rows: Sequence[StepRow], *, is_rerun: bool) -> None:
        if any(row.lineage for row in rows) and (tracker := self._load_tracker()):
            tracker.resume(rows, is_rerun=is_rerun)
            self._numbers = count(max(tracker.lineage.items, default=0) + 1)
            for source, key in tracker.lineage.items.values():
                self._own_keys[unprefixed(source)].add(key)

    def numbers(self, context: RunningStep, keys: Sequence[str]) -> dict[str, int]:
        """Returns a number for each new key that this execution of the step may claim."""
        with self._lock:
            source = unprefixed(context.name)
            unseen = [key for key in dict.fromkeys(keys) if key not in self._own_keys[source]]
            taken = self._store.taken(source, unseen) if self._store else ()
            new = [key for key in unseen if key not in taken]
            if new and (tracker := self._load_tracker()):
                new = tracker.partition(context.name, context.path, new)
            return {key: next(self._numbers) for key in new}

    def claim(self, context: RunningStep, keys: Mapping[int, str]) -> bool:
        """Claims all the keys, or none if another run has claimed one meanwhile."""
        with self._lock:
            passed, tracker = self._own_keys[unprefixed(context.name)], self._load_tracker() if keys else None
            if not passed.isdisjoint(keys.values()) or (
                tracker and not tracker.claim(context.name, context.path, keys)
            ):
                return False
            passed.update(keys.values())
            return True

    def tracer(self, context: RunningStep) -> "TemplateTracer":
        from builder.engine.new_items.templates import TemplateTracer

        if self._tracker:
            return self._tracker.lineage.tracer(context.name, context.path, context.scope)
        return TemplateTracer(context.scope, lambda name: NONE)

    def carries(self, context: RunningStep, values: Value) -> bool:
        return bool(self._tracker and self.tracer(context).trace(values).items)

    def probe(
        self, context: RunningStep, values: Value, inputs: JsonObject, call: "Call", batch: "Call | None" = None
    ) -> Result:
        """Runs code on the inputs, which `values` gave, and finds which rows each of its outputs was made from."""
        outputs = call(inputs)
        if not (self._tracker and (origin := self.tracer(context).trace(values)).items):
            return Result(outputs)
        return Result(outputs, origin=self.tracer(context).probed(outputs, inputs, origin, call, batch))

    def begin_iterations(self, context: RunningStep, step: ForEachStep, values: list[Json]) -> set[int]:
        """Returns the indexes to skip because another run has taken over their items."""
        if not (tracker := self._tracker):
            return set()
        with self._lock:
            parts = self.tracer(context).elements(step.items, values)
            iterations = tracker.lineage.begin_iterations(context.name, context.path, values, parts)
        if lost := {index for index, items in enumerate(iterations) if items and items <= tracker.lost}:
            note(f"Left out {wording.count(len(lost), 'item')} that another run has taken over.")
        return lost

    def end_iteration(self, context: RunningStep, step: ForEachStep, index: int, scope: Scope, result: Json) -> None:
        if self._tracker:
            self._tracker.lineage.end_iteration(context.name, (*context.path, index), step, scope, result)

    def of_results(self, context: RunningStep, results: Mapping[int, Json], is_flat: bool) -> ValueOrigin | None:
        if not self._tracker:
            return None
        return self._tracker.lineage.of_results(context.name, context.path, results, is_flat)

    def earlier(self) -> list[str]:
        """Returns the prefix of each catch-up, which finishes rows that an earlier run left half sent."""
        return list(self._tracker.earlier) if self._tracker else []

    def begin(self, context: RunningStep) -> Result | None:
        if not self._tracker:
            return None
        with self._lock:
            return self._tracker.begin(context)

    def describe(self, context: RunningStep, result: Result | None = None) -> str | None:
        if not self._tracker:
            return None
        with self._lock:
            return self._tracker.describe(context, result)

    def assign(self, name: str, path: Path, changes: str, outputs: JsonObject) -> None:
        if self._tracker:
            with self._lock:
                self._tracker.lineage.assign(name, path, changes, outputs)

    def add(self, row: StepRow) -> ItemUpdate | None:
        if not self._tracker:
            return None
        with self._lock:
            return self._tracker.add(row)

    def end(self, status: RunStatus) -> ItemUpdate | None:
        return self._tracker.end(status) if self._tracker else None

    def _load_tracker(self) -> "ItemTracker | None":
        """Creates the tracker on first use. A run that simulates its writes has none, so it stores nothing."""
        if self._tracker is None and self._store and self._of_paths and not self._store.run.simulates_writes:
            from builder.engine.new_items.data_flow import WorkflowDataFlow
            from builder.engine.new_items.tracker import ItemTracker

            self._tracker = ItemTracker(WorkflowDataFlow(*self._of_paths), self._store)
        return self._tracker
