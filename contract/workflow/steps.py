"""The registry of step shapes, and the steps whose bodies hold other steps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, ClassVar, Literal, TypeAlias

from pydantic import Field

from contract import limits
from contract.shape import replace
from contract.wording import listing
from contract.workflow.base import ADVANCED, BaseStep, Value
from contract.workflow.conditions import Condition
from contract.workflow.connector_steps import EmailStep, HttpStep, KnowledgeSearchStep, McpStep, SqlStep
from contract.workflow.control_steps import (
    AnswerStep,
    ApprovalStep,
    BranchStep,
    FailStep,
    MergeStep,
    OutputStep,
    PlaceholderStep,
    SkillStep,
    VariablesStep,
    WaitStep,
)
from contract.workflow.data_steps import (
    ChartStep,
    CodeStep,
    ComputeStep,
    DocumentTextStep,
    ExtractPatternStep,
    FormatStep,
    ParseStep,
    TableStep,
    TemplateStep,
)
from contract.workflow.media_steps import PictureStep, SpeechStep, TranscribeStep
from contract.workflow.model_steps import AgentStep, ClassifyStep, ExtractFieldsStep, LlmStep


class BodyStep(BaseStep):
    gives_body: ClassVar[tuple[str, ...]] = ()
    """What the body can read as `id.name`."""
    reads_body: ClassVar[tuple[str, ...]] = ()
    """The templated fields that are evaluated after the body, and so can read its steps."""

    steps: list["Step"] = []

    def own_names(self, field: str) -> tuple[str, ...]:
        return self.gives_body if field.partition(".")[0] in self.reads_body else ()


class ForEachStep(BodyStep):
    """Run the body for each item, which it reads as `id.item` and `id.index`; results keep the items' order."""

    family = "control"
    gives = ("results",)
    templated = ("items", "collect")
    gives_body = ("item", "index")
    reads_body = ("collect",)

    kind: Literal["for_each"] = "for_each"
    items: Value
    collect: Value = Field(default=None, description="Each item's result, read after its body has run.")
    flatten: bool = Field(
        default=False, description="Join the results if all but nulls are lists.", json_schema_extra=ADVANCED
    )
    on_item_error: Literal["stop", "keep_null", "skip"] = Field(
        default="stop", description="Unless it stops, it also gives `errors`.", json_schema_extra=ADVANCED
    )

    def output_names(self) -> tuple[str, ...]:
        return self.gives if self.on_item_error == "stop" else (*self.gives, "errors")

    def waivers(self) -> set[str]:
        return super().waivers() | (set() if self.on_item_error == "stop" else {"on_item_error"})


class LoopStep(BodyStep):
    """Repeat the body, which reads its round as `id.index`, from 0. Variables carry values between rounds."""

    family = "control"
    gives = ("rounds",)
    templated = ("until",)
    gives_body = ("index",)
    reads_body = ("until",)

    kind: Literal["loop"] = "loop"
    until: Condition | None = Field(default=None, description="Tested after each round.")
    max_rounds: int = Field(
        default=100, ge=1, le=limits.LOOP_ROUNDS, description="Reaching it with `until` unmet is a failure."
    )
    test_first: bool = Field(
        default=False, description="Also test `until` before the first round.", json_schema_extra=ADVANCED
    )
    at_limit: Literal["fail", "stop"] = Field(
        default="fail", description="With `stop`, reaching `max_rounds` is no failure.", json_schema_extra=ADVANCED
    )


Step: TypeAlias = Annotated[
    ComputeStep
    | TemplateStep
    | ParseStep
    | DocumentTextStep
    | FormatStep
    | ChartStep
    | TableStep
    | ExtractPatternStep
    | CodeStep
    | BranchStep
    | MergeStep
    | ForEachStep
    | LoopStep
    | VariablesStep
    | OutputStep
    | AnswerStep
    | FailStep
    | PlaceholderStep
    | WaitStep
    | ApprovalStep
    | SkillStep
    | LlmStep
    | ClassifyStep
    | ExtractFieldsStep
    | AgentStep
    | TranscribeStep
    | SpeechStep
    | PictureStep
    | KnowledgeSearchStep
    | HttpStep
    | EmailStep
    | SqlStep
    | McpStep,
    Field(discriminator="kind"),
]


def walk(steps: Sequence[Step]) -> Iterator[Step]:
    """Every step, each body right after its owner."""
    for step in steps:
        yield step
        if isinstance(step, BodyStep):
            yield from walk(step.steps)


def titles(steps: Iterable[Step]) -> str:
    """As the canvas shows them, for a sentence."""
    return listing(f"“{step.title or step.id}”" for step in steps)


def changed_steps(steps: Sequence[Step], change: Callable[[Step], Step]) -> list[Step]:
    """With a change made to every step, a body before its owner."""
    return [change(replace(s, steps=changed_steps(s.steps, change)) if isinstance(s, BodyStep) else s) for s in steps]
