"""Plans without a model, by parsing the goal with a grammar of operations."""
