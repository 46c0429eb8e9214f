"""Manages stored runs: storing, claiming, recovering, and the actions that a person can take on them."""
