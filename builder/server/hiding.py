"""Nothing under /v1 shows a secret's mark, which would tell an outsider what Sayflow is connected to."""

import json
import re
from functools import partial

from flask import Response, request

from builder.resources.secrets import Secrets
from builder.server.callers import PREFIX
from builder.server.exchange import app
from builder.store.packing import dumps
from contract.shape import Json

MARK = re.compile(rb"\[secret (\$?[\w.-]+)(?: as [\w-]+)?\]")
OWN_NAMES = ("connection.", "model.", "workflow.", "notification.", "$")
HIDDEN = b"[hidden]"


def hide_marks(response: Response) -> Response:
    if request.path.startswith(f"{PREFIX}/"):
        hide = partial(_hidden, secrets=app().secrets)
        if response.is_streamed:
            response.response = map(hide, response.iter_encoded())
        else:
            response.set_data(hide(response.get_data()))
    return response


def without_marks(value: Json) -> Json:
    """For a value that will be packed, as in a workbook, where `hide_marks` cannot see them."""
    data = dumps(value)
    return json.loads(_hidden(data, app().secrets)) if MARK.search(data) else value


def _hidden(data: bytes, secrets: Secrets) -> bytes:
    """Text that only looks like a mark, such as `[secret santa]`, stays."""

    def shown(found: re.Match[bytes]) -> bytes:
        name = found[1].decode()
        return HIDDEN if name.startswith(OWN_NAMES) or secrets.has(name) else found[0]

    return MARK.sub(shown, data)
