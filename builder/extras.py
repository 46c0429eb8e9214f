"""Lists the optional parts of Sayflow, and says how to add one to this installation."""

import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from contract.errors import Unavailable

SOURCE = Path(__file__).parent.parent


def install_command(*target: str) -> str:
    python = sys.executable
    install = [python, "-m", "pip", "install"] if find_spec("pip") else ["uv", "pip", "install", "--python", python]
    return (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)([*install, *target])


class Extra(NamedTuple):
    """An entry of `optional-dependencies` in pyproject.toml."""

    name: str
    purpose: str
    modules: tuple[str, ...]

    def is_installed(self) -> bool:
        return all(map(find_spec, self.modules))

    def command(self) -> str:
        """Sayflow is in no package index, so this names its folder, or the copy that this Python already has."""
        from_source = (SOURCE / "pyproject.toml").exists()
        target = ["--editable", f"{SOURCE}[{self.name}]"] if from_source else [f"sayflow[{self.name}]"]
        return install_command(*target)

    def missing(self) -> str:
        return f"{self.purpose} needs the extra `{self.name}`, which is not installed. Run: {self.command()}"

    def require(self) -> None:
        if not self.is_installed():
            raise Unavailable(self.missing())


OCR = Extra("ocr", "Reading the text of scans and pictures", ("rapidocr", "onnxruntime"))
MCP = Extra("mcp", "Calling MCP servers", ("mcp",))
POSTGRES = Extra("postgres", "Using PostgreSQL", ("psycopg", "psycopg_pool", "procrastinate"))
EMBEDDINGS = Extra("embeddings", "Searching knowledge by meaning on this machine", ("fastembed",))
DIAGRAMS = Extra("diagrams", "Drawing Mermaid diagrams", ("merman",))
EXTRAS = (OCR, DIAGRAMS, MCP, POSTGRES, EMBEDDINGS)
