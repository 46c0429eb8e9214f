from typing import Any


def wraps(wrapped: Any) -> Any:
    return lambda wrapper: wrapper
