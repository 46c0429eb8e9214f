"""Makes documents and charts. Each writer is imported on first use, in a worker process."""
