"""Registers the operations. Add one as a function under `@operation` in the module for its kind."""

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
    with_llm,  # This comes last, so that an equally close suggestion that needs no model wins.
)
from builder.planner.offline.operations.registry import OPERATIONS, Operation

__all__ = ["OPERATIONS", "Operation"]
