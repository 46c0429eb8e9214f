"""The README and the tutorial, run from their own text."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from textwrap import dedent

import pytest

from builder.server.listen import listening
from tests.support.command import sayflow
from tests.support.server import Conversation, client

ROOT = Path(__file__).parents[2]
TUTORIAL = "docs/tutorial.md"
USUAL_ADDRESS = "http://127.0.0.1:8765"


def blocks(page, language):
    return [dedent(text) for text in re.findall(rf"```{language}\n(.*?) *```", (ROOT / page).read_text("utf-8"), re.S)]


def commands(page):
    """Each with the lines shown under it, and its exit code, which is 0 unless `echo $?` shows another."""
    text = "".join(blocks(page, "console")).replace("\\\n", "")
    for command, shown, code in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d)\n)?", text, re.M):
        yield command, [line for line in shown.splitlines() if line], int(code or 0)


def run(command, variables):
    if command.startswith("sayflow "):
        done = sayflow(*shlex.split(command)[1:])
        return done.code, done.out, done.err
    done = subprocess.run(["sh", "-c", command], env=os.environ | variables, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stdout, done.stderr


def pattern(shown):
    """`…` stands for anything, and `$NAME` sets that variable."""
    lines = [re.sub(r"\\\$([A-Z]+)", r"(?P<\1>\\S+)", re.escape(line).replace("…", ".*")) for line in shown]
    return r"(?s:.*)".join(f"^ *{line} *$" for line in lines)


@pytest.fixture
def address(app, tmp_path, monkeypatch):
    """That of the server which `make run` starts, in a folder that has the checkout's examples."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    with listening(app) as address:
        yield address


def follow_in_a_terminal(page, address):
    variables, listed = {"no_proxy": "*"}, list(commands(page))
    assert listed
    for command, shown, code in listed:
        exited, out, err = run(command.replace(USUAL_ADDRESS, address), variables)
        found = re.search(pattern(shown), out, re.M)
        assert found and exited == code, f"$ {command}\n{err}{out}It exited with {exited}."
        variables |= found.groupdict()


def follow_in_the_page(http):
    """With the requests that the page makes. Gives the run that it ends with."""
    (goal, change), (given, expected) = blocks(TUTORIAL, "text"), blocks(TUTORIAL, "csv")
    buttons = re.findall(r"\*\*(.+?)\*\*", (ROOT / TUTORIAL).read_text("utf-8"))
    talk = Conversation(http)

    def press(kind, **fields):
        (offer,) = [offer for offer in talk.view["offers"] if offer["action"] == kind]
        assert offer["label"] in buttons
        talk.act({"kind": kind, **offer["arguments"], **fields})

    talk.act({"kind": "send_goal", "goal": goal.strip()})
    rows = http.post("/api/read/expected", content=expected).json()["value"]
    press("submit_requirements", examples=[{"inputs": {"csv": given}, "expect": {"rows": rows}}])
    press("approve_plan")
    talk.act({"kind": "say", "text": change.strip()})
    for kind in ("approve_plan", "accept_outputs", "publish_workflow", "skip_learning"):
        press(kind)
    inputs = {"csv": Path("examples/orders.csv").read_text("utf-8")}
    return http.post(f"{talk.workflow}/runs?wait=1", json={"inputs": inputs}).json()


@pytest.mark.skipif(not (os.environ.get("CI") or shutil.which("curl")), reason="needs curl")
def test_the_tutorial(address):
    with client(address) as http:
        ran = follow_in_the_page(http)
    assert (ran["version"], ran["outputs"]) == (1, {"rows": [{"region": "East", "total": 228.5}]})
    follow_in_a_terminal(TUTORIAL, address)


def test_the_readme(address):
    (block,) = blocks("README.md", "sh")
    targets = [line.removeprefix("make ").split()[0] for line in block.splitlines()]
    assert targets and set(targets) <= set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.M))
    follow_in_a_terminal("README.md", address)
