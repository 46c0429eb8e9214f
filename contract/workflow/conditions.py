"""Typed conditions, for filters, branches and loops."""

from typing import Literal, TypeAlias

from pydantic import Field

from contract.shape import Shape
from contract.workflow.base import ADVANCED, Value

Operator: TypeAlias = Literal[
    "==", "!=", ">", ">=", "<", "<=",
    "contains", "not contains", "starts with", "ends with", "matches",
    "in", "not in", "empty", "not empty",
]  # fmt: skip


class Comparison(Shape):
    """Compares by value. Ordering unlike types is an error; ordering a null is false."""

    left: Value
    op: Operator
    right: Value = None
    ignore_case: bool = False
    strict: bool = Field(
        default=False,
        description="Nothing is converted, and a wrong type fails. Null is not even unequal; 0 and false are empty.",
        json_schema_extra=ADVANCED,
    )

    def ignores_padding(self) -> bool:
        """Whether, in a table's filter, the spaces around its texts do not count."""
        return self.op in ("==", "!=", "in", "not in") and not self.strict


class AllOf(Shape):
    all: list["Condition"] = Field(min_length=1)


class AnyOf(Shape):
    any: list["Condition"] = Field(min_length=1)


Condition: TypeAlias = Comparison | AllOf | AnyOf
