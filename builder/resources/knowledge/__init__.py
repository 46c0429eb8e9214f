from builder.resources.knowledge.bases import Knowledge

__all__ = ["Knowledge"]
