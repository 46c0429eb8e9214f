"""Stores the saved models and finds the one in use. SAYFLOW_MODEL overrides the saved default."""

import os
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar

from pydantic import ValidationError

from builder.llm.diagnostics import check_model
from builder.llm.interface import Provider
from builder.llm.model import NO_MONITOR, Model
from builder.llm.presets import PRESETS, context_advice, environment_address
from builder.llm.providers.sdk import SdkProvider
from builder.progress import ProgressMonitor
from builder.resources.redaction import Redactor
from builder.resources.secrets import Secrets
from builder.settings import Settings
from builder.store import audited_resources, preferences, secrets
from builder.store.database import Database
from contract import limits
from contract.errors import BadInput, NotFound, Unavailable, explain
from contract.models import (
    ENVIRONMENT,
    Endpoint,
    ModelChoice,
    ModelForm,
    ModelInfo,
    ModelOption,
    ModelSettings,
    ModelTest,
    ModelTrial,
    StoredModels,
    pasted_key,
)
from contract.shape import replace

T = TypeVar("T")
KeyReader: TypeAlias = Callable[[], str | None]
ProviderFactory: TypeAlias = Callable[[Endpoint, KeyReader, set[str], Callable[[], Redactor], float], Provider]
KEY_VARIABLES = {"openai": ["OPENAI_API_KEY"], "anthropic": ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"]}
NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,59}")


class NotConnected(Unavailable):
    """No model is configured, or none has that name."""


