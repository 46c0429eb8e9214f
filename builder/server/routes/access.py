"""Signing in and out."""

from flask import Blueprint, Response, current_app, request
from werkzeug.exceptions import Unauthorized

from builder.resources.accounts import SIGNED_IN_FOR
from builder.server.door import door_of
from builder.server.exchange import body, reply
from builder.server.guard import credential, over_tls
from contract.access import ACTION_RULES, SignIn, Visit, denial

routes = Blueprint("access", __name__)


@routes.get("/api/me")
def me() -> Response:
    return _visit(credential())


@routes.post("/api/me")
def sign_in() -> Response:
    given, door = body(SignIn), door_of(current_app)
    granted = door.sign_in(given.name, given.password, request.remote_addr or "")
    if granted is None:
        raise Unauthorized("The name or the password is wrong." if door.has_accounts() else "That is not the token.")
    return _with_cookie(_visit(granted), granted)


@routes.delete("/api/me")
def sign_out() -> Response:
    door = door_of(current_app)
    door.accounts.sign_out(request.cookies.get(door.cookie, ""))
    response = _visit("")
    response.delete_cookie(door.cookie)
    return response


@routes.before_app_request
def take_the_link() -> Response | None:
    """The token or the ticket in a link from `serve` becomes a cookie, and leaves the address bar."""
    if request.path != "/" or (token := request.args.get("token")) is None:
        return None
    door, home = door_of(current_app), Response(status=303, headers={"Location": "/"})
    token = door.redeem(token) or token
    return _with_cookie(home, token) if not door.has_accounts() and door.user(token) else home


def _visit(given: str) -> Response:
    door = door_of(current_app)
    user = door.user(given)
    actions = [action for action, needed in ACTION_RULES.items() if user and not denial(user.role, needed)]
    return reply(Visit(accounts=door.has_accounts(), user=user, actions=actions))


def _with_cookie(response: Response, granted: str) -> Response:
    name = door_of(current_app).cookie
    response.set_cookie(name, granted, SIGNED_IN_FOR, secure=over_tls(), httponly=True, samesite="Strict")
    return response
