"""Turns what the user said into a workflow, with a model, offline, or from a saved skill."""
