"""Describes the parts of a Dify file that are read. Real files are untidy: null is absent, and a number may be text."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from contract.shape import Json, JsonObject


def _bool_as_text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


Text: TypeAlias = Annotated[str, BeforeValidator(_bool_as_text)]
Count: TypeAlias = Annotated[float, BeforeValidator(lambda value: value or 0)]
Selector: TypeAlias = Annotated[list[Text], BeforeValidator(lambda value: value or [])]
Joiner: TypeAlias = Literal["and", "or"]


class DifySchema(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class PositionSchema(DifySchema):
    x: Count = 0
    y: Count = 0


class NodeSchema(DifySchema):
    id: Text
    canvas_kind: Text = Field(default="", alias="type")
    parent: Text = Field(default="", alias="parentId")
    position: PositionSchema | None = None
    data: JsonObject = {}

    def setting(self, name: str) -> str:
        value = self.data.get(name)
        return "" if value is None or isinstance(value, list | dict) else str(value)

    @property
    def type(self) -> str:
        return self.setting("type")

    @property
    def title(self) -> str:
        return self.setting("title").strip()


class EdgeSchema(DifySchema):
    source: Text = ""
    target: Text = ""
    handle: Text = Field(default="source", alias="sourceHandle")


class GraphSchema(DifySchema):
    nodes: list[NodeSchema]
    edges: list[EdgeSchema] = []


class VariableSchema(DifySchema):
    name: Text
    value_type: Text = "string"
    value: Json = None


class WorkflowSchema(DifySchema):
    graph: GraphSchema
    features: JsonObject = {}
    environment_variables: list[VariableSchema] = []
    conversation_variables: list[VariableSchema] = []


class AppSchema(DifySchema):
    name: Text = ""
    mode: Text = "workflow"
    description: Text = ""


class FileSchema(DifySchema):
    version: Text = ""
    app: AppSchema = Field(default_factory=AppSchema)
    workflow: WorkflowSchema


# These are shared by several types of node.


class ToggleSchema(DifySchema):
    enabled: bool = False


class VariableBinding(DifySchema):
    variable: Text = ""
    value_selector: Selector = []


class DefaultValue(DifySchema):
    key: Text
    type: Text = "string"
    value: Json = None


class RetryConfig(DifySchema):
    retry_enabled: bool = False
    max_retries: Count = 0
    retry_interval: Count = 0


class ErrorHandling(DifySchema):
    error_strategy: Text = ""
    default_value: list[DefaultValue] = []
    retry_config: RetryConfig = Field(default_factory=RetryConfig)
