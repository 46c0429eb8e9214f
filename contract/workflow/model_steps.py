"""Steps that ask a model."""

from typing import Annotated, ClassVar, Literal, TypeAlias

from pydantic import BeforeValidator, Field, StringConstraints

from contract import limits
from contract.files import is_file
from contract.shape import JsonObject, Shape
from contract.workflow.base import ADVANCED, BaseStep, Binding, ConnectionName, Value, Word
from contract.workflow.connector_steps import BaseName, McpStep

IN_USE = "the model in use"

Label: TypeAlias = Annotated[str, StringConstraints(pattern=r"^\S(.*\S)?$", max_length=80)]
Scalar: TypeAlias = Literal["text", "number", "boolean", "date"]


def _named(given: object) -> object:
    """A file, a list or a template needs no name, as among a mail's attachments."""
    return {"attached": given} if isinstance(given, str | list) or is_file(given) else given


Attachments: TypeAlias = Annotated[
    dict[str, Value],
    BeforeValidator(_named),
    Field(description="Texts, values, files or lists of files, by name. The model sees pictures, scans and figures."),
]


class ModelStep(BaseStep):
    family = "model"

    model: str = Field(
        default="", description="A saved model's name. Empty: the one in use.", json_schema_extra=ADVANCED
    )
    imported: JsonObject = Field(
        default={}, description="Its settings in another program, kept for export.", json_schema_extra=ADVANCED
    )

    def models(self) -> tuple[str, ...]:
        """Each saved model that it asks; the empty name is the one in use."""
        return (self.model,)

    def reach(self) -> str | None:
        return "Sends text to " + " and ".join(f"the model {name}" if name else IN_USE for name in self.models())


class SkillVersion(Shape):
    skill: str = Field(min_length=1, max_length=80)
    version: int = Field(ge=1, lt=2**31)


class GrantedTool(Shape):
    connection: ConnectionName
    tool: str = Field(min_length=1, max_length=200)
    only_reads: bool = Field(default=False, description="Marks the tool as changing nothing.")

    def step(self, id: str) -> McpStep:
        return McpStep(id=id, **dict(self))


class SelfCheck(Shape):
    criteria: str = Field(min_length=1, description="What a good answer must do.")
    redos: int = Field(default=1, ge=0, le=limits.REDOS)


class SubAgent(Shape):
    prompt: str = Field(min_length=1, description="Its part of the task.")
    model: str = Field(default="", description="A saved model's name. Empty: the step's.")


class WritingStep(ModelStep):
    """The options that llm and agent steps share."""

    templated: ClassVar[tuple[str, ...]] = ("system", "attachments", "history", "sub_agents", "self_check")

    system: str = Field(default="", description="Standing instructions.")
    temperature: float | None = Field(
        default=None, ge=0, le=2, description="Higher is more varied. Empty: the model's.", json_schema_extra=ADVANCED
    )
    hint: str = Field(
        default="", description="A note to write the prompt from. A run does not send it.", json_schema_extra=ADVANCED
    )
    follow: SkillVersion | None = Field(
        default=None, description="A skill whose goal and steps are given as instructions.", json_schema_extra=ADVANCED
    )
    attachments: Attachments = {}
    history: Value = Field(
        default=None, description="Earlier messages, such as `{{ chat.history[-20:] }}`.", json_schema_extra=ADVANCED
    )
    compact_history: bool = Field(
        default=False, description="Have the model sum the history up first.", json_schema_extra=ADVANCED
    )
    sub_agents: list[SubAgent] = Field(
        default=[],
        max_length=limits.PARALLEL_ITEMS,
        description="They work at the same time, and this step merges their answers.",
        json_schema_extra=ADVANCED,
    )
    self_check: SelfCheck | None = Field(
        default=None, description="The model judges its answer; gives `check`.", json_schema_extra=ADVANCED
    )

    def output_names(self) -> tuple[str, ...]:
        return (*self.gives, "history", *(("check", "check_note") if self.self_check else ()))

    def models(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.model, *(agent.model or self.model for agent in self.sub_agents)]))

    def skills(self) -> tuple[tuple[str, int], ...]:
        return ((self.follow.skill, self.follow.version),) if self.follow else ()


