"""Lists the workspace's resources, marks them as audited, and reports what a workflow still needs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from builder.extras import DIAGRAMS, MCP, OCR
from builder.resources.connections import Connections
from builder.resources.knowledge.bases import Knowledge
from builder.store import audit_log, audited_resources, skills
from builder.store.database import Database
from contract.errors import BadInput, NotFound, Unavailable
from contract.files import NAME, files_in
from contract.models import ENVIRONMENT, ModelInfo, ModelOption
from contract.wording import hint
from contract.workflow.base import Fallback
from contract.workflow.bindings import ResourceBinding, resource_bindings
from contract.workflow.control_steps import PlaceholderStep
from contract.workflow.data_steps import ChartStep, DocumentTextStep
from contract.workflow.definition import Workflow
from contract.workflow.media_steps import MediaStep
from contract.workflow.placeholders import BROKEN
from contract.workflow.problems import Need
from contract.workflow.references import references
from contract.workflow.samples import address_needs
from contract.workflow.steps import titles, walk
from contract.workspace import RESOURCE_NOUNS, InventoryItem, ResourceKind, ResourceList, ResourceState, Skill

ANY_MODEL = "any"
DOCUMENTS_NAMED = 4
_SCANS = re.compile(r"(?i)\b(ocr|scan(s|ned)?|photo\w*|screenshots?|png|jpe?g|tiff?|heic|webp|bmp)\b")


class ModelLookup(Protocol):
    def options(self) -> list[ModelOption]: ...

    def connected(self, name: str | None = None) -> bool: ...

    def find(self, name: str | None) -> ModelInfo: ...


class SkillLookup(Protocol):
    def needs(self, workflow: Workflow) -> Sequence[Need]: ...

    def called_by(self, workflow: Workflow) -> list[Skill]: ...


class Inventory:
    """Reads only stored state, and contacts no service."""

    def __init__(
        self, db: Database, models: ModelLookup, knowledge: Knowledge, connections: Connections, skills: SkillLookup
    ) -> None:
        self.db, self.models, self.knowledge, self.connections, self.skills = db, models, knowledge, connections, skills

    def needs(self, workflow: Workflow) -> list[Need]:
        needs = list(self.skills.needs(workflow))
        for one in (workflow, *(skill.workflow for skill in self.skills.called_by(workflow))):
            needs += [
                _model_need(binding)
                for binding in resource_bindings(one)
                if binding.kind == "model" and not self.models.connected(binding.name or None)
            ]
            needs += [
                Need(
                    kind="service",
                    name=step.id,
                    reason=problem,
                    steps=[step.id],
                    optional=isinstance(step.on_error, Fallback),
                )
                for step in walk(one.steps)
                if isinstance(step, MediaStep) and (problem := self.media_problem(step, step.model))
            ]
            needs += [*self.knowledge.needs(one), *self.connections.needs(one)]
            needs += [*_placeholders(one), *_broken_references(one), *address_needs(one), *_extras(one)]
        return needs

    def media_problem(self, step: MediaStep, model: str) -> str | None:
        with suppress(Unavailable):  # a model that is missing is a need of its own
            return step.problem_at(self.models.find(model))
        return None

    def items(self, kind: ResourceKind) -> list[InventoryItem]:
        audited = self.db.query(audited_resources.marked, kind)
        return [
            InventoryItem(
                kind=kind, name=name, about=about, problem=problem, state=state(problem), audited=name in audited
            )
            for name, about, problem in self._describe(kind)
        ]

    def listing(self) -> ResourceList:
        return ResourceList(resources=[one for kind in RESOURCE_NOUNS for one in self.items(kind)])

    def set_audited(self, kind: ResourceKind, name: str, audited: bool, actor: str) -> None:
        known = [one.name for one in self.items(kind)]
        if name not in known:
            raise NotFound(f"There is no {RESOURCE_NOUNS[kind]} named {name}.{hint(name, known)}")
        if (kind, name) == ("model", ENVIRONMENT):
            raise BadInput(f"{name} can name another model at each start. Save the model in Settings, and audit that.")
        with self.db.write() as connection:
            if audited != (name in audited_resources.marked(connection, kind)):
                text = f"Marked the {RESOURCE_NOUNS[kind]} as {'audited' if audited else 'not audited'}"
                audit_log.record(connection, "policy", name, text, actor=actor)
            if audited:
                audited_resources.mark(connection, kind, name, actor)
            else:
                audited_resources.forget(connection, kind, name)

    def _describe(self, kind: ResourceKind) -> list[tuple[str, str, str | None]]:
        """Returns the name, description and problem of each resource of this kind."""
        match kind:
            case "model":
                return [(option.name, option.label, option.problem) for option in self.models.options()]
            case "knowledge":
                return [
                    (
                        base.name,
                        _describe_documents([one.name for one in base.documents]),
                        self.knowledge.problem(base.name),
                    )
                    for base in self.knowledge.listing().bases
                ]
            case "connection":
                return [(info.name, info.description, info.problem) for info in self.connections.list()]
            case "skill":
                return [(name, goal, None) for name, goal in sorted(self.db.query(skills.goals).items())]


def state(problem: str | None) -> ResourceState:
    return "needs_setup" if problem else "ready"


def missing_model(binding: ResourceBinding) -> str:
    return f"No model is {f'saved as {binding.name}' if binding.name else 'connected'}, for {titles(binding.steps)}."


def _extras(workflow: Workflow) -> list[Need]:
    steps = list(walk(workflow.steps))
    users = {
        MCP: [step.id for step in steps if any(binding.kind == "mcp" for binding in step.connections())],
        OCR: [step.id for step in steps if isinstance(step, DocumentTextStep) and _mentions_scans(workflow)],
        DIAGRAMS: [
            step.id for step in steps if isinstance(step, ChartStep) and step.source and "<svg" not in step.source
        ],
    }
    return [
        Need(kind="extra", name=extra.name, reason=extra.missing(), steps=ids, optional=extra is not MCP)
        for extra, ids in users.items()
        if ids and not extra.is_installed()
    ]


def _mentions_scans(workflow: Workflow) -> bool:
    """Only a run can tell whether a document is a scan, so OCR is offered on this hint and never required."""
    names = [file[NAME] for example in workflow.examples for file in files_in(example.inputs)]
    return any(map(_SCANS.search, [workflow.goal, *(one.description for one in workflow.inputs.values()), *names]))


def _placeholders(workflow: Workflow) -> list[Need]:
    """Lists placeholders as needs. None is optional, since a fallback would hide that the step never works."""
    return [
        Need(
            kind="placeholder",
            name=step.id,
            reason=f"Step {titles([step])} ({step.was}) cannot run here: {step.reason} Replace it or remove it.",
            steps=[step.id],
        )
        for step in walk(workflow.steps)
        if isinstance(step, PlaceholderStep)
    ]


def _broken_references(workflow: Workflow) -> list[Need]:
    places = dict.fromkeys(
        (step.id, titles([step]), read.field, ".".join(read.path[1:]))
        for step in (walk(workflow.steps) if workflow.lenient else ())
        for read in references(step)
        if read.path[0] == BROKEN
    )
    return [
        Need(
            kind="reference",
            name=f"{id}.{field}: {path}",
            reason=f"Step {title}, field {field}, reads {path}, which its file lacked. Have it read something else.",
            steps=[id],
        )
        for id, title, field, path in places
    ]


def _model_need(binding: ResourceBinding) -> Need:
    reason = f"{missing_model(binding)} {'Add it' if binding.name else 'Connect one'} in Settings."
    optional = all(isinstance(step.on_error, Fallback) for step in binding.steps)
    return Need(kind="model", name=binding.name or ANY_MODEL, reason=reason, steps=binding.ids, optional=optional)


def _describe_documents(documents: list[str]) -> str:
    more = len(documents) - DOCUMENTS_NAMED
    return f"It holds {', '.join(documents[:DOCUMENTS_NAMED]) or 'nothing'}{f' and {more} more' if more > 0 else ''}."
