"""Planners: from what the user said to a workflow."""