class LlmStep(WritingStep):
    """Ask a model to write: summarise, translate, draft, answer, describe a picture."""

    gives = ("text", "json")
    templated = ("prompt", *WritingStep.templated)

    kind: Literal["llm"] = "llm"
    prompt: str
    json_schema: JsonObject | None = Field(default=None, description="If given, `json` is a value that fits it.")


class AgentStep(WritingStep):
    """Have a model pursue the goal in `prompt` with tools. Only for work whose steps cannot be known beforehand."""

    gives = ("text", "files")
    templated = ("prompt", *WritingStep.templated)

    kind: Literal["agent"] = "agent"
    prompt: str
    tools: list[Literal["http_get", "code", "files"]] = []
    may_call: list[SkillVersion] = Field(default=[], description="Skills that it may use as tools.")
    mcp_tools: list[GrantedTool] = []
    knowledge: list[BaseName] = Field(default=[], description="Bases to search.")
    max_turns: int = Field(default=10, ge=1, le=limits.AGENT_TURNS, json_schema_extra=ADVANCED)
    max_tokens: int = Field(
        default=100_000, ge=1, description="Read and written, over all its requests.", json_schema_extra=ADVANCED
    )

    def skills(self) -> tuple[tuple[str, int], ...]:
        return (*super().skills(), *((granted.skill, granted.version) for granted in self.may_call))

    def bases(self) -> tuple[str, ...]:
        return tuple(self.knowledge)

    def tool_steps(self) -> list[McpStep]:
        return [granted.step(self.id) for granted in self.mcp_tools]

    def connections(self) -> tuple[Binding, ...]:
        return tuple(binding for call in self.tool_steps() for binding in call.connections())

    def waivers(self) -> set[str]:
        return super().waivers().union(*(call.waivers() for call in self.tool_steps()))

    def writes(self) -> bool:
        return bool(self.may_call) or any(call.writes() for call in self.tool_steps())

    def reach(self) -> str | None:
        granted = [f"call the skill {granted.skill}, version {granted.version}" for granted in self.may_call]
        granted += [f"call the tool {each.tool} of {each.connection}" for each in self.mcp_tools]
        granted += [f"search the knowledge base {base}" for base in self.knowledge]
        granted += ["GET any address that the guard allows"] if "http_get" in self.tools else []
        return f"{super().reach()}" + (f", which may {' and '.join(granted)}" if granted else "")


class ReadingStep(ModelStep):
    """What classify and extract_fields steps read: a text, attachments or both."""

    templated = ("text", "attachments", "instructions")

    text: str | None = None
    attachments: Attachments = {}


class ClassifyStep(ReadingStep):
    """Have a model choose one class for a text. `id.CLASS` is taken for that class, and plain `id` for any."""

    gives = ("label",)

    kind: Literal["classify"] = "classify"
    classes: dict[Label, str] = Field(min_length=2, description="Each class's name, and what belongs in it.")
    instructions: str = ""

    def handles(self) -> tuple[str, ...]:
        return (*self.classes, "")


class WantedColumn(Shape):
    type: Scalar = "text"
    description: str = ""


class WantedField(Shape):
    type: Literal[Scalar, "list", "table"] = Field(default="text", description="date: YYYY-MM-DD.")
    description: str = ""
    items: Scalar | None = Field(default=None, description="Of a list.", json_schema_extra={"for_type": "list"})
    columns: dict[Label, WantedColumn] = Field(
        default={}, description="Of a table, which is a list of rows.", json_schema_extra={"for_type": "table"}
    )


class ExtractFieldsStep(ReadingStep):
    """Have a model read typed fields from a text or picture. Each is `id.name`: null if absent, `[]` for a table."""

    kind: Literal["extract_fields"] = "extract_fields"
    fields: dict[Word, WantedField] = Field(min_length=1)
    instructions: str = ""

    def output_names(self) -> tuple[str, ...]:
        return tuple(self.fields)
