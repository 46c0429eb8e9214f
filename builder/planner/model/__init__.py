"""The model planner. The model fills in a schema; code adds the structure, checks it, and sends back what is wrong."""
