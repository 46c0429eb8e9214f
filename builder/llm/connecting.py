"""Connects a well-known provider in one step: lists its models, picks one, tests it, and saves it as the default."""

import os
import re
from itertools import count

from builder.llm.presets import PRESETS
from builder.llm.registry import ModelRegistry
from contract.errors import BadInput, Unavailable, refusing_invalid
from contract.models import (
    ConnectRequest,
    ConnectResult,
    ModelChoice,
    ModelForm,
    ModelTrial,
    Preset,
    ProviderOffer,
    clean_address,
)
from contract.shape import replace

# The families that balance strength and price, so that a list's newest member of one is a sensible default.
PREFERRED = re.compile(r"gpt-[\d.]+(-sol)?|.*claude-sonnet-[\d.-]+|gemini-[\d.]+-flash|deepseek-(.*flash|chat)")
NOT_FOR_CHAT = re.compile(
    r"embed|bge|minilm|rerank|tts|whisper|transcribe|audio|realtime|image|dall-e|moderation|guard"
)
USUAL_BILLIONS = 7  # of parameters, in a local model whose name does not say


def offers() -> list[ProviderOffer]:
    """Lists the providers, as the environment sets them up. It contacts none, and gives no key's value."""
    return [_offer(preset) for preset in PRESETS if preset.needs_key or preset.name == "ollama"]


def provider_of(key: str) -> ProviderOffer | None:
    words = re.findall(r"[\w-]+", key)  # It may still have a name or quotes around it.
    return next((offer for offer in offers() for word in words if word.startswith(tuple(offer.key_prefixes))), None)


def connect(registry: ModelRegistry, request: ConnectRequest) -> ConnectResult:
    """Saves nothing unless the test passes."""
    offer = next((offer for offer in offers() if offer.name == request.provider), None)
    if offer is None:
        raise BadInput(f"Name the provider: {', '.join(offer.name for offer in offers())}.")
    form = _form(offer, request)
    saved = {model.name: model for model in registry.settings().saved}
    names = (offer.name if number == 1 else f"{offer.name}-{number}" for number in count(1))
    name = next(name for name in names if name not in saved or saved[name].base_url == form.base_url)

    models = [] if request.model else _list_models(registry, offer, form)
    kept = saved[name].model if name in saved and saved[name].model in models else ""
    form = replace(form, model=request.model or kept or pick_model(models))
    if not form.model:
        raise Unavailable(f"{offer.title} has no model to chat with. {'' if offer.needs_key else offer.hint}".strip())
    test = registry.test(ModelTrial(form=form))
    if test.outcome in ("small_context", "unsure"):
        test = replace(test, remedy=offer.wider_context)
    if test.ok:
        registry.save(name, form)
        registry.choose(ModelChoice(default=name))
    return ConnectResult(model=form.model, models=models, test=test)


def pick_model(models: list[str]) -> str:
    """Picks the newest of a preferred family, or else the largest. Ollama's cloud models come last."""

    def rank(model: str) -> tuple[bool, bool, float, list[int]]:
        size = re.search(r"\b(\d+(?:\.\d+)?)([bm])\b", model)
        billions = float(size[1]) / (1000 if size[2] == "m" else 1) if size else USUAL_BILLIONS
        version = [int(number) for number in re.findall(r"(?<!\d)\d{1,2}(?!\d)", model)]  # without its date
        return not model.endswith("cloud"), bool(PREFERRED.fullmatch(model)), billions, version

    return max((model for model in models if not NOT_FOR_CHAT.search(model.lower())), key=rank, default="")


def _offer(preset: Preset) -> ProviderOffer:
    variable = f"{preset.name.upper()}_API_KEY"
    try:
        address = clean_address(_address(preset))
    except ValueError:
        address = ""  # it may hold a password, so it is not shown
    # A maker's key says nothing of whether it is meant for another address.
    preset = replace(preset, base_url=address, key_prefixes=preset.key_prefixes if address == preset.base_url else [])
    has_key = preset.needs_key and os.environ.get(variable, "").strip()
    return ProviderOffer(**dict(preset), key_variable=variable if has_key else None)


def _address_variable(preset: Preset) -> str:
    return f"{preset.name.upper()}_BASE_URL" if preset.needs_key else "OLLAMA_HOST"


def _address(preset: Preset) -> str:
    given = os.environ.get(_address_variable(preset), "").strip().rstrip("/")
    if preset.needs_key or not given:
        return given or preset.base_url
    if "://" not in given:  # Ollama lets the scheme, and then the host or the port, be left out
        given = f"http://{given}" if re.search(r":\d+$", given) else f"http://{given}:11434"
    return re.sub(r"//(0\.0\.0\.0|\[::\])?(?=:\d)", "//127.0.0.1", given).removesuffix("/v1") + "/v1"


def _form(offer: ProviderOffer, request: ConnectRequest) -> ModelForm:
    if not offer.base_url:
        raise BadInput(f"{_address_variable(offer)} is not a plain http:// or https:// address.")
    if request.key_from_environment and not offer.key_variable:
        raise BadInput(f"Sayflow's environment has no key for {offer.title}.")
    key = os.environ[offer.key_variable] if request.key_from_environment and offer.key_variable else request.key
    if offer.needs_key != bool(key):
        raise BadInput(f"{offer.title} needs {'a' if offer.needs_key else 'no'} key. {offer.hint}")
    if (maker := provider_of(key)) and maker != offer and offer.base_url in (preset.base_url for preset in PRESETS):
        raise BadInput(f"That is a key for {maker.title}, so it was not sent to {offer.title}.")
    with refusing_invalid(f"{offer.key_variable} cannot be used"):
        return ModelForm(protocol=offer.protocol, base_url=offer.base_url, key=key)


def _list_models(registry: ModelRegistry, offer: ProviderOffer, form: ModelForm) -> list[str]:
    try:
        return [model.removeprefix("models/") for model in registry.list_offered(ModelTrial(form=form))]  # as Gemini's
    except Unavailable as error:
        remedy = "" if offer.needs_key else " Install Ollama from ollama.com and start it, or set OLLAMA_HOST."
        raise Unavailable(f"{error}{remedy}") from None
