"""Recommends the workspace's resources for a plan, best first, each with a reason and a state."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from builder.resources.inventory import ANY_MODEL, Inventory, missing_model, state
from builder.resources.knowledge.text import query_words, split_words
from builder.store import audited_resources, skills
from contract.connections import ConnectionInfo, HttpConnection
from contract.workflow.bindings import ResourceBinding, resource_bindings
from contract.workflow.connector_steps import HttpStep
from contract.workflow.definition import Workflow
from contract.workflow.media_steps import MediaStep
from contract.workflow.steps import titles
from contract.workspace import InventoryItem, Resource, ResourceKind

KINDS: dict[str, ResourceKind] = {"model": "model", "knowledge": "knowledge"}  # Every other kind is a connection.


def recommend(inventory: Inventory, workflow: Workflow) -> list[Resource]:
    """Lists the candidates for each resource that the plan uses, or marks it missing. Similar skills follow."""
    every, resources = resource_bindings(workflow), []
    for binding in every:
        taken = {other.name for other in every if other.kind == binding.kind and other is not binding}
        fitting = [
            one for one in _candidates(inventory, binding, workflow.goal) if one.planned or one.name not in taken
        ]
        ranked = sorted(fitting, key=lambda one: (one.state != "ready", not one.audited, not one.planned))
        resources += ranked or [_missing_resource(inventory, binding)]
    return [*resources, *_similar_skills(inventory, workflow.goal)]


def by_relevance(items: list[InventoryItem], words: str) -> list[InventoryItem]:
    """Sorts items by how many of the words appear in their name and description."""
    wanted = set(query_words(words))
    return sorted(items, key=lambda one: -len(wanted.intersection(split_words(f"{one.name} {one.about}"))))


def _candidates(inventory: Inventory, binding: ResourceBinding, goal: str) -> Iterator[Resource]:
    kind = KINDS.get(binding.kind, "connection")
    in_use = {option.name for option in inventory.models.options() if option.in_use} if kind == "model" else set()
    connections = {info.name: info for info in inventory.connections.list()} if kind == "connection" else {}
    for one in by_relevance(inventory.items(kind), goal):
        planned = one.name == binding.name if binding.name else one.name in in_use
        problem, reason = one.problem, one.about
        if kind == "model":
            if binding.name and not planned:  # A person chose the model that a step names.
                continue
            media = (step for step in binding.steps if isinstance(step, MediaStep))
            name = "" if one.name in in_use else one.name
            problem = problem or next(filter(None, (inventory.media_problem(step, name) for step in media)), None)
            does = "is meant for" if problem else "can do"
            reason = f"{one.about}{', the one in use,' if one.name in in_use else ''} {does} {titles(binding.steps)}."
        elif kind == "connection":
            info = connections[one.name]
            lack = _connection_problem(inventory, binding, one.name)
            if info.kind != binding.kind or not (planned or (not lack and _same_service(info, binding, connections))):
                continue
            problem = lack or problem
            reason = f"{info.settings.address()} {'is meant for' if problem else 'can serve'} {titles(binding.steps)}."
        yield Resource(
            kind=kind,
            name=one.name,
            reason=f"{reason} {problem}" if problem else reason,
            state=state(problem),
            audited=one.audited,
            want=binding.key,
            planned=planned,
        )


def _connection_problem(inventory: Inventory, binding: ResourceBinding, name: str) -> str | None:
    """Says what the steps would lack under that connection, such as a table or a tool."""
    bindings = [
        b for step in binding.steps for b in step.connections() if (b.kind, b.name) == (binding.kind, binding.name)
    ]
    return next(filter(None, (inventory.connections.problem_for(b._replace(name=name)) for b in bindings)), None)


def _same_service(info: ConnectionInfo, binding: ResourceBinding, known: dict[str, ConnectionInfo]) -> bool:
    """Checks that a web connection is to the service that the steps were written for. Other kinds always fit."""
    if not isinstance(info.settings, HttpConnection):
        return True
    host = urlsplit(info.settings.base_url).netloc
    if (own := known.get(binding.name)) and own.kind == "http":
        return host == urlsplit(own.settings.address()).netloc
    offered = {(action.method, action.url) for action in info.settings.actions}
    return set(split_words(binding.name)) <= set(split_words(f"{info.name} {host}")) or all(
        isinstance(step, HttpStep) and (step.method, step.url) in offered for step in binding.steps
    )


def _missing_resource(inventory: Inventory, binding: ResourceBinding) -> Resource:
    kind = KINDS.get(binding.kind, "connection")
    if kind == "model":
        reason: str | None = missing_model(binding)
    elif kind == "knowledge":
        reason = f"There is no knowledge base yet for {titles(binding.steps)}."
    else:
        reason = _connection_problem(inventory, binding, binding.name)
    return Resource(kind=kind, name=binding.name or ANY_MODEL, reason=reason or "", state="missing", want=binding.key)


def _similar_skills(inventory: Inventory, goal: str) -> Iterator[Resource]:
    with inventory.db.read() as connection:
        related, audited = skills.related(connection, goal), audited_resources.marked(connection, "skill")
    for skill in sorted(related, key=lambda skill: skill.name not in audited):
        lacking = next((need.reason for need in inventory.needs(skill.workflow)), None)
        reason = f"Built for a similar goal: {skill.workflow.goal}" + (f" ({lacking})" if lacking else "")
        yield Resource(
            kind="skill", name=skill.name, reason=reason, state=state(lacking), audited=skill.name in audited
        )
