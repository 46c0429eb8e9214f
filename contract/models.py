"""Model settings and secrets. No shape that is sent back has a place for a key or a secret's value."""

import re
from datetime import datetime
from typing import Annotated, Literal, TypeAlias
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints

from contract.shape import Shape

Wire: TypeAlias = Literal["openai", "anthropic"]
ENVIRONMENT = "SAYFLOW_MODEL"  # the name of the model that this variable sets
LARGER_MODEL = "Choose a model with a larger context window."
PASTED_KEY = re.compile(
    r"""((export |set |\$env:)?[\w-]*(api.key|auth.token|authorization) *[=:] *)?"""
    r"""['"`“\u2018]?(bearer +)?(?P<key>[^\s'"`”\u2019]+)['"`”\u2019]?""",
    re.IGNORECASE,
)


def checked_address(address: str, example: str) -> str:
    try:
        parts = urlsplit(address)
        port = parts.port
    except ValueError:
        raise ValueError(f"the address's host or port cannot be read; write it like {example}") from None
    spaced = " " in address or not address.isprintable()
    if parts.scheme not in ("http", "https") or not parts.hostname or port == 0 or spaced:
        raise ValueError(f"an address starts with http:// or https://, such as {example}")
    if "@" in parts.netloc or "?" in address or "#" in address:
        raise ValueError("an address holds no password and nothing after a ? or #; give the key by itself")
    return address


def clean_address(text: str) -> str:
    """One spelling for each endpoint, also when the address of its chat route was pasted."""
    address = text.strip().rstrip("/").removesuffix("/chat/completions").removesuffix("/v1/messages")
    return checked_address(address, "http://localhost:11434/v1")


def clean_key(text: str) -> str:
    key = text.strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("a key is one line of plain letters, digits and signs; copy it again")
    return key


def pasted_key(text: str) -> str:
    """Takes a model's key out of what is often copied with it: a variable's name, `Bearer`, quotes, invisible marks."""
    text = re.sub("[\u200b-\u200f\u2060\ufeff]", "", text).strip()
    found = PASTED_KEY.fullmatch(text)
    return clean_key(found["key"] if found else text)


Address = Annotated[str, StringConstraints(max_length=2000), AfterValidator(clean_address)]
Key = Annotated[str, AfterValidator(pasted_key)]
ModelId = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class Endpoint(Shape):
    protocol: Wire
    base_url: Address
    model: ModelId = Field(default="", description="As the endpoint names it. Not needed to list its models.")

    def identity(self) -> str:
        return f"{self.protocol} {self.base_url} {self.model}"


class ModelForm(Endpoint):
    key: Key | None = Field(
        default=None, repr=False, description="Absent: the saved key, if the address is the same. Empty: no key."
    )


class ModelTrial(Shape):
    """What to test, or list the models of: a form, a saved model, or with neither the model in use."""

    name: str | None = Field(default=None, description="A saved model. With a form, it only lends its key.")
    form: ModelForm | None = None


class ModelChoice(Shape):
    """What is absent stays as it is."""

    default: str | None = Field(default=None, description="The saved model to use where none is named.")
    offline: bool | None = Field(default=None, description="Plan without a model. Model steps still use one.")


class StoredModels(Shape):
    saved: dict[str, Endpoint] = {}
    default: str | None = None
    offline: bool = False
    failures: dict[str, str] = Field(default={}, description="Why the last test failed, by `Endpoint.identity`.")


class ModelInfo(Endpoint):
    name: str = Field(description="Its saved name, or SAYFLOW_MODEL.")
    source: Literal["environment", "saved"]
    has_key: bool
    problem: str | None = Field(default=None, description="Why its last test failed.")


class ModelOption(Shape):
    """A model that a step could ask."""

    name: str
    label: str
    in_use: bool
    problem: str | None = None


class Preset(Shape):
    name: str
    title: str
    protocol: Wire = "openai"
    base_url: str
    needs_key: bool = True
    hint: str = Field(description="How to get it ready.")
    key_prefixes: list[str] = Field(default=[], description="A key that starts with one is surely this provider's.")
    wider_context: str = Field(default=LARGER_MODEL, description="What to do when its context window is too small.")


class ProviderOffer(Preset):
    key_variable: str | None = Field(description="The variable of the environment that holds a key for it.")


class ProviderOffers(Shape):
    providers: list[ProviderOffer]


class ConnectRequest(Shape):
    provider: str
    key: Key = Field(default="", repr=False)
    key_from_environment: bool = False
    model: ModelId = Field(default="", description="Empty: one is picked from the provider's list.")


class ModelSettings(Shape):
    in_use: ModelInfo | None
    summary: str = Field(description="Which model is in use, why, and who plans.")
    default: str | None
    offline: bool
    saved: list[ModelInfo]
    presets: list[Preset]


class ModelList(Shape):
    models: list[str]


class ModelTest(Shape):
    ok: bool
    outcome: Literal["ready", "failed", "small_context", "unsure"]
    message: str
    remedy: str | None = None
    seconds: float
    tokens: int = Field(description="What the test used, as the endpoint counted.")


class ConnectResult(Shape):
    model: str = Field(description="It is now the default, if it passed the test.")
    models: list[str] = Field(description="The provider's list, unless a model was named.")
    test: ModelTest


class SecretValue(Shape):
    value: str = Field(repr=False)


class SecretInfo(Shape):
    name: str
    address: str | None = Field(description="The only place that it is sent to, if it has one.")
    saved_at: datetime
    problem: str | None = None


class SecretList(Shape):
    secrets: list[SecretInfo]
