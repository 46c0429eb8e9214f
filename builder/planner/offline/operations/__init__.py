"""The table of operations. A new one is a function under `@operation`, in the module of its family."""

from builder.planner.offline.operations import (  # noqa: F401 (they fill the table)
    columns,
    control,
    decisions,
    knowledge,
    model_tasks,
    order,
    rows,
    summaries,
    templates,
    text,
    values,
    web,
)
from builder.planner.offline.operations.registry import OPERATIONS, Operation

__all__ = ["OPERATIONS", "Operation"]
