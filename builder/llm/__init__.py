"""Calls language models.

`registry` finds a model, `loop.converse` gets text from it with optional tools, and `structured.ask` gets a validated
value. Both raise `Stopped` on a stop request, and `Unavailable` when the model fails.
"""
