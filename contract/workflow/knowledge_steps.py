"""The step that reads a knowledge base."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, StringConstraints

from contract import limits
from contract.shape import JsonObject
from contract.workflow.base import ADVANCED, BaseStep

BASE_NAME = r"\w[\w-]{0,59}"
BaseName: TypeAlias = Annotated[str, StringConstraints(pattern=f"^{BASE_NAME}$")]


class KnowledgeSearchStep(BaseStep):
    """Find passages in a knowledge base. `text` has them numbered [1], [2] with sources, for an llm to cite."""

    family = "model"
    gives = ("passages", "sources", "text")
    templated = ("query",)

    kind: Literal["knowledge_search"] = "knowledge_search"
    base: BaseName
    query: str
    limit: int = Field(default=5, ge=1, le=limits.PASSAGES)
    imported: JsonObject = Field(
        default={}, description="Its settings in another program, kept for export.", json_schema_extra=ADVANCED
    )

    def bases(self) -> tuple[str, ...]:
        return (self.base,)

    def reach(self) -> str | None:
        return f"Searches the knowledge base {self.base}"
