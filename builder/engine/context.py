"""Defines the context that the implementation of a step receives."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from time import time
from typing import Any, Literal, Protocol

from builder.engine.errors import error_from, in_field
from builder.engine.language.expressions import Scope, evaluate, render
from builder.engine.modes import mode_of
from builder.engine.new_items.run_items import NewItems
from builder.engine.program import Program, StepGroup, StepNode, compile_step
from builder.engine.result import Result
from builder.engine.run_state import RunServices, RunState
from builder.engine.skills import SkillRef
from builder.engine.step_secrets import SecretUse
from builder.progress import ProgressMonitor
from builder.store.run_steps import Path, StepRow
from contract.shape import Json, JsonObject, digest
from contract.workflow.base import Value
from contract.workflow.examples import Example
from contract.workflow.problems import NO_CAUSE
from contract.workflow.steps import ForEachStep, Step


@dataclass(frozen=True)
class StepType:
    """The implementation of one kind of step."""

    run: Callable[[Any, "StepContext"], Result]
    slow: bool = False  # viewers are told when it starts
    nests: bool = False  # it writes only through child steps, which record their own intents
    changes: Literal["variables", "outputs", "answer"] | None = None  # where in the run its outputs go


class ParentRunner(Protocol):
    """The part of a `WorkflowRunner` that a step uses to run other steps."""

    program: Program
    secrets_by_step: Mapping[str, SecretUse]

    def run_graph(
        self, groups: Sequence[StepGroup], scope: ChainMap[str, Json], path: Path, concurrency: int, replaying: bool
    ) -> None: ...

    def run_step(self, context: "StepContext") -> Result: ...

    def run_skill(self, context: "StepContext", skill: SkillRef, inputs: JsonObject) -> Result: ...


@dataclass(slots=True)
class StepContext:
    """One execution of a step: its position in the run, the values that it reads, and the services that it may use."""

    runner: ParentRunner
    state: RunState
    node: StepNode
    type: StepType
    name: str  # the step's id, or `skill_step/id` inside a skill
    names: ChainMap[str, Json]
    path: Path  # the index of the item or round in each enclosing body
    concurrency: int  # how many threads it may use
    replaying: bool  # an enclosing step already has its result
    has_children: bool = False
    deadline: float | None = None
    waiting_row: StepRow | None = None  # set when the step is resumed after a wait
    secrets: Mapping[str, str] = field(default_factory=dict)  # the values that this attempt was given
    _calls: dict[str, int] = field(default_factory=dict)

    @property
    def scope(self) -> Scope:
        return self._visible(self.names)

    @property
    def services(self) -> RunServices:
        return self.state.services

    @property
    def example(self) -> Example | None:
        return self.state.example

    @property
    def new_items(self) -> NewItems:
        return self.state.new_items

    @property
    def nests(self) -> bool:
        return self.type.nests

    @property
    def monitor(self) -> ProgressMonitor:
        """A step that has secrets streams no text, because a partial text cannot be redacted."""
        monitor = self.state.monitor
        return (
            replace(monitor, delta=ProgressMonitor.delta, writing=ProgressMonitor.writing) if self.secrets else monitor
        )

    @property
    def execution_id(self) -> str:
        """An id that all the attempts of this execution share."""
        return f"{self.state.run_id}-{digest([self.name, self.path])}"

    def find_row(self, name: str) -> StepRow | None:
        return self.state.step_log.find(name, self.path)

    def is_read(self, *path: str) -> bool:
        """Returns whether the workflow reads this output of the step, or a value that contains it."""
        return self.runner.program.reads(self.node.step.id, *path)

    def seconds_left(self) -> float:
        return inf if self.deadline is None else self.deadline - time()

    def pinned_reply(self) -> Json:
        """Returns the example's reply for this step, or None. In a body, a list has one reply for each item."""
        pins = self.example.replies.get(self.name) if self.example else None
        for index in self.path:
            if isinstance(pins, list):
                pins = pins[index] if index < len(pins) else None
        return pins

    def run_body(self, index: int, names: Mapping[str, Json], *, in_parallel: bool = False) -> Scope:
        """Runs the step's body once, with `names` added, and returns the scope at its end. Raises StepError."""
        self.has_children = True
        scope, concurrency = self.names.new_child(dict(names)), 1 if in_parallel else self.concurrency
        self.runner.run_graph(self.node.groups, scope, (*self.path, index), concurrency, self.replaying)
        return self._visible(scope)

    def run_skill(self, name: str, version: int, inputs: JsonObject) -> Result:
        self.has_children = True
        return self.runner.run_skill(self, (name, version), inputs)

    def run_child(self, label: str, key: Json, step: Step, type: StepType, names: JsonObject) -> Result:
        """Runs a call as a child step, which is recorded, retried and simulated like any other.

        After a restart, the same label and key give the recorded result. Raises StepError if the call fails. The
        caller must let INTERRUPTIONS propagate.
        """
        self.has_children = True
        self.monitor.raise_if_stopped()
        name = f"{self.name}/{label}-{digest(key)[:10]}"
        self._calls[name] = count = self._calls.get(name, 0) + 1
        name += f"-{count}" if count > 1 else ""
        scope = (self.names.parents if self.secrets else self.names).new_child(names)  # rows hold no secret values
        child = StepContext(
            self.runner, self.state, compile_step(step), type, name, scope, self.path, self.concurrency, self.replaying
        )
        result = self.runner.run_step(child)
        if result.fault:
            raise error_from(result.fault)
        return result

    def _visible(self, names: ChainMap[str, Json]) -> Scope:
        """Hides the causes of handled failures from a visitor, since they may name a host or quote a provider.

        A step whose results cannot reach the outputs, such as a mail to the owner, still reads them.
        """
        step, program = self.node.step, self.runner.program
        if self.state.services.for_visitor and step.id in program.output_sources:
            names = names.new_child()
            for source in {reference.path[0] for reference in self.node.references} & program.external_steps:
                if isinstance(outputs := names.get(source), dict):
                    names[source] = _without_causes(outputs, program.steps[source])
        return mode_of(step).scope(names, program.out_of_reach.get(step.id, ()))


def render_field(template: str, field: str, scope: Scope) -> str:
    with in_field(field):
        return render(template, scope)


def evaluate_fields(values: Mapping[str, Value], field: str, scope: Scope) -> JsonObject:
    evaluated: JsonObject = {}
    for name, value in values.items():
        with in_field(f"{field}.{name}"):
            evaluated[name] = evaluate(value, scope)
    return evaluated


def _without_causes(outputs: JsonObject, step: Step) -> JsonObject:
    outputs = dict(outputs)
    if outputs.get("succeeded") is False:
        outputs["error"] = NO_CAUSE
    if outputs.get("check") == "no_verdict":
        outputs["check_note"] = NO_CAUSE
    if isinstance(step, ForEachStep) and isinstance(errors := outputs.get("errors"), list):
        outputs["errors"] = [NO_CAUSE for _ in errors]
    return outputs
