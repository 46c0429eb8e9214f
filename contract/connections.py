"""Connections to other systems. No shape that is sent back has a place for a credential."""

import shlex
from datetime import datetime
from typing import Annotated, Literal, Self, TypeAlias
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, StringConstraints, ValidationInfo, field_validator, model_validator

from contract.key_detection import SECRET_NAME, first_key
from contract.models import checked_address, clean_key
from contract.shape import JsonObject, Shape
from contract.workflow.base import ConnectionKind
from contract.workflow.connector_steps import HttpStep

KEY_PLACE = "{key}"


def clean_url(text: str) -> str:
    address = checked_address(text.strip(), "https://api.example.com/v1")
    if KEY_PLACE in urlsplit(address).netloc:
        raise ValueError("a key cannot be part of an address's host; give it by itself")
    return address


def clean_url_with_query(text: str) -> str:
    address, mark, query = text.strip().partition("?")
    if any(SECRET_NAME.fullmatch(name) and value != KEY_PLACE for name, value in parse_qsl(query)) or first_key(query):
        raise ValueError(f"write {KEY_PLACE} in place of the key in the address, and give the key by itself")
    clean_url(f"{address}/{query.replace('?', '')}")
    return address + mark + query


Url = Annotated[str, StringConstraints(max_length=2000), AfterValidator(clean_url)]
UrlWithQuery = Annotated[str, StringConstraints(max_length=2000), AfterValidator(clean_url_with_query)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000, pattern=r"^[^\x00-\x1f\x7f]*$")]
Token = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[\w.-]*$")]


class HttpConnection(Shape):
    kind: Literal["http"] = "http"
    base_url: Url
    auth: Literal["none", "bearer", "basic", "header", "query", "path"] = Field(
        default="none", description="Where the key goes. `path`: in place of `{key}` in the base URL."
    )
    user: Line = Field(default="", description="For `basic`. Empty: the key is the user's name, with no password.")
    key_name: Token = Field(default="", description="For `header` and `query`: its name.")
    key_prefix: Token = Field(default="", description="For `header`: a word before the key, such as `Token`.")
    headers: dict[Token, Annotated[str, AfterValidator(clean_key)]] = Field(
        default={}, description="Sent with every request. They are not secret."
    )
    test_path: Line = Field(default="", description="What Test reads, under the base URL.")
    ok_field: Token = Field(default="", description="A reply in which this field is false is a failure.")
    guarded: bool = Field(default=False, description="A private address still needs SAYFLOW_ALLOW_HOSTS.")
    actions: list[HttpStep] = Field(default=[], description="Ready steps, in which `<name>` is a blank to fill in.")

    @model_validator(mode="after")
    def _has_a_place_for_the_key(self) -> Self:
        if self.auth in ("header", "query") and not self.key_name:
            raise ValueError(f"name the {self.auth} field that carries the key")
        if (self.auth == "path") != (KEY_PLACE in self.base_url):
            raise ValueError(f"for a key in the path, choose `path` and write {KEY_PLACE} in the base URL")
        return self

    def address(self) -> str:
        return self.base_url.rstrip("/")

    def needs_secret(self) -> bool:
        return self.auth != "none"


class SmtpConnection(Shape):
    kind: Literal["smtp"] = "smtp"
    host: Annotated[str, StringConstraints(strip_whitespace=True, max_length=253, pattern=r"^[\w.:-]+$")]
    port: int = Field(default=587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = Field(default="starttls", validate_default=True)
    user: Line = ""
    sender: Line = Field(min_length=3, description="The From address.")

    @field_validator("security")
    @classmethod
    def _suits_the_port(cls, security: str, info: ValidationInfo) -> str:
        """Port 465 speaks TLS from the first byte, so waiting for its greeting before STARTTLS would hang."""
        return "tls" if security == "starttls" and info.data.get("port") == 465 else security

    @model_validator(mode="after")
    def _keeps_the_password_private(self) -> Self:
        if self.user and self.security == "none":
            raise ValueError("a password is sent only over TLS or STARTTLS")
        return self

    def address(self) -> str:
        return f"smtp://{self.host}:{self.port}"

    def needs_secret(self) -> bool:
        return bool(self.user)


class SqlConnection(Shape):
    kind: Literal["sql"] = "sql"
    url: Line = Field(min_length=1, description="A SQLAlchemy URL. A password in it is moved to the secrets.")
    allow_changes: bool = False

    def address(self) -> str:
        return self.url

    def needs_secret(self) -> bool:
        return False


class McpConnection(Shape):
    kind: Literal["mcp"] = "mcp"
    url: UrlWithQuery | None = Field(
        default=None, description="A key is sent as a bearer token, or in place of `{key}`."
    )
    command: list[Line] = Field(default=[], description="A program and its arguments, spoken to over stdio.")
    key_name: Token = Field(default="", description="The header, or the program's variable, that carries the key.")

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either the server's address or its command")
        return self

    def address(self) -> str:
        return self.url or shlex.join(self.command)

    def needs_secret(self) -> bool:
        return bool(self.key_name) or KEY_PLACE in (self.url or "")


ConnectionSettings: TypeAlias = Annotated[
    HttpConnection | SmtpConnection | SqlConnection | McpConnection, Field(discriminator="kind")
]


class ConnectionForm(Shape):
    settings: ConnectionSettings
    secret: str | None = Field(
        default=None, repr=False, description="Absent: the saved one, if the address is the same. Empty: none."
    )
    from_secret: str | None = Field(default=None, description="A stored secret, which moves to this connection.")


class CurlLine(Shape):
    line: str = Field(repr=False, max_length=100_000)
    secret: str | None = Field(default=None, repr=False, description="For a line with a blank in place of its key.")


class McpTool(Shape):
    name: str
    description: str = ""
    parameters: JsonObject = Field(default={}, description="The JSON Schema of its arguments.")


class ConnectionTest(Shape):
    ok: bool
    message: str
    at: datetime
    tables: dict[str, list[str]] = Field(default={}, description="A database's tables and views, with their columns.")
    tools: list[McpTool] = []


class SavedConnection(Shape):
    settings: ConnectionSettings
    test: ConnectionTest | None = Field(default=None, description="The last one since it was changed.")


class StoredConnections(Shape):
    saved: dict[str, SavedConnection] = {}


class ReadyStep(Shape):
    """An action or tool of a connection, for the palette."""

    title: str
    about: str = ""
    fields: JsonObject = Field(description="Those of the step, with its `kind`.")


class ConnectionInfo(SavedConnection):
    name: str
    kind: ConnectionKind
    state: Literal["ready", "needs_setup"] = Field(description="Ready once it has passed its test.")
    problem: str | None = Field(description="Why it is not ready.")
    has_secret: bool
    audited: bool
    description: str = Field(description="What a planner needs to know to use it.")
    steps: list[ReadyStep]


class ServicePreset(Shape):
    name: str
    title: str
    docs: str
    set_up: list[str]
    settings: HttpConnection


class ConnectionList(Shape):
    connections: list[ConnectionInfo]
    presets: list[ServicePreset]
