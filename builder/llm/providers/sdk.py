"""Connects a vendor's SDK to an endpoint: its key, proxy and trust, and a time limit on silence."""

import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import urlsplit

from builder.llm.interface import ModelRequest, ProviderError, StreamListener
from builder.llm.presets import environment_address
from builder.llm.providers.failures import ErrorInReply, plain_error
from builder.resources.redaction import Redactor
from builder.tls import tls_context
from contract.models import Endpoint

T = TypeVar("T")
CONNECT_SECONDS = 10
LISTING_SECONDS = 20
NO_KEY = "none"  # Without a key, an SDK would take one from the environment.
KEY_HEADERS = {"openai": ("Authorization", "Bearer "), "anthropic": ("X-Api-Key", "")}
LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1")
_tls_for = lru_cache(lambda certificate_file: tls_context())  # It is made again if the variable changes.


@dataclass(frozen=True)
class SdkProvider:
    """`refused` remembers what the endpoint has refused, and `timeout` is the seconds of silence that end a request."""

    endpoint: Endpoint
    key: Callable[[], str | None]
    refused: set[str]
    redactor: Callable[[], Redactor]
    timeout: float

    async def stream(self, request: ModelRequest, emit: StreamListener) -> None:
        from builder.llm.providers.replies import stream_reply

        await stream_reply(self.endpoint, self.refused, self.with_client, request, emit)

    async def models(self) -> list[str]:
        async def names(client: Any) -> list[str]:
            # Anthropic's list comes in pages of 20; the other protocol has no pages.
            options = {"limit": 1000} if self.endpoint.protocol == "anthropic" else {}
            page = await client.models.list(**options, timeout=LISTING_SECONDS)
            return [str(model.id) for model in page.data or []]  # Ollama gives null if it has none.

        return await self.with_client(names)

    async def with_client(self, work: Callable[[Any], Awaitable[T]], streams: bool = False) -> T:
        """Opens a client for one request, so that the key is read afresh. Raises `ProviderError`."""
        import httpx2

        endpoint, key = self.endpoint, self.key()
        sdk = import_module(endpoint.protocol)  # Both SDKs come from one generator and have the same names.

        async def sign(request: httpx2.Request) -> None:
            foreign = _foreign_headers(endpoint.protocol, endpoint.base_url)
            for header in [*foreign, *(() if key else ("Authorization", "X-Api-Key"))]:
                request.headers.pop(header, None)
            if key:  # A removed header may have replaced the key.
                name, prefix = KEY_HEADERS[endpoint.protocol]
                request.headers.setdefault(name, prefix + key)

        async def check_type(response: httpx2.Response) -> None:
            """An SDK would take a web page for audio, and an unstreamed reply for an empty stream."""
            kind = response.headers.get("content-type", "") if response.is_success else ""
            if kind.startswith("text/html"):
                raise ValueError("it sent a web page")
            if streams and kind.startswith("application/json"):
                await response.aread()
                if isinstance(body := response.json(), dict) and body.get("error"):
                    raise ErrorInReply(body)
                raise ProviderError("sent its reply whole.", status=400, said="Streaming is not supported.")

        try:
            async with httpx2.AsyncClient(
                verify=_tls_for(os.environ.get("SSL_CERT_FILE")),
                trust_env=not LOOPBACK.fullmatch(urlsplit(endpoint.base_url).hostname or ""),  # to skip the proxy
                timeout=httpx2.Timeout(self.timeout, connect=CONNECT_SECONDS),  # Any byte, even a ping, restarts it.
                event_hooks={"request": [sign], "response": [check_type]},
            ) as http:
                # `Model` does the retrying, since the SDKs' retries do not cover a started stream.
                options = {"api_key": key or NO_KEY, "base_url": endpoint.base_url, "max_retries": 0}
                return await work(sdk.AsyncClient(**options, http_client=http, timeout=http.timeout))
        except Exception as error:
            raise plain_error(error, endpoint, bool(key), self.timeout, self.redactor()) from None


def socket_settings(client: Any) -> dict[str, Any]:
    """Gives a WebSocket of OpenAI's client the same headers, trust and proxy as its other requests."""
    from openai import omit

    address, keyed = client.base_url, client.api_key != NO_KEY
    headers: dict[str, object] = dict.fromkeys(_foreign_headers("openai", str(address)), omit)
    options = {
        "ssl": _tls_for(os.environ.get("SSL_CERT_FILE")) if address.scheme == "https" else None,
        "proxy": None if LOOPBACK.fullmatch(address.host) else True,
        "open_timeout": client.timeout.read,
        "use_sdk_errors": True,
    }
    headers["authorization"] = f"Bearer {client.api_key}" if keyed else omit
    return {"extra_headers": headers, "websocket_connection_options": options}


def _foreign_headers(protocol: str, address: str) -> list[str]:
    """Lists the headers that the SDK takes from the environment, which may hold another endpoint's key."""
    if environment_address(protocol).rstrip("/") == address.rstrip("/"):
        return []
    lines = os.environ.get(f"{protocol.upper()}_CUSTOM_HEADERS", "").splitlines()
    return ["openai-organization", "openai-project", *(line.partition(":")[0].strip().lower() for line in lines)]