class ModelRegistry:
    def __init__(self, db: Database, settings: Settings, secrets: Secrets) -> None:
        self._db, self._settings, self._secrets = db, settings, secrets
        self.providers: dict[str, ProviderFactory] = dict.fromkeys(KEY_VARIABLES, SdkProvider)
        self._unsupported: dict[tuple[str, str, str], set[str]] = defaultdict(set)

    def get(self, name: str | None = None) -> Model:
        """Returns the named model, or the one in use. Each call gives a new `Model` with its own token count."""
        info = self.find(name)
        return self._model(info, *self._key_of(info), limits.MODEL_TRIES, context_advice(info.base_url))

    def connected(self, name: str | None = None) -> bool:
        """Checks whether `get` would find the model, without contacting it."""
        stored = self._stored()
        return name in stored.saved if name else bool(self._settings.model or stored.default)

    def options(self) -> list[ModelOption]:
        """Lists the models that a step could use, without contacting them."""
        stored = self._stored()
        in_use = None if self._settings.model else stored.default
        options = []
        for name in [None, *stored.saved] if self._settings.model else stored.saved:
            try:
                info = self.find(name)
                label, problem = info.model, info.problem
            except Unavailable as error:
                label, problem = name or self._settings.model, str(error)
            options.append(ModelOption(name=name or ENVIRONMENT, label=label, in_use=name == in_use, problem=problem))
        return options

    def call(
        self, name: str | None, model: str, work: Callable[[Any], Awaitable[T]], monitor: ProgressMonitor = NO_MONITOR
    ) -> T:
        """Awaits `work` with an `AsyncOpenAI` client for the named endpoint. It is retried and stopped like a reply."""
        info = self.find(name)
        if info.protocol != "openai":
            raise Unavailable(f"The model {model} needs the openai protocol, which {info.base_url} does not speak.")
        key, redactor = self._key_of(info)
        provider = SdkProvider(info, key, set(), redactor, self._settings.model_timeout)
        made = Model(provider, model, redactor=redactor).call(partial(provider.with_client, work), monitor)
        return redactor()(made) if isinstance(made, str) else made

    def embed(self, model: str, texts: list[str]) -> list[list[float]]:
        """Embeds texts with `model`, using the address and key of the model in use."""

        async def embeddings(client: Any) -> list[list[float]]:
            made = await client.embeddings.create(model=model, input=texts, encoding_format="float")
            return [list(map(float, one.embedding)) for one in sorted(made.data, key=lambda one: one.index or 0)]

        return self.call(None, model, embeddings)

    def planning(self) -> Model | None:
        """Returns the model to plan with, or None if there is none or the user chose to plan offline."""
        stored = self._stored()
        return self.get() if (self._settings.model or stored.default) and not stored.offline else None

    def settings(self) -> ModelSettings:
        stored = self._stored()
        in_use = self.find(None) if self._settings.model or stored.default else None
        return ModelSettings(
            in_use=in_use,
            summary=_summary(in_use, stored),
            default=stored.default,
            offline=stored.offline,
            saved=[self._saved(name, stored) for name in stored.saved],
            presets=PRESETS,
        )

    def save(self, name: str, form: ModelForm) -> None:
        """Saves a model. The first becomes the default. Changing the address discards the saved key."""
        if not NAME.fullmatch(name):
            raise BadInput("A saved model's name has up to 60 small letters, digits, _, - and dots, such as `local`.")
        _require_model(form)
        endpoint = Endpoint(protocol=form.protocol, base_url=form.base_url, model=form.model)
        with self._db.write() as connection:
            stored = preferences.get(connection, StoredModels)
            before = stored.saved.get(name)
            if form.key is not None:
                stored = _with_failure(stored, endpoint, None)
            if before != endpoint:
                audited_resources.forget(connection, "model", name)
            if form.key:
                self._secrets.put(connection, _key_name(name), form.key, form.base_url)
            elif form.key == "" or not before or before.base_url != form.base_url:
                secrets.remove(connection, _key_name(name))
            changes = {"saved": {**stored.saved, name: endpoint}, "default": stored.default or name}
            preferences.put(connection, stored.model_copy(update=changes))

    def remove(self, name: str) -> None:
        """Removes a model. If it was the default, no other takes its place."""
        with self._db.write() as connection:
            stored = preferences.get(connection, StoredModels)
            _require_saved(name, stored)
            saved = {other: endpoint for other, endpoint in stored.saved.items() if other != name}
            default = None if stored.default == name else stored.default
            preferences.put(connection, replace(stored, saved=saved, default=default))
            audited_resources.forget(connection, "model", name)
            secrets.remove(connection, _key_name(name))

    def choose(self, choice: ModelChoice) -> None:
        """Sets the default model, or turns offline planning on or off."""
        with self._db.write() as connection:
            stored = preferences.get(connection, StoredModels)
            if choice.default is not None:
                _require_saved(choice.default, stored)
            preferences.put(connection, stored.model_copy(update=choice.model_dump(exclude_none=True)))

    def list_offered(self, trial: ModelTrial) -> list[str]:
        """Lists the models that an endpoint offers."""
        return self._model_to_test(trial)[1].list_models()

    def test(self, trial: ModelTrial) -> ModelTest:
        endpoint, model = self._model_to_test(trial)
        _require_model(endpoint)
        test = check_model(model, context_advice(endpoint.base_url))
        if trial.form is None:  # A form may hold a different key from the one that steps use.
            with self._db.write() as connection:
                stored = preferences.get(connection, StoredModels)
                failure = None if test.ok else f"Its last test failed. {test.message}"
                preferences.put(connection, _with_failure(stored, endpoint, failure))
        return test

    def _model_to_test(self, trial: ModelTrial) -> tuple[Endpoint, Model]:
        """Builds a model that does not retry, because a person is waiting to see the error."""
        form = trial.form
        if form is None:
            info = self.find(trial.name)
            return info, self._model(info, *self._key_of(info), tries=1)
        key = self._saved_key(trial.name, form.base_url) if form.key is None and trial.name else form.key
        return form, self._model(form, lambda: key, lambda: Redactor({"key": key or ""}), tries=1)

    def _model(
        self, endpoint: Endpoint, key: KeyReader, redactor: Callable[[], Redactor], tries: int, advice: str = ""
    ) -> Model:
        unsupported = self._unsupported[endpoint.protocol, endpoint.base_url, endpoint.model]
        provider = self.providers[endpoint.protocol](endpoint, key, unsupported, redactor, self._settings.model_timeout)
        return Model(provider, endpoint.model, redactor=redactor, tries=tries, context_advice=advice)

    def find(self, name: str | None) -> ModelInfo:
        stored = self._stored()
        if not name and self._settings.model:
            info = _from_environment(self._settings.model)
            return replace(info, problem=stored.failures.get(info.identity()))
        name = name or stored.default
        if not name:
            raise NotConnected("No model is connected. Connect one in Settings.")
        if name not in stored.saved:
            raise NotConnected(f"No model is saved as {name}. Add it in Settings.")
        return self._saved(name, stored)

    def _saved(self, name: str, stored: StoredModels) -> ModelInfo:
        endpoint = stored.saved[name]
        has_key = self._secrets.has(_key_name(name), endpoint.base_url)
        problem = stored.failures.get(endpoint.identity())
        return ModelInfo(**dict(endpoint), name=name, source="saved", has_key=has_key, problem=problem)

    def _key_of(self, info: ModelInfo) -> tuple[KeyReader, Callable[[], Redactor]]:
        """Returns functions for the model's key and its redactor, since the key may change between requests."""
        if info.source == "environment":
            name, key = f"${KEY_VARIABLES[info.protocol][0]}", partial(_environment_key, info.protocol)
        else:
            name, key = _key_name(info.name), partial(self._saved_key, info.name, info.base_url)
        return key, lambda: Redactor({name: key() or ""})

    def _saved_key(self, name: str, address: str) -> str | None:
        secret = _key_name(name)
        return _checked_key(self._secrets.get(secret, address), secret) if self._secrets.has(secret, address) else None

    def _stored(self) -> StoredModels:
        return self._db.query(preferences.get, StoredModels)


