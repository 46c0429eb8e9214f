class NoCounterpart(Exception):
    """Something that Dify cannot do. The message names it."""
