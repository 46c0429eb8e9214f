"""Sends a request past the guard, within a deadline, a size and a number of redirects."""

import socket
import ssl
import zlib
from base64 import b64encode
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from threading import Event, Thread
from time import monotonic
from typing import Any
from urllib.parse import unquote, unquote_plus

import httpx

from builder.engine.faults import OutcomeUnknown, StepError
from builder.engine.outside.guard import Guard
from builder.engine.outside.messages import TURNED_AWAY, Request, checked_url, shown, whole
from builder.files.text import decode
from contract import limits
from contract.errors import BadInput, Stopped
from contract.workflow.examples import Reply

SAFE_METHODS = ("GET", "HEAD")
SEE_OTHER = 303
REDIRECTS = (SEE_OTHER, 307, 308)
VAGUE_REDIRECTS = (301, 302)  # after a write, these do not say whether it was made; following would hide a lost one
DEFAULT_HEADERS = {"user-agent": "Sayflow", "accept": "*/*", "accept-encoding": "gzip"}
LOOK_SECONDS = 0.1
GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class Client:
    """Each request has a connection of its own, so a write never fails in doubt on one that had gone stale."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def send(self, request: Request) -> Reply:
        """Raises OutcomeUnknown if a write may have been made, Stopped if the request is, and otherwise StepError."""
        deadline = monotonic() + request.timeout
        hop, was_taken = request, False  # a write that is answered with 303 has been acted on
        try:
            for _ in range(limits.REDIRECTS + 1):
                reply = self._exchange(hop, deadline)
                if was_taken and reply["status"] in TURNED_AWAY:
                    raise StepError("http_status", f"{shown(hop.url)} answered {reply['status']}.", field="url")
                followed = REDIRECTS + VAGUE_REDIRECTS if hop.method in SAFE_METHODS else REDIRECTS
                if reply["status"] not in followed or "location" not in reply["headers"]:
                    _raise_if_stopped(request)  # a reply that was hung up on may look whole
                    return reply
                was_taken |= reply["status"] == SEE_OTHER and hop.method not in SAFE_METHODS
                hop = _redirected(hop, reply)
            raise StepError("limit", f"{shown(request.url)} redirects more than {limits.REDIRECTS} times.", field="url")
        except StepError as error:
            _raise_if_stopped(request)
            if was_taken:
                raise OutcomeUnknown(error.fault.code, error.fault.message, field="url") from error
            raise

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        return httpx.create_ssl_context()

    def _exchange(self, request: Request, deadline: float) -> Reply:
        url = httpx.URL(request.url)
        port = url.port or (443 if url.scheme == "https" else 80)
        is_home = bool(request.home) and httpx.URL(request.home).netloc == url.netloc
        addresses = self._guard.addresses(url.raw_host.decode(), port, deadline - monotonic(), trusted=is_home)
        cause = ""
        for tried, address in enumerate(addresses):
            try:
                return self._exchange_with(address, request, deadline, attempts_left=len(addresses) - tried)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                cause = str(error)
            except (httpx.TransportError, TimeoutError) as error:
                doubt = "" if request.method in SAFE_METHODS else " It may have received the request."
                if isinstance(error, httpx.TimeoutException) or monotonic() >= deadline:
                    cause = f"did not answer in full within {request.timeout:g} seconds"
                else:
                    cause = f"broke off its reply: {str(error).rstrip('.')}"
                raise OutcomeUnknown("unreachable", f"{shown(request.url)} {cause}.{doubt}", field="url") from error
        raise StepError("unreachable", f"{shown(request.url)} cannot be reached: {cause}.", field="url")

    def _exchange_with(self, address: str, request: Request, deadline: float, attempts_left: int) -> Reply:
        url = httpx.URL(request.url)
        seconds = deadline - monotonic()
        if seconds <= 0:
            raise httpx.ConnectTimeout("the time ran out")
        with ExitStack() as stack:

            def hang_up_at_deadline(event: str, info: dict[str, Any]) -> None:
                """httpx times each read alone, so a reply that drips in would never time out."""
                if event == "connection.connect_tcp.complete":
                    line = stack.enter_context(info["return_value"].get_extra_info("socket").dup())
                    over = Event()
                    stack.callback(over.set)
                    Thread(target=_hang_up, args=(line, deadline, request, over), daemon=True).start()

            # Loading the trusted certificates is slow, and plain http has no use for them.
            trust = self._trust if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            transport = stack.enter_context(httpx.HTTPTransport(verify=trust))
            response = transport.handle_request(
                httpx.Request(
                    request.method,
                    url.copy_with(host=address),
                    headers=_headers(request, url),
                    content=request.body,
                    extensions={
                        "sni_hostname": url.raw_host.decode(),
                        "timeout": httpx.Timeout(seconds, connect=seconds / attempts_left).as_dict(),
                        "trace": hang_up_at_deadline,
                    },
                )
            )
            body = _body(response, request)
            if monotonic() >= deadline:  # a reply that ends by closing looks whole when it is cut
                raise TimeoutError
        text = _text(body, response.charset_encoding).removeprefix("\ufeff")
        return whole(Reply(status=response.status_code, text=text, headers=dict(response.headers)))


def _text(body: bytes, charset: str | None) -> str:
    """Where the header names no charset and the body is not mostly UTF-8, it is read as a saved file would be."""
    with suppress(LookupError, UnicodeError, BadInput):
        if charset:
            return body.decode(charset, errors="replace")
        return decode(body, "The reply")
    return body.decode(errors="replace")


def _raise_if_stopped(request: Request) -> None:
    if request.stopped and request.stopped.is_set():
        raise Stopped


def _hang_up(line: socket.socket, deadline: float, request: Request, over: Event) -> None:
    while (left := deadline - monotonic()) > 0 and not (request.stopped and request.stopped.is_set()):
        if over.wait(min(left, LOOK_SECONDS)):
            return
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


def _headers(request: Request, url: httpx.URL) -> list[tuple[bytes, bytes]]:
    headers = {"host": url.netloc.decode(), **DEFAULT_HEADERS}
    if url.userinfo:
        headers["authorization"] = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()
    return [(name.encode(), value.encode()) for name, value in (headers | request.headers).items()]


def _body(response: httpx.Response, request: Request) -> bytes:
    """Unpacked here, because httpx would unpack any amount."""
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        _check_size(body, request)
    packing = response.headers.get("content-encoding", "identity").lower()
    if not body or packing == "identity":
        return bytes(body)
    unpacker = zlib.decompressobj(GZIP_OR_ZLIB)
    with suppress(zlib.error):
        unpacked = unpacker.decompress(body, limits.REPLY_BYTES + 1)
        _check_size(unpacked, request)
        if unpacker.eof and not unpacker.unused_data:
            return unpacked
    message = f"The reply from {shown(request.url)} cannot be unpacked as {packing}."
    raise OutcomeUnknown("unreachable", message, field="url")


def _check_size(body: bytes | bytearray, request: Request) -> None:
    if len(body) > limits.REPLY_BYTES:
        message = f"The reply from {shown(request.url)} is over the limit of {limits.REPLY_BYTES // limits.MB} MB."
        raise OutcomeUnknown("limit", message, field="url")


def _redirected(request: Request, reply: Reply) -> Request:
    here = httpx.URL(request.url)
    try:
        there = httpx.URL(checked_url(str(here.join(reply["headers"]["location"]))))
    except (httpx.InvalidURL, ValueError, StepError) as error:
        message = f"{shown(request.url)} redirects to something that is not an http:// or https:// address."
        raise StepError("refused_host", message, field="url") from error

    headers = request.headers
    if (here.host, here.port) != (there.host, there.port) or there.scheme not in (here.scheme, "https"):
        if request.credential and any(request.credential in read(str(there)) for read in (unquote, unquote_plus)):
            message = f"{shown(request.url)} redirects to another host with its key in the address."
            raise StepError("refused_host", message, field="url")
        headers = {name: value for name, value in headers.items() if name == "content-type"}
    if reply["status"] == SEE_OTHER and request.method != "HEAD":
        headers = {name: value for name, value in headers.items() if name != "content-type"}
        request = replace(request, method="GET", body=b"")
    return replace(request, url=str(there), headers=headers)
