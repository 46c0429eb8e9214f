"""Examples: the specification of a workflow."""

from pydantic import AwareDatetime, Field
from typing_extensions import TypedDict

from contract.shape import Json, JsonObject, Shape

# Plain mappings, because `json` is a taken name on a model, and a key that is absent must stay absent.


class Call(TypedDict, total=False):
    """A write to the outside. As an expectation, only the keys given are compared."""

    method: str
    path: str
    json: Json


class Reply(TypedDict, total=False):
    """A pinned answer from outside; the status is 200 unless given."""

    status: int
    json: Json
    text: str
    headers: dict[str, str]


class Example(Shape):
    name: str = ""
    inputs: JsonObject = {}
    expect: JsonObject | None = Field(default=None, description="Outputs by name; a value may be a matcher.")
    calls: list[Call] | None = Field(default=None, description="The writes that must be made, in order.")
    replies: dict[str, Reply] = Field(default={}, description="Pinned answers, keyed `METHOD URL`.")
    now: AwareDatetime | None = None
    skip: bool = False
    generated: bool = Field(default=False, description="Sample inputs that Sayflow made up.")

    def has_expectation(self) -> bool:
        return bool(self.expect) or self.calls is not None