def _key_name(name: str) -> str:
    return f"model.{name}"


def _with_failure(stored: StoredModels, endpoint: Endpoint, failure: str | None) -> StoredModels:
    failures = {**stored.failures, endpoint.identity(): failure}
    return replace(stored, failures={key: why for key, why in failures.items() if why})


def _checked_key(key: str, source: str) -> str:
    try:
        return pasted_key(key)
    except ValueError as error:
        raise Unavailable(f"{source} cannot be used: {error}.") from None


def _environment_key(protocol: str) -> str | None:
    name = next(filter(os.environ.get, KEY_VARIABLES[protocol]), None)
    return name and _checked_key(os.environ[name], name)


def _from_environment(setting: str) -> ModelInfo:
    protocol, _, model = setting.partition(":")
    has_key = any(os.environ.get(name) for name in KEY_VARIABLES[protocol])
    fields = {"protocol": protocol, "base_url": environment_address(protocol), "model": model, "has_key": has_key}
    try:
        return ModelInfo.model_validate({**fields, "name": ENVIRONMENT, "source": "environment"})
    except ValidationError as error:
        raise Unavailable(f"{ENVIRONMENT} cannot be used with {protocol.upper()}_BASE_URL: {explain(error)}.") from None


def _require_model(endpoint: Endpoint) -> None:
    if not endpoint.model:
        raise BadInput("Say which of the endpoint's models to use.")


def _require_saved(name: str, stored: StoredModels) -> None:
    if name not in stored.saved:
        raise NotFound(f"No model is saved as {name}.")


def _summary(in_use: ModelInfo | None, stored: StoredModels) -> str:
    if in_use is None:
        return "No model is in use, so Sayflow plans offline."
    why = f"saved as {in_use.name}"
    if in_use.source == "environment":
        why = f"set by {ENVIRONMENT}" + (f", which wins over the saved {stored.default}" if stored.default else "")
    offline = " You chose to plan offline, so only model steps use it." if stored.offline else ""
    return f"Using {in_use.model} at {in_use.base_url}, {why}.{offline}"
