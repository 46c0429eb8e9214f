"""One walk through a workflow's graph, step by step, and the rows that it leaves."""
