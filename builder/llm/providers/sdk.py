"""Holds what the SDK providers share: aborting, retrying without rejected fields, and plain error messages."""

import os
import re
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

from builder.llm.interface import AbortSignal, ContextTooSmall, ModelRequest, ProviderError, StreamEvent, ToolCall
from builder.llm.parsing import InvalidJson, parse_json
from builder.llm.presets import environment_address
from builder.resources.redaction import Redactor
from contract.models import Endpoint
from contract.shape import JsonObject

CONNECT_SECONDS = 10
LISTING_SECONDS = 20
MAX_DETAIL_LENGTH = 300
NO_KEY = "none"  # Without a key, an SDK would take one from the environment.
TOO_LONG = re.compile(r"context[ _](length|size|window|limit)|prompt is too long|maximum model length", re.IGNORECASE)
KEY_HEADERS = {"openai": ("Authorization", "Bearer "), "anthropic": ("X-Api-Key", "")}
ALIASES = {"response_format": "|json_schema|json_object|json mode|grammar", "stream_options": "|include_usage"}


class EndpointError(ProviderError):
    """The endpoint answered with an error."""

    def __init__(self, cause: str, status: int, body: str, *, transient: bool, retry_after: float | None) -> None:
        super().__init__(cause, transient=transient, retry_after=retry_after)
        self.status, self.body = status, body


class SdkProvider(ABC):
    """A provider on a vendor's SDK. `unsupported` remembers the request fields that the endpoint has rejected."""

    optional: ClassVar[tuple[str, ...]]

    def __init__(
        self, endpoint: Endpoint, key: Callable[[], str | None], unsupported: set[str], redactor: Callable[[], Redactor]
    ) -> None:
        self.endpoint, self._key, self._unsupported, self._redactor = endpoint, key, unsupported, redactor

    @abstractmethod
    def sdk(self) -> Any:
        """Imports the SDK module. Both SDKs come from one generator and have the same names."""

    @abstractmethod
    def body(self, request: ModelRequest, without: set[str]) -> dict[str, Any]: ...

    @abstractmethod
    def events(self, client: Any, body: dict[str, Any]) -> Iterator[StreamEvent]: ...

    def stream(self, request: ModelRequest, signal: AbortSignal) -> Iterator[StreamEvent]:
        without, remember = set(self._unsupported), True
        while True:
            body, begun = self.body(request, without), False
            try:
                with self._client(signal) as client:
                    for event in self.events(client, body):
                        if remember and not begun:
                            self._unsupported |= without
                        begun = True
                        yield event
                return
            except EndpointError as error:
                too_long = bool(TOO_LONG.search(error.body)) and error.status != 429
                sent = {name for name in self.optional if name in body} - without
                if not begun and (blamed := _fields_to_drop(error, sent, too_long)):
                    without |= blamed
                    remember &= not too_long  # A request that was too long says nothing about the endpoint.
                elif too_long:
                    raise ContextTooSmall(
                        f"has too small a context window for this request. It said: {self._detail(error.body)}"
                    ) from None
                else:
                    raise

    def models(self) -> list[str]:
        with self._client(AbortSignal(), LISTING_SECONDS) as client:
            # Anthropic's list comes in pages of 20; the other protocol has no pages.
            options = {"limit": 1000} if self.endpoint.protocol == "anthropic" else {}
            return [str(model.id) for model in client.models.list(**options).data]

    @contextmanager
    def _client(self, signal: AbortSignal, timeout: float | None = None) -> Iterator[Any]:
        """Opens a client for one request, so that the key is read afresh and the socket is not shared."""
        sdk, key = self.sdk(), self._key()

        def prepare(request: Any) -> None:
            request.extensions["trace"] = lambda name, info: _close_on_abort(signal, name, info)
            for header in self._environment_headers():
                request.headers.pop(header, None)
            if key:  # A removed header may have replaced the key.
                name, prefix = KEY_HEADERS[self.endpoint.protocol]
                request.headers.setdefault(name, prefix + key)
            else:
                for header in ("Authorization", "X-Api-Key"):
                    request.headers.pop(header, None)

        http = sdk.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": [prepare]})
        # `Model` does the retrying, since the SDKs' retries cannot be stopped and do not cover a started stream.
        with sdk.Client(
            api_key=key or NO_KEY,
            base_url=self.endpoint.base_url,
            http_client=http,
            max_retries=0,
            timeout=sdk.Timeout(timeout, connect=CONNECT_SECONDS),
        ) as client:
            try:
                yield client
            except sdk.APIConnectionError as error:
                raise self._connection_error(error) from None
            except sdk.APIError as error:
                raise self._endpoint_error(error, bool(key)) from None
            except (ValueError, TypeError, AttributeError):  # The SDKs do not validate responses.
                raise self._wrong_protocol() from None

    def expect_stream(self, response: Any) -> None:
        """Rejects a web page or an unstreamed reply, which an SDK would read as an empty stream."""
        if response.headers.get("content-type", "").startswith(("text/html", "application/json")):
            raise self._wrong_protocol()

    def _wrong_protocol(self) -> ProviderError:
        address, protocol = self.endpoint.base_url, self.endpoint.protocol
        return ProviderError(f"at {address} did not answer in the {protocol} protocol. Check the address.")

    def _connection_error(self, error: Exception) -> ProviderError:
        cause, address = error.__cause__ or error, self.endpoint.base_url
        if type(cause).__name__ in ("ReadError", "WriteError", "RemoteProtocolError"):
            return ProviderError("broke off before the end of its reply.", transient=True)
        why = self._detail(re.sub(r"^\[\w+ -?\d+\] ", "", str(cause))) or "no answer"
        return ProviderError(f"cannot be reached at {address} ({why}). Check that it is running.", transient=True)

    def _endpoint_error(self, error: Any, keyed: bool) -> EndpointError:
        response = getattr(error, "response", None)
        status, headers = (response.status_code, response.headers) if response is not None else (200, {})
        body = str(error.body or "")
        retry_after = _seconds(headers.get("retry-after"))
        transient = status in (200, 408, 409, 429) or status >= 500  # Status 200 means an error inside the stream.
        if status == 402 or "insufficient_quota" in body:
            cause, transient = "refused, because the account is out of credit.", False
        elif status in (401, 403):
            cause = "did not accept the key." if keyed else "needs a key, and none is set for this address."
        elif status == 404:
            cause = f"was not found at {self.endpoint.base_url}. Check the address and the model's name."
        elif status == 429:
            wait = f", and asks for a wait of {retry_after:g} seconds" if retry_after else ""
            cause = f"is getting too many requests{wait}."
        elif 300 <= status < 400:
            cause = f"has moved to {headers.get('location', 'another address')}. Use that address, if you trust it."
        elif transient:
            cause = "failed on its own side" + ("." if status == 200 else f" (HTTP {status}).")
        else:
            cause = f"refused the request (HTTP {status})."
        said = _message(error.body)
        cause += f" It said: {self._detail(said)}" if said else ""
        detail = f"{said} {getattr(error, 'code', None) or ''}".strip()
        return EndpointError(cause, status, detail, transient=transient, retry_after=retry_after)

    def _environment_headers(self) -> list[str]:
        """Lists the headers that the SDK takes from the environment, which may hold another endpoint's key."""
        protocol = self.endpoint.protocol
        if environment_address(protocol).rstrip("/") == self.endpoint.base_url.rstrip("/"):
            return []
        lines = os.environ.get(f"{protocol.upper()}_CUSTOM_HEADERS", "").splitlines()
        return ["openai-organization", "openai-project", *(line.partition(":")[0].strip().lower() for line in lines)]

    def _detail(self, text: str) -> str:
        """Redacts and then shortens an error, since a key that was cut in half would not be recognized."""
        return " ".join(self._redactor().for_errors(text).split())[:MAX_DETAIL_LENGTH]


