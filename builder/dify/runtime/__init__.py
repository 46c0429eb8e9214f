"""Holds the functions that an export's code nodes call, where the engine's own cannot be copied.

A name that is defined here replaces the engine's, which needs files or a library, or would bring too much with it. Such
a function gives the engine's result, or raises ValueError. Like all that is copied, it uses only the standard library,
as Python 3.10 and Sayflow's sandbox both have it.
"""
