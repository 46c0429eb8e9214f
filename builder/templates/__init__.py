"""Provides workflows to start from: the user's saved templates and the built-in gallery."""

from functools import cache
from pathlib import Path

from sqlalchemy import Connection

from builder.resources import legacy_keys
from builder.resources.secrets import Secrets
from builder.store import blobs, workflows
from builder.store.base import new_id
from builder.store.database import Database
from builder.store.tables import templates
from builder.store.values import load_document, save_document
from contract.api import TemplateList, TemplateSummary
from contract.errors import BadInput, NotFound
from contract.shape import replace
from contract.workflow.definition import Workflow
from contract.workflow.model_steps import ModelStep
from contract.workflow.steps import walk

GALLERY = Path(__file__).parent / "gallery"


@cache
def gallery() -> dict[str, Workflow]:
    """Returns the built-in templates by name, in the order of their files."""
    from builder.files.workflows import read_workflow

    return {workflow.name: workflow for workflow in map(read_workflow, sorted(GALLERY.glob("*.yaml")))}


class Templates:
    def __init__(self, db: Database, secrets: Secrets) -> None:
        self._db, self._secrets = db, secrets

    def listing(self) -> TemplateList:
        own = self._db.query(_saved)
        return TemplateList(own=_summaries(own), gallery=_summaries(gallery()))

    def workflow(self, template_id: str) -> Workflow:
        found = gallery().get(template_id) or self._db.query(_get_saved, template_id)
        return legacy_keys.move_legacy_keys(found, self._secrets)[0]

    def save(self, workflow_id: str, title: str, actor: str) -> None:
        draft = self._db.query(workflows.draft, workflow_id).workflow
        if not draft.steps:
            raise BadInput("This workflow has no steps yet, so there is nothing to save as a template.")
        draft, _ = legacy_keys.move_legacy_keys(draft, self._secrets)
        with self._db.write() as connection:
            template_id = new_id("tpl")
            content = save_document(connection, _with_unique_title(connection, draft, title), template_id)
            templates.add(connection, id=template_id, content=content, actor=actor)

    def rename(self, template_id: str, title: str) -> None:
        with self._db.write() as connection:
            renamed = _with_unique_title(connection, _get_saved(connection, template_id), title, template_id)
            templates.change(connection, {"id": template_id}, content=save_document(connection, renamed, template_id))

    def remove(self, template_id: str) -> None:
        with self._db.write() as connection:
            _get_saved(connection, template_id)
            templates.remove(connection, id=template_id)
            blobs.release(connection, [template_id])


def _saved(connection: Connection) -> dict[str, Workflow]:
    """Returns the user's templates by id, newest first."""
    return {row.id: load_document(connection, Workflow, row.content) for row in templates.every(connection, "at")[::-1]}


def _get_saved(connection: Connection, template_id: str) -> Workflow:
    if template_id in gallery():
        raise BadInput("The gallery cannot be changed. Start from this template, and save it as your own.")
    if row := templates.find(connection, id=template_id):
        return load_document(connection, Workflow, row.content)
    raise NotFound(f"There is no template {template_id[:80]!r}.")


def _with_unique_title(connection: Connection, workflow: Workflow, title: str, own_id: str | None = None) -> Workflow:
    for other_id, other in _saved(connection).items():
        if other_id != own_id and other.title.casefold() == title.casefold():
            raise BadInput(f"You already have a template named “{other.title}”. Choose another name.")
    return replace(workflow, title=title)


def _summaries(found: dict[str, Workflow]) -> list[TemplateSummary]:
    return [
        TemplateSummary(
            id=template_id,
            title=workflow.title,
            goal=workflow.goal,
            kinds=[step.kind for step in walk(workflow.steps)],
            examples=len(workflow.examples),
            asks_a_model=any(isinstance(step, ModelStep) for step in walk(workflow.steps)),
        )
        for template_id, workflow in found.items()
    ]
