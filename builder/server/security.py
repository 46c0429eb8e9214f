"""Who gets in, and what a browser may do with the answers. docs/security.md gives the reasons."""

import secrets
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, Literal, cast
from urllib.parse import urlsplit

from flask import Response, current_app, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized
from werkzeug.routing import Rule

from builder.server.authentication import door_of
from builder.server.helpers import app
from builder.store.audit_log import current_actor
from contract.access import OUTSIDE, Role, User, denial

HOW_ALONE = "Open the link that `sayflow serve` printed, or send its token as `Authorization: Bearer TOKEN`."
HOW_WITH_ACCOUNTS = "Sign in, or send a token from `sayflow users token NAME` as `Authorization: Bearer TOKEN`."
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


class Route(Rule):
    """A URL rule with the `role` that was given to its decorator. A route without one is denied to everyone.

    `role` is the lowest role that may use the route. It may also be "anyone", which needs no sign-in, or
    "own_credential", for a route that checks a key, signature or secret link itself.
    """

    def __init__(self, path: str, role: Role | Literal["anyone", "own_credential"] | None = None, **options: Any):
        super().__init__(path, **options)
        self.role = role


def is_loopback(host: str) -> bool:
    """Judged by its spelling alone: whoever owns any other name can point it at this machine."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def admit() -> None:
    """Runs before every route, and so before a socket's upgrade."""
    g.actor_before = current_actor.set(OUTSIDE)
    if request.endpoint != "monitoring.metrics":  # a scraper uses any name, and needs a token under each
        _check_host()
    _check_origin()
    if request.url_rule is not None:  # without a route, Flask answers 404 or 405
        _check_role(cast(Route, request.url_rule))


def dismiss(_error: BaseException | None) -> None:
    if "actor_before" in g:
        current_actor.reset(g.pop("actor_before"))


def _check_host() -> None:
    """Only a name can be pointed here by a stranger, so with accounts any address in figures will do."""
    host = request.headers.get("Host", "")
    name, public = _name_in(host), urlsplit(app().settings.public_url).hostname
    if not (is_loopback(name) or name == public or (_is_address(name) and door_of(current_app).has_accounts())):
        raise Forbidden(f"Sayflow does not answer as {host!r}. If that is its name, set SAYFLOW_PUBLIC_URL.")


def _check_origin() -> None:
    origin, own = request.headers.get("Origin"), f"{request.scheme}://{request.headers.get('Host')}".lower()
    if origin is not None and origin.lower() not in (own, app().settings.public_url or own):
        raise Forbidden(f"A page from {origin!r} may not use this server.")
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if from_elsewhere and request.method not in READING_METHODS:
        raise Forbidden("A page from another site may not change anything here.")


def _check_role(route: Route) -> None:
    door = door_of(current_app)
    if route.role is None:
        raise Forbidden(f"The route {route.endpoint} declares no role, so nobody may use it.")
    if route.role == "anyone" or route.role == "own_credential":
        return
    found = door.user(credential())
    if found is None:
        how = HOW_WITH_ACCOUNTS if door.has_accounts() else HOW_ALONE
        raise Unauthorized(how, www_authenticate=WWWAuthenticate("bearer"))
    if why := denial(found.role, route.role):
        raise Forbidden(why)
    g.user = found
    current_actor.set(found.name)


def credential() -> str:
    """A script's Bearer token, or else the cookie and the page's key. A proxy's own Basic header is passed over."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else cookie_credential()


def cookie_credential() -> str:
    cookie = request.cookies.get(door_of(current_app).cookie(page_key()))
    return cookie + page_key() if cookie else ""


def page_key() -> str:
    """The part of a browser's sign-in that other ports of its host are not sent. A script needs none."""
    return request.headers.get("Sayflow-Page-Key") or request.args.get("page_key", "")


def over_tls() -> bool:
    """Whether the browser came by HTTPS. Behind a proxy, only its `Origin` tells."""
    return request.is_secure or request.headers.get("Origin", "").lower().startswith("https://")


def user() -> User:
    """Who made this request, on a route whose rule is a role."""
    return cast(User, g.user)


def actor() -> str:
    return current_actor.get()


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


def _is_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(name))
    return False
