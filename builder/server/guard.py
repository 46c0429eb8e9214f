"""Who gets in, and what a browser may do with the answers. docs/security.md gives the reasons."""

import secrets
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Response, g, request
from werkzeug.exceptions import Forbidden

LOCAL_ACTOR = "local"
READING_METHODS = ("GET", "HEAD")

CONTENT_POLICY = (
    "default-src 'self'; style-src 'self' 'nonce-{nonce}'; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), microphone=(), geolocation=()",
}


def is_loopback(host: str) -> bool:
    """Judged by its spelling alone: whoever owns any other name can point it at this machine."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def admit() -> None:
    """Runs before every route, and so before a socket's upgrade."""
    host = request.headers.get("Host", "")
    if not is_loopback(_name_in(host)):
        raise Forbidden(f"Sayflow answers only as localhost or a loopback address, and was asked as {host!r}.")
    origin = request.headers.get("Origin")
    if origin is not None and origin.lower() != f"{request.scheme}://{host}".lower():
        raise Forbidden(f"A page from {origin!r} may not use this server.")
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if from_elsewhere and request.method not in READING_METHODS:
        raise Forbidden("A page from another site may not change anything here.")
    g.actor = LOCAL_ACTOR


def actor() -> str:
    """Who made this request."""
    return str(g.actor)


def nonce() -> str:
    """Lets this response's own style elements through its content policy."""
    return str(g.setdefault("nonce", secrets.token_urlsafe(16)))


def protect(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers["Content-Security-Policy"] = CONTENT_POLICY.format(nonce=nonce())
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _name_in(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""
