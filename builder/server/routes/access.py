"""Signs users in and out."""

from flask import Blueprint, Response, request
from werkzeug.exceptions import Unauthorized

from builder.resources.accounts import SIGN_IN_LIFETIME
from builder.server.helpers import body, reply, web
from builder.server.security import cookie_credential, credential, over_tls, page_key
from contract.access import ACTION_RULES, Identity, SignIn, denial

routes = Blueprint("access", __name__)


@routes.get("/api/me", role="anyone")
def me() -> Response:
    return _identity(credential())


@routes.post("/api/me", role="anyone")
def sign_in() -> Response:
    given, auth = body(SignIn), web().auth
    cookie = auth.sign_in(given.name, given.password, request.remote_addr or "", page_key())
    if cookie is None:
        raise Unauthorized("The name or the password is wrong." if auth.has_accounts() else "That is not the token.")
    return _with_cookie(_identity(cookie + page_key()), cookie)


@routes.delete("/api/me", role="anyone")
def sign_out() -> Response:
    auth = web().auth
    auth.accounts.sign_out(cookie_credential())
    response = _identity("")
    response.delete_cookie(auth.cookie_name(page_key()))
    return response


@routes.before_app_request
def sign_in_from_link() -> Response | None:
    """Gives a cookie to a script that follows the link from `serve`. A browser gets the page, which signs in."""
    token = request.args.get("token")
    if request.path != "/" or token is None or "text/html" in request.headers.get("Accept", ""):
        return None
    auth, home = web().auth, Response(status=303, headers={"Location": "/"})
    cookie = None if auth.has_accounts() else auth.sign_in("", token, "", page_key())
    return _with_cookie(home, cookie) if cookie else home


def _identity(given: str) -> Response:
    auth = web().auth
    user = auth.user(given)
    actions = [action for action, needed in ACTION_RULES.items() if user and not denial(user.role, needed)]
    return reply(Identity(accounts=auth.has_accounts(), user=user, actions=actions))


def _with_cookie(response: Response, cookie: str) -> Response:
    name, keyless_name = map(web().auth.cookie_name, (page_key(), ""))
    if name != keyless_name and keyless_name in request.cookies:  # it needs no page key, so a browser must drop it
        response.delete_cookie(keyless_name)
    response.set_cookie(name, cookie, SIGN_IN_LIFETIME, secure=over_tls(), httponly=True, samesite="Strict")
    return response
