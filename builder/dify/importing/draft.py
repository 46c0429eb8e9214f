"""The workflow while it is put together, and what the mapping of one node gives."""

from dataclasses import dataclass, field

from builder.dify.importing.credentials import Credentials
from builder.dify.importing.graph import Layout
from builder.dify.importing.report import Report
from builder.dify.importing.values import Source, member, selectors_in
from builder.dify.importing.words import TAKEN_IDS, Words
from builder.dify.vocabulary import SOURCE
from contract.shape import Json, JsonObject
from contract.workflow.model import Input
from contract.workflow.steps import Step


@dataclass
class Mapped:
    steps: list[Step]
    """They run one after another. The one with the node's own id carries its title and error strategy."""
    gives: dict[str, Source] = field(default_factory=dict)
    """By Dify's name for the output; `group.output` for one that is a level down."""
    ways: dict[str, str] = field(default_factory=lambda: {SOURCE: ""})
    """Our handle for each of Dify's."""


class Draft:
    def __init__(self, layout: Layout, report: Report, credentials: Credentials) -> None:
        self.layout, self.report, self.credentials = layout, report, credentials
        self.words = Words(TAKEN_IDS)
        self.ids: dict[str, str] = {}
        """Our id for each node that has been met."""
        self.mapped: dict[str, Mapped] = {}
        self.inside: dict[str, dict[str, Source]] = {}
        """What each container that is being mapped gives its body."""
        self.carried: dict[str, dict[str, Source]] = {}
        """Each loop's variables."""
        self.globals: dict[str, dict[str, Source]] = {"sys": {}, "env": {}, "conversation": {}}
        self.inputs: dict[str, Input] = {}
        self.variables: JsonObject = {}
        self._variable_names = Words()
        self.read: dict[str, dict[str, set[str]]] = {}
        """By node and output, the nodes that read it."""
        for id, node in layout.nodes.items():
            for _, (owner, name, *_) in selectors_in(node.data, layout.nodes):
                self.read.setdefault(owner, {}).setdefault(name, set()).add(id)

    def declare(self, name: str, type: str, value: Json) -> Source:
        name = self._variable_names.new(name)
        self.variables[name] = value
        return Source(member("vars", name), type, nullable=value is None)

    def add_input(self, name: str, type: str, wanted: Input) -> Source:
        """One that the start node does not declare, so it gives way to those that it does."""
        name = Words(self.inputs).new(name)
        self.inputs[name] = wanted
        return Source(member("inputs", name), type, nullable=False)
