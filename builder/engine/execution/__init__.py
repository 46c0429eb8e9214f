"""Executes a workflow's graph step by step. `runner` follows the edges, and `attempts` takes one step to its result."""
