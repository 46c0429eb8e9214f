"""Sends HTTP requests through the address guard, with limits on time, size and redirects."""

import gzip
import re
import socket
import ssl
import zlib
from base64 import b64encode
from collections import defaultdict
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from time import monotonic
from urllib.parse import unquote, unquote_plus

import httpcore
import httpx

from builder.engine.connectors.address_guard import AddressGuard
from builder.engine.connectors.http_messages import HttpRequest, classify_failure, display_url, validate_url
from builder.engine.connectors.http_pool import ConnectionPool, DeadlineStream, PooledConnection, PoolKey
from builder.engine.connectors.http_replies import decode_reply
from builder.engine.errors import StepError, UnconfirmedRequest
from builder.tls import tls_context
from contract import limits
from contract.errors import Stopped
from contract.workflow.examples import Reply
from contract.workflow.problems import FaultCode

SAFE_METHODS = ("GET", "HEAD")
FOUND, SEE_OTHER = 302, 303
REDIRECTS = (SEE_OTHER, 307, 308)
AMBIGUOUS_REDIRECTS = (301, FOUND)  # not followed after a write, since they do not say whether it was made
DEFAULT_HEADERS = {"user-agent": "Sayflow", "accept": "*/*", "accept-encoding": "gzip"}
GZIP_MAGIC = b"\x1f\x8b"
COMPRESSIONS = re.compile(r"\b(gzip|deflate|br|zstd|compress)\b")
NETWORK_ERRORS = (OSError, httpcore.NetworkError, httpcore.ProtocolError)


