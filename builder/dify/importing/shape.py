"""The parts of a Dify file that are read. Exports are untidy, so null is absent and a number may stand for text."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from contract.shape import Json, JsonObject


def _spelt(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


Text: TypeAlias = Annotated[str, BeforeValidator(_spelt)]
Count: TypeAlias = Annotated[float, BeforeValidator(lambda value: value or 0)]
Selector: TypeAlias = Annotated[list[Text], BeforeValidator(lambda value: value or [])]
Joiner: TypeAlias = Literal["and", "or"]


class Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class Point(Part):
    x: Count = 0
    y: Count = 0


class Node(Part):
    id: Text
    canvas_kind: Text = Field(default="", alias="type")
    parent: Text = Field(default="", alias="parentId")
    position: Point | None = None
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


class Edge(Part):
    source: Text = ""
    target: Text = ""
    handle: Text = Field(default="source", alias="sourceHandle")


class Graph(Part):
    nodes: list[Node]
    edges: list[Edge] = []


class Declared(Part):
    name: Text
    value_type: Text = "string"
    value: Json = None


class Flow(Part):
    graph: Graph
    features: JsonObject = {}
    environment_variables: list[Declared] = []
    conversation_variables: list[Declared] = []


class App(Part):
    name: Text = ""
    mode: Text = "workflow"
    description: Text = ""


class File(Part):
    version: Text = ""
    app: App = Field(default_factory=App)
    workflow: Flow


# What the settings of several types of node share.


class Switch(Part):
    enabled: bool = False


class Binding(Part):
    variable: Text = ""
    value_selector: Selector = []


class Default(Part):
    key: Text
    type: Text = "string"
    value: Json = None


class Retries(Part):
    retry_enabled: bool = False
    max_retries: Count = 0
    retry_interval: Count = 0


class Failing(Part):
    error_strategy: Text = ""
    default_value: list[Default] = []
    retry_config: Retries = Field(default_factory=Retries)
