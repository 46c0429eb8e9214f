"""Defines an operation, and holds the list of all operations."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

from builder.planner.offline.grammar import WORDINGS
from builder.planner.offline.partial_plan import PartialPlan

Scope: TypeAlias = Literal["rows", "earlier rows", "values", "rules"]
"""The names that a clause can use: the table's columns, its columns before grouping or limiting, or single values.

`rules` also reads single values, and adds a case to the decision that is being parsed.
"""
Readings: TypeAlias = Iterable[PartialPlan]
Apply = TypeVar("Apply", bound=Callable[..., Readings])


@dataclass(frozen=True)
class Operation:
    scope: Scope
    wordings: tuple[str, ...]
    apply: Callable[..., Readings]
    """Takes a partial plan and the wording's slots, and yields a new partial plan for each reading of the clause."""
    offer: str
    """The clause as it is offered to the user, with `…` for each blank."""
    attaches: bool
    """It may follow another clause with no comma or `and` between them."""


OPERATIONS: list[Operation] = []


def operation(scope: Scope, *wordings: str, offer: str = "", attaches: bool = False) -> Callable[[Apply], Apply]:
    def register(apply: Apply) -> Apply:
        OPERATIONS.append(Operation(scope, wordings, apply, offer, attaches))
        WORDINGS.extend(wordings)
        return apply

    return register
