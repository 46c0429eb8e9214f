"""Finds the live workflows that depend on a resource, to warn before it is removed."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from builder.resources.inventory import Inventory
from builder.store import tables, workflows
from builder.store.base import from_text
from builder.store.tables import doors, notifications
from contract.key_detection import moved_secrets
from contract.publishing import Notify
from contract.workflow.bindings import resource_bindings
from contract.workflow.definition import Workflow
from contract.workflow.steps import titles, walk
from contract.workspace import Dependent, ResourceRef

Dependency = tuple[str, str, str]  # A resource's kind and name, and the place that uses it.


def find_dependents(inventory: Inventory, used: ResourceRef) -> list[Dependent]:
    table = tables.workflows
    with inventory.db.read() as connection:
        rows = connection.execute(select(table).where(table.c.live_version.is_not(None)).order_by(table.c.title)).all()
        live = [
            (row, workflows.version(connection, row.id), list(_trigger_dependencies(connection, row.id)))
            for row in rows
        ]
    in_use = next((option.name for option in inventory.models.options() if option.in_use), "")
    found = []
    for row, published, of_triggers in live:
        if published is None:
            continue
        version, workflow = published
        every = [*_step_dependencies(workflow, in_use), *of_triggers]
        for skill in inventory.skills.called_by(workflow):
            inner = _step_dependencies(skill.workflow, in_use)
            every += [(kind, name, f"{place} in the skill {skill.name}") for kind, name, place in inner]
        ways = [place for kind, name, place in _with_keys(every) if (kind, name) == (used.kind, used.name)]
        if ways:
            title = row.title or workflow.name
            found.append(
                Dependent(workflow_id=row.id, title=title, version=version.number, ways=list(dict.fromkeys(ways)))
            )
    return found


def _step_dependencies(workflow: Workflow, model_in_use: str) -> Iterator[Dependency]:
    for binding in resource_bindings(workflow):
        kind = binding.kind if binding.kind in ("model", "knowledge") else "connection"
        yield from ((kind, binding.name or model_in_use, f"the step {titles([step])}") for step in binding.steps)
    for step in walk(workflow.steps):
        place = f"the step {titles([step])}"
        yield from (("skill", name, place) for name, _ in step.skills())
        yield from (("secret", name, place) for name in moved_secrets(step.model_dump_json(exclude={"steps"})))
    values = workflow.model_dump_json(include={"variables", "inputs"})
    yield from (("secret", name, "a variable or an input's default") for name in moved_secrets(values))


def _trigger_dependencies(connection: Connection, workflow_id: str) -> Iterator[Dependency]:
    if row := notifications.find(connection, workflow_id=workflow_id):
        notify = from_text(Notify, row.content)
        if notify.mail_to:
            yield "connection", notify.connection, "its notifications by mail"
        if notify.webhook:
            yield "secret", f"notification.{workflow_id}", "its notifications to a web address"
    if doors.find(connection, workflow_id=workflow_id, kind="webhook", signed=True):
        yield "secret", f"webhook.{workflow_id}", "the signature of its webhook"


def _with_keys(dependencies: list[Dependency]) -> Iterator[Dependency]:
    for kind, name, place in dependencies:
        yield kind, name, place
        if kind in ("connection", "model"):
            yield "secret", f"{kind}.{name}", f"{place}, through the {kind} {name}"
