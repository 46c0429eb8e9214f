"""Defines an HTTP request as a plain value, with helpers for URLs and replies."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from math import isfinite
from threading import Event
from time import time
from typing import cast
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic_core import from_json

from builder.engine.errors import Failure, StepError
from builder.files.notes import note
from contract.files import BYTES, NAME, TEXT
from contract.shape import Json
from contract.workflow.connector_steps import is_web_address
from contract.workflow.examples import Call, Reply

RETRYABLE_STATUSES = (408, 425, 429, 503)  # the service did not act, and may do so later
BUSY_STATUSES = (429, 503)
GATEWAY_FAILURES = (502, 504, 520, 524)  # a proxy does not know what the service did
RATE_LIMIT = re.compile(r"rate[ _-]?limit(ed|[ _-]?exceeded)|secondary rate limit", re.IGNORECASE)
# Slack's errors, which may come with the status 200.
BUSY_ERRORS = ("ratelimited", "rate_limited", "service_unavailable")
UNSURE_ERRORS = ("internal_error", "fatal_error")
DEFAULT_FILE_NAME = "download"
MAX_DIGITS = 4300  # Python's limit for converting text to an integer
SURROGATE = re.compile("[\ud800-\udfff]")
USER_AND_PASSWORD = re.compile(r"\A(\w+://)[^/?#]*@")


@dataclass(frozen=True)
class HttpRequest:
    method: str
    url: str
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    timeout: float = 30
    connection: str = ""  # `url` may be a path under this connection until it is authenticated
    base_url: str = ""  # the connection's base URL, whose host the address guard allows
    credential: str = field(default="", repr=False)
    stopped: Event | None = None  # once set, the reply is no longer waited for
    unseal: Callable[["HttpRequest"], "HttpRequest"] | None = None  # applied only when it is really sent
    only_reads: bool = False  # whatever its method
    has_own_type: bool = False  # its step named the Content-Type, so its connection's does not apply

    @property
    def key(self) -> str:
        """The key under which an example pins the reply."""
        return f"{self.method} {self.target}"

    @property
    def target(self) -> str:
        return f"{self.connection}:{self.url}" if self.url.startswith("/") else USER_AND_PASSWORD.sub(r"\1", self.url)

    def as_call(self) -> Call:
        parts = urlsplit(self.url)
        call = Call(method=self.method, path=(parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
        if (body := json_or_null(self.body)) is not None:
            call["json"] = body
        return call


def validate_url(text: str) -> str:
    """Returns the URL as it will be sent. Raises StepError if it is not an HTTP URL."""
    import httpx

    try:
        url = httpx.URL(text)
        is_valid = is_web_address(str(url))
    except (httpx.InvalidURL, UnicodeError):
        is_valid = False
    if not is_valid:
        raise StepError("bad_setting", f"{text[:200]!r} is not an http:// or https:// address.", field="url")
    return str(url.copy_with(fragment=None))


def display_url(url: str) -> str:
    """Returns the URL for use in a message, without the login and the query, which often hold a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path[:200]}"


def normalize_url(url: str) -> object:
    """Returns a value that is equal for URLs that differ only in escapes or in the order of their parameters."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    query = sorted(parse_qsl(parts.query, keep_blank_values=True), key=lambda pair: pair[0])
    host = parts.netloc.rpartition("@")[2].lower()
    return parts.scheme, host, tuple(map(unquote, (parts.path or "/").split("/"))), tuple(query)


def parse_retry_after(retry_after: str) -> float:
    """Returns the seconds to wait. The header is a number or a date; anything else gives 0."""
    if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip()):
        return float(retry_after)
    try:
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time() if date else 0
    except (ValueError, OverflowError):
        return 0


def classify_failure(reply: Reply) -> tuple[Failure, bool, float]:
    """Returns the kind of failure, whether the service is too busy, and the seconds that it asks callers to wait."""
    status, headers = reply["status"], reply["headers"]
    body = reply["json"] if isinstance(reply["json"], dict) else {}
    error = body.get("error") if body.get("ok") is False else None
    is_used_up = headers.get("x-ratelimit-remaining") == "0"
    # GitHub and Google report a rate limit as 403.
    is_limited = status == 403 and ("retry-after" in headers or is_used_up or bool(RATE_LIMIT.search(reply["text"])))
    is_busy = status in BUSY_STATUSES or is_limited or error in BUSY_ERRORS

    telegram = body.get("parameters")
    asked = headers.get("retry-after") or (telegram.get("retry_after") if isinstance(telegram, dict) else "")
    seconds = parse_retry_after(str(asked))
    if is_busy and is_used_up and not seconds:
        seconds = parse_retry_after(headers.get("x-ratelimit-reset", "")) - time()

    if error in UNSURE_ERRORS or status in GATEWAY_FAILURES:
        return "unknown", is_busy, seconds
    if is_busy or status in RETRYABLE_STATUSES:
        return "rejected", is_busy, seconds
    return "transient" if status >= 500 else "permanent", False, seconds


def complete_reply(reply: Reply) -> Reply:
    """Fills in the parts that a pinned reply leaves out."""
    if "text" in reply:
        text = reply["text"]
    elif "file" in reply:
        text = str(reply["file"].get(TEXT, "")).removeprefix("\ufeff")
    else:
        text = json.dumps(reply["json"], ensure_ascii=False) if "json" in reply else ""
    return Reply(
        status=reply.get("status", 200),
        json=reply["json"] if "json" in reply else json_or_null(text),
        text=text,
        headers={name.lower(): value for name, value in reply.get("headers", {}).items()},
        file=reply.get("file") or {NAME: DEFAULT_FILE_NAME, TEXT: text},
    )


def is_binary(reply: Reply) -> bool:
    return not reply["text"] and reply["json"] is None and BYTES in reply.get("file", {})


def json_or_null(text: str | bytes) -> Json:
    with suppress(ValueError):
        value: Json = from_json(text, allow_inf_nan=False)
        json.dumps(value, allow_nan=False)  # 1e999 is read as infinity
        return value
    with suppress(ValueError, RecursionError):  # a lenient parse, which replaces what cannot be stored
        value = json.loads(text, strict=False, parse_constant=_no_number, parse_int=_integer, parse_float=_decimal)
        return cast(Json, from_json(SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False))))
    return None


def _no_number(word: str) -> None:
    note(f"JSON has no {word}, so it was read as null.")


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < MAX_DIGITS else digits


def _decimal(digits: str) -> float | str:
    return float(digits) if isfinite(float(digits)) else digits
