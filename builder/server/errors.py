"""Turns every exception into a JSON response that names its cause."""

from flask import Response, current_app, jsonify, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, RequestEntityTooLarge
from werkzeug.routing import WebsocketMismatch
from wsproto.utilities import RemoteProtocolError

from builder.dify.service import requests
from builder.server.helpers import reply
from builder.server.public_api import PREFIX
from contract import limits
from contract.api import ErrorBody
from contract.errors import QueueFull, SayflowError, Unavailable

STATUSES = {
    "bad_input": 400,
    "not_found": 404,
    "still_answering": 409,
    "replayed": 409,
    "name_taken": 409,
    "queue_full": 429,
    "unavailable": 503,
}
CODES = {400: "bad_input", 413: "too_large"}
RETRY_SECONDS = 5


def respond(error: Exception) -> Response:
    status, code, message = _describe(error)
    if request.path.startswith(f"{PREFIX}/"):
        response = jsonify(code=requests.CODES.get(code, code), message=message, status=status)
        response.status_code = status
    else:
        response = reply(ErrorBody(code=code, error=message), status)
    if isinstance(error, QueueFull):
        response.headers["Retry-After"] = str(RETRY_SECONDS)
    if isinstance(error, HTTPException):
        response.headers.extend([header for header in error.get_headers() if header[0] != "Content-Type"])
    return response


def _describe(error: Exception) -> tuple[int, str, str]:
    """Returns the status, the code and the message."""
    if isinstance(error, Unavailable) and error.__cause__:
        current_app.logger.warning("%s %s could not be served", request.method, request.url_rule, exc_info=error)
    if isinstance(error, SayflowError):
        return STATUSES.get(error.code, 400), error.code, str(error)
    if isinstance(error, RemoteProtocolError):
        return 400, "bad_input", f"The WebSocket handshake cannot be used: {error}."
    if isinstance(error, HTTPException):
        status = error.code or 500
        return status, CODES.get(status, error.name.lower().replace(" ", "_")), _reword(error)
    current_app.logger.error("%s %s failed", request.method, request.url_rule, exc_info=error)  # a path may be secret
    return (500, "internal", f"Sayflow hit a fault of its own ({type(error).__name__}); its log has the details.")


def _reword(error: HTTPException) -> str:
    """Werkzeug's default messages name neither the path nor the limit."""
    if isinstance(error, RequestEntityTooLarge):
        return f"The request is larger than the limit of {limits.REQUEST_BYTES // limits.MB} MB."
    if isinstance(error, MethodNotAllowed):
        return f"{request.path} takes {', '.join(sorted(error.valid_methods or ()))}, not {request.method}."
    if isinstance(error, WebsocketMismatch):
        return f"{request.path} is {'not ' if 'Upgrade' in request.headers else ''}a WebSocket address."
    if error.code == 404:
        return f"There is nothing at {request.path}."
    return error.description or error.name
