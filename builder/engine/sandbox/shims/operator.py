from typing import Any


def itemgetter(*keys: Any) -> Any:
    return lambda item: item[keys[0]] if len(keys) == 1 else tuple(item[key] for key in keys)


def add(a: Any, b: Any) -> Any:
    return a + b


def sub(a: Any, b: Any) -> Any:
    return a - b


def mul(a: Any, b: Any) -> Any:
    return a * b


def truediv(a: Any, b: Any) -> Any:
    return a / b
