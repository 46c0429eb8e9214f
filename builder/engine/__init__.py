"""Runs workflows durably, and tests them on their examples. `engine.Engine` is the entry point."""
