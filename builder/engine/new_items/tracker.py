"""Decides, as a run's rows are added, which of its items are done.

An item is done once a write has carried it, none of its writes has failed, and no more can come. All of that follows
from the `lineage` that the rows keep, so a resumed run knows what the first knew.

Items for which an earlier run made some writes are never mixed with others, or a write for many would have to be made
again. They get a walk of their own through the workflow, which makes only the writes that are missing.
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
from contract.workflow.control_steps import SkillStep
from contract.workflow.examples import Reply
from contract.workflow.outside_steps import HttpStep
from contract.workflow.problems import Fault
from contract.workflow.steps import ForEachStep, Step

TAKEN_OVER = "Another run has taken over {:,} of its {}. Start a new run for the rest."
IN_DOUBT = (
    "It would pass on only part of a result that was made from {} at once. Sayflow cannot tell which of them that "
    "part holds, so the others would be lost. Limit or filter the rows before that result is made, or keep each "
    "row's key in it."
)


@dataclass(slots=True)
class AttemptLineage:
    """What an attempt at a step has to do with the items."""

    reads: ItemIds = NONE.items
    around: ItemIds = NONE.items
    writes: bool = False
    label: str = ""  # under which the write is remembered for an item that is not done with it
    is_shared: bool = False
    is_refused: bool = False  # by a status that the step accepts
    origin: ValueOrigin | None = None
    claimed: dict[int, str] = field(default_factory=dict)
    earlier: list[str] = field(default_factory=list)  # the walks that it left rows to

    @property
    def items(self) -> ItemIds:
        return possible_items(self.reads) or self.around

    def dump(self) -> str | None:
        fields = {
            "reads": to_json(ValueOrigin(self.reads)),
            "around": to_json(ValueOrigin(self.around)),
            "writes": self.writes,
            "label": self.label,
            "is_shared": self.is_shared,
            "is_refused": self.is_refused,
            "claimed": self.claimed,
            "earlier": self.earlier,
        }
        kept: dict[str, Any] = {name: value for name, value in fields.items() if value}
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
    """Its callers hold one lock."""

    def __init__(self, plan: WorkflowDataFlow, memory: ItemStore) -> None:
        self.lineage = RunLineage(plan)
        self.lost: set[int] = set()  # to other runs, while this one stood failed or cancelled
        self.earlier: list[str] = []
        self._left: dict[tuple[str, Path], list[str]] = {}
        self._answers: dict[int, list[tuple[str, StepRow]]] = defaultdict(list)  # of models, by their first item
        self._handled: set[tuple[str, Path]] = set()  # the failures that the run went on from
        self._acted: set[Path] = set()  # the passes that wrote or declined to
        self._plan, self._memory, self._items = plan, memory, self.lineage.items
        self._begun: dict[tuple[str, Path], AttemptLineage] = {}
        self._claimed: dict[tuple[str, Path], dict[int, str]] = {}
        self._written: dict[str, set[int]] = defaultdict(set)  # and not done yet, by source
        self._failures: dict[tuple[str, Path], ItemIds] = {}
        self._failed: Counter[int] = Counter()
        self._reached: dict[str, set[int]] = {}  # by step, where no write carries the items

    def resume(self, rows: Sequence[StepRow], *, is_rerun: bool) -> None:
        for row in rows:
            self._learn(row, AttemptLineage.load(row.lineage))
        for source, keys in self._keys(self._items).items() if is_rerun else ():
            lost = self._memory.claim(source, keys, or_none=False)
            self.lost |= {number for number, item in self._items.items() if item.source == source and item.key in lost}

    def share(self, source: str, path: Path, keys: list[str]) -> list[str]:
        """Of the keys that are not taken, those of the source's own walk."""
        if source not in self._plan.places:  # in a skill that an agent called, where no further walk would come
            return keys
        begun, walk = self._memory.begun(source, set(keys)), source.removesuffix(unprefixed(source))
        if not walk:
            walks = list(dict.fromkeys(begun[key] for key in keys if key in begun))
            if len(begun) == len(keys) and len(self._plan.sources) == 1 and not path:  # so nothing can be mixed in
                walk = walks.pop(0)
            self._left[source, path] = walks
        return [key for key in keys if begun.get(key, "") == walk]

    def claim(self, source: str, path: Path, keys: Mapping[int, str]) -> bool:
        if keys and self._memory.claim(source, keys.values(), or_none=True):
            return False
        self._claimed[source, path] = dict(keys)
        return True

    def begin(self, context: RunningStep) -> Result | None:
        """Gives a result in place of a write that another run has made, or is to make."""
        step, (owner, place) = context.node.step, self._plan.owner(context.name)
        use = AttemptLineage(self.lineage.reads(context), self.lineage.around(context.name, context.path))
        is_call = owner != context.name  # an agent's
        if is_call:
            use.around = self._begun.get((owner, context.path[: len(place.bodies)]), use).items
        elif not use.reads:
            use.reads = frozenset(item for source in place.counts for item in self._at_end(source))
        self._begun[context.name, context.path] = use
        if isinstance(step, SkillStep):
            tracer = self.lineage.tracer(context.name, context.path, context.scope)
            self.lineage.origins[f"{context.name}/inputs", context.path] = tracer.trace(step.inputs)
            return None
        use.writes = bool(step.writes() and use.items) and not (is_call and context.nests)
        if use.writes or (step.delivers and any(context.name in names for names in self._plan.outputs.values())):
            unsure = {-item for item in use.reads if item < 0} - use.reads
            if unsure := {item for item in unsure if item not in self._written[self._items[item].source]}:
                return _refused(IN_DOUBT.format(count(len(unsure), "new row")))
        if not use.writes and (is_call or step.family != "model" or not use.reads):
            return None if is_call or context.name == unprefixed(context.name) else self._as_first_time(context, place)
        if use.writes and (lost := use.items & self.lost):
            return _without(lost, use.items, step.output_names())
        if not (use.reads or is_call):  # what it gives, such as a token, may not last until another run
            return None
        use.label, use.is_shared = self.lineage.label(context.name, context.path, min(use.items))
        if not (made := self._memory.made(self._keys(use.items), use.label)):
            return None
        number, run_id, outputs, handle = made
        if not use.writes:
            return Result(outputs, handle)
        if number < len(use.items) and not use.is_shared:
            return _refused(TAKEN_OVER.format(number, count(len(use.items), "row")))
        note(f"Did not send again what {run_id} had sent.")
        lacks_file = isinstance(step, HttpStep) and "file" not in outputs  # which that version did not read
        return Result(cast(JsonObject, complete_reply(cast(Reply, outputs))) if lacks_file else outputs)

    def _as_first_time(self, context: RunningStep, place: StepDataFlow) -> Result | None:
        """A further walk does nothing again that is not about its rows."""
        if context.node.body or (place.ties and not place.writes):
            return None
        first = context.find_row(unprefixed(context.name))
        if first and (first.status == "succeeded" or (first.status == "failed" and not place.ties)):
            if place.writes:
                note("Did not send again what this run had sent.")
            return Result(first.outputs.whole(), first.handle, fault=first.fault, failure="permanent")
        has_rows = any(item.source in place.sources("depends") for item in self._items.values())
        return Result(dict.fromkeys(context.node.step.output_names())) if place.ties and not has_rows else None

    def describe(self, context: RunningStep, result: Result | None) -> str | None:
        """The `lineage` of a row: with no result, of a write's intent."""
        if result is None:
            return self._begun.get((context.name, context.path), AttemptLineage()).dump()
        use = self._begun.pop((context.name, context.path), None) or AttemptLineage()
        claimed = self._claimed.pop((context.name, context.path), {})
        if not result.fault:
            use.claimed, use.origin = claimed, result.origin
            use.earlier = self._left.pop((context.name, context.path), [])
            if use.origin is None:
                use.origin = self.lineage.of_outputs(context, result.outputs, use.reads)
            use.is_refused = use.writes and _is_refusal(context.node.step, result.outputs.get("status"))
        elif not use.around:
            use.origin = NONE  # neither its error nor its default holds the rows
        return use.dump()

    def add(self, row: StepRow) -> ItemUpdate | None:
        use = AttemptLineage.load(row.lineage)
        self._learn(row, use)
        changes: list[ItemUpdate] = []
        done = self._finished(row) if _is_over(row) else set()
        if use.writes and (others := use.items - done - self.lost):
            is_unsure = row.status in ("running", "held") or row.retry_state.unsure
            changes.append(self._marking(others, "sending" if is_unsure else "claimed"))
            if row.status == "succeeded" and use.label and not use.is_refused:
                changes += self._remembering(row, use, others)
        return _together([*changes, *([self._marking(done, "done")] if done else [])])

    def end(self, status: RunStatus) -> ItemUpdate | None:
        if status in LIVE:
            return None
        done: set[int] = set()
        if status in ("succeeded", "partial_succeeded"):
            sources = {item.source for item in self._items.values()}
            done = done.union(*self._written.values(), *map(self._at_end, sources - self._plan.last_write.keys()))
        return _together(
            [self._marking((item for item in done if not self._failed[item]), "done"), self._memory.release]
        )

    def _remembering(self, row: StepRow, use: AttemptLineage, items: ItemIds) -> Iterator[ItemUpdate]:
        """A shared write is known by its pass's value, so the models' answers that it came from are kept with it.

        There may be as many such writes as items. The first and last item keep them, as a feed drops rows at one end.
        """
        keys = self._keys(items)
        if use.is_shared:
            for label, each in [(unprefixed(row.step) + "*", row), *self._answers.pop(min(use.items), ())]:
                yield partial(self._memory.add_write, keys=keys, label=label, row=each)
            keys = self._keys({min(items), max(items)})
        yield partial(self._memory.add_write, keys=keys, label=use.label, row=row)

    def _learn(self, row: StepRow, use: AttemptLineage) -> None:
        self._items |= {number: ItemKey(row.step, key) for number, key in use.claimed.items()}
        if use.claimed and use.origin:
            self.lineage.add_source(row.outputs.whole, use.origin)
        for prefix in use.earlier:
            if prefix not in self.earlier:
                self.earlier.append(prefix)
                self._plan.add_walk(prefix)
        owner, place = self._plan.owner(row.step)
        origin = ValueOrigin(use.reads) if use.origin is None else use.origin
        if row.retry_state.handled:
            self._handled.add((row.step, row.path))
        has_failed = row.status == "failed" or use.is_refused
        self._fail(row.step, row.path, _failed_by(row, use, place, owner == row.step) if has_failed else NONE.items)
        if row.status == "skipped" and place.has_writes and not place.is_after_failure:
            self._passed_by(row, place)
        if origin.items or use.origin:
            self.lineage.origins[row.step, row.path] = origin
        if row.status != "succeeded" or use.is_refused:
            return
        if use.label and not use.writes:
            self._answers[min(use.items)].append((use.label, row))
        if (use.writes and not place.is_after_failure) or (owner == row.step and row.handle in place.declines):
            self._acted.add(row.path)
            self._fail("", row.path, NONE.items)
            for item in use.items - self.lost:
                self._written[self._items[item].source].add(item)
        if self._plan.outputs or self._plan.users or owner != row.step:
            reached = origin.field(ENDED) if isinstance(place.node.step, ForEachStep) else origin
            self._reached.setdefault(row.step, set()).update(possible_items(reached.items))

    def _fail(self, name: str, path: Path, items: ItemIds) -> None:
        """These items, in place of any before, lack a write because of that step."""
        self._failed.subtract(self._failures.pop((name, path), ()))
        if items:
            self._failures[name, path] = items
            self._failed.update(items)

    def _passed_by(self, row: StepRow, place: StepDataFlow) -> None:
        """A write that was skipped is still owed if a failure caused that, or its pass is one of many for its items."""
        around = self.lineage.around(row.step, row.path)
        if any((name, row.path) in self._handled for name in place.needs):
            sources = place.sources("depends")
            items = around or frozenset(number for number, item in self._items.items() if item.source in sources)
            self._fail(row.step, row.path, items)
        elif len(around) > 1 and row.path not in self._acted and self.lineage.label(row.step, row.path, min(around))[1]:
            self._fail("", row.path, around)

    def _finished(self, row: StepRow) -> set[int]:
        """The items for which nothing is left to write after this row."""
        place = self._plan.places.get(row.step)
        if place is None or not (place.has_writes or place.declines):
            return set()
        around, done = self.lineage.around(row.step, row.path), set[int]()
        for source, written in self._written.items():
            if self._plan.last_write.get(source, 0) <= place.end:
                ready = {
                    item
                    for item in (written & around if around else written)
                    if not (self._failed[item] or self.lineage.comes_again(row.step, row.path, item))
                }
                written -= ready
                done |= ready
        return done

    def _at_end(self, source: str) -> set[int]:
        """Of a source whose rows no write carries, the items that were output, or else that got furthest."""
        users = [name for name in self._plan.users.get(source, [source]) if name in self._reached]
        ends = self._plan.outputs.get(source) or users[-1:]
        return {item for name in ends for item in self._reached.get(name, ()) if self._items[item].source == source}

    def _marking(self, items: Iterable[int], state: State) -> ItemUpdate:
        return partial(self._memory.mark, keys=self._keys(items), state=state)

    def _keys(self, items: Iterable[int]) -> KeysBySource:
        keys = defaultdict(list)
        for source, key in map(self._items.__getitem__, items):
            keys[source].append(key)
        return keys


