"""Authorizes requests and sets the security headers. docs/security.md gives the reasons."""

import secrets
from contextlib import suppress
from ipaddress import ip_address
from typing import cast
from urllib.parse import urlsplit

from flask import Response, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from builder.server.application import Route
from builder.server.helpers import app, web
from builder.store.audit_log import current_actor
from contract.access import OUTSIDE, User, denial

TOKEN_HINT = "Open the link that `sayflow serve` printed, or send its token as `Authorization: Bearer TOKEN`."
ACCOUNT_HINT = "Sign in, or send a token from `sayflow users token NAME` as `Authorization: Bearer TOKEN`."
READING_METHODS = ("GET", "HEAD")

CONTENT_POLICY = (
    "default-src 'self'; img-src 'self' data:; media-src blob:; style-src 'self' 'nonce-{nonce}'; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# The frame that shows untrusted HTML has no origin, loads nothing, and runs only its own script.
FRAME_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src data:; "
    "font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
FRAME = "frame.html"
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), microphone=(), geolocation=()",
}


def is_loopback(host: str) -> bool:
    """The name is not resolved, because whoever owns any other name can point it at this machine."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def authorize() -> None:
    """Runs before every route, including a socket's upgrade."""
    g.actor_token = current_actor.set(OUTSIDE)
    if request.endpoint != "monitoring.metrics":  # a scraper may use any host name, and always needs a token
        _check_host()
    _check_origin()
    if request.url_rule is not None:  # without a route, Flask answers 404 or 405
        _check_role(cast(Route, request.url_rule))


def reset_actor(_error: BaseException | None) -> None:
    if "actor_token" in g:
        current_actor.reset(g.pop("actor_token"))


def _check_host() -> None:
    """Prevents DNS rebinding. That needs a name, so any IP address is accepted once there are accounts."""
    host = request.headers.get("Host", "")
    name, public = _hostname(host), urlsplit(app().settings.public_url).hostname
    if not (is_loopback(name) or name == public or (_is_ip_address(name) and web().auth.has_accounts())):
        raise Forbidden(f"Sayflow does not answer as {host!r}. If that is its name, set SAYFLOW_PUBLIC_URL.")


def _check_origin() -> None:
    origin, own = request.headers.get("Origin"), f"{request.scheme}://{request.headers.get('Host')}".lower()
    if origin is not None and origin.lower() not in (own, app().settings.public_url or own):
        raise Forbidden(f"A page from {origin!r} may not use this server.")
    is_cross_site = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if is_cross_site and request.method not in READING_METHODS:
        raise Forbidden("A page from another site may not change anything here.")


def _check_role(route: Route) -> None:
    auth = web().auth
    if route.role is None:
        raise Forbidden(f"The route {route.endpoint} declares no role, so nobody may use it.")
    if route.role == "anyone" or route.role == "own_credential":
        return
    found = auth.user(credential())
    if found is None:
        hint = ACCOUNT_HINT if auth.has_accounts() else TOKEN_HINT
        raise Unauthorized(hint, www_authenticate=WWWAuthenticate("bearer"))
    if why := denial(found.role, route.role):
        raise Forbidden(why)
    g.user = found
    current_actor.set(found.name)


def credential() -> str:
    """Returns a script's Bearer token, or else the cookie and the page key. A proxy's Basic header is ignored."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else cookie_credential()


def cookie_credential() -> str:
    cookie = request.cookies.get(web().auth.cookie_name(page_key()))
    return cookie + page_key() if cookie else ""


def page_key() -> str:
    """Returns the part of a browser's credential that, unlike a cookie, is not sent to the host's other ports."""
    return request.headers.get("Sayflow-Page-Key") or request.args.get("page_key", "")


def over_tls() -> bool:
    """Behind a proxy, only the `Origin` header shows that the browser used HTTPS."""
    return request.is_secure or request.headers.get("Origin", "").lower().startswith("https://")


def user() -> User:
    """Returns the signed-in user, on a route that requires a role."""
    return cast(User, g.user)


def actor() -> str:
    return current_actor.get()


def nonce() -> str:
    """Returns the nonce that lets this response's style elements pass its content security policy."""
    return str(g.setdefault("nonce", secrets.token_urlsafe(16)))


def add_security_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    policy = FRAME_POLICY if request.path == f"/{FRAME}" else CONTENT_POLICY  # `frame-ancestors` beats X-Frame-Options
    response.headers["Content-Security-Policy"] = policy.format(nonce=nonce())
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _hostname(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def _is_ip_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(name))
    return False
