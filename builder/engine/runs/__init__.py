"""A stored run: its records, the driver that takes it to its next rest, and what a person can do to it."""
