"""What an operation declares, and the list of them all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

from builder.planner.offline import (
    terms,  # noqa: F401 (they fill the slots
)
from builder.planner.offline.grammar import WORDINGS
from builder.planner.offline.partial_plan import PartialPlan

Scope: TypeAlias = Literal["rows", "earlier rows", "values", "rules"]
"""Whose names a clause uses: the table's columns, its columns before it was summed up or cut, or single values.

`rules` reads single values too, and adds a case to the decision that is being read."""
Readings: TypeAlias = Iterable[PartialPlan]
Apply = TypeVar("Apply", bound=Callable[..., Readings])


@dataclass(frozen=True)
class Operation:
    scope: Scope
    wordings: tuple[str, ...]
    apply: Callable[..., Readings]
    """Takes a sketch and the wording's slots; yields the sketch after each way of carrying the clause out."""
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