def _is_over(row: StepRow) -> bool:
    return row.status in ("succeeded", "skipped") or (row.status == "failed" and row.retry_state.due is None)


def _is_refusal(step: Step, status: Json) -> bool:
    """A status that the step lists, such as 409, is taken to say that the work is done already."""
    if not (isinstance(step, HttpStep) and isinstance(status, int)) or status in GATEWAY_FAILURES:
        return False
    return status >= 500 or status in RETRYABLE_STATUSES or (status >= 400 and step.accept == "any")


def _failed_by(row: StepRow, use: AttemptLineage, place: StepDataFlow, is_step: bool) -> ItemIds:
    """The items that a failure leaves with a write unmade."""
    if use.writes:
        return possible_items(use.reads) if row.retry_state.handled or use.is_refused else use.items
    if is_step and place.has_writes:
        return use.items
    return use.around if is_step and place.is_before_write and not row.retry_state.handled else NONE.items


def _without(lost: ItemIds, items: ItemIds, names: Sequence[str]) -> Result:
    if lost == items:
        note("Did not send rows that another run has taken over.")
        return Result(dict.fromkeys(names))
    return _refused(TAKEN_OVER.format(len(lost), count(len(items), "row")))


def _refused(message: str) -> Result:
    return Result({}, fault=Fault(code="bad_input", message=message))


def _together(changes: Sequence[ItemUpdate]) -> ItemUpdate | None:
    def make(connection: Connection) -> None:
        for change in changes:
            change(connection)

    return make if changes else None
