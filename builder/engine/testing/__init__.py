"""Running a workflow on its examples, and judging what came of it."""
