"""Sets up pydantic-ai's model for an address that speaks Anthropic's protocol."""

from typing import Any

from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from contract.models import Endpoint


def model_at(endpoint: Endpoint, client: Any, without: set[str]) -> tuple[AnthropicModel, Any]:
    """Returns the model and its settings. Other servers speak the older version, which still takes a temperature."""
    headers = {} if client.base_url.host == "api.anthropic.com" else {"anthropic-version": "2023-06-01"}
    settings = {"anthropic_cache_instructions": "cache_control" not in without, "extra_headers": headers}
    return AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=client)), settings
