"""The HTTP and WebSocket face of an App."""

from builder.server.factory import create_app
from builder.server.listen import listening, serve

__all__ = ["create_app", "listening", "serve"]
