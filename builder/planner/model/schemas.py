"""Defines the answers that the model is asked for. Extra keys are ignored."""

from pydantic import BaseModel, Field, field_validator

from contract.planning import Coverage, FormField, IntentKind, Question
from contract.shape import Json, JsonObject, digest
from contract.workflow.base import Word
from contract.workflow.definition import Chat, Input
from contract.workflow.ops import Op
from contract.workflow.steps import Step


class AskedQuestion(BaseModel):
    text: str
    choices: list[str] = []

    def question(self) -> Question:
        return Question(id=digest(self.text)[:8], text=self.text, choices=self.choices)


class NamedSlot(FormField, extra="ignore"):
    def slot(self) -> FormField:
        return FormField(name=self.name, type=self.type)


class EdgeCase(BaseModel):
    name: str = ""
    inputs: JsonObject
    expect: JsonObject


class GoalAnswer(BaseModel):
    cannot: str | None = None
    summary: str = ""
    requirements: list[str] = []
    questions: list[AskedQuestion] = []
    inputs: list[NamedSlot] = []
    outputs: list[NamedSlot] = []
    edge_cases: list[EdgeCase] = []


class ProposalAnswer(BaseModel):
    """The fields that come with any plan, or in place of one."""

    assumptions: list[str] = []
    questions: list[AskedQuestion] = []
    cannot: str | None = None


class PartlyMet(BaseModel):
    steps: list[str] = []
    lacks: str = ""
    cosmetic: bool = False


class PlanAnswer(ProposalAnswer):
    title: str = ""
    chat: Chat | None = None
    inputs: dict[str, Input] = {}
    variables: dict[Word, Json] = {}
    steps: list[Step] = []
    coverage: dict[int, list[str] | PartlyMet] = Field(default={}, description="By requirement number.")

    def claim(self, number: int, requirement: str) -> Coverage:
        given = self.coverage.get(number, [])
        return Coverage(requirement=requirement, **{"steps": given} if isinstance(given, list) else dict(given))

    @field_validator("inputs", mode="before")
    @classmethod
    def _bare_types(cls, inputs: object) -> object:
        if not isinstance(inputs, dict):
            return inputs
        return {name: {"type": given} if isinstance(given, str) else given for name, given in inputs.items()}


class ChangeAnswer(ProposalAnswer):
    ops: list[Op] = []
    coverage: list[Coverage] = []
    left_out: list[str] = []


class RepairAnswer(BaseModel):
    cause: str
    ops: list[Op] = []


class SamplesAnswer(BaseModel):
    samples: list[JsonObject] = Field(min_length=1, max_length=8)


class IntentAnswer(BaseModel):
    kind: IntentKind
    reply: str = ""
