"""How templates differ in a lenient step: a missing name reads as null, and numbers follow Python's rules."""

import math
import operator
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from builder.engine.language.operations import Namespace, normalized
from builder.engine.language.values import Missing, Scope, calculate
from builder.files.values import clean_float
from contract.shape import Json

_MARK = "<lenient>"  # no template can spell this name
_PYTHON_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@dataclass(frozen=True, slots=True, eq=False)
class LenientScope(Mapping[str, Json]):
    """Marks a scope as lenient. It hides the steps that are not upstream, since it is chance whether they have run."""

    names: Scope
    hidden: Collection[str] = ()

    def __getitem__(self, name: str) -> Json:
        if name in self.hidden:
            raise KeyError(name)
        return True if name == _MARK else self.names[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.names if name not in self.hidden)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def is_lenient(scope: Scope) -> bool:
    return _MARK in scope


def final(value: Any, scope: Scope) -> Any:
    """Returns a value as its step sees it. A strict step fails on what is missing, and has its floats tidied."""
    if isinstance(value, float):
        tidied = clean_float(value)
        return value if (tidied != value or isinstance(tidied, int)) and is_lenient(scope) else tidied
    if isinstance(value, Missing):
        if is_lenient(scope):
            return None
        raise value.error()
    return normalized(value) if type(value) is Namespace else value


def change_variable(value: Json, op: str, number: float, scope: Scope) -> Any:
    """A lenient step changes a variable in Python's arithmetic, where 6 / 2 is 3.0."""
    with suppress(ArithmeticError):  # `calculate` says what is wrong
        if isinstance(value, int | float) and is_lenient(scope):
            result = _PYTHON_OPERATORS[op](value, number)
            if math.isfinite(result):
                return result
    return final(calculate(value, op, number), scope)
