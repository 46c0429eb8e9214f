"""Steps that ask a model."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, StringConstraints

from contract.shape import JsonObject, Shape
from contract.workflow.base import BaseStep, Word

ADVANCED: JsonObject = {"advanced": True}
IN_USE = "the model in use"

Label: TypeAlias = Annotated[str, StringConstraints(pattern=r"^\S(.*\S)?$", max_length=80)]


class ModelStep(BaseStep):
    family = "model"

    model: str = Field(
        default="", description="A saved model's name. Empty: the one in use.", json_schema_extra=ADVANCED
    )

    def models(self) -> tuple[str, ...]:
        """Each saved model that it asks; the empty name is the one in use."""
        return (self.model,)

    def reach(self) -> str | None:
        return "Sends text to " + " and ".join(f"the model {name}" if name else IN_USE for name in self.models())


class LlmStep(ModelStep):
    """Ask a model to write: summarise, translate, draft, answer."""

    gives = ("text", "json")
    templated = ("system", "prompt")

    kind: Literal["llm"] = "llm"
    system: str = Field(default="", description="Standing instructions.")
    prompt: str
    json_schema: JsonObject | None = Field(default=None, description="If given, `json` is a value that fits it.")


class ClassifyStep(ModelStep):
    """Have a model choose one class for a text. `id.CLASS` is taken for that class, and plain `id` for any."""

    gives = ("label",)
    templated = ("text", "instructions")

    kind: Literal["classify"] = "classify"
    text: str
    classes: dict[Label, str] = Field(min_length=2, description="Each class's name, and what belongs in it.")
    instructions: str = ""

    def handles(self) -> tuple[str, ...]:
        return (*self.classes, "")


class WantedField(Shape):
    type: Literal["text", "number", "boolean", "date", "list"] = Field(default="text", description="date: YYYY-MM-DD.")
    description: str = ""


class ExtractFieldsStep(ModelStep):
    """Have a model read typed fields from a text. Each is given as `id.name`, and is null when absent."""

    templated = ("text", "instructions")

    kind: Literal["extract_fields"] = "extract_fields"
    text: str
    fields: dict[Word, WantedField] = Field(min_length=1)
    instructions: str = ""

    def output_names(self) -> tuple[str, ...]:
        return tuple(self.fields)
