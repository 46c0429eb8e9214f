"""Building from saved skills, in front of either planner."""

from builder.planner.skills.planner import SkillPlanner

__all__ = ["SkillPlanner"]
