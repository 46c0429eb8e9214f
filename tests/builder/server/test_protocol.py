"""docs/protocol.md, run from its own text."""

import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from websockets.sync.client import connect

from builder.server.factory import create_app
from tests.support.server import AS_OWNER, PATIENCE

DOCS = Path(__file__).parents[3] / "docs"
PAGE = (DOCS / "protocol.md").read_text("utf-8")
NAME = re.compile(r"\$[A-Z]\w*")


def block(language):
    (text,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)
    return text


@pytest.mark.skipif(not (os.environ.get("CI") or all(map(shutil.which, ("curl", "jq")))), reason="needs curl and jq")
def test_the_curl_transcript(address):
    lines = [line for line in block("console").splitlines() if line]
    script = "\n".join(line[2:] for line in lines if line[0] in "$>")
    environment = os.environ | {"SAYFLOW": address, "no_proxy": "*"}
    done = subprocess.run(["bash", "-euc", script], env=environment, capture_output=True, text=True, timeout=120)
    assert done.stdout.splitlines() == [line for line in lines if line[0] not in "$>"], done.stderr


def fits(shown, actual, names):
    """Whether what the page shows is part of what arrived; a new name takes the value that it meets."""
    if isinstance(shown, dict):
        return isinstance(actual, dict) and all(k in actual and fits(v, actual[k], names) for k, v in shown.items())
    if isinstance(shown, str) and NAME.fullmatch(shown):
        return names.setdefault(shown, actual) == actual
    return shown == actual


def test_the_socket_transcript(address, http):
    names, arrived, socket = {}, [], None

    def send(text):
        nonlocal socket
        if text.startswith("{"):
            socket.send(NAME.sub(lambda name: json.dumps(names[name[0]]), text))
            return
        verb, path, *body = NAME.sub(lambda name: str(names[name[0]]), text).split(maxsplit=2)
        arrived.clear()
        if verb == "CONNECT":
            sockets.close()
            socket = sockets.enter_context(
                connect(address.replace("http", "ws") + path, additional_headers=AS_OWNER, proxy=None, max_queue=None)
            )
        else:
            arrived.append(http.request(verb, path, content="".join(body)).json())

    def expect(text):
        shown = json.loads(NAME.sub(r'"\g<0>"', text))
        while not (found := [each for each in arrived if fits(shown, each, dict(names))]):
            try:
                arrived.append(json.loads(socket.recv(PATIENCE)))
            except TimeoutError:
                pytest.fail(f"{text} is not among {arrived}")
        fits(shown, found[0], names)
        if "seq" in found[0]:  # stored frames must come in the order shown
            arrived[:] = [each for each in arrived if not 0 < each.get("seq", 0) <= found[0]["seq"]]

    with ExitStack() as sockets:
        for direction, text in re.findall(r"^([<>]) (.*(?:\n .*)*)", block("transcript"), re.M):
            (send if direction == ">" else expect)(text)
    assert http.get(f"/api/workflows/{names['$WORKFLOW']}/runs").json()["runs"]


def test_the_page_lists_every_route(app):
    rows = "".join(re.findall(r"^- `[A-Z/]+ /.*", PAGE, re.M))
    listed = {(verb, path) for verbs, path in re.findall(r"`([A-Z/]+) (/[^\s`?]+)", rows) for verb in verbs.split("/")}
    urls = create_app(app).url_map
    adapter = urls.bind("localhost")
    reached = {adapter.match(path, verb.replace("WS", "GET"), websocket=verb == "WS")[0] for verb, path in listed}
    assert reached == {rule.endpoint for rule in urls.iter_rules()} - {"page.page"}
