"""Reads the settings from `SAYFLOW_*` environment variables."""

import re
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from contract import limits
from contract.errors import BadInput


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SAYFLOW_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data: Path = Field(default_factory=lambda: user_data_path("sayflow"))
    database_url: str = Field(default="", repr=False)
    secret_key: str = Field(default="", repr=False)
    allow_hosts: str = ""
    model: str = ""
    model_timeout: float = Field(default=180, gt=0, allow_inf_nan=False)
    embeddings: str = "local"
    token: str = Field(default="", repr=False)
    public_url: str = ""
    metrics_token: str = Field(default="", repr=False)
    queue_limit: int = Field(default=limits.QUEUED_RUNS, gt=0)
    calls_a_minute: int = Field(default=limits.CALLS_A_MINUTE, gt=0)
    lease_seconds: float = Field(default=15, ge=1, le=3600)
    drain_seconds: float = Field(default=20, ge=0, le=3600)
    log_level: Literal["debug", "info", "warning", "error"] = "warning"
    log_format: Literal["auto", "json", "text"] = "auto"

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _lowercase(cls, word: str) -> str:
        return word.strip().lower()

    @field_validator("secret_key")
    @classmethod
    def _check_secret_key(cls, key: str) -> str:
        if key and not re.fullmatch(r"[A-Za-z0-9+/_-]{43}=", key.strip()):
            raise ValueError("give what the file secret.key holds, or make a new key with `openssl rand -base64 32`")
        return key.strip()

    @field_validator("database_url")
    @classmethod
    def _check_database_url(cls, url: str) -> str:
        scheme, _, rest = url.strip().partition("://")
        if url and not (rest and scheme.lower() in ("postgres", "postgresql", "postgresql+psycopg")):
            raise ValueError("write postgresql://user:password@host:port/name, or leave it unset to use SQLite")
        return url and f"postgresql://{rest}"

    @field_validator("token", "metrics_token")
    @classmethod
    def _check_token(cls, token: str) -> str:
        if not re.fullmatch(r"[!-~]*", token.strip()):
            raise ValueError("use only ASCII letters, digits and punctuation, with no spaces")
        return token.strip()

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, url: str) -> str:
        origin = url.strip().lower().removesuffix("/")
        if url and not re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d+)?", origin):
            raise ValueError("write the address that people open, with no path, such as https://flows.example.com")
        return origin.removesuffix(":443" if origin.startswith("https") else ":80")

    @field_validator("embeddings")
    @classmethod
    def _check_embeddings(cls, embeddings: str) -> str:
        provider, _, name = embeddings.strip().partition(":")
        if (provider, bool(name)) not in (("local", False), ("off", False), ("endpoint", True)):
            raise ValueError("write local, off, or endpoint:NAME with the name of the endpoint's embedding model")
        return embeddings.strip()

    @field_validator("model")
    @classmethod
    def _check_model(cls, model: str) -> str:
        protocol, _, name = model.strip().partition(":")
        if model and not (protocol in ("openai", "anthropic") and name.strip()):
            raise ValueError("write openai:NAME, also for Ollama and other compatible servers, or anthropic:NAME")
        return model.strip()

    @property
    def allowed_hosts(self) -> frozenset[str]:
        return frozenset(host.strip().lower() for host in self.allow_hosts.split(",") if host.strip())


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        cause = error.errors()[0]
        raise BadInput(
            f"SAYFLOW_{str(cause['loc'][0]).upper()}: {cause['msg'].removeprefix('Value error, ')}"
        ) from error
