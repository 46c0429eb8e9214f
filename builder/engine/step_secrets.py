"""Which steps may use the secrets that were moved out of a workflow.

Between steps a secret travels as its mark. Only a step that the workflow itself leads it to gets the value,
so a mark in a visitor's text stays text.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

from builder.engine.errors import StepError
from builder.engine.program import Program, descend
from builder.resources.secrets import Secrets
from contract.errors import SayflowError
from contract.key_detection import moved_secrets
from contract.workflow.control_steps import VariablesStep

Place: TypeAlias = tuple[str, ...]  # a step's results, or one input or variable


@dataclass
class SecretUse:
    names: set[str]
    places: set[Place]  # those that it reads, and that may hold a mark


@dataclass(frozen=True)
class StepSecrets:
    store: Secrets
    given: Set[str] = frozenset()  # named by the example, or by the inputs of a draft's run
    is_test: bool = False

    def by_step(self, program: Program, lent: Set[str]) -> Mapping[str, SecretUse]:
        if given := self.given | lent:
            names = program.secret_names | given
            return {
                n.step.id: SecretUse(names, {read.path[:1] for read in n.references}) for n in descend(program.nodes)
            }
        return _traced(program) if program.secret_names else {}

    def values(self, names: Iterable[str]) -> dict[str, str]:
        """A test goes on without one that is missing, as it does without a connection."""
        values = {}
        for name in names:
            with suppress(SayflowError):
                values[name] = self.store.get(name)
            if name not in values and not self.is_test:
                raise StepError("unavailable", f"The secret {name} is missing or cannot be read. Set it in Settings.")
        return values


def _traced(program: Program) -> dict[str, SecretUse]:
    workflow, nodes = program.workflow, list(descend(program.nodes))
    held: dict[Place, set[str]] = defaultdict(set)
    held |= {("vars", name): moved_secrets(str(value)) for name, value in workflow.variables.items()}
    held |= {("inputs", name): moved_secrets(str(wanted.default)) for name, wanted in workflow.inputs.items()}
    uses = {
        node.step.id: SecretUse(moved_secrets(node.step.model_dump_json(exclude={"steps"})), set()) for node in nodes
    }
    size = -1
    while size < (size := sum(map(len, held.values()))):  # until nothing is added, since loops lead back
        for node in nodes:
            step, use = node.step, uses[node.step.id]
            for place, names in held.items():
                if names and any(place[: len(read.path)] == read.path[: len(place)] for read in node.references):
                    use.names |= names
                    use.places.add(place)
            if not node.reaches_outside:
                held[step.id,] |= use.names
            for name in step.set if isinstance(step, VariablesStep) else ():
                held["vars", name] |= use.names
    return {step_id: use for step_id, use in uses.items() if use.names}
