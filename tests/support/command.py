"""The `sayflow` command, run in this process for speed."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from builder.cli import sayflow as group
from builder.cli.results import run_command


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Typed(io.StringIO):
    def isatty(self):
        return True


def sayflow(*args, typed=None):
    out, err = io.StringIO(), io.StringIO()
    stdin = io.StringIO() if typed is None else Typed(typed)
    argv = ["sayflow", *map(str, args)]
    with patch.object(sys, "argv", argv), patch.object(sys, "stdin", stdin), redirect_stdout(out), redirect_stderr(err):
        code = run_command(group)
    return Done(code, out.getvalue(), err.getvalue())


def write_json(path, content):
    path.write_text(json.dumps(content), encoding="utf-8")
    return path


def write_flow(path, workflow):
    return write_json(path, {"sayflow": 1, **workflow})
