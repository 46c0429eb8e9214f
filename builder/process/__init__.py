"""What `serve` and `worker` do as processes: taking jobs, and stopping."""
