"""Holds the routes, which docs/protocol.md lists. `create_app` registers the blueprint `routes` of each module."""
