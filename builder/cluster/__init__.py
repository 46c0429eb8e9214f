"""Coordinates the processes that share a database."""
