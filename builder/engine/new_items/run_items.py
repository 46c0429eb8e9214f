"""A run's new items, as its steps and its walk see them. Until the run has claimed one, nothing is followed."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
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
    from builder.engine.new_items.templates import TemplateTracer
    from builder.engine.new_items.tracker import ItemTracker
    from builder.engine.program import Program
    from builder.engine.skills import SkillLoader


class NewItems:
    """Threads may share it. With no memory, as in a test, every row is new and none is remembered."""

    def __init__(self, memory: ItemStore | None = None, of: "tuple[Program, SkillLoader] | None" = None) -> None:
        self._memory, self._of = memory, of
        self._tracker: ItemTracker | None = None
        self._passed: dict[str, set[str]] = defaultdict(set)  # by source
        self._numbers = count(1)
        self._lock = RLock()

    def resume(self, rows: Sequence[StepRow], *, is_rerun: bool) -> None:
        if any(row.lineage for row in rows) and (tracker := self._tracking()):
            tracker.resume(rows, is_rerun=is_rerun)
            self._numbers = count(max(tracker.lineage.items, default=0) + 1)
            for source, key in tracker.lineage.items.values():
                self._passed[unprefixed(source)].add(key)

    # For a table step

    def numbers(self, context: RunningStep, keys: Sequence[str]) -> dict[str, int]:
        """For each key that is new, and that this walk is to take, the number that it has once it is claimed."""
        with self._lock:
            source = unprefixed(context.name)
            unseen = [key for key in dict.fromkeys(keys) if key not in self._passed[source]]
            taken = self._memory.taken(source, unseen) if self._memory else ()
            new = [key for key in unseen if key not in taken]
            if new and (tracker := self._tracking()):
                new = tracker.share(context.name, context.path, new)
            return {key: next(self._numbers) for key in new}

    def claim(self, context: RunningStep, keys: Mapping[int, str]) -> bool:
        """All of them, or none if one has been taken meanwhile."""
        with self._lock:
            passed, tracker = self._passed[unprefixed(context.name)], self._tracking() if keys else None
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
        self, context: RunningStep, values: Value, inputs: JsonObject, call: Callable[[JsonObject], JsonObject]
    ) -> Result:
        """Runs code on the inputs, which `values` gave, and finds which rows each of its outputs was made from."""
        outputs = call(inputs)
        if not (self._tracker and (origin := self.tracer(context).trace(values)).items):
            return Result(outputs)
        return Result(outputs, origin=self.tracer(context).probed(outputs, inputs, origin, call))

    # For a for_each

    def begin_passes(self, context: RunningStep, step: ForEachStep, values: list[Json]) -> set[int]:
        """Gives the passes to leave out, because another run has taken over their items."""
        if not (tracker := self._tracker):
            return set()
        with self._lock:
            parts = self.tracer(context).elements(step.items, values)
            passes = tracker.lineage.begin_passes(context.name, context.path, values, parts)
        if lost := {index for index, items in enumerate(passes) if items and items <= tracker.lost}:
            note(f"Left out {wording.count(len(lost), 'item')} that another run has taken over.")
        return lost

    def end_pass(self, context: RunningStep, step: ForEachStep, index: int, scope: Scope, result: Json) -> None:
        if self._tracker:
            self._tracker.lineage.end_pass(context.name, (*context.path, index), step, scope, result)

    def of_results(self, context: RunningStep, results: Mapping[int, Json], is_flat: bool) -> ValueOrigin | None:
        if not self._tracker:
            return None
        return self._tracker.lineage.of_results(context.name, context.path, results, is_flat)

    # For the walk

    def earlier(self) -> list[str]:
        """The prefix of each further walk, which finishes rows that an earlier run left half done."""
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

    def _tracking(self) -> "ItemTracker | None":
        """A run that simulates its writes reads the memory, and leaves no trace."""
        if self._tracker is None and self._memory and self._of and not self._memory.run.simulates_writes:
            from builder.engine.new_items.data_flow import WorkflowDataFlow
            from builder.engine.new_items.tracker import ItemTracker

            self._tracker = ItemTracker(WorkflowDataFlow(*self._of), self._memory)
        return self._tracker
