"""One step at one place in a run: the Context that its module is given."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from time import time
from typing import TYPE_CHECKING, cast

from builder.engine.connectors.http_messages import BUSY
from builder.engine.context import RunServices, StepContext
from builder.engine.errors import raised
from builder.engine.execution import attempts
from builder.engine.execution.causes import without_causes
from builder.engine.execution.job import RunState
from builder.engine.language.expressions import Scope
from builder.engine.modes import mode_of
from builder.engine.new_items.run_items import NewItems
from builder.engine.program import StepNode, node_of
from builder.engine.result import Result
from builder.engine.steps.registry import KINDS, StepType
from builder.progress import ProgressMonitor
from builder.resources.redaction import Redactor
from builder.store.run_steps import Path, StepRow
from contract.files import is_file
from contract.shape import Json, JsonObject, digest
from contract.workflow.control_steps import SkillStep
from contract.workflow.examples import Example, Reply
from contract.workflow.model import Workflow
from contract.workflow.outside_steps import HttpStep, McpStep
from contract.workflow.problems import Fault
from contract.workflow.steps import Step

if TYPE_CHECKING:
    from builder.engine.execution.runner import WorkflowRunner


@dataclass(slots=True)
class Visit:
    runner: "WorkflowRunner"
    job: RunState
    node: StepNode
    kind: StepType
    name: str  # its id; inside a skill, after the name of the step that calls it
    names: ChainMap[str, Json]
    path: Path
    width: int  # how many threads it may keep busy
    replaying: bool  # within a step that has its result already
    has_nested: bool = False
    deadline: float | None = None
    earlier: StepRow | None = None
    secrets: Mapping[str, str] = field(default_factory=dict)  # those that this attempt was given
    _calls: dict[str, int] = field(default_factory=dict)

    @property
    def scope(self) -> Scope:
        return self._as_read(self.names)

    @property
    def world(self) -> RunServices:
        return self.job.world

    @property
    def monitor(self) -> ProgressMonitor:
        """A text that is still being written cannot be searched for a secret, so it is not shown."""
        monitor = self.job.monitor
        return (
            replace(monitor, delta=ProgressMonitor.delta, writing=ProgressMonitor.writing) if self.secrets else monitor
        )

    @property
    def new_items(self) -> NewItems:
        return self.job.new_items

    @property
    def run_id(self) -> str:
        return self.job.run_id

    @property
    def example(self) -> Example | None:
        return self.job.example

    @property
    def execution_id(self) -> str:
        return f"{self.job.run_id}-{digest([self.name, self.path])}"

    @property
    def nests(self) -> bool:
        return self.kind.nests

    def find_row(self, name: str) -> StepRow | None:
        return self.job.ledger.find(name, self.path)

    def redact(self, text: str) -> str:
        return Redactor(self.secrets).for_errors(text)

    def is_read(self, *path: str) -> bool:
        return self.runner.program.reads(self.node.step.id, *path)

    def is_only_sent(self, *path: str) -> bool:
        return self.runner.program.only_sends(self.node.step.id, *path)

    def seconds_left(self) -> float:
        return inf if self.deadline is None else self.deadline - time()

    def overlap(self) -> int:
        return self.width if self.node.is_slow and not self.node.keeps_order else 1

    def run_body(self, index: int, names: Mapping[str, Json], *, overlapping: bool = False) -> Scope:
        self.has_nested = True
        scope = self.names.new_child(dict(names))
        self.runner.walk(
            self.node.stretches, scope, (*self.path, index), 1 if overlapping else self.width, self.replaying
        )
        return self._as_read(scope)

    def skill(self, name: str, version: int) -> Workflow:
        return self.job.skills.program((name, version)).workflow

    def run_skill(self, name: str, version: int, inputs: JsonObject) -> Result:
        self.has_nested = True
        return self.runner.run_skill(self, (name, version), inputs)

    def once(self, label: str, question: Json, work: Callable[[StepContext], Result]) -> Result:
        step = self.node.step.model_copy(update={"on_error": "stop"})
        return self._within(label, question, step, StepType(lambda _, context: work(context), nests=True), {})

    def read(self, url: str) -> Reply:
        accept = [status for status in range(300, 600) if status not in BUSY]
        step = HttpStep(id=self.node.step.id, url="{{ url }}", accept=accept, retry=self.node.step.retry)
        return cast(Reply, self._within("read", url, step, KINDS["http"], {"url": url}).outputs)

    def call_tool(self, step: McpStep, arguments: JsonObject) -> Result:
        places = {name: f"{{{{ given[{place}] }}}}" for place, name in enumerate(arguments)}
        call = step.model_copy(update={"arguments": places, "retry": self.node.step.retry})
        return self._within("call", arguments, call, KINDS["mcp"], {"given": list(arguments.values())})

    def call_skill(self, name: str, version: int, inputs: JsonObject) -> Result:
        step = SkillStep(id=self.node.step.id, skill=name, version=version)
        kind = replace(KINDS["skill"], run=lambda _, context: context.run_skill(name, version, inputs))
        return self._within(name, [version, inputs], step, kind, {})

    def _as_read(self, names: ChainMap[str, Json]) -> Scope:
        step, program = self.node.step, self.runner.program
        if self.world.for_visitor:
            names = without_causes(names, self.node, program)
        return mode_of(step).scope(names, program.out_of_reach.get(step.id, ()))

    def _within(self, label: str, question: Json, step: Step, kind: StepType, names: JsonObject) -> Result:
        """Its rows are named for what was asked, so after a restart the same question finds the same answer."""
        self.has_nested = True
        self.monitor.raise_if_stopped()
        name = f"{self.name}/{label}-{digest(question)[:10]}"
        self._calls[name] = self._calls.get(name, 0) + 1
        key = name if self._calls[name] == 1 else f"{name}-{self._calls[name]}"
        scope = (self.names.parents if self.secrets else self.names).new_child(names)  # with marks, for its rows
        inner = Visit(self.runner, self.job, node_of(step), kind, key, scope, self.path, self.width, self.replaying)
        result = attempts.settle(inner)
        if result.fault:
            raise raised(result.fault)
        return result

    def placed(self, fault: Fault) -> Fault:
        """The fault with its step, and with the true cause where the name not found is a step that was skipped."""
        changes: dict[str, str | None] = {"step": self.node.step.id}
        name = fault.name
        absent = {reference.path[0] for reference in self.node.references} - self.scope.keys()
        if fault.code == "unknown_name" and name in absent and name in self.runner.program.steps:
            changes["nearest"] = None
            changes["message"] = (
                f"Step {name} was skipped in this run, so it has no values. "
                "Use a merge step to take the value of whichever branch ran."
            )
        if fault.code == "unknown_name" and name == "text":
            for source in (read.path[0] for read in self.node.references if read.path[1:2] == ("text",)):
                if (
                    isinstance(reply := self.scope.get(source), dict)
                    and "text" not in reply
                    and is_file(reply.get("file"))
                ):
                    changes["nearest"] = "file"
                    changes["message"] = f"The reply to {source} is a file, not text. Read it as {source}.file."
        return fault.model_copy(update=changes)
