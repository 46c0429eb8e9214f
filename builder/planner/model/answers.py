"""What the model is asked to fill in. A key that it adds of its own is ignored."""

from pydantic import BaseModel, Field, field_validator

from contract.planning import Coverage, IntentKind, Question, Slot
from contract.shape import Json, JsonObject, digest
from contract.workflow.base import Word
from contract.workflow.model import Chat, Input
from contract.workflow.ops import Op
from contract.workflow.steps import Step


class Asked(BaseModel):
    text: str
    choices: list[str] = []

    def question(self) -> Question:
        return Question(id=digest(self.text)[:8], text=self.text, choices=self.choices)


class Named(Slot, extra="ignore"):
    def slot(self) -> Slot:
        return Slot(name=self.name, type=self.type)


class EdgeCase(BaseModel):
    name: str = ""
    inputs: JsonObject
    expect: JsonObject


class Reading(BaseModel):
    cannot: str | None = None
    summary: str = ""
    requirements: list[str] = []
    questions: list[Asked] = []
    inputs: list[Named] = []
    outputs: list[Named] = []
    edge_cases: list[EdgeCase] = []


class Reasoned(BaseModel):
    """What goes with any plan, or stands in its place."""

    assumptions: list[str] = []
    questions: list[Asked] = []
    cannot: str | None = None


class NewWorkflow(Reasoned):
    title: str = ""
    chat: Chat | None = None
    inputs: dict[str, Input] = {}
    variables: dict[Word, Json] = {}
    steps: list[Step] = []
    coverage: dict[int, list[str]] = Field(default={}, description="By requirement number, the steps that do it.")

    @field_validator("inputs", mode="before")
    @classmethod
    def _bare_types(cls, inputs: object) -> object:
        if not isinstance(inputs, dict):
            return inputs
        return {name: {"type": given} if isinstance(given, str) else given for name, given in inputs.items()}


class Edits(Reasoned):
    ops: list[Op] = []
    coverage: list[Coverage] = []
    left_out: list[str] = []


class Repair(BaseModel):
    cause: str
    ops: list[Op] = []


class Samples(BaseModel):
    samples: list[JsonObject] = Field(min_length=1, max_length=8)


class Meaning(BaseModel):
    kind: IntentKind
    reply: str = ""
