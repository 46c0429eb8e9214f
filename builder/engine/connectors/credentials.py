"""Keeps cookies and tokens out of a run's record.

A token that the workflow reads passes between steps encrypted, and is decrypted in the request that sends it.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar
from urllib.parse import quote

from builder.engine.connectors.http_messages import HttpRequest
from builder.engine.errors import StepError
from builder.resources.redaction import Path, replace_strings
from builder.resources.secrets import Secrets
from contract.errors import Unavailable
from contract.key_detection import could_be_data
from contract.shape import Json

T = TypeVar("T")
HIDDEN = "[hidden]"
SEALED = re.compile(rb"sealed_([0-9a-f]{200,})_")  # one word, so that patterns and escaping leave it intact
BASE64_ESCAPE = re.compile(r"(%2B|%2F|%3D)", re.IGNORECASE)
CREDENTIAL = re.compile(
    r"(^|[-_])(cookie2?|auth|authorization|authentication(-info)?|jwt|secret|password|(auth|access)?token"
    r"|session([-_]?id)?|(api|access|auth|secret|session|subscription)[-_]?key)$",
    re.IGNORECASE,
)
NO_CREDENTIAL = re.compile(r"page|next|continu|cursor|sync|limit|total|require", re.IGNORECASE)
TOKEN_FIELD = re.compile(r"(access|refresh|id|auth|api|bearer|session)?[_-]?token|jwt|session[_-]?id", re.IGNORECASE)
# In each pattern, group 1 stays readable and group 2 is concealed.
SET_COOKIE = re.compile(r'((?:^|, )[^=;,\s]+\s*=\s*"?|^(?![^;]*=))(.*?)(?="?(?:;|, [^=;,\s]+=|$))')
PARTS = {"set-cookie": SET_COOKIE, "set-cookie2": SET_COOKIE, "cookie": re.compile(r"((?:^|;)[^=;]*=|^)([^;]*)")}
AFTER_SCHEME = re.compile(r"^((?:Bearer|Basic|Token) |)(.*)", re.IGNORECASE)


def is_credential(header: str) -> bool:
    return bool(CREDENTIAL.search(header)) and not NO_CREDENTIAL.search(header)


def conceal_header(header: str, value: str, conceal: Callable[[str], str]) -> str:
    """Conceals a header's secret parts. A cookie keeps its name and attributes, and a token keeps its scheme."""
    return PARTS.get(header, AFTER_SCHEME).sub(lambda found: found[1] + (found[2] and conceal(found[2])), value)


def map_tokens(value: Json, change: Callable[[str, Path], str], is_read: Callable[..., bool], path: Path = ()) -> Json:
    """Applies `change` to each token in a JSON reply. A list that the workflow reads is its data, and is skipped."""
    if isinstance(value, dict):
        return {name: map_tokens(item, change, is_read, (*path, name)) for name, item in value.items()}
    if isinstance(value, list):
        return value if is_read(*path) else [map_tokens(item, change, is_read, path) for item in value]
    is_token = path and isinstance(value, str) and TOKEN_FIELD.fullmatch(path[-1]) and not could_be_data(value)
    return change(str(value), path) if is_token else value


@dataclass(frozen=True)
class TokenCipher:
    """Encrypts tokens. One is decrypted only in the run that received it, or for the service that issued it."""

    secrets: Secrets
    run_id: str
    service: str  # the step's connection or host
    _sent: dict[str, str] = field(default_factory=dict)  # maps each decrypted value to its encrypted form

    def seal(self, value: str) -> str:
        """Leaves percent-escapes unencrypted, since a cookie is often URL-decoded before it is sent as a header."""
        parts = BASE64_ESCAPE.split(value)
        return "".join(part if at % 2 or not part else self._encrypt(part) for at, part in enumerate(parts))

    def _encrypt(self, value: str) -> str:
        return f"sealed_{self.secrets.seal(json.dumps([value, self.run_id, self.service])).hex()}_"

    def unseal_request(self, request: HttpRequest) -> HttpRequest:
        def substitute(data: bytes, escape: Callable[[str], str]) -> bytes:
            return SEALED.sub(lambda found: escape(self._decrypt(found[1])).encode(), data)

        kind = request.headers.get("content-type", "")
        return replace(
            request,
            url=substitute(request.url.encode(), _in_url).decode(),
            headers={name: substitute(value.encode(), str).decode() for name, value in request.headers.items()},
            body=substitute(request.body, _in_json if "json" in kind else _in_url if "urlencoded" in kind else str),
        )

    def reseal(self, reply: T) -> T:
        """Encrypts again any decrypted value that the service echoed."""
        return replace_strings(reply, self._sent) if self._sent else reply

    def _decrypt(self, digits: bytes) -> str:
        try:
            value, run_id, service = json.loads(self.secrets.unseal(bytes.fromhex(digits.decode())))
        except (Unavailable, ValueError):
            message = "A cookie or token in this request was encrypted with a key that is not here. Sign in again."
            raise StepError("unavailable", message) from None
        if run_id != self.run_id and service != self.service:
            raise StepError("refused_host", f"A cookie or token that another run got is sent only to {service}.")
        if not could_be_data(value):
            self._sent[value] = f"sealed_{digits.decode()}_"
        return str(value)


def _in_url(value: str) -> str:
    return quote(value, safe="")


def _in_json(value: str) -> str:
    return json.dumps(value)[1:-1]
