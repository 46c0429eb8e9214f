"""Finds the values and steps that depend on a simulated reply, which a test therefore cannot verify."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from builder.engine.program import Program, StepNode, references_in
from builder.store.run_steps import StepRow
from contract.workflow.control_steps import ANSWER, ANSWER_FILES, AnswerStep, OutputStep, VariablesStep
from contract.workflow.data_steps import ComputeStep
from contract.workflow.references import Reference
from contract.workflow.steps import ForEachStep, Step

Name: TypeAlias = tuple[str, ...]  # a step, one output of a step, or a variable

OUTPUTS = ""  # in a Name, the run's outputs; no step can have this id


class TaintAnalysis:
    """Follows references and branches from the simulated steps. It may taint too much, but never too little."""

    def __init__(self, program: Program, simulated: Mapping[str, StepRow]) -> None:
        self._program = program
        self._names: set[Name] = {(step,) for step in simulated}
        self._roots = {name[0] for name in self._names}
        self._conditional: set[str] = set()  # steps that might run a different number of times
        # These steps might take a different edge.
        self._branching = {
            step for step, row in simulated.items() if row.fault or len(program.steps[step].handles()) > 1
        }
        self._simulated = simulated
        self._readers: set[str] = set()
        known = 0
        while known < len(self._names):  # iterate, because variables carry taint backwards in a loop
            known = len(self._names)
            self._propagate(program.nodes, is_conditional=False)

    def affects_output(self, name: str) -> bool:
        return (OUTPUTS, name) in self._names

    def affects_any_output(self) -> bool:
        return OUTPUTS in self._roots

    def affects_any_variable(self) -> bool:
        return "vars" in self._roots

    def affects_writes(self) -> bool:
        """A step that calls a skill counts as simulated only if the skill's outputs or writes are tainted."""
        return any(
            self.affects_step(step.id) or (step.id in self._simulated and bool(step.skills()))
            for step in self._program.steps.values()
            if step.writes()
        )

    def affects_reaching(self, step: str) -> bool:
        return step in self._conditional

    def affects_step(self, step: str) -> bool:
        """Returns whether a real reply could change the step's inputs, or whether or how often it runs."""
        return step in self._conditional or step in self._readers

    def _propagate(self, nodes: Sequence[StepNode], is_conditional: bool) -> None:
        for node in nodes:
            step = node.step
            if is_conditional or any(
                source in self._conditional or source in self._branching for source, _ in node.edges
            ):
                self._conditional.add(step.id)
            if self._reads_taint(node.references):
                self._readers.add(step.id)
                if len(step.exits()) > 1:
                    self._branching.add(step.id)
            if self.affects_step(step.id):
                for name, fields in _assignments(step):
                    if step.id in self._conditional or self._reads_taint(references_in(node.references, *fields)):
                        self._names.add(name)
                        self._roots.add(name[0])
            self._propagate(node.body, is_conditional=(step.id,) in self._names)

    def _reads_taint(self, reads: Iterable[Reference]) -> bool:
        return any(
            path[0] in self._roots if len(path) == 1 else path[:1] in self._names or path[:2] in self._names
            for path in (reference.path for reference in reads)
        )


def _assignments(step: Step) -> list[tuple[Name, tuple[str, ...]]]:
    """Returns each name that a step sets, with the fields that determine its value."""
    match step:
        case ComputeStep():
            return [((step.id, name), (f"values.{name}",)) for name in step.values]
        case OutputStep():
            return [((OUTPUTS, name), (f"values.{name}",)) for name in step.values]
        case AnswerStep():
            return [(name, ("text",)) for name in ((OUTPUTS, ANSWER), (OUTPUTS, ANSWER_FILES), (step.id,))]
        case VariablesStep():
            return [(("vars", name), (f"set.{name}",)) for name in step.set]
        case ForEachStep():
            return [((step.id,), ("items",)), ((step.id, "results"), ("collect",))]
        case _:
            return [((step.id,), step.templated)]
