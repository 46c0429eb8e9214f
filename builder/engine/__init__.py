"""Durable runs of workflows, and tests of them."""

from builder.engine.engine import Engine

__all__ = ["Engine"]
