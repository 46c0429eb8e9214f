"""Holds the Dify graph being built, with the notes and refusals to show the user."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from builder.dify.exporting.code_node import ValueRef
from builder.dify.exporting.library import CodeNames, UniqueNames
from contract.connections import HttpConnection
from contract.shape import Json, JsonObject, Shape, without_defaults
from contract.workflow.definition import Workflow
from contract.workflow.steps import Step, walk

Exit: TypeAlias = tuple[str, str]  # a node or step, and one of its handles

START = "inputs"
RESERVED = (START, "sys", "env", "conversation")


@dataclass
class DifyNode:
    id: str
    data: JsonObject
    after: list[Exit]
    parent: str | None
    step: str  # the step that this node stands for or helps


@dataclass
class VariableWrite:
    """Records a variable's value from one step onwards. `source` is None if Dify cannot see the value."""

    step: str
    source: ValueRef | None
    within: str = ""  # the only body in which it applies


@dataclass
class DifyGraph:
    workflow: Workflow
    connections: Mapping[str, HttpConnection]
    library: CodeNames = field(default_factory=CodeNames)
    nodes: list[DifyNode] = field(default_factory=list)
    sources: dict[str, dict[str, ValueRef]] = field(default_factory=dict)
    """The values that templates can read, by step (or `inputs` or `chat`) and name."""
    exits: dict[Exit, list[Exit]] = field(default_factory=dict)
    """The node exits that stand for each exit of a step."""
    taken: dict[str, frozenset[Exit]] = field(default_factory=dict)
    """For each step, the exits that have always been taken when it runs."""
    upstream: dict[str, frozenset[str]] = field(default_factory=dict)
    writes: dict[str, list[VariableWrite]] = field(default_factory=dict)
    environment: dict[str, JsonObject] = field(default_factory=dict)
    conversation: dict[str, JsonObject] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)
    """Each note, with the steps that it is about."""
    refusals: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.steps: dict[str, Step] = {step.id: step for step in walk(self.workflow.steps)}
        self.ids = UniqueNames([*RESERVED, *self.steps, *(note.id for note in self.workflow.notes)], longest=46)
        self.node_ids = {id: self.ids.fresh(id) if id in RESERVED or len(id) > 50 else id for id in self.steps}
        self._variable_names = UniqueNames(self.workflow.variables)
        self._own_variables: dict[str, str] = {}

    def note(self, text: str, step: str = "") -> None:
        about = self.notes.setdefault(text, [])
        if step and step not in about:
            about.append(step)

    def check_supported(self, shape: Shape, handled: str, owner: str) -> None:
        """Refuses any setting that is in use but not handled, so that none is dropped silently."""
        for name in without_defaults(shape):
            if name not in handled.split():
                self.refusals.append(f"{owner}: Dify has nothing like its setting `{name}`.")

    def setting(self, preferred: str, value: Json, type: str = "string", description: str = "") -> ValueRef:
        """Declares an environment variable that the export itself needs."""
        if preferred not in self._own_variables:
            name = self._own_variables[preferred] = self._variable_names.fresh(preferred)
            self.environment[name] = {"value_type": type, "value": value, "description": description}
        if type == "secret":
            self.note(f"Fill in the secret environment variable {self._own_variables[preferred]}, which is left blank.")
        return ValueRef(("env", self._own_variables[preferred]), "string")
