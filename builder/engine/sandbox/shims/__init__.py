"""Python that runs inside the sandbox, and is never imported here. See `library`."""
