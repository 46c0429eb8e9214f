"""The origin of every name in a run's scopes, and the items that each pass through a for_each is about."""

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

ENDED = "<ended>"  # in a for_each's origin, the items whose passes ended well


class ItemKey(NamedTuple):
    source: str
    key: str


class ForEachIterations(NamedTuple):
    """Of one for_each, by index."""

    items: list[ItemIds]
    labels: list[str]  # empty where the items alone tell the pass from the others
    last: dict[int, int]  # by item, the last pass that is about it
    are_rows: bool  # and not groups or batches of them


class RunLineage:
    def __init__(self, plan: WorkflowDataFlow) -> None:
        self.plan = plan
        self.items: dict[int, ItemKey] = {}
        self.origins: dict[tuple[str, Path], ValueOrigin] = {}
        self._passes: dict[tuple[str, Path], ForEachIterations] = {}
        self._collected: dict[tuple[str, Path], tuple[ValueOrigin, ItemIds]] = {}  # with what the pass was about
        self._sources: list[tuple[Callable[[], JsonObject], ValueOrigin]] = []
        self._rows: dict[int, tuple[Json, ValueOrigin]] = {}
        self._matcher = lru_cache(maxsize=1)(self._row_matcher)

    def tracer(self, name: str, path: Path, scope: Scope) -> TemplateTracer:
        """For the templates of the step of that name."""
        prefix = name[: name.rfind("/") + 1]
        around = [passes for _, passes, index in self._levels(name, path) if passes and passes.items[index]]
        is_judged = bool(self.plan.owner(name)[1].sources("judged"))
        is_one_row = bool(around) and around[-1].are_rows
        return TemplateTracer(scope, lambda read: self._find(prefix + read, path), self._matcher, is_judged, is_one_row)

    def add_source(self, outputs: Callable[[], JsonObject], origin: ValueOrigin) -> None:
        """Its rows are read only if they are looked for."""
        self._sources.append((outputs, origin))

    def reads(self, context: RunningStep) -> ItemIds:
        """The items that a step's templates carry. In a pass, that is no more than the pass is about."""
        tracer = self.tracer(context.name, context.path, context.scope)
        if not any(tracer.origin_of(reference.path[0]).items for reference in context.node.references):
            return NONE.items
        read = union([tracer.trace(text) for _, text in templates(context.node.step)]).items
        return self._narrowed(read, self.around(context.name, context.path))

    def around(self, name: str, path: Path) -> ItemIds:
        """The items that the passes around a step are about."""
        found = (passes.items[index] for _, passes, index in reversed(list(self._levels(name, path))) if passes)
        return next(filter(None, found), NONE.items)

    def label(self, name: str, path: Path, item: int) -> tuple[str, bool]:
        """What a write for this item is called in every run, and whether its pass shares its items with others."""
        outer = self.plan.owner(self.items[item].source)[1].bodies
        levels = [(passes, index) for body, passes, index in self._levels(name, path) if body not in outer]
        labels = [passes.labels[index] if passes else str(index) for passes, index in levels]
        is_shared = any(passes and passes.items[index] and passes.labels[index] for passes, index in levels)
        return " ".join([unprefixed(name), *labels, *map(str, path[len(self.plan.owner(name)[1].bodies) :])]), is_shared

    def comes_again(self, name: str, path: Path, item: int) -> bool:
        """Whether a later pass through a body around this step may be about the item."""
        outer = self.plan.owner(self.items[item].source)[1].bodies
        return any(
            passes is None or index < passes.last.get(item, len(passes.items) - 1)
            for body, passes, index in self._levels(name, path)
            if body not in outer
        )

    def begin_passes(self, name: str, path: Path, values: Sequence[Json], parts: list[ValueOrigin]) -> list[ItemIds]:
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
        self._passes[name, path] = ForEachIterations(
            [self._with_outer(items, around) for items in own], labels, last, are_rows
        )
        return own

    def end_pass(self, name: str, path: Path, step: ForEachStep, scope: Scope, result: Json) -> None:
        """`path` is that of the pass, which ended well."""
        origin = self.tracer(name, path, scope).trace(step.collect)
        passes = self._passes.get((name, path[:-1]))
        about = passes.items[path[-1]] if passes else NONE.items
        narrowed = self._narrowed(origin.items, about) or about
        origin = NONE if result is None else origin if narrowed == origin.items else ValueOrigin(narrowed)
        self._collected[name, path] = origin, about

    def of_results(self, name: str, path: Path, results: Mapping[int, Json], is_flat: bool) -> ValueOrigin:
        """The origin of a for_each's outputs, from the results that it keeps."""
        ended = {at: self._collected.pop((name, (*path, at)), (NONE, NONE.items)) for at in results}
        kept = [at for at in results if not (is_flat and results[at] is None)]
        origins = [ended[at][0] for at in kept]
        gathered = flattened([results[at] for at in kept], origins) if is_flat else of_list(origins)
        return of_object(
            {"results": gathered, ENDED: union([gathered, *(ValueOrigin(of) for _, of in ended.values())])}
        )

    def of_outputs(self, context: RunningStep, outputs: JsonObject, reads: ItemIds) -> ValueOrigin | None:
        """None for a step all of whose outputs are made from all that it reads."""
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
        """Some of a workflow's variables or outputs have been set by the step of that name."""
        prefix = name[: name.rfind("/") + 1]
        depth = len(self.plan.owner(prefix[:-1])[1].bodies) if unprefixed(prefix) else 0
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
        """Each body around a step, outermost first. A loop has no passes."""
        for depth, (body, index) in enumerate(zip(self.plan.owner(name)[1].bodies, path, strict=False)):
            yield body, self._passes.get((body, path[:depth])), index

    def _narrowed(self, items: ItemIds, around: ItemIds) -> ItemIds:
        if not around or items is around:
            return items
        if len(self.plan.sources) == 1 and items.issuperset(around):
            return around
        sources = {self.items[item].source for item in around}
        return frozenset(item for item in items if abs(item) in around or self.items[abs(item)].source not in sources)

    def _with_outer(self, items: ItemIds, around: ItemIds) -> ItemIds:
        if not (items and around) or len(self.plan.sources) == 1:
            return items
        sources = {self.items[item].source for item in items}
        return items | {item for item in around if self.items[item].source not in sources}
