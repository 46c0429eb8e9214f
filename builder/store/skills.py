"""Saved skills. Each save under a name is a new version of it."""

from sqlalchemy import Column, Connection, Integer, String, Table, Text, func, select

from builder.store.schema import Conflict, Moment, from_text, metadata, now, to_text
from contract.workflow.model import Workflow
from contract.workspace import Skill

skills = Table(
    "skills",
    metadata,
    Column("name", String, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("goal", Text, nullable=False),
    Column("content", Text, nullable=False),
    Column("actor", String, nullable=False),
    Column("at", Moment, nullable=False, default=now),
)


def save(connection: Connection, skill: Skill, actor: str) -> None:
    newest = connection.scalar(select(func.max(skills.c.version)).where(skills.c.name == skill.name))
    if (newest or 0) != skill.version - 1:
        raise Conflict
    row = {"goal": skill.workflow.goal or skill.workflow.title, "content": to_text(skill.workflow), "actor": actor}
    connection.execute(skills.insert(), {"name": skill.name, "version": skill.version, **row})


def latest(connection: Connection, name: str) -> Skill | None:
    query = select(skills).where(skills.c.name == name).order_by(skills.c.version.desc()).limit(1)
    row = connection.execute(query).first()
    return Skill(name=name, version=row.version, workflow=from_text(Workflow, row.content)) if row else None


def goals(connection: Connection) -> dict[str, str]:
    """What each skill's latest version was built for, by name."""
    return {
        row.name: row.goal
        for row in connection.execute(select(skills.c.name, skills.c.goal).order_by(skills.c.version))
    }
