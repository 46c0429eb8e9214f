"""Saved skills, as their page and command show them."""

from datetime import datetime

from contract.shape import Shape
from contract.workspace import Skill


class SkillVersion(Shape):
    number: int
    saved_by: str
    saved_at: datetime


class SkillSummary(Shape):
    name: str
    goal: str
    audited: bool
    retired: bool
    versions: list[SkillVersion]


class SkillList(Shape):
    skills: list[SkillSummary]


class SkillDetail(Shape):
    """One version of a skill."""

    summary: SkillSummary
    skill: Skill


class Retirement(Shape):
    retired: bool
