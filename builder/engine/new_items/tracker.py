"""Decides which of a run's items are done, each time that a step's row is recorded.

An item is done once a write has sent it, none of its writes has failed, and no more can follow. All of this is derived
from the `lineage` column of the rows, so a resumed run reaches the same state.

Items that an earlier run left half sent are never mixed with new ones, because a digest would then be repeated. The
workflow is executed once more for them, in a catch-up whose step names have a prefix, and only missing writes are made.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

from sqlalchemy import Connection

from builder.engine.connectors.http_messages import GATEWAY_FAILURES, RETRYABLE_STATUSES, complete_reply
from builder.engine.new_items.data_flow import StepDataFlow, WorkflowDataFlow
from builder.engine.new_items.item_store import ItemStore, ItemUpdate, KeysBySource, unprefixed
from builder.engine.new_items.lineage import ENDED, ItemKey, RunLineage
from builder.engine.origins import NONE, ItemIds, ValueOrigin, from_json, possible_items, to_json
from builder.engine.program import RunningStep
from builder.engine.result import Result
from builder.files.notes import note
from builder.store.run_steps import Path, StepRow
from builder.store.seen_items import State
from contract.runs import LIVE, RunStatus
from contract.shape import Json, JsonObject
from contract.wording import count
from contract.workflow.connector_steps import HttpStep
from contract.workflow.control_steps import SkillStep
from contract.workflow.examples import Reply
from contract.workflow.problems import Fault
from contract.workflow.steps import ForEachStep, Step

TAKEN_OVER = "Another run has taken over {:,} of its {}. Start a new run for the rest."
UNTRACEABLE = (
    "It would pass on only part of a result that was made from {} at once. Sayflow cannot tell which of them that "
    "part holds, so the others would be lost. Limit or filter the rows before that result is made, total them in a "
    "table step, or keep each row's key in it."
)


@dataclass
class AttemptLineage:
    """The items that one attempt at a step read, claimed and produced. It is stored with the attempt."""

    reads: ItemIds = NONE.items
    around: ItemIds = NONE.items  # the items of the enclosing iteration
    writes: bool = False
    label: str = ""  # identifies the write across runs
    is_shared: bool = False  # other iterations hold the same items
    is_refused: bool = False  # the reply was an error, although the step accepts its status
    origin: ValueOrigin | None = None
    claimed: dict[int, str] = field(default_factory=dict)
    earlier: list[str] = field(default_factory=list)  # the prefixes of the catch-ups that it scheduled

    @property
    def items(self) -> ItemIds:
        return possible_items(self.reads) or self.around

    def dump(self) -> str | None:
        kept: dict[str, Any] = {name: value for name, value in vars(self).items() if value}
        kept |= {name: to_json(ValueOrigin(kept[name])) for name in ("reads", "around") if name in kept}
        kept |= {} if self.origin is None else {"origin": to_json(self.origin)}
        return json.dumps(kept, separators=(",", ":")) if kept else None

    @classmethod
    def load(cls, text: str | None) -> "AttemptLineage":
        fields = json.loads(text or "{}")
        fields |= {name: from_json(fields.get(name)).items for name in ("reads", "around")}
        fields["origin"] = from_json(fields["origin"]) if "origin" in fields else None
        fields["claimed"] = {int(item): key for item, key in fields.get("claimed", {}).items()}
        return cls(**fields)


class ItemTracker:
    """Not thread-safe: `NewItems` holds a lock around it."""

    def __init__(self, flow: WorkflowDataFlow, store: ItemStore) -> None:
        self.lineage = RunLineage(flow)
        self.lost: set[int] = set()  # claimed by other runs before this one was rerun
        self.earlier: list[str] = []
        self._catch_ups: dict[tuple[str, Path], list[str]] = {}
        self._answers: dict[int, list[tuple[str, StepRow]]] = defaultdict(list)  # model answers, by first item
        self._handled: set[tuple[str, Path]] = set()  # failures that `on_error` handled
        self._acted: set[Path] = set()  # iterations that made a write or decided against it
        self._flow, self._store, self._items = flow, store, self.lineage.items
        self._running: dict[tuple[str, Path], AttemptLineage] = {}
        self._claimed: dict[tuple[str, Path], dict[int, str]] = {}
        self._written: dict[str, set[int]] = defaultdict(set)  # sent but not done yet, by source
        self._failures: dict[tuple[str, Path], ItemIds] = {}
        self._failed: Counter[int] = Counter()
        self._reached: dict[str, set[int]] = {}  # by step, for items that are never written

    def resume(self, rows: Sequence[StepRow], *, is_rerun: bool) -> None:
        for row in rows:
            self._record(row, AttemptLineage.load(row.lineage))
        for source, keys in self._keys(self._items).items() if is_rerun else ():
            lost = self._store.claim(source, keys, or_none=False)
            self.lost |= {number for number, item in self._items.items() if item.source == source and item.key in lost}

    def partition(self, source: str, path: Path, keys: list[str]) -> list[str]:
        """Returns the keys that belong to this execution of the source, and schedules a catch-up for the others."""
        if source not in self._flow.steps:  # a skill that an agent called has no catch-up
            return keys
        half_sent, prefix = self._store.half_sent(source, set(keys)), source.removesuffix(unprefixed(source))
        if not prefix:
            prefixes = list(dict.fromkeys(half_sent[key] for key in keys if key in half_sent))
            if len(half_sent) == len(keys) and len(self._flow.sources) == 1 and not path:  # no new items to mix with
                prefix = prefixes.pop(0)
            self._catch_ups[source, path] = prefixes
        return [key for key in keys if half_sent.get(key, "") == prefix]

    def claim(self, source: str, path: Path, keys: Mapping[int, str]) -> bool:
        if keys and self._store.claim(source, keys.values(), or_none=True):
            return False
        self._claimed[source, path] = dict(keys)
        return True

    def begin(self, context: RunningStep) -> Result | None:
        """Returns a result to use in place of running the step, if it must not run or another run has done its work."""
        step, (owner, info) = context.node.step, self._flow.owner(context.name)
        attempt = AttemptLineage(self.lineage.reads(context), self.lineage.around(context.name, context.path))
        is_call = owner != context.name  # a tool call of an agent
        if is_call:
            attempt.around = self._running.get((owner, context.path[: len(info.bodies)]), attempt).items
        elif not attempt.reads:
            attempt.reads = frozenset(item for source in info.counts for item in self._at_end(source))
        self._running[context.name, context.path] = attempt
        if isinstance(step, SkillStep):
            tracer = self.lineage.tracer(context.name, context.path, context.scope)
            self.lineage.origins[f"{context.name}/inputs", context.path] = tracer.trace(step.inputs)
            return None
        attempt.writes = bool(step.writes() and attempt.items) and not (is_call and context.nests)
        if attempt.writes or (step.delivers and any(context.name in names for names in self._flow.outputs.values())):
            unsure = {-item for item in attempt.reads if item < 0} - attempt.reads
            if unsure := {item for item in unsure if item not in self._written[self._items[item].source]}:
                return _refused(UNTRACEABLE.format(count(len(unsure), "new row")))
        if not attempt.writes and (is_call or step.family != "model" or not attempt.reads):
            return None if is_call or context.name == unprefixed(context.name) else self._reused_result(context, info)
        if attempt.writes and (lost := attempt.items & self.lost):
            return _taken_over(lost, attempt.items, step.output_names())
        if not (attempt.reads or is_call):  # its reply, such as a token, may expire before another run
            return None
        attempt.label, attempt.is_shared = self.lineage.label(context.name, context.path, min(attempt.items))
        if not (found := self._store.earlier_write(self._keys(attempt.items), attempt.label)):
            return None
        number, run_id, outputs, handle = found
        if not attempt.writes:
            return Result(outputs, handle)
        if number < len(attempt.items) and not attempt.is_shared:
            return _refused(TAKEN_OVER.format(number, count(len(attempt.items), "row")))
        note(f"Did not send again what {run_id} had sent.")
        lacks_file = isinstance(step, HttpStep) and "file" not in outputs  # the earlier version did not read it
        return Result(cast(JsonObject, complete_reply(cast(Reply, outputs))) if lacks_file else outputs)

    def _reused_result(self, context: RunningStep, info: StepDataFlow) -> Result | None:
        """Returns the main execution's result for a step that a catch-up need not repeat."""
        if context.node.body or (info.dependencies and not info.writes):
            return None
        first = context.find_row(unprefixed(context.name))
        if first and (first.status == "succeeded" or (first.status == "failed" and not info.dependencies)):
            if info.writes:
                note("Did not send again what this run had sent.")
            return Result(first.outputs.whole(), first.handle, fault=first.fault, failure="permanent")
        has_rows = any(item.source in info.sources("depends") for item in self._items.values())
        return Result(dict.fromkeys(context.node.step.output_names())) if info.dependencies and not has_rows else None

    def describe(self, context: RunningStep, result: Result | None) -> str | None:
        """Returns the `lineage` column for an attempt's row, or with no result for a write that is about to be made."""
        if result is None:
            return self._running.get((context.name, context.path), AttemptLineage()).dump()
        attempt = self._running.pop((context.name, context.path), None) or AttemptLineage()
        claimed = self._claimed.pop((context.name, context.path), {})
        if not result.fault:
            attempt.claimed, attempt.origin = claimed, result.origin
            attempt.earlier = self._catch_ups.pop((context.name, context.path), [])
            if attempt.origin is None:
                attempt.origin = self.lineage.of_outputs(context, result.outputs, attempt.reads)
            attempt.is_refused = attempt.writes and _is_refusal(context.node.step, result.outputs.get("status"))
        elif not attempt.around:
            attempt.origin = NONE  # an error or a default value holds no rows
        return attempt.dump()

    def add(self, row: StepRow) -> ItemUpdate | None:
        attempt = AttemptLineage.load(row.lineage)
        self._record(row, attempt)
        changes: list[ItemUpdate] = []
        done = self._finished(row) if _is_over(row) else set()
        if attempt.writes and (others := attempt.items - done - self.lost):
            is_unsure = row.status in ("running", "held") or row.retry_state.unsure
            changes.append(self._state_update(others, "sending" if is_unsure else "claimed"))
            if row.status == "succeeded" and attempt.label and not attempt.is_refused:
                changes += self._write_updates(row, attempt, others)
        return _combined([*changes, *([self._state_update(done, "done")] if done else [])])

    def end(self, status: RunStatus) -> ItemUpdate | None:
        if status in LIVE:
            return None
        done: set[int] = set()
        if status in ("succeeded", "partial_succeeded"):
            sources = {item.source for item in self._items.values()}
            done = done.union(*self._written.values(), *map(self._at_end, sources - self._flow.last_write.keys()))
        return _combined(
            [self._state_update((item for item in done if not self._failed[item]), "done"), self._store.release]
        )

    def _write_updates(self, row: StepRow, attempt: AttemptLineage, items: ItemIds) -> Iterator[ItemUpdate]:
        """Stores a write that was made for items that are not done yet.

        If several iterations share the items, a write is identified by its iteration's value, so the model answers
        behind that value are stored too. Only the first and last item store each such write, to keep the cost linear.
        """
        keys = self._keys(items)
        if attempt.is_shared:
            for label, each in [(unprefixed(row.step) + "*", row), *self._answers.pop(min(attempt.items), ())]:
                yield partial(self._store.add_write, keys=keys, label=label, row=each)
            keys = self._keys({min(items), max(items)})
        yield partial(self._store.add_write, keys=keys, label=attempt.label, row=row)

    def _record(self, row: StepRow, attempt: AttemptLineage) -> None:
        self._items |= {number: ItemKey(row.step, key) for number, key in attempt.claimed.items()}
        if attempt.claimed and attempt.origin:
            self.lineage.add_source(row.outputs.whole, attempt.origin)
        for prefix in attempt.earlier:
            if prefix not in self.earlier:
                self.earlier.append(prefix)
                self._flow.add_execution(prefix)
        owner, info = self._flow.owner(row.step)
        origin = ValueOrigin(attempt.reads) if attempt.origin is None else attempt.origin
        if row.retry_state.handled:
            self._handled.add((row.step, row.path))
        has_failed = row.status == "failed" or attempt.is_refused
        self._set_failed(
            row.step, row.path, _failed_by(row, attempt, info, owner == row.step) if has_failed else NONE.items
        )
        if row.status == "skipped" and info.has_writes and not info.is_after_failure:
            self._record_skip(row, info)
        if origin.items or attempt.origin:
            self.lineage.origins[row.step, row.path] = origin
        if row.status != "succeeded" or attempt.is_refused:
            return
        if attempt.label and not attempt.writes:
            self._answers[min(attempt.items)].append((attempt.label, row))
        if (attempt.writes and not info.is_after_failure) or (owner == row.step and row.handle in info.declines):
            self._acted.add(row.path)
            self._set_failed("", row.path, NONE.items)
            for item in attempt.items - self.lost:
                self._written[self._items[item].source].add(item)
        if self._flow.outputs or self._flow.users or owner != row.step:
            reached = origin.field(ENDED) if isinstance(info.node.step, ForEachStep) else origin
            self._reached.setdefault(row.step, set()).update(possible_items(reached.items))

    def _set_failed(self, name: str, path: Path, items: ItemIds) -> None:
        """Sets the items that lack a write because of this step."""
        self._failed.subtract(self._failures.pop((name, path), ()))
        if items:
            self._failures[name, path] = items
            self._failed.update(items)

    def _record_skip(self, row: StepRow, info: StepDataFlow) -> None:
        """Counts a skipped write as failed if a failure caused the skip, or other iterations share its items."""
        around = self.lineage.around(row.step, row.path)
        if any((name, row.path) in self._handled for name in info.needs):
            sources = info.sources("depends")
            items = around or frozenset(number for number, item in self._items.items() if item.source in sources)
            self._set_failed(row.step, row.path, items)
        elif len(around) > 1 and row.path not in self._acted and self.lineage.label(row.step, row.path, min(around))[1]:
            self._set_failed("", row.path, around)

    def _finished(self, row: StepRow) -> set[int]:
        """Returns the items that have no write left to make after this row."""
        info = self._flow.steps.get(row.step)
        if info is None or not (info.has_writes or info.declines):
            return set()
        around, done = self.lineage.around(row.step, row.path), set[int]()
        for source, written in self._written.items():
            if self._flow.last_write.get(source, 0) <= info.end:
                ready = {
                    item
                    for item in (written & around if around else written)
                    if not (self._failed[item] or self.lineage.comes_again(row.step, row.path, item))
                }
                written -= ready
                done |= ready
        return done

    def _at_end(self, source: str) -> set[int]:
        """For a source whose rows are never written, returns the items that were output or else got furthest."""
        users = [name for name in self._flow.users.get(source, [source]) if name in self._reached]
        ends = self._flow.outputs.get(source) or users[-1:]
        return {item for name in ends for item in self._reached.get(name, ()) if self._items[item].source == source}

    def _state_update(self, items: Iterable[int], state: State) -> ItemUpdate:
        return partial(self._store.mark, keys=self._keys(items), state=state)

    def _keys(self, items: Iterable[int]) -> KeysBySource:
        keys = defaultdict(list)
        for source, key in map(self._items.__getitem__, items):
            keys[source].append(key)
        return keys


