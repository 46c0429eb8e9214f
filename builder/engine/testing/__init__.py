"""Runs a workflow on its examples, and judges the results."""
