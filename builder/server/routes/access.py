"""Signing in and out."""

from flask import Blueprint, Response, current_app, request
from werkzeug.exceptions import Unauthorized

from builder.resources.accounts import SIGN_IN_LIFETIME
from builder.server.authentication import door_of
from builder.server.helpers import body, reply
from builder.server.security import cookie_credential, credential, over_tls, page_key
from contract.access import ACTION_RULES, Identity, SignIn, denial

routes = Blueprint("access", __name__)


@routes.get("/api/me", role="anyone")
def me() -> Response:
    return _visit(credential())


@routes.post("/api/me", role="anyone")
def sign_in() -> Response:
    given, door = body(SignIn), door_of(current_app)
    granted = door.sign_in(given.name, given.password, request.remote_addr or "", page_key())
    if granted is None:
        raise Unauthorized("The name or the password is wrong." if door.has_accounts() else "That is not the token.")
    return _with_cookie(_visit(granted + page_key()), granted)


@routes.delete("/api/me", role="anyone")
def sign_out() -> Response:
    door = door_of(current_app)
    door.accounts.sign_out(cookie_credential())
    response = _visit("")
    response.delete_cookie(door.cookie(page_key()))
    return response


@routes.before_app_request
def take_the_link() -> Response | None:
    """A script that follows a link from `serve` gets a cookie. A browser gets the page, which signs in with its key."""
    token = request.args.get("token")
    if request.path != "/" or token is None or "text/html" in request.headers.get("Accept", ""):
        return None
    door, home = door_of(current_app), Response(status=303, headers={"Location": "/"})
    granted = None if door.has_accounts() else door.sign_in("", token, "", page_key())
    return _with_cookie(home, granted) if granted else home


def _visit(given: str) -> Response:
    door = door_of(current_app)
    user = door.user(given)
    actions = [action for action, needed in ACTION_RULES.items() if user and not denial(user.role, needed)]
    return reply(Identity(accounts=door.has_accounts(), user=user, actions=actions))


def _with_cookie(response: Response, granted: str) -> Response:
    name, keyless = map(door_of(current_app).cookie, (page_key(), ""))
    if name != keyless and keyless in request.cookies:  # it is good by itself, so a browser must not keep it
        response.delete_cookie(keyless)
    response.set_cookie(name, granted, SIGN_IN_LIFETIME, secure=over_tls(), httponly=True, samesite="Strict")
    return response
