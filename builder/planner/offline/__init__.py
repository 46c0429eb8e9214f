"""The planner that needs no model: a table of operations, and one search."""

from builder.planner.offline.planner import OfflinePlanner

__all__ = ["OfflinePlanner"]
