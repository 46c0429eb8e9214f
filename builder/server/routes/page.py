"""The web bundle, which is the Flask app's root folder."""

import mimetypes
from contextlib import suppress
from pathlib import Path

from flask import Blueprint, Response, current_app, request, send_from_directory
from werkzeug.exceptions import NotFound
from werkzeug.routing import PathConverter

from builder.server.security import nonce

routes = Blueprint("page", __name__)

INDEX = "index.html"
NONCE_PLACE = "__CSP_NONCE__"
YEAR_SECONDS = 365 * 24 * 60 * 60
NOT_BUILT = """\
The Sayflow page has not been built; the API works without it.

In a checkout, run `make web` (it needs Node 20 or newer), then reload.
"""

mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say text/plain, which browsers refuse


class PagePath(PathConverter):
    """Any path outside the API, so that a mistyped route is an error and not the page."""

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
    if path != INDEX and path in (file.name for file in bundle.iterdir()):
        return send_from_directory(bundle, path)
    return Response((bundle / INDEX).read_text("utf-8").replace(NONCE_PLACE, nonce()), mimetype="text/html")


def _asset(bundle: Path, path: str) -> Response:
    """The build's compressed copy, if it made one and the client takes it."""
    if request.accept_encodings["gzip"]:
        with suppress(NotFound):
            kind = mimetypes.guess_type(path)[0]
            packed = send_from_directory(bundle, f"{path}.gz", mimetype=kind, max_age=YEAR_SECONDS)
            packed.content_encoding = "gzip"
            packed.vary.add("Accept-Encoding")
            return packed
    return send_from_directory(bundle, path, max_age=YEAR_SECONDS)
