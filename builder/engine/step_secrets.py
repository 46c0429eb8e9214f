"""Decides which steps may read the secrets that were moved out of a workflow.

A secret passes between steps as a mark that names it. A step gets the value only if the workflow's own references lead
from the secret to that step, so a mark in a visitor's text stays text.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

from builder.engine.errors import StepError
from builder.engine.program import Program, walk_nodes
from builder.resources.secrets import Secrets
from contract.errors import SayflowError
from contract.key_detection import moved_secrets
from contract.workflow.control_steps import VariablesStep

ValuePath: TypeAlias = tuple[str, ...]  # the outputs of a step, or one input or variable


@dataclass
class SecretUse:
    names: set[str]
    paths: set[ValuePath]  # the values that the step reads and that may contain a mark


@dataclass(frozen=True)
class StepSecrets:
    store: Secrets
    given: Set[str] = frozenset()  # named by the example, or by the inputs of a draft's run
    is_test: bool = False

    def by_step(self, program: Program, caller_secrets: Set[str]) -> Mapping[str, SecretUse]:
        if given := self.given | caller_secrets:
            names = program.secret_names | given
            return {
                n.step.id: SecretUse(names, {read.path[:1] for read in n.references}) for n in walk_nodes(program.nodes)
            }
        return _trace(program) if program.secret_names else {}

    def values(self, names: Iterable[str]) -> dict[str, str]:
        """Returns the values by name. A test continues without a missing secret, as it does without a connection."""
        values = {}
        for name in names:
            with suppress(SayflowError):
                values[name] = self.store.get(name)
            if name not in values and not self.is_test:
                raise StepError("unavailable", f"The secret {name} is missing or cannot be read. Set it in Settings.")
        return values


def _trace(program: Program) -> dict[str, SecretUse]:
    workflow, nodes = program.workflow, list(walk_nodes(program.nodes))
    carried: dict[ValuePath, set[str]] = defaultdict(set)
    carried |= {("vars", name): moved_secrets(str(value)) for name, value in workflow.variables.items()}
    carried |= {("inputs", name): moved_secrets(str(wanted.default)) for name, wanted in workflow.inputs.items()}
    uses = {
        node.step.id: SecretUse(moved_secrets(node.step.model_dump_json(exclude={"steps"})), set()) for node in nodes
    }
    size = -1
    # Iterate to a fixed point, because loops carry values backwards.
    while size < (size := sum(map(len, carried.values()))):
        for node in nodes:
            step, use = node.step, uses[node.step.id]
            for path, names in carried.items():
                if names and any(path[: len(read.path)] == read.path[: len(path)] for read in node.references):
                    use.names |= names
                    use.paths.add(path)
            if not node.is_external:
                carried[step.id,] |= use.names
            for name in step.set if isinstance(step, VariablesStep) else ():
                carried["vars", name] |= use.names
    return {step_id: use for step_id, use in uses.items() if use.names}
