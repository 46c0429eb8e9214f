"""Discards whatever is logged, as the sandbox does with `print`."""

from typing import Any

DEBUG, INFO, WARNING, ERROR, CRITICAL = 10, 20, 30, 40, 50


def _nothing(*arguments: Any, **named: Any) -> None:
    pass


class Logger:
    def __init__(self) -> None:
        self.debug = self.info = self.warning = self.error = self.exception = self.critical = self.setLevel = _nothing


basicConfig = debug = info = warning = error = exception = critical = _nothing


def getLogger(name: str = "") -> Logger:
    return Logger()
