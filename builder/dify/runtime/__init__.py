"""What the code nodes of an export call. Each node is given a copy of the definitions that it needs.

So these modules use only the standard library, as Python 3.10 and Sayflow's sandbox both have it, and share one
namespace: no two define the same name, and they import each other's names with `from`. The filter `x` is `do_x`, and
the test `x` is `is_x`. A function gives what the engine gives, or raises ValueError.
"""
