"""Typed changes to a workflow, and their description for people."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from contract.shape import Json, JsonObject, Sentence, Shape
from contract.workflow.steps import Step


class Add(Shape):
    op: Literal["add"] = "add"
    step: Step
    parent: str | None = Field(default=None, description="The step whose body takes it.")
    index: int | None = Field(default=None, ge=0, description="Its place among its siblings; last when absent.")
    before: str | None = Field(
        default=None, description="Puts it on the wire from its `after` to this step, which then follows it instead."
    )


class Update(Shape):
    op: Literal["update"] = "update"
    step: str | None = Field(default=None, description="When absent, the workflow's own fields change.")
    fields: JsonObject


class Remove(Shape):
    """Takes its body and its edges with it."""

    op: Literal["remove"] = "remove"
    step: str


class Replace(Shape):
    """Takes the place of the step with the same id, and keeps its edges, in and out."""

    op: Literal["replace"] = "replace"
    step: Step


class Connect(Shape):
    op: Literal["connect"] = "connect"
    source: str = Field(description="`step` or `step.handle`.")
    target: str


class Disconnect(Shape):
    op: Literal["disconnect"] = "disconnect"
    source: str
    target: str


Op: TypeAlias = Annotated[Add | Update | Remove | Replace | Connect | Disconnect, Field(discriminator="op")]
Risk: TypeAlias = Literal["low", "medium", "high"]


class FieldChange(Shape):
    path: str
    before: Json = None
    after: Json = None


class Change(Shape):
    """What happened to one step, or with no `step`, to the workflow's own fields."""

    kind: Literal["added", "changed", "removed"]
    step: str | None
    title: Sentence
    fields: list[FieldChange] = []
