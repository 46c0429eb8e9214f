"""Which process drives a run, and when."""
