"""How a run reaches other systems, and what stands in for them in a test."""
