"""A module for each command, or for a few that share their work."""
