"""Records which new items each value of a run was made from, and which each for_each iteration handles."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from builder.engine.errors import StepError
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import need_list
from builder.engine.new_items.data_flow import OUTPUTS, WorkflowDataFlow
from builder.engine.new_items.item_store import unprefixed
from builder.engine.new_items.row_matcher import RowMatcher
from builder.engine.new_items.templates import TemplateTracer, flattened
from builder.engine.origins import NONE, ItemIds, ValueOrigin, of_list, of_object, possible_items, union
from builder.engine.program import RunningStep
from builder.store.run_steps import Path
from contract.shape import Json, JsonObject, digest
from contract.workflow.control_steps import ApprovalStep, MergeStep, OutputStep, SkillStep, VariablesStep
from contract.workflow.data_steps import ComputeStep, ExtractPatternStep
from contract.workflow.references import templates
from contract.workflow.steps import ForEachStep

ENDED = "<ended>"  # the field of a for_each's origin that holds the items of its successful iterations


class ItemKey(NamedTuple):
    source: str
    key: str


class ForEachIterations(NamedTuple):
    items: list[ItemIds]
    labels: list[str]  # empty if the items alone identify the iteration
    last: dict[int, int]  # by item, the last iteration that handles it
    are_rows: bool  # each iteration has one row, not a group or a batch


class RunLineage:
    def __init__(self, flow: WorkflowDataFlow) -> None:
        self.flow = flow
        self.items: dict[int, ItemKey] = {}
        self.origins: dict[tuple[str, Path], ValueOrigin] = {}
        self._iterations: dict[tuple[str, Path], ForEachIterations] = {}
        self._collected: dict[tuple[str, Path], tuple[ValueOrigin, ItemIds]] = {}
        self._sources: list[tuple[Callable[[], JsonObject], ValueOrigin]] = []
        self._rows: dict[int, tuple[Json, ValueOrigin]] = {}
        self._matcher = lru_cache(maxsize=1)(self._row_matcher)

    def tracer(self, name: str, path: Path, scope: Scope) -> TemplateTracer:
        """Returns a tracer for the templates of the named step."""
        prefix = name[: name.rfind("/") + 1]
        around = [
            iterations for _, iterations, index in self._levels(name, path) if iterations and iterations.items[index]
        ]
        is_judged = bool(self.flow.owner(name)[1].sources("judged"))
        is_one_row = bool(around) and around[-1].are_rows
        return TemplateTracer(scope, lambda read: self._find(prefix + read, path), self._matcher, is_judged, is_one_row)

    def add_source(self, outputs: Callable[[], JsonObject], origin: ValueOrigin) -> None:
        """Registers a source's output. Its rows are loaded only if they have to be matched."""
        self._sources.append((outputs, origin))

    def reads(self, context: RunningStep) -> ItemIds:
        """Returns the items in a step's templates, limited to those of the enclosing iteration."""
        tracer = self.tracer(context.name, context.path, context.scope)
        if not any(tracer.origin_of(reference.path[0]).items for reference in context.node.references):
            return NONE.items
        read = union([tracer.trace(text) for _, text in templates(context.node.step)]).items
        return self._narrowed(read, self.around(context.name, context.path))

    def around(self, name: str, path: Path) -> ItemIds:
        """Returns the items of the innermost enclosing iteration that has any."""
        found = (
            iterations.items[index] for _, iterations, index in reversed(list(self._levels(name, path))) if iterations
        )
        return next(filter(None, found), NONE.items)

    def label(self, name: str, path: Path, item: int) -> tuple[str, bool]:
        """Returns a name for the write that is the same in every run, and whether iterations share its items."""
        outer = self.flow.owner(self.items[item].source)[1].bodies
        levels = [(iterations, index) for body, iterations, index in self._levels(name, path) if body not in outer]
        labels = [iterations.labels[index] if iterations else str(index) for iterations, index in levels]
        is_shared = any(
            iterations and iterations.items[index] and iterations.labels[index] for iterations, index in levels
        )
        return " ".join([unprefixed(name), *labels, *map(str, path[len(self.flow.owner(name)[1].bodies) :])]), is_shared

    def comes_again(self, name: str, path: Path, item: int) -> bool:
        """Returns whether a later iteration of an enclosing body may handle the item."""
        outer = self.flow.owner(self.items[item].source)[1].bodies
        return any(
            iterations is None or index < iterations.last.get(item, len(iterations.items) - 1)
            for body, iterations, index in self._levels(name, path)
            if body not in outer
        )

    def begin_iterations(
        self, name: str, path: Path, values: Sequence[Json], parts: list[ValueOrigin]
    ) -> list[ItemIds]:
        around = self.around(name, path)
        distinct = {part.items: self._narrowed(possible_items(part.items), around) for part in parts}
        own = [distinct[part.items] for part in parts]
        last, is_shared = dict[int, int](), dict[int, bool]()
        times = Counter(own)
        for items, index in sorted({items: at for at, items in enumerate(own)}.items(), key=lambda pair: pair[1]):
            for item in items:
                is_shared[item], last[item] = item in last or times[items] > 1, index
        is_alone = {items: bool(items) and not any(is_shared[item] for item in items) for items in times}
        labels, alike = [], Counter[tuple[str, ItemIds]]()
        for index, (value, items) in enumerate(zip(values, own, strict=True)):
            self.origins[name, (*path, index)] = of_object({"item": parts[index]})
            label = "" if is_alone[items] else digest(value)
            alike[label, items] += 1
            labels.append(label and f"{label}-{alike[label, items]}")
        are_rows = all(part.parts is None for part in parts)
        self._iterations[name, path] = ForEachIterations(
            [self._with_outer(items, around) for items in own], labels, last, are_rows
        )
        return own

    def end_iteration(self, name: str, path: Path, step: ForEachStep, scope: Scope, result: Json) -> None:
        """Records the origin of what a successful iteration collects."""
        origin = self.tracer(name, path, scope).trace(step.collect)
        iterations = self._iterations.get((name, path[:-1]))
        about = iterations.items[path[-1]] if iterations else NONE.items
        narrowed = self._narrowed(origin.items, about) or about
        origin = NONE if result is None else origin if narrowed == origin.items else ValueOrigin(narrowed)
        self._collected[name, path] = origin, about

    def of_results(self, name: str, path: Path, results: Mapping[int, Json], is_flat: bool) -> ValueOrigin:
        """Returns the origin of a for_each's outputs."""
        ended = {at: self._collected.pop((name, (*path, at)), (NONE, NONE.items)) for at in results}
        kept = [at for at in results if not (is_flat and results[at] is None)]
        origins = [ended[at][0] for at in kept]
        gathered = flattened([results[at] for at in kept], origins) if is_flat else of_list(origins)
        handled = union([gathered, *(ValueOrigin(items) for _, items in ended.values())])
        return of_object({"results": gathered, ENDED: handled})

    def of_outputs(self, context: RunningStep, outputs: JsonObject, reads: ItemIds) -> ValueOrigin | None:
        """Returns the origin of a step's outputs, or None if each is made from all that the step reads."""
        step, tracer = context.node.step, self.tracer(context.name, context.path, context.scope)
        match step:
            case SkillStep():
                return of_object({"outputs": self.origins.get((f"{context.name}/{OUTPUTS}", context.path), NONE)})
            case _ if not reads:
                return None
            case OutputStep():
                return tracer.trace(step.values)
            case VariablesStep():
                return tracer.trace(step.set)
            case ComputeStep():
                parts: dict[str, ValueOrigin] = {}
                for name, value in step.values.items():
                    parts[name] = tracer.given({step.id: outputs}, {step.id: of_object(parts)}).trace(value)
                return of_object(parts)
            case ExtractPatternStep() if isinstance(matches := outputs["matches"], list):
                first = tracer.first_match(evaluate(step.text, context.scope), matches, ValueOrigin(reads))
                return of_object({"matches": ValueOrigin(reads), "first": first, "count": ValueOrigin(reads)})
            case MergeStep():
                for value in step.values:
                    with suppress(StepError):
                        if evaluate(value, context.scope) == outputs.get("value"):
                            return of_object({"value": tracer.trace(value)})
            case ApprovalStep():
                with suppress(StepError):
                    if isinstance(shown := evaluate(step.value, context.scope), list) and len(reads) > 1:
                        matcher = RowMatcher(zip(shown, tracer.elements(step.value, shown), strict=True))
                        return matcher.by_element(outputs, ValueOrigin(reads))
        return None

    def assign(self, name: str, path: Path, changes: str, outputs: JsonObject) -> None:
        """Records the origins of the variables or outputs that the named step has set."""
        prefix = name[: name.rfind("/") + 1]
        depth = len(self.flow.owner(prefix[:-1])[1].bodies) if unprefixed(prefix) else 0
        into = "vars" if changes == "variables" else OUTPUTS
        key, origin = (prefix + into, path[:depth]), self.origins.get((name, path), NONE)
        earlier = self.origins.get(key, NONE).parts
        parts = earlier if isinstance(earlier, dict) else {}
        self.origins[key] = of_object(parts | {field: origin.field(field) for field in outputs})

    def _find(self, name: str, path: Path) -> ValueOrigin:
        for depth in range(len(path), -1, -1):
            if (origin := self.origins.get((name, path[:depth]))) is not None:
                return origin
        return NONE

    def _row_matcher(self, items: ItemIds) -> RowMatcher:
        while self._sources:
            outputs, origin = self._sources.pop()
            rows = need_list(outputs()["rows"])
            for row, of in zip(rows, origin.field("rows").elements(len(rows)), strict=True):
                self._rows |= dict.fromkeys(of.items, (row, of))
        return RowMatcher(self._rows[item] for item in items if item in self._rows)

    def _levels(self, name: str, path: Path) -> Iterator[tuple[str, ForEachIterations | None, int]]:
        """Yields each enclosing body, outermost first. A `loop` has no recorded iterations."""
        for depth, (body, index) in enumerate(zip(self.flow.owner(name)[1].bodies, path, strict=False)):
            yield body, self._iterations.get((body, path[:depth])), index

    def _narrowed(self, items: ItemIds, around: ItemIds) -> ItemIds:
        if not around or items is around:
            return items
        if len(self.flow.sources) == 1 and items.issuperset(around):
            return around
        sources = {self.items[item].source for item in around}
        return frozenset(item for item in items if abs(item) in around or self.items[abs(item)].source not in sources)

    def _with_outer(self, items: ItemIds, around: ItemIds) -> ItemIds:
        if not (items and around) or len(self.flow.sources) == 1:
            return items
        sources = {self.items[item].source for item in items}
        return items | {item for item in around if self.items[item].source not in sources}
