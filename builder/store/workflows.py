"""Stores workflows with their revisions, checkpoints and published versions."""

from collections.abc import Container
from itertools import chain, count
from typing import Any

from sqlalchemy import Connection, Row, bindparam, case, func, select

from builder.store import audit_log, triggers
from builder.store.base import Conflict, new_id, now
from builder.store.tables import audit_details, checkpoints, notifications, revisions, schedules, versions, workflows
from builder.store.tables import audit_log as audit_entries
from builder.store.values import load_document, save_document
from contract import limits
from contract.access import LOCAL, AuditEntry, AuditKind
from contract.effects import MarkCheckpoint, PublishVersion, SaveDraft
from contract.errors import BadInput, NotFound, Removed
from contract.runs import Run
from contract.shape import from_fields, replace
from contract.workflow.definition import Workflow
from contract.workflow.steps import walk
from contract.workspace import Draft, Version

PREFIX = "wf_"
ERASED = "Erased {}, with its sessions, runs and files"  # in the audit log
UNTITLED = "Untitled workflow"
OF_WORKFLOWS = ("approval", "revert", "waiver", "publish", "workflow", "run")
CACHE_SIZE = 64
_PARSED: dict[str, tuple[Workflow, str]] = {}


# These are built once, because building a statement costs more than running it.
_THE_ONE = workflows.c.id == bindparam("id")
_IN_USE = workflows.c.removed_at.is_(None)
_IS_DRAFT = (revisions.c.workflow_id == workflows.c.id) & (revisions.c.number == workflows.c.revision)
_DRAFT = select(revisions.c.number, revisions.c.content).join(workflows, _IS_DRAFT).where(_THE_ONE, _IN_USE)
_ITS_REVISION = (revisions.c.workflow_id == versions.c.workflow_id) & (revisions.c.number == versions.c.revision)
_VERSIONS = (
    select(versions, revisions.c.content, workflows.c.live_version)
    .join(revisions, _ITS_REVISION)
    .join(workflows, workflows.c.id == versions.c.workflow_id)
    .where(versions.c.workflow_id == bindparam("of"), _IN_USE)
    .order_by(versions.c.number.desc())
)
_LIVE = _VERSIONS.where(versions.c.number == workflows.c.live_version)
_NUMBERED = _VERSIONS.where(versions.c.number == bindparam("wanted"))


def create(connection: Connection, workflow_id: str | None = None) -> str:
    workflow_id = workflow_id or new_id("wf")
    workflows.add(connection, id=workflow_id)
    return workflow_id


def head(connection: Connection, workflow_id: str) -> Row[Any]:
    row = workflows.find(connection, id=workflow_id)
    if row is None:
        raise NotFound(f"There is no workflow {workflow_id}.")
    if row.removed_at:
        raise Removed
    return row


def check_in_use(connection: Connection, workflow_id: str | None) -> None:
    """Raise Removed if a run's workflow was removed or erased. One that is not stored yet passes."""
    if workflow_id is None:
        return
    row = workflows.find(connection, id=workflow_id)
    if row.removed_at if row else audit_entries.has(connection, kind="workflow", text=ERASED.format(workflow_id)):
        raise Removed


def is_or_was_live(connection: Connection, workflow_id: str) -> bool:
    """Return whether the workflow is live, or was when it was removed."""
    row = workflows.find(connection, id=workflow_id)
    return bool(row and (row.was_live if row.removed_at else row.live_version))


def change(connection: Connection, workflow_id: str, **values: object) -> None:
    connection.execute(workflows.update().filter_by(id=workflow_id).values(**values))


def remove(connection: Connection, workflow_id: str) -> None:
    change(connection, workflow_id, removed_at=now(), was_live=workflows.c.live_version, live_version=None)


def restore(connection: Connection, workflow_id: str) -> Row[Any]:
    """Undo a removal without making the workflow live. Its schedule and notifications do not catch up."""
    title = workflows.value(connection, "title", id=workflow_id)
    title = title and free_title(title, other_titles(connection, workflow_id))
    change(connection, workflow_id, removed_at=None, title=title)
    for table in (schedules, notifications):
        table.change(connection, {"workflow_id": workflow_id}, since=now())
    return head(connection, workflow_id)


def other_titles(connection: Connection, workflow_id: str) -> set[str]:
    """Return the other workflows' titles, case-folded."""
    query = select(workflows.c.title).where(_IN_USE, workflows.c.id != workflow_id)
    return {title.casefold() for title in connection.scalars(query)}


def free_title(wanted: str, taken: Container[str]) -> str:
    """Shorten a title to one line, and number it if it is taken."""
    line = " ".join(wanted.split())
    line = line if len(line) <= limits.TITLE_CHARACTERS else line[: limits.TITLE_CHARACTERS - 1] + "…"
    numbered = (f"{line} ({number})" for number in count(2))
    return next(title for title in chain([line], numbered) if title.casefold() not in taken)


