"""What a test cannot vouch for, because it follows from a reply that was neither real nor pinned."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from builder.engine.program import Program, StepNode, within
from builder.store.run_steps import StepRow
from contract.workflow.control_steps import ANSWER, AnswerStep, OutputStep, VariablesStep
from contract.workflow.data_steps import ComputeStep
from contract.workflow.references import Reference
from contract.workflow.steps import ForEachStep, Step

Name: TypeAlias = tuple[str, ...]  # a step, one output of a step, or a variable

OUTPUTS = ""  # in a Name, the run's outputs; no step can have this id


class TaintAnalysis:
    """Follows references and branches from the simulated steps. It may doubt too much, but never too little."""

    def __init__(self, program: Program, simulated: Mapping[str, StepRow]) -> None:
        self._program = program
        self._names: set[Name] = {(step,) for step in simulated}
        self._roots = {name[0] for name in self._names}
        self._unsure: set[str] = set()  # steps that might run, or not, or a different number of times
        # Steps that might leave by another way.
        self._steering = {
            step for step, row in simulated.items() if row.fault or len(program.steps[step].handles()) > 1
        }
        self._simulated = simulated
        self._reading: set[str] = set()
        known = 0
        while known < len(self._names):  # more than one pass, because variables carry doubt backwards in a loop
            known = len(self._names)
            self._spread(program.nodes, body_unsure=False)

    def about_output(self, name: str) -> bool:
        return (OUTPUTS, name) in self._names

    def about_any_output(self) -> bool:
        return OUTPUTS in self._roots

    def about_any_variable(self) -> bool:
        return "vars" in self._roots

    def about_writes(self) -> bool:
        """A step that calls a skill counts as simulated only if doubt reaches the skill's outputs or writes."""
        return any(
            self.about_step(step.id) or (step.id in self._simulated and bool(step.skills()))
            for step in self._program.steps.values()
            if step.writes()
        )

    def about_reaching(self, step: str) -> bool:
        return step in self._unsure

    def about_step(self, step: str) -> bool:
        """Whether it might not run as it did, or be given other values."""
        return step in self._unsure or step in self._reading

    def _spread(self, nodes: Sequence[StepNode], body_unsure: bool) -> None:
        for node in nodes:
            step = node.step
            if body_unsure or any(source in self._unsure or source in self._steering for source, _ in node.edges):
                self._unsure.add(step.id)
            if self._reads_doubt(node.references):
                self._reading.add(step.id)
                if len(step.exits()) > 1:
                    self._steering.add(step.id)
            if self.about_step(step.id):
                for name, fields in _sets(step):
                    if step.id in self._unsure or self._reads_doubt(within(node.references, *fields)):
                        self._names.add(name)
                        self._roots.add(name[0])
            self._spread(node.body, body_unsure=(step.id,) in self._names)

    def _reads_doubt(self, reads: Iterable[Reference]) -> bool:
        return any(
            path[0] in self._roots if len(path) == 1 else path[:1] in self._names or path[:2] in self._names
            for path in (reference.path for reference in reads)
        )


def _sets(step: Step) -> list[tuple[Name, tuple[str, ...]]]:
    """Each thing that a step sets, with the fields that decide it."""
    match step:
        case ComputeStep():
            return [((step.id, name), (f"values.{name}",)) for name in step.values]
        case OutputStep():
            return [((OUTPUTS, name), (f"values.{name}",)) for name in step.values]
        case AnswerStep():
            return [((OUTPUTS, ANSWER), ("text",)), ((step.id,), ("text",))]
        case VariablesStep():
            return [(("vars", name), (f"set.{name}",)) for name in step.set]
        case ForEachStep():
            return [((step.id,), ("items",)), ((step.id, "results"), ("collect",))]
        case _:
            return [((step.id,), step.templated)]
