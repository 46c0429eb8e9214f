"""The table of operations. A new one is a function under `@operation`, in the module of its family."""

from builder.planner.offline.operations import columns, decisions, order, rows, summaries, templates, text, values, web
from builder.planner.offline.operations.table import OPERATIONS, Operation

__all__ = [
    "OPERATIONS",
    "Operation",
    "columns",
    "decisions",
    "order",
    "rows",
    "summaries",
    "templates",
    "text",
    "values",
    "web",
]