def arguments_of(call: ToolCall) -> JsonObject:
    """Returns a call's arguments for the history, or {} if they are broken, which endpoints would refuse."""
    with suppress(InvalidJson):
        if isinstance(arguments := parse_json(call.arguments), dict):
            return arguments
    return {}


def _fields_to_drop(error: EndpointError, sent: set[str], too_long: bool) -> set[str]:
    """Returns the optional fields to drop: those that the error names, or all of them if it names none."""
    if error.status not in (400, 422, 500, 501):
        return set()
    if too_long:  # Some endpoints count the tokens reserved for the reply.
        return {name for name in sent if name.startswith("max_")}
    named = {name for name in sent if re.search(name + ALIASES.get(name, ""), error.body, re.IGNORECASE)}
    return named or (sent if error.status < 500 else set())


def _close_on_abort(signal: AbortSignal, name: str, info: Mapping[str, Any]) -> None:
    """Makes an abort shut the socket, which wakes a blocked read and tells the endpoint to stop."""
    if name.endswith(("connect_tcp.complete", "start_tls.complete")):
        connection = info["return_value"].get_extra_info("socket")

        def shut_down() -> None:
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

        signal.on_abort(shut_down)


def _message(body: object) -> str:
    if isinstance(body, dict):
        return _message(body.get("error") or body.get("message") or body.get("detail") or str(body))
    text = str(body or "")
    return "" if text.lstrip().startswith("<") else text  # A proxy's HTML page is not worth showing.


def _seconds(header: str | None) -> float | None:
    return float(header) if header and re.fullmatch(r"\d+(\.\d+)?", header) else None