def free_name(connection: Connection, wanted: str) -> str:
    taken = {name for row in connection.execute(select(workflows.c.name, workflows.c.published_name)) for name in row}
    return next(name for name in chain([wanted], (f"{wanted}-{number}" for number in count(2))) if name not in taken)


def titled(connection: Connection, workflow_id: str, workflow: Workflow) -> Workflow:
    """Apply the title that a person gave the workflow, if any, for showing or exporting it."""
    given = head(connection, workflow_id).given_title
    return replace(workflow, title=given) if given else workflow


def published_as(connection: Connection, name: str) -> str | None:
    """Find the live workflow with that name, or else the last published. Raises BadInput if several are live.

    Anyone who builds can rename a draft, so a draft's name counts only if no workflow was last published under it.
    """
    published = select(workflows).join(versions).where(_IN_USE).group_by(workflows.c.id)
    published = published.order_by(func.max(versions.c.at).desc())
    named = connection.execute(published.where(workflows.c.published_name == name)).all()
    named = named or connection.execute(published.where(workflows.c.name == name)).all()
    live = [row for row in named if row.live_version]
    if len(live) > 1:
        raise BadInput(
            f"{len(live)} live workflows are named {name}: {', '.join(row.id for row in live)}. "
            "Unpublish all but one, or publish the others under other names."
        )
    return str((live or named)[0].id) if named else None


def name_taken(connection: Connection, workflow_id: str) -> str | None:
    """Return the published name if another workflow has gone live under it since this one was last published."""
    own = select(func.max(versions.c.at)).filter_by(workflow_id=workflow_id).scalar_subquery()
    rivals = select(workflows.c.published_name).join(versions).where(workflows.c.live_version.is_not(None))
    name = head(connection, workflow_id).published_name
    return name if connection.scalar(rivals.where(workflows.c.published_name == name, versions.c.at > own)) else None


def audit(
    connection: Connection,
    workflow_id: str,
    kind: AuditKind,
    text: str,
    *,
    actor: str | None = None,
    hash: str | None = None,
) -> int:
    """Record an entry. Its subject is the workflow's name at its first entry, made unique if necessary."""
    (row,) = workflows.every(connection, id=workflow_id)
    if (subject := row.audit_name) is None:
        subject = workflow_id if row.name in ("", Workflow().name) else row.name
        was_erased = audit_entries.has(connection, kind="workflow", subject=subject)
        if was_erased or workflows.has(connection, audit_name=subject):
            subject = f"{subject} ({workflow_id})"
        change(connection, workflow_id, audit_name=subject)
    return audit_log.record(connection, kind, subject, text, actor=actor, hash=hash)


def audit_run(
    connection: Connection,
    run: Run,
    kind: AuditKind,
    text: str,
    *,
    actor: str | None = None,
    hash: str,
    details: str = "",
) -> None:
    """`details` continue the text until the workflow is erased."""
    if run.workflow_id and workflows.find(connection, id=run.workflow_id):
        number = audit(connection, run.workflow_id, kind, text, actor=actor, hash=hash)
        if details:
            audit_details.add(connection, number=number, workflow_id=run.workflow_id, text=details)
    else:
        audit_log.record(connection, kind, run.workflow_name, text + details, actor=actor, hash=hash)


def with_titles(connection: Connection, entries: list[AuditEntry]) -> list[AuditEntry]:
    titles = dict(connection.execute(select(workflows.c.audit_name, workflows.c.title)).all())
    return [
        replace(entry, title=titles.get(entry.subject) or None) if entry.kind in OF_WORKFLOWS else entry
        for entry in entries
    ]


def draft(connection: Connection, workflow_id: str) -> Draft:
    if row := connection.execute(_DRAFT, {"id": workflow_id}).first():
        return Draft(revision=row.number, workflow=load_document(connection, Workflow, row.content))
    head(connection, workflow_id)
    return Draft()


def revision(connection: Connection, workflow_id: str, number: int) -> Draft | None:
    if number == 0:
        return Draft()
    content = revisions.value(connection, "content", workflow_id=workflow_id, number=number)
    return None if content is None else Draft(revision=number, workflow=load_document(connection, Workflow, content))


def last_editor(connection: Connection, workflow_id: str) -> str:
    """Return the draft's author. A user's draft that was restored from the command line is still that user's."""
    own = select(revisions).where(revisions.c.workflow_id == workflow_id)
    newest = own.with_only_columns(revisions.c.content).order_by(revisions.c.number.desc()).limit(1)
    same = own.where(revisions.c.content == connection.scalar(newest), revisions.c.actor != LOCAL)
    row = connection.execute(same.order_by(revisions.c.number.desc()).limit(1)).first()
    return str(row.actor) if row else LOCAL


