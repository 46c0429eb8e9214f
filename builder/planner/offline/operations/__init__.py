"""The table of operations. A new one is a function under `@operation`, in the module of its family."""

from builder.planner.offline.operations import (  # noqa: F401 (they fill the table)
    columns,
    control,
    decisions,
    knowledge,
    order,
    rows,
    summaries,
    templates,
    text,
    values,
    web,
    with_model,  # last, so that of two equally near offers, the one that needs no model comes first
)
from builder.planner.offline.operations.registry import OPERATIONS, Operation

__all__ = ["OPERATIONS", "Operation"]
