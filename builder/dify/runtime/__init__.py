"""Holds the functions that the code nodes of an export call. Each node gets a copy of the definitions that it needs.

These modules therefore use only the standard library, as Python 3.10 and Sayflow's sandbox both have it. They share one
namespace: no two define the same name, and they import each other's names with `from`. A function gives the engine's
result, or raises ValueError.

The filter `x` is `do_x`, and the test `x` is `is_x`. One that is not defined here is copied from the engine, provided
that every name which it uses is available.
"""
