"""The workflow: a typed graph of steps, with its examples."""
