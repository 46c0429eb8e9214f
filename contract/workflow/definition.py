"""The `Workflow` shape, with its inputs, chat settings and notes."""

from collections.abc import Callable
from typing import Annotated, Literal, TypeAlias

from pydantic import Field, StringConstraints

from contract import limits
from contract.shape import Json, Shape, digest, replace, without_defaults
from contract.workflow.base import ADVANCED, Word
from contract.workflow.control_steps import delivered
from contract.workflow.examples import Example
from contract.workflow.steps import Step, changed_steps, walk

Name: TypeAlias = Annotated[str, StringConstraints(pattern=r"^[\w][\w.-]*$", max_length=80)]
InputType: TypeAlias = Literal["text", "number", "boolean", "list", "object", "file", "files", "any"]


def name_from(title: str) -> str:
    """A valid `Name`. Python's idea of a word character is wider than the pattern's, as in `m²`."""
    words = "".join(c if c.isalpha() or c.isdecimal() else " " for c in title.lower()).split()
    return "-".join(words)[:60].strip("-") or "workflow"


class Input(Shape):
    type: InputType = "text"
    description: str = ""
    required: bool = True
    default: Json = Field(default=None, description="Used when an input that is not required is left out.")
    options: list[str] = Field(default=[], description="The only texts allowed.", json_schema_extra=ADVANCED)
    max_length: int | None = Field(default=None, ge=1, description="Of a text.", json_schema_extra=ADVANCED)


CHAT_NAMES = ("history", "turn", "id", "user")
"""What templates of a chat workflow read under `chat`."""


class Chat(Shape):
    """A message in and an answer out. Variables keep their values from one message of a conversation to the next."""

    message: str = Field(default="message", description="The text input that carries what the person wrote.")
    opening: str = Field(default="", description="What is said first. `{{name}}` shows that input.")
    suggestions: list[str] = Field(default=[], description="First messages to offer.")


class Note(Shape):
    """A remark on the canvas. It never runs."""

    id: Word
    text: str


class Workflow(Shape):
    """Templates read `inputs.name`, `vars.name`, `now`, and `step.output` of any step upstream."""

    name: Name = "untitled"
    title: str = ""
    goal: str = ""
    chat: Chat | None = None
    lenient: bool = Field(
        default=False,
        description="As imported workflows expect: undeclared inputs are dropped, and a run may give no output.",
        json_schema_extra=ADVANCED,
    )
    sample_addresses: list[str] = Field(
        default=[],
        description="A template's stand-ins, under example.com. It is not published while a step calls their host.",
        json_schema_extra=ADVANCED,
    )
    inputs: dict[str, Input] = {}
    variables: dict[Word, Json] = Field(default={}, description="Each variable's first value.")
    steps: list[Step] = []
    notes: list[Note] = []
    examples: list[Example] = Field(default=[], max_length=limits.EXAMPLES)

    def inputs_beside_message(self) -> dict[str, Input]:
        return {name: wanted for name, wanted in self.inputs.items() if not (self.chat and name == self.chat.message)}

    def file_inputs(self) -> list[str]:
        return [name for name, wanted in self.inputs.items() if wanted.type in ("file", "files")]

    def output_names(self) -> list[str]:
        return list(dict.fromkeys(name for step in walk(self.steps) for name in delivered(step)))

    def with_each_step(self, change: Callable[[Step], Step]) -> "Workflow":
        return replace(self, steps=changed_steps(self.steps, change))

    def hash(self) -> str:
        """A digest of the content. Defaults are left out, so a new optional field keeps old hashes."""
        return digest(without_defaults(self))