def save_draft(connection: Connection, workflow_id: str, effect: SaveDraft, actor: str) -> None:
    workflow, number = effect.workflow, effect.base + 1
    steps = sum(1 for _ in walk(workflow.steps))
    titles = _new_titles(connection, workflow_id, workflow)
    _update_if_at(connection, workflow_id, effect.base, revision=number, name=workflow.name, steps=steps, **titles)
    content = save_document(connection, workflow, workflow_id)
    revisions.add(
        connection, workflow_id=workflow_id, number=number, content=content, reason=effect.reason, actor=actor
    )


def _new_titles(connection: Connection, workflow_id: str, workflow: Workflow) -> dict[str, str]:
    """Update the listed title when the draft's title changes. The draft's first title does not undo a rename."""
    row = head(connection, workflow_id)
    own = workflow.title or ("" if workflow.name == Workflow().name else workflow.name)
    if row.title and own in ("", row.draft_title):
        return {}
    if row.given_title and not row.draft_title:
        return {"draft_title": own}
    return {"draft_title": own, "title": free_title(own or UNTITLED, other_titles(connection, workflow_id))}


def mark_checkpoint(connection: Connection, workflow_id: str, effect: MarkCheckpoint, actor: str) -> None:
    checkpoints.add(connection, workflow_id=workflow_id, revision=effect.revision, label=effect.label, actor=actor)


def publish(connection: Connection, workflow_id: str, effect: PublishVersion, actor: str) -> None:
    latest = connection.scalar(select(func.max(versions.c.number)).where(versions.c.workflow_id == workflow_id)) or 0
    if latest != effect.number - 1:
        raise Conflict
    before = version(connection, workflow_id) or version(connection, workflow_id, latest)
    new = draft(connection, workflow_id).workflow
    if when := triggers.follow_goal(connection, workflow_id, before[1].goal if before else "", new.goal):
        text = f"Set the schedule to {when}, as the goal of version {effect.number} says"
        audit(connection, workflow_id, "publish", text, actor=actor)
    given = case((workflows.c.given_title == workflows.c.title, workflows.c.title))  # A newer draft title clears it.
    _update_if_at(
        connection, workflow_id, effect.revision, live_version=effect.number, published_name=new.name, given_title=given
    )
    versions.add(connection, workflow_id=workflow_id, actor=actor, **effect.model_dump(exclude={"kind"}))


def make_live(connection: Connection, workflow_id: str, number: int | None) -> None:
    rows = connection.execute(_VERSIONS, {"of": workflow_id}).all() if number else []
    goals = {row.number: _parsed(connection, row.content)[0].goal for row in rows}
    if number and (done := triggers.follow_version(connection, workflow_id, goals, rows[0].live_version, number)):
        audit(connection, workflow_id, "publish", f"{done}, as the goal of version {number} says")
    change(connection, workflow_id, live_version=number)


def _update_if_at(connection: Connection, workflow_id: str, seen: int, **values: object) -> None:
    """Update the workflow, or raise Conflict if its draft is no longer at revision `seen`."""
    update = workflows.update().where(workflows.c.id == workflow_id, workflows.c.revision == seen).values(**values)
    if connection.execute(update).rowcount != 1:
        raise Conflict


def list_versions(connection: Connection, workflow_id: str) -> list[Version]:
    head(connection, workflow_id)
    return [_published(connection, row)[0] for row in connection.execute(_VERSIONS, {"of": workflow_id})]


def version(connection: Connection, workflow_id: str, number: int | None = None) -> tuple[Version, Workflow] | None:
    """Return a version and its workflow. The default is the live version."""
    row = connection.execute(_LIVE if number is None else _NUMBERED, {"of": workflow_id, "wanted": number}).first()
    if row is None:
        head(connection, workflow_id)  # This raises if the workflow itself is missing.
    return _published(connection, row) if row else None


def _parsed(connection: Connection, content: str) -> tuple[Workflow, str]:
    """Return the workflow and its hash. The cache is keyed by the stored text, so it cannot be stale."""
    if (parsed := _PARSED.get(content)) is None:
        workflow = load_document(connection, Workflow, content)
        if len(_PARSED) >= CACHE_SIZE:
            _PARSED.clear()
        parsed = _PARSED[content] = workflow, workflow.hash()
    return parsed


def _published(connection: Connection, row: Row[Any]) -> tuple[Version, Workflow]:
    workflow, workflow_hash = _parsed(connection, row.content)
    described = from_fields(
        Version,
        row._asdict(),
        workflow_hash=workflow_hash,
        inputs=workflow.inputs,
        chat=workflow.chat,
        published_by=row.actor,
        published_at=row.at,
        live=row.number == row.live_version,
    )
    return described, workflow
