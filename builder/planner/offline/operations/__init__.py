"""The table of operations. A new one is a function under `@operation`, in the module of its family."""

from builder.planner.offline.operations import (  # noqa: F401 (importing them registers their operations)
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
    with_llm,  # last, so that an equally close suggestion that needs no model comes first
)
from builder.planner.offline.operations.registry import OPERATIONS, Operation

__all__ = ["OPERATIONS", "Operation"]
