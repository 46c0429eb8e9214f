"""The steps that use other systems: HTTP, mail, SQL, MCP and knowledge bases."""

import re
from typing import Annotated, Literal, TypeAlias
from urllib.parse import urlsplit

from pydantic import Field, StringConstraints

from contract import limits
from contract.shape import JsonObject
from contract.workflow.base import ADVANCED, CONNECTION_NAME, BaseStep, Binding, ConnectionName, Value, Word
from contract.workflow.sql_text import tables

BodyForm: TypeAlias = Literal["json", "form", "text", "multipart", "file", "json_text"]
BASE_NAME = r"\w[\w-]{0,59}"
BaseName: TypeAlias = Annotated[str, StringConstraints(pattern=f"^{BASE_NAME}$")]
HOST = re.compile(r"([\w\x80-\uffff-]+\.?)++|[\da-f.]*:[\da-f:.]+")  # a name, an IPv4 address or an IPv6 address


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(HOST.fullmatch(parts.hostname or "")) and parts.port != 0
    except ValueError:
        return False


class HttpStep(BaseStep):
    """Send a request. Values put into the URL are percent-encoded, unless one begins it."""

    family = "outside"
    gives = ("status", "json", "text", "headers", "file")
    templated = ("url", "query", "headers", "body")

    kind: Literal["http"] = "http"
    connection: str = Field(
        default="", pattern=f"^({CONNECTION_NAME})?$", description="It adds its key, and `url` is a path under it."
    )
    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    url: str
    query: dict[str, Value] = {}
    headers: dict[str, str] = {}
    body: Value = None
    body_as: BodyForm = Field(default="json", description="`json_text` is JSON written as one text.")
    accept: list[int] | Literal["any"] = Field(default=[], description="Statuses besides 2xx that are no failure.")
    timeout: float = Field(default=30, gt=0, le=600, description="Seconds.")
    only_reads: bool = Field(default=False, description="Marks a POST or the like as changing nothing.")

    def connections(self) -> tuple[Binding, ...]:
        return (Binding("http", self.connection),) if self.connection else ()

    def waivers(self) -> set[str]:
        return super().waivers() | ({f"only_reads for {self.reach()}"} if self.only_reads else set())

    def writes(self) -> bool:
        return self.method not in ("GET", "HEAD") and not self.only_reads

    def reach(self) -> str | None:
        return f"{self.method} {self.url}" + (f" at {self.connection}" if self.connection else "")


class EmailStep(BaseStep):
    """Send mail. `to`, `cc` and `bcc` are each an address or a list of them."""

    family = "outside"
    gives = ("message_id",)
    templated = ("to", "cc", "bcc", "subject", "text", "attachments", "pictures")

    kind: Literal["email"] = "email"
    connection: ConnectionName
    to: Value
    cc: Value = None
    bcc: Value = None
    subject: str
    text: str
    format: Literal["plain", "markdown", "html"] = Field(
        default="plain", description="Of `text`; it can insert pictures."
    )
    attachments: Value = Field(default=None, description="A file or a list of files.")
    pictures: Value = Field(
        default=None, description="Files by name, for `![](name)` or `cid:name`.", json_schema_extra=ADVANCED
    )

    def connections(self) -> tuple[Binding, ...]:
        return (Binding("smtp", self.connection),)

    def writes(self) -> bool:
        return True

    def reach(self) -> str | None:
        groups = (group if isinstance(group, list) else [group] for group in (self.to, self.cc, self.bcc) if group)
        return f"Mail to {', '.join(str(each) for group in groups for each in group)} through {self.connection}"


class SqlStep(BaseStep):
    """Run one SQL statement. It is no template: write `:name`, and give the value in `parameters`."""

    family = "outside"
    gives = ("rows", "count")
    templated = ("parameters",)

    kind: Literal["sql"] = "sql"
    connection: ConnectionName
    statement: str = Field(min_length=1, max_length=50_000)
    parameters: dict[Word, Value] = {}
    changes: bool = Field(default=False, description="Needed to insert, update or delete.")
    max_rows: int = Field(default=10_000, ge=1, le=limits.SQL_ROWS, description="More is a failure.")
    timeout: float = Field(default=30, gt=0, le=600, description="Seconds.", json_schema_extra=ADVANCED)

    def connections(self) -> tuple[Binding, ...]:
        return (Binding("sql", self.connection, tables(self.statement), self.changes),)

    def writes(self) -> bool:
        return self.changes

    def reach(self) -> str | None:
        return f"{'Changes' if self.changes else 'Reads'} {self.connection}: {' '.join(self.statement.split())}"


class McpStep(BaseStep):
    """Call a tool of an MCP server."""

    family = "outside"
    gives = ("text", "json", "files")
    templated = ("arguments",)

    kind: Literal["mcp"] = "mcp"
    connection: ConnectionName
    tool: str = Field(min_length=1, max_length=200)
    arguments: dict[str, Value] = {}
    timeout: float = Field(default=60, gt=0, le=600, description="Seconds.", json_schema_extra=ADVANCED)
    only_reads: bool = Field(default=False, description="Marks the tool as changing nothing.")

    def connections(self) -> tuple[Binding, ...]:
        return (Binding("mcp", self.connection, (self.tool,)),)

    def waivers(self) -> set[str]:
        return super().waivers() | ({f"only_reads for {self.tool} of {self.connection}"} if self.only_reads else set())

    def writes(self) -> bool:
        return not self.only_reads

    def reach(self) -> str | None:
        return f"Calls the tool {self.tool} of {self.connection}"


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
