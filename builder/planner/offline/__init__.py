"""The planner that needs no model: a table of operations, and one search."""
