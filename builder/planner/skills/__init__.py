"""Building from saved skills, in front of either planner."""
