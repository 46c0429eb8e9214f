"""Serves the application over HTTP and WebSocket."""
