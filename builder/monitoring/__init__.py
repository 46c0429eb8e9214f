"""Provides the log and the Prometheus metrics."""
