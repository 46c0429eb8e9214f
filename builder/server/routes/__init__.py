"""One blueprint for each area; docs/protocol.md lists the routes."""
