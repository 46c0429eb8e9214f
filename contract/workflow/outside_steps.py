"""Steps that reach other systems."""

from typing import Literal

from pydantic import Field

from contract.workflow.base import BaseStep, Value


class HttpStep(BaseStep):
    """Send a request. Values put into the URL are percent-encoded, unless one begins it."""

    family = "outside"
    gives = ("status", "json", "text", "headers")
    templated = ("url", "query", "headers", "body")

    kind: Literal["http"] = "http"
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    url: str
    query: dict[str, Value] = {}
    headers: dict[str, str] = {}
    body: Value = None
    body_as: Literal["json", "form", "text"] = "json"
    accept: list[int] | Literal["any"] = Field(default=[], description="Statuses besides 2xx that are no failure.")
    timeout: float = Field(default=30, gt=0, le=600, description="Seconds.")
    only_reads: bool = Field(default=False, description="Marks a POST or the like as changing nothing.")

    def writes(self) -> bool:
        return self.method not in ("GET", "HEAD") and not self.only_reads

    def reach(self) -> str | None:
        return f"{self.method} {self.url}"
