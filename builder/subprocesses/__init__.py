"""Runs untrusted or unbounded work in child processes with time and memory limits."""
