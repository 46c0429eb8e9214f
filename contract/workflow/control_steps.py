"""Steps that steer a run. Those with a body are in `steps`, beside the union that they contain."""

from typing import Literal

from pydantic import Field

from contract.shape import Shape
from contract.workflow.base import BaseStep, Value, Word
from contract.workflow.conditions import Condition

OTHERWISE = "else"


class Case(Shape):
    name: Word
    when: Condition


class BranchStep(BaseStep):
    """Leave by the first case that holds, or by `else`."""

    family = "control"
    gives = ("case",)
    templated = ("cases",)

    kind: Literal["branch"] = "branch"
    cases: list[Case] = Field(min_length=1)

    def handles(self) -> tuple[str, ...]:
        return (*(case.name for case in self.cases), OTHERWISE)


class MergeStep(BaseStep):
    """Rejoin branches: give the first value whose steps were not skipped."""

    family = "control"
    gives = ("value",)
    templated = ("values",)

    kind: Literal["merge"] = "merge"
    values: list[Value] = Field(min_length=1)


class VariablesStep(BaseStep):
    """Change the workflow's variables, in order; they are read as `vars.name`."""

    family = "control"
    templated = ("set",)

    kind: Literal["variables"] = "variables"
    set: dict[Word, Value]


class OutputStep(BaseStep):
    """Add values to the run's outputs."""

    family = "control"
    templated = ("values",)
    delivers = True

    kind: Literal["output"] = "output"
    values: dict[str, Value] = Field(min_length=1)
