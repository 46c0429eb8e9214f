"""Workflows: their revisions, checkpoints, and published versions."""

from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    Row,
    String,
    Table,
    Text,
    bindparam,
    func,
    select,
)

from builder.store import audit_log, triggers
from builder.store.schema import Conflict, Moment, metadata, new_id, now
from builder.store.values import load_document, save_document
from contract.access import LOCAL
from contract.effects import MarkCheckpoint, PublishVersion, SaveDraft
from contract.errors import BadInput, NotFound
from contract.workflow.model import Workflow
from contract.workflow.steps import walk
from contract.workspace import Draft, Version

PARSED_KEPT = 64
_PARSED: dict[str, tuple[Workflow, str]] = {}

workflows = Table(
    "workflows",
    metadata,
    Column("id", String, primary_key=True),
    Column("revision", Integer, nullable=False, default=0),
    Column("live_version", Integer),
    # Copied from the draft, so that a list need not open every revision.
    Column("name", String, nullable=False, default="", index=True),
    Column("title", Text, nullable=False, default=""),
    Column("steps", Integer, nullable=False, default=0),
)
revisions = Table(
    "revisions",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("content", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("actor", String, nullable=False),
    Column("at", Moment, nullable=False, default=now),
)
checkpoints = Table(
    "checkpoints",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("workflow_id", ForeignKey(workflows.c.id), nullable=False, index=True),
    Column("revision", Integer, nullable=False),
    Column("label", Text, nullable=False),
    Column("actor", String, nullable=False),
    Column("at", Moment, nullable=False, default=now),
)
versions = Table(
    "versions",
    metadata,
    Column("workflow_id", ForeignKey(workflows.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("verdict", String, nullable=False),
    Column("waiver", Text),
    Column("actor", String, nullable=False),
    Column("at", Moment, nullable=False, default=now),
)

# Built once: making a statement costs more than running it.
_THE_ONE = workflows.c.id == bindparam("id")
_HEAD = select(workflows).where(_THE_ONE)
_IS_DRAFT = (revisions.c.workflow_id == workflows.c.id) & (revisions.c.number == workflows.c.revision)
_DRAFT = select(revisions.c.number, revisions.c.content).join(workflows, _IS_DRAFT).where(_THE_ONE)
_ITS_REVISION = (revisions.c.workflow_id == versions.c.workflow_id) & (revisions.c.number == versions.c.revision)
_VERSIONS = (
    select(versions, revisions.c.content, workflows.c.live_version)
    .join(revisions, _ITS_REVISION)
    .join(workflows, workflows.c.id == versions.c.workflow_id)
    .where(versions.c.workflow_id == bindparam("of"))
    .order_by(versions.c.number.desc())
)
_LIVE = _VERSIONS.where(versions.c.number == workflows.c.live_version)
_NUMBERED = _VERSIONS.where(versions.c.number == bindparam("wanted"))


def create(connection: Connection, workflow_id: str | None = None) -> str:
    workflow_id = workflow_id or new_id("wf")
    connection.execute(workflows.insert(), {"id": workflow_id})
    return workflow_id


def head(connection: Connection, workflow_id: str) -> Row[Any]:
    row = connection.execute(_HEAD, {"id": workflow_id}).first()
    if row is None:
        raise NotFound(f"There is no workflow {workflow_id}.")
    return row


def published_as(connection: Connection, name: str) -> str | None:
    """The live one of that name, or else the one published last. Two live ones are refused, not chosen between.

    Anyone who builds can rename a draft, so a draft's name counts only if no workflow was last published under it.
    """
    newest = select(workflows, func.max(versions.c.number).label("newest")).join(versions).group_by(workflows.c.id)
    rows = connection.execute(newest.order_by(func.max(versions.c.at).desc())).all()
    named = [row for row in rows if (last := version(connection, row.id, row.newest)) and last[1].name == name]
    named = named or [row for row in rows if row.name == name]
    live = [row for row in named if row.live_version]
    if len(live) > 1:
        raise BadInput(
            f"{len(live)} live workflows are named {name}: {', '.join(row.id for row in live)}. "
            "Unpublish all but one, or publish the others under other names."
        )
    return str((live or named)[0].id) if named else None


def draft(connection: Connection, workflow_id: str) -> Draft:
    if row := connection.execute(_DRAFT, {"id": workflow_id}).first():
        return Draft(revision=row.number, workflow=load_document(connection, Workflow, row.content))
    head(connection, workflow_id)
    return Draft()


def revision(connection: Connection, workflow_id: str, number: int) -> Draft | None:
    if number == 0:
        return Draft()
    query = select(revisions.c.content).where(revisions.c.workflow_id == workflow_id, revisions.c.number == number)
    content = connection.scalar(query)
    return None if content is None else Draft(revision=number, workflow=load_document(connection, Workflow, content))


def last_editor(connection: Connection, workflow_id: str) -> str:
    """Putting a user's draft back from the command line leaves it that user's."""
    own = select(revisions).where(revisions.c.workflow_id == workflow_id)
    newest = own.with_only_columns(revisions.c.content).order_by(revisions.c.number.desc()).limit(1)
    same = own.where(revisions.c.content == connection.scalar(newest), revisions.c.actor != LOCAL)
    row = connection.execute(same.order_by(revisions.c.number.desc()).limit(1)).first()
    return str(row.actor) if row else LOCAL


def save_draft(connection: Connection, workflow_id: str, effect: SaveDraft, actor: str) -> None:
    workflow, number = effect.workflow, effect.base + 1
    steps = sum(1 for _ in walk(workflow.steps))
    _move_on(
        connection, workflow_id, effect.base, revision=number, name=workflow.name, title=workflow.title, steps=steps
    )
    row = {"number": number, "content": save_document(connection, workflow), "reason": effect.reason, "actor": actor}
    connection.execute(revisions.insert(), {"workflow_id": workflow_id, **row})


def mark_checkpoint(connection: Connection, workflow_id: str, effect: MarkCheckpoint, actor: str) -> None:
    row = {"revision": effect.revision, "label": effect.label, "actor": actor}
    connection.execute(checkpoints.insert(), {"workflow_id": workflow_id, **row})


def publish(connection: Connection, workflow_id: str, effect: PublishVersion, actor: str) -> None:
    latest = connection.scalar(select(func.max(versions.c.number)).where(versions.c.workflow_id == workflow_id)) or 0
    if latest != effect.number - 1:
        raise Conflict
    before = version(connection, workflow_id) or version(connection, workflow_id, latest)
    new = draft(connection, workflow_id).workflow
    if when := triggers.follow_goal(connection, workflow_id, before[1].goal if before else "", new.goal):
        text = f"Set the schedule to {when}, as the goal of version {effect.number} says"
        audit_log.record(connection, "publish", new.name or workflow_id, text, actor=actor)
    _move_on(connection, workflow_id, effect.revision, live_version=effect.number)
    row = effect.model_dump(exclude={"kind"})
    connection.execute(versions.insert(), {"workflow_id": workflow_id, "actor": actor, **row})


def make_live(connection: Connection, workflow_id: str, number: int | None) -> None:
    rows = connection.execute(_VERSIONS, {"of": workflow_id}).all() if number else []
    goals = {row.number: _parsed(connection, row.content)[0].goal for row in rows}
    if number and (done := triggers.follow_version(connection, workflow_id, goals, rows[0].live_version, number)):
        name = head(connection, workflow_id).name or workflow_id
        audit_log.record(connection, "publish", name, f"{done}, as the goal of version {number} says")
    connection.execute(workflows.update().where(workflows.c.id == workflow_id).values(live_version=number))


def _move_on(connection: Connection, workflow_id: str, seen: int, **values: object) -> None:
    """The draft's own version check."""
    update = workflows.update().where(workflows.c.id == workflow_id, workflows.c.revision == seen).values(**values)
    if connection.execute(update).rowcount != 1:
        raise Conflict


def list_versions(connection: Connection, workflow_id: str) -> list[Version]:
    head(connection, workflow_id)
    return [_published(connection, row)[0] for row in connection.execute(_VERSIONS, {"of": workflow_id})]


def version(connection: Connection, workflow_id: str, number: int | None = None) -> tuple[Version, Workflow] | None:
    """That version with its workflow; the live one if no number is given."""
    row = connection.execute(_LIVE if number is None else _NUMBERED, {"of": workflow_id, "wanted": number}).first()
    if row is None:
        head(connection, workflow_id)  # an unknown workflow is not one with no such version
    return _published(connection, row) if row else None


def _parsed(connection: Connection, content: str) -> tuple[Workflow, str]:
    """With its hash. Kept by its text, which is still read at each call, so it cannot be stale."""
    if (parsed := _PARSED.get(content)) is None:
        workflow = load_document(connection, Workflow, content)
        if len(_PARSED) >= PARSED_KEPT:
            _PARSED.clear()
        parsed = _PARSED[content] = workflow, workflow.hash()
    return parsed


def _published(connection: Connection, row: Row[Any]) -> tuple[Version, Workflow]:
    workflow, workflow_hash = _parsed(connection, row.content)
    described = Version(
        number=row.number,
        revision=row.revision,
        workflow_hash=workflow_hash,
        verdict=row.verdict,
        waiver=row.waiver,
        inputs=workflow.inputs,
        chat=workflow.chat,
        published_by=row.actor,
        published_at=row.at,
        live=row.number == row.live_version,
    )
    return described, workflow
