"""Serves the built web page from the Flask application's root folder."""

import mimetypes
from contextlib import suppress
from pathlib import Path

from flask import Blueprint, Response, current_app, request, send_from_directory
from werkzeug.exceptions import NotFound
from werkzeug.routing import PathConverter

from builder.server.security import FRAME, nonce

routes = Blueprint("page", __name__)

INDEX = "index.html"
NONCE_PLACEHOLDER = "__CSP_NONCE__"
YEAR_SECONDS = 365 * 24 * 60 * 60
NOT_BUILT = """\
The Sayflow page has not been built; the API works without it.

In a checkout, run `make web` (it needs Node 20 or newer), then reload.
"""

mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say text/plain, which browsers refuse


class PagePath(PathConverter):
    """Matches any path outside the API, so that a mistyped route gets an error instead of the page."""

    regex = r"(?!(?:api|v1)(?:/|$))[^/].*?"
    part_isolating = False


@routes.get("/", role="anyone")
@routes.get("/<page:path>", role="anyone")
def page(path: str = INDEX) -> Response:
    bundle = Path(current_app.root_path)
    if path.startswith("assets/"):  # their names hold a hash of their content
        return _asset(bundle, path)
    if not (bundle / INDEX).is_file():
        return Response(NOT_BUILT, 503, mimetype="text/plain")
    if path not in (INDEX, FRAME) and path in (file.name for file in bundle.iterdir()):
        return send_from_directory(bundle, path)
    html = (bundle / (FRAME if path == FRAME else INDEX)).read_text("utf-8")
    return Response(html.replace(NONCE_PLACEHOLDER, nonce()), mimetype="text/html")


def _asset(bundle: Path, path: str) -> Response:
    """Sends the gzipped copy, if the build made one and the client accepts it."""
    if request.accept_encodings["gzip"]:
        with suppress(NotFound):
            kind = mimetypes.guess_type(path)[0]
            response = send_from_directory(bundle, f"{path}.gz", mimetype=kind, max_age=YEAR_SECONDS)
            response.content_encoding = "gzip"
            response.vary.add("Accept-Encoding")
            return response
    return send_from_directory(bundle, path, max_age=YEAR_SECONDS)
