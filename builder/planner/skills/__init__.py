"""Builds workflows from saved skills, before either of the other planners is asked."""