class HttpClient:
    """Reads reuse connections. A write opens a new one, since a stale one would leave its outcome unknown."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard, self._pool = guard, ConnectionPool()

    def send(self, request: HttpRequest) -> Reply:
        """Raises UnconfirmedRequest if a write may have been made, Stopped on cancellation, and otherwise StepError."""
        deadline = monotonic() + request.timeout
        hop = request.unseal(request) if request.unseal else request
        was_accepted = False  # a write that is answered with 303 has been acted on
        jars: defaultdict[bytes, httpx.Cookies] = defaultdict(httpx.Cookies)  # by host, whatever Domain a cookie names
        try:
            for _ in range(limits.REDIRECTS + 1):
                url = httpx.URL(hop.url)
                response, body = self._exchange(hop, url, _headers(hop, url, jars.get(url.netloc)), deadline)
                status, is_read = response.status_code, hop.method in SAFE_METHODS or hop.only_reads
                followed = REDIRECTS + AMBIGUOUS_REDIRECTS if is_read else REDIRECTS
                if status not in followed or "location" not in response.headers:
                    reply = decode_reply(response, body, hop.url)
                    if was_accepted and classify_failure(reply)[0] == "rejected":
                        raise _error("http_status", hop, f"answered {status}.")
                    return reply
                was_accepted |= status == SEE_OTHER and not is_read
                response.request = httpx.Request("GET", url.copy_with(userinfo=b""))
                jars[url.netloc].extract_cookies(response)
                hop = _redirected(hop, response)
            raise _error("limit", request, f"redirects more than {limits.REDIRECTS} times.")
        except StepError as error:
            if request.stopped and request.stopped.is_set():
                raise Stopped from None
            if was_accepted:
                raise UnconfirmedRequest(error.fault.code, error.fault.message, field="url") from error
            raise

    @cached_property
    def _ssl_context(self) -> ssl.SSLContext:
        """Loads the trusted certificates on first use, because that is slow and plain HTTP does not need them."""
        context = tls_context()
        context.set_alpn_protocols(["http/1.1"])
        return context

    def _exchange(
        self, request: HttpRequest, url: httpx.URL, headers: dict[str, str], deadline: float
    ) -> tuple[httpx.Response, bytes]:
        is_trusted = bool(request.base_url) and httpx.URL(request.base_url).netloc == url.netloc
        port = url.port or (443 if url.scheme == "https" else 80)
        origin = PoolKey(url.scheme, url.raw_host.decode(), port, is_trusted)
        if request.body or request.method in ("POST", "PUT", "PATCH"):
            headers["content-length"] = str(len(request.body))
        message = httpcore.Request(
            request.method,
            httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=origin.port, target=url.raw_path),
            headers=[(name.encode(), value.encode()) for name, value in headers.items()],
            content=request.body,
        )
        try:
            connection, raw = self._send_message(origin, message, request, deadline)
            try:
                with closing(raw):
                    response = httpx.Response(raw.status, headers=raw.headers)
                    return response, _body(raw, response.headers, request)
            finally:
                self._pool.release(connection)
        except NETWORK_ERRORS as error:
            warning = "" if request.method in SAFE_METHODS else " It may have received the request."
            if monotonic() >= deadline:
                cause = f"did not answer in full within {request.timeout:g} seconds"
            else:
                cause = f"broke off its reply: {str(error).rstrip('.')}"
            raise _error("unreachable", request, f"{cause}.{warning}", UnconfirmedRequest) from error

    def _send_message(
        self, origin: PoolKey, message: httpcore.Request, request: HttpRequest, deadline: float
    ) -> tuple[PooledConnection, httpcore.Response]:
        if pooled := self._pool.take(origin):
            if request.method in SAFE_METHODS:
                pooled.socket.deadline, pooled.socket.stopped = deadline, request.stopped
                try:
                    return pooled, pooled.handle_request(message)
                except NETWORK_ERRORS:  # the server may have closed it just now
                    if monotonic() >= deadline:
                        raise
            pooled.close()  # some servers handle one connection at a time
        connection = self._connect(origin, request, deadline)
        return connection, connection.handle_request(message)

    def _connect(self, origin: PoolKey, request: HttpRequest, deadline: float) -> PooledConnection:
        addresses = self._guard.addresses(origin.host, origin.port, deadline - monotonic(), trusted=origin.trusted)
        cause = "the time ran out"
        for tried, address in enumerate(addresses):
            if (seconds := (deadline - monotonic()) / (len(addresses) - tried)) <= 0:
                break
            try:
                with ExitStack() as cleanup:
                    until = monotonic() + seconds
                    sock = socket.create_connection((address, origin.port), seconds)
                    stream = cleanup.enter_context(closing(DeadlineStream(sock, until, request.stopped)))
                    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    if origin.scheme == "https":
                        stream.handshake(self._ssl_context, origin.host)
                    cleanup.pop_all()
            except OSError as error:
                cause = str(error)
            else:
                stream.deadline = deadline
                return PooledConnection(origin, stream)
        raise _error("unreachable", request, f"cannot be reached: {cause}.")


def _headers(request: HttpRequest, url: httpx.URL, jar: httpx.Cookies | None) -> dict[str, str]:
    headers = {"host": url.netloc.decode(), **DEFAULT_HEADERS}
    if url.userinfo:
        headers["authorization"] = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()
    headers |= request.headers
    if "gzip" in headers["accept-encoding"]:  # a header copied from a browser also offers what cannot be unpacked here
        headers["accept-encoding"] = "gzip"
    if jar and (jar_cookies := httpx.Request("GET", url.copy_with(userinfo=b""), cookies=jar).headers.get("cookie")):
        renewed = {cookie.partition("=")[0] for cookie in jar_cookies.split("; ")}
        own = filter(None, map(str.strip, headers.get("cookie", "").split(";")))
        headers["cookie"] = "; ".join(
            [*(cookie for cookie in own if cookie.partition("=")[0] not in renewed), jar_cookies]
        )
    return headers


def _body(raw: httpcore.Response, headers: httpx.Headers, request: HttpRequest) -> bytes:
    """Reads and decompresses the body. httpx is not used for this, because it has no limit on the decompressed size."""
    body = bytearray()
    for chunk in raw.iter_stream():
        body += chunk
        _check_size(body, request)
    compression = headers.get("content-encoding", "").lower()
    if not body or not COMPRESSIONS.search(compression):  # browsers also ignore an unknown encoding
        return bytes(body)
    with suppress(zlib.error, OSError, EOFError):
        if body.startswith(GZIP_MAGIC):  # it may be several members in a row
            unpacked, is_whole = gzip.GzipFile(fileobj=BytesIO(body)).read(limits.REPLY_BYTES + 1), True
        else:
            decompressor = zlib.decompressobj()
            unpacked = decompressor.decompress(body, limits.REPLY_BYTES + 1)
            is_whole = decompressor.eof and not decompressor.unused_data
        _check_size(unpacked, request)
        if is_whole:
            return unpacked
    raise _reply_error("unreachable", request, f"cannot be unpacked as {compression}.")


def _check_size(body: bytes | bytearray, request: HttpRequest) -> None:
    if len(body) > limits.REPLY_BYTES:
        raise _reply_error("limit", request, f"is over the limit of {limits.REPLY_BYTES // limits.MB} MB.")


def _redirected(request: HttpRequest, response: httpx.Response) -> HttpRequest:
    here = httpx.URL(request.url)
    try:
        there = httpx.URL(validate_url(str(here.join(response.headers["location"]))))
    except (httpx.InvalidURL, ValueError, StepError) as error:
        problem = "redirects to something that is not an http:// or https:// address."
        raise _error("refused_host", request, problem) from error

    headers = request.headers
    if (here.host, here.port) != (there.host, there.port) or there.scheme not in (here.scheme, "https"):
        if request.credential and any(request.credential in read(str(there)) for read in (unquote, unquote_plus)):
            problem = "redirects to another host with its key in the address."
            raise _error("refused_host", request, problem)
        headers = {name: value for name, value in headers.items() if name == "content-type"}
    # A read that has only moved, as to https, keeps its body, without which it would ask something else.
    is_result = response.status_code == FOUND and here.raw_path.rstrip(b"/") != there.raw_path.rstrip(b"/")
    if (response.status_code == SEE_OTHER and request.method != "HEAD") or (is_result and request.method == "POST"):
        headers = {name: value for name, value in headers.items() if name != "content-type"}
        request = replace(request, method="GET", body=b"")
    return replace(request, url=str(there), headers=headers)


def _error(code: FaultCode, request: HttpRequest, problem: str, kind: type[StepError] = StepError) -> StepError:
    return kind(code, f"{display_url(request.url)} {problem}", field="url")


def _reply_error(code: FaultCode, request: HttpRequest, problem: str) -> StepError:
    return UnconfirmedRequest(code, f"The reply from {display_url(request.url)} {problem}", field="url")
