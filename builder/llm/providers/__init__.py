"""Implements providers on the vendors' SDKs. Each SDK is imported on first use, since that takes about a second."""
