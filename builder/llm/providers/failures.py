"""Says in plain words why a request to an endpoint failed."""

import re
from dataclasses import dataclass
from typing import Any

from builder.llm.interface import BROKE_OFF, ProviderError
from builder.resources.redaction import Redactor
from contract.errors import SayflowError
from contract.models import Endpoint

MAX_DETAIL_LENGTH = 300
DROPPED = ("ReadError", "WriteError", "RemoteProtocolError", "ModelEmptyResponseError")
# "Quota" and "billing" are not enough, since rate limits mention them too.
NO_CREDIT = r"insufficient.(quota|balance)|credit.balance|available credits|(spend\w*|hard|API usage).limit"
# Some services give these another status than 401 and 404.
WRONG_KEY = r"api.key.(not valid|expired|invalid)|(incorrect|invalid).api.key"
NO_MODEL = r"model.not.(exist|found)|not a valid model|invalid model( name|:)|supported api model|unexpected endpoint"
STATUSES = {"invalid_request_error": 400, "invalid_prompt": 400, "rate_limit_exceeded": 429}


@dataclass
class ErrorInReply(Exception):
    """An error that came with no failing status."""

    body: object


def plain_error(error: Exception, endpoint: Endpoint, keyed: bool, timeout: float, redactor: Redactor) -> SayflowError:
    """Reads the innermost error, since pydantic-ai wraps an SDK's, which wraps the HTTP client's."""
    import httpx2

    def detail(text: object) -> str:
        """Redacts before shortening, since a key that was cut in half would not be recognized."""
        return " ".join(redactor.for_errors(_message(text)).split())[:MAX_DETAIL_LENGTH]

    telling = httpx2.RequestError | OSError | SayflowError
    while isinstance(error.__cause__, Exception) and not isinstance(error, telling) and not hasattr(error, "response"):
        error = error.__cause__
    address, response, body = endpoint.base_url, getattr(error, "response", None), getattr(error, "body", None)
    if body is None and (code := getattr(error, "provider_error_code", None)):  # a failed response
        body = {"code": code, "message": str(error)}

    match error:
        case SayflowError():
            return error
        case httpx2.ReadTimeout() | httpx2.WriteTimeout() | TimeoutError():
            cause = f"sent nothing for {timeout:g} seconds. If it is only slow, raise SAYFLOW_MODEL_TIMEOUT."
            return ProviderError(cause, transient=True)
        case _ if type(error).__name__ in DROPPED:
            return ProviderError(BROKE_OFF, transient=True)
        case httpx2.RequestError() | OSError() | ImportError():  # The last is a SOCKS proxy without its library.
            why = detail(re.sub(r"^\[\w+ -?\d+\] ", "", str(error))) or "no answer"
            return ProviderError(f"cannot be reached at {address} ({why}). Check that it is running.", transient=True)
        case _ if response is None and body is None:  # The SDKs do not validate responses, so anything is raised.
            cause = f"at {address} did not answer in the {endpoint.protocol} protocol ({detail(error)})."
            return ProviderError(f"{cause} Check the address.")
    return _refusal(response, body, detail(body), address, keyed)


def _refusal(response: Any, body: object, said: str, address: str, keyed: bool) -> ProviderError:
    """Explains an error that the endpoint itself sent."""

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, str(body), re.IGNORECASE))

    status, headers = (_status_within(body), {}) if response is None else (response.status_code, response.headers)
    asked = re.search(r"^(\d+(\.\d+)?) |retry in (\d+)", f"{headers.get('retry-after')} {body}")
    wait = float(asked[1] or int(asked[3]) + 1) if asked else None
    limited = status == 429 or (status == 403 and wait is not None)
    transient = limited or status in (200, 408, 409) or status >= 500
    if status == 402 or says(NO_CREDIT):
        cause, status, transient = "refused, because the account is out of credit.", 402, False
    elif limited:
        cause = "is getting too many requests" + (f", and asks for a wait of {wait:g} seconds." if wait else ".")
    elif status == 403 and says("flagged|moderation|country|region"):
        cause = "refused the request (HTTP 403)."
    elif status in (401, 403) or (status == 400 and says(WRONG_KEY)):
        status = 401
        cause = "did not accept the key." if keyed else "needs a key, and none is set for this address."
    elif status == 404 or (status in (200, 400) and says(NO_MODEL)):
        cause, status, transient = f"was not found at {address}. Check the address and the model's name.", 404, False
    elif 300 <= status < 400:
        cause = f"has moved to {headers.get('location', 'another address')}. Use that address, if you trust it."
    elif transient:
        cause = "failed on its own side" + ("." if status == 200 else f" (HTTP {status}).")
    else:
        cause = f"refused the request (HTTP {status})."
    return ProviderError(cause, transient, wait, status, said)


def _status_within(body: object) -> int:
    """An error inside a stream has its status as a number or a name, or else has the stream's own."""
    error = body.get("error", body) if isinstance(body, dict) else None
    names = [str(error.get("code")), str(error.get("type"))] if isinstance(error, dict) else []
    return next(filter(None, (int(n) if re.fullmatch(r"[45]\d\d", n) else STATUSES.get(n) for n in names)), 200)


def _message(body: object) -> str:
    if isinstance(body, list) and body:  # Gemini sends a list.
        return _message(body[0])
    if isinstance(body, dict):
        upstream = isinstance(more := body.get("metadata"), dict) and more.get("raw")  # OpenRouter's real cause
        return _message(upstream or body.get("error") or body.get("message") or body.get("detail") or str(body))
    text = str(body or "")
    return "" if text.lstrip().startswith("<") else text  # A proxy's HTML page is not worth showing.
