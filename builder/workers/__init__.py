"""The one place where work that cannot bound itself is held to a time and a memory: pools of worker processes."""

from builder.workers.pool import Workers

__all__ = ["Workers"]
