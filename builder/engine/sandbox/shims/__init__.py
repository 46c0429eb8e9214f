"""Holds Python that runs inside the sandbox and is never imported by the server. See `library`."""