def _is_over(row: StepRow) -> bool:
    return row.status in ("succeeded", "skipped") or (row.status == "failed" and row.retry_state.due is None)


def _is_refusal(step: Step, status: Json) -> bool:
    """Returns whether an accepted status still means failure. One that the step lists, such as 409, does not."""
    if not (isinstance(step, HttpStep) and isinstance(status, int)) or status in GATEWAY_FAILURES:
        return False
    return status >= 500 or status in RETRYABLE_STATUSES or (status >= 400 and step.accept == "any")


def _failed_by(row: StepRow, attempt: AttemptLineage, info: StepDataFlow, is_step: bool) -> ItemIds:
    """Returns the items that lack a write because this attempt failed."""
    if attempt.writes:
        return possible_items(attempt.reads) if row.retry_state.handled or attempt.is_refused else attempt.items
    if is_step and info.has_writes:
        return attempt.items
    return attempt.around if is_step and info.is_before_write and not row.retry_state.handled else NONE.items


def _taken_over(lost: ItemIds, items: ItemIds, names: Sequence[str]) -> Result:
    if lost == items:
        note("Did not send rows that another run has taken over.")
        return Result(dict.fromkeys(names))
    return _refused(TAKEN_OVER.format(len(lost), count(len(items), "row")))


def _refused(message: str) -> Result:
    return Result({}, fault=Fault(code="bad_input", message=message))


def _combined(changes: Sequence[ItemUpdate]) -> ItemUpdate | None:
    def make(connection: Connection) -> None:
        for change in changes:
            change(connection)

    return make if changes else None
