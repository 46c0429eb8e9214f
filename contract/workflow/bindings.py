"""Lists the models, connections and knowledge bases that a workflow names, and rebinds it to others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from contract.shape import replace
from contract.workflow.base import ConnectionKind
from contract.workflow.connector_steps import KnowledgeSearchStep
from contract.workflow.definition import Workflow
from contract.workflow.model_steps import AgentStep, ModelStep
from contract.workflow.steps import Step, walk

WantKind: TypeAlias = Literal["model", "knowledge"] | ConnectionKind


@dataclass(frozen=True)
class ResourceBinding:
    """One name, with the steps that use it. A model's empty name is the one in use."""

    kind: WantKind
    name: str
    steps: list[Step] = field(default_factory=list)

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def ids(self) -> list[str]:
        return [step.id for step in self.steps]


def resource_bindings(workflow: Workflow) -> list[ResourceBinding]:
    found: dict[tuple[WantKind, str], ResourceBinding] = {}
    for step in walk(workflow.steps):
        for named in dict.fromkeys(_named(step)):
            found.setdefault(named, ResourceBinding(*named)).steps.append(step)
    return list(found.values())


def _named(step: Step) -> Iterator[tuple[WantKind, str]]:
    yield from (("knowledge", base) for base in step.bases())
    yield from ((binding.kind, binding.name) for binding in step.connections())
    yield from (("model", name) for name in (step.models() if isinstance(step, ModelStep) else ()))


def rebound(workflow: Workflow, names: Mapping[str, str]) -> Workflow:
    """`names` has a new name under the key of each want that changes."""

    def new(kind: str, name: str) -> str:
        return names.get(f"{kind}:{name}", name)

    def fields(step: Step) -> Iterator[tuple[str, object]]:
        if isinstance(step, KnowledgeSearchStep):
            yield "base", new("knowledge", step.base)
        if isinstance(step, ModelStep):
            yield "model", new("model", step.model)
        if isinstance(step, AgentStep):
            yield "knowledge", [new("knowledge", base) for base in step.knowledge]
            yield "mcp_tools", [replace(t, connection=new("mcp", t.connection)) for t in step.mcp_tools]
        else:
            yield from (("connection", new(binding.kind, binding.name)) for binding in step.connections())

    return workflow.with_each_step(lambda step: step.model_copy(update=dict(fields(step))))
