"""Implements the provider on pydantic-ai and the vendors' SDKs, which are imported on first use: that takes seconds."""
