"""Stores skills. A name belongs to the workflow that saved it, and each later save adds a version."""

import re
from collections import defaultdict

from sqlalchemy import Connection, select

from builder.store import audit_log, audited_resources
from builder.store.base import Conflict
from builder.store.tables import skills
from builder.store.values import load_document, save_document
from contract.api import SkillSummary, SkillVersionInfo
from contract.workspace import Skill, SkillName

MAX_RELATED = 3
MIN_SIMILARITY = 0.3


def save(connection: Connection, skill: Skill, workflow_id: str, actor: str) -> None:
    query = select(*skills.c["version", "workflow_id", "retired"]).where(skills.c.name == skill.name)
    newest = connection.execute(query.order_by(skills.c.version.desc())).first()
    number, owner, retired = newest or (0, workflow_id, False)
    if (number + 1, owner) != (skill.version, workflow_id):
        raise Conflict
    row = {"goal": skill.workflow.goal or skill.workflow.title, "content": save_document(connection, skill)}
    skills.add(
        connection, name=skill.name, version=skill.version, workflow_id=owner, retired=retired, actor=actor, **row
    )
    audit_log.record(connection, "policy", skill.name, f"Saved version {skill.version} of the skill", actor=actor)
    audited_resources.forget(connection, "skill", skill.name)


def names(connection: Connection, workflow_id: str) -> list[SkillName]:
    """List the skills, most recently saved first."""
    rows = connection.execute(select(*skills.c["name", "workflow_id", "retired", "at"]).order_by(skills.c.version))
    newest = sorted({row.name: row for row in rows}.values(), key=lambda row: row.at, reverse=True)
    return [SkillName(name=row.name, own=row.workflow_id == workflow_id, retired=row.retired) for row in newest]


def latest(connection: Connection, name: str) -> Skill | None:
    query = select(skills).where(skills.c.name == name).order_by(skills.c.version.desc()).limit(1)
    row = connection.execute(query).first()
    return load_document(connection, Skill, row.content) if row else None


def version(connection: Connection, name: str, number: int) -> Skill | None:
    content = skills.value(connection, "content", name=name, version=number)
    return load_document(connection, Skill, content) if content else None


def summaries(connection: Connection, audited: set[str]) -> list[SkillSummary]:
    """List the skills by name, each with its newest version first."""
    listed = select(*(column for column in skills.c if column is not skills.c.content))
    by_name = defaultdict(list)
    for row in connection.execute(listed.order_by(skills.c.name, skills.c.version.desc())):
        by_name[row.name].append(row)
    return [
        SkillSummary(
            name=name,
            goal=rows[0].goal,
            audited=name in audited,
            retired=rows[0].retired,
            versions=[SkillVersionInfo(number=row.version, saved_by=row.actor, saved_at=row.at) for row in rows],
        )
        for name, rows in by_name.items()
    ]


def goals(connection: Connection) -> dict[str, str]:
    """Return the latest goal of each skill that is not retired."""
    rows = connection.execute(select(skills.c.name, skills.c.goal).where(~skills.c.retired).order_by(skills.c.version))
    return {row.name: row.goal for row in rows}


def related(connection: Connection, words: str) -> list[Skill]:
    """Return the few skills that the words name, or whose goals are most similar to them."""
    named = set(re.findall(r"\w[\w.-]*\w", words))
    similarity = {name: (name in named) + _similarity(words, goal) for name, goal in goals(connection).items()}
    best = sorted(similarity, key=lambda name: -similarity[name])[:MAX_RELATED]
    return [skill for name in best if similarity[name] >= MIN_SIMILARITY and (skill := latest(connection, name))]


def _similarity(one: str, other: str) -> float:
    """Return the Jaccard similarity of two goals' longer words."""
    ones, others = (set(re.findall(r"\w{4,}", goal.casefold())) for goal in (one, other))
    return len(ones & others) / (len(ones | others) or 1)
