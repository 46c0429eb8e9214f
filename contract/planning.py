"""The arguments and results of the planner's methods."""

from typing import Literal, TypeAlias

from pydantic import Field

from contract.runs import Report, StepRecord
from contract.schedule_phrases import timing_in
from contract.shape import Sentence, Sentences, Shape, replace
from contract.workflow.definition import InputType, Workflow
from contract.workflow.examples import Example
from contract.workflow.problems import Fault


class Question(Shape):
    id: str
    text: Sentence
    choices: list[str] = Field(default=[], description="Suggested answers; any text is allowed.")


class Answer(Shape):
    question: Question
    text: str


class Brief(Shape):
    """All that the user has said about the task."""

    goal: str = ""
    requirements: list[str] = Field(default=[], description="As the user was shown them.")
    answers: list[Answer] = []
    examples: list[Example] = []
    skill: str = Field(default="", description="The saved skill that the user chose to build it from.")

    def untimed(self) -> "Brief":
        """The brief without its schedule, which is no step for a planner to build."""
        timing = timing_in(self.goal)
        return replace(self, goal=timing.rest) if timing and timing.rest else self


class PlannerTrace(Shape):
    """What a planner really did to reach an answer."""

    planner: str
    trace: Sentences = []
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    milliseconds: int = 0


class FormField(Shape):
    """An input or output that the goal seems to have, for the example form."""

    name: str
    type: InputType = "text"


def slots_of(workflow: Workflow) -> tuple[list[FormField], list[FormField]]:
    """Its inputs and its outputs."""
    inputs = [FormField(name=name, type=declared.type) for name, declared in workflow.inputs.items()]
    return inputs, [FormField(name=name, type="any") for name in workflow.output_names()]


class Analysis(Shape):
    work: PlannerTrace
    out_of_reach: str | None = Field(default=None, description="Why no workflow can do this.")
    message: str = Field(default="", description="The goal in a sentence, in the user's language.")
    requirements: list[str] = []
    questions: list[Question] = []
    inputs: list[FormField] = []
    outputs: list[FormField] = []
    proposed_examples: list[Example] = Field(default=[], description="Guesses; they count once the user confirms them.")


class Coverage(Shape):
    """One thing that the user asked for, and the steps that do it."""

    requirement: str
    steps: list[str]
    lacks: str = Field(default="", description="What is missing, if it is only partly met.")
    cosmetic: bool = Field(default=False, description="What it lacks is looks alone, so it needs no waiver.")

    def shortfall(self) -> str:
        return f"Partly met: {self.requirement.rstrip('.')}. Missing: {self.lacks}"


class Plan(Shape):
    workflow: Workflow
    coverage: list[Coverage] = []
    assumptions: list[str] = []
    left_out: list[str] = []
    skill: str = Field(default="", description="The saved skill that it was built from.")


class Proposal(Shape):
    """A plan; or questions; or with neither, a message that says why."""

    work: PlannerTrace
    plan: Plan | None = None
    questions: list[Question] = []
    message: str = ""


class Evidence(Shape):
    """What is known of a fault: the validator's problems, or a failed test and its first failed run's steps."""

    workflow: Workflow
    faults: list[Fault]
    report: Report | None = None
    steps: list[StepRecord] = []
    rejected: Sentences = Field(default=[], description="Why earlier repairs were turned down.")


class Diagnosis(Shape):
    work: PlannerTrace
    cause: str
    repaired: Workflow | None = None


class MessageContext(Shape):
    """What the user is looking at while they type."""

    brief: Brief
    workflow: Workflow | None = None
    coverage: list[Coverage] = []
    questions: list[Question] = []
    faults: list[Fault] = []


IntentKind: TypeAlias = Literal["question", "change", "answer", "goal", "cancel"]


class Intent(Shape):
    """What a free text is: a question, a change, an answer, a goal in place of this one, or "never mind"."""

    work: PlannerTrace
    kind: IntentKind
    reply: str = Field(default="", description="To a question.")
    words: str = Field(default="", description="The answer, change or goal, if it is not the text as typed.")
