"""Tells from a failed reply whether the service acted, and when to ask it again."""

import re
from time import time
from typing import NamedTuple

from builder.engine.connectors.http_messages import (
    BUSY_STATUSES,
    GATEWAY_FAILURES,
    RETRYABLE_STATUSES,
    parse_retry_after,
)
from builder.engine.result import Failure
from contract.workflow.examples import Reply

RATE_LIMIT = re.compile(r"rate[ _-]?limit(ed|[ _-]?exceeded)|secondary rate limit", re.IGNORECASE)
# Slack's errors, which may come with the status 200.
BUSY_ERRORS = ("ratelimited", "rate_limited", "service_unavailable")
UNSURE_ERRORS = ("internal_error", "fatal_error")


class HttpFailure(NamedTuple):
    kind: Failure
    is_busy: bool
    retry_after: float


def classify_failure(reply: Reply) -> HttpFailure:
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
        return HttpFailure("unknown", is_busy, seconds)
    if is_busy or status in RETRYABLE_STATUSES:
        return HttpFailure("rejected", is_busy, seconds)
    return HttpFailure("transient" if status >= 500 else "permanent", False, seconds)
