"""Rewrites every generated file. With --check it only names the stale ones, and fails if there are any."""

import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from tools import commands, filters, reference, states, surface

ROOT = Path(__file__).parent.parent
TYPES = ROOT / "web/src/contract.ts"


def typescript() -> str:
    """The page's own script writes in place, so what was there is put back."""
    before = _content(TYPES)
    subprocess.run(["npm", "run", "--silent", "generate"], cwd=ROOT / "web", check=True)
    made = _content(TYPES)
    if made != before:
        TYPES.write_text(before, "utf-8")
    return made


def ending(name: str, section: Callable[[], str]) -> dict[Path, Callable[[], str]]:
    """A page of the manual that is written by hand as far as the heading of its last section."""
    page = ROOT / "docs" / name

    def make() -> str:
        made, written = section(), _content(page)
        return written[: written.index(made.splitlines(keepends=True)[0])] + made

    return {page: make}


def refresh(makers: Mapping[Path, Callable[[], str]], *, write: bool) -> list[Path]:
    """The files that were stale."""
    stale = []
    for path, make in makers.items():
        if (made := make()) != _content(path):
            stale.append(path)
            if write:
                path.write_text(made, "utf-8")
    return stale


def _content(path: Path) -> str:
    return path.read_text("utf-8") if path.exists() else ""


if __name__ == "__main__":
    check = sys.argv[1:] == ["--check"]
    makers = {
        TYPES: typescript,
        ROOT / "docs/reference.md": reference.page,
        **ending("architecture.md", states.section),
        **ending("commands.md", commands.section),
        **ending("expressions.md", filters.section),
        surface.FILE: surface.page,
    }
    if names := ", ".join(str(path.relative_to(ROOT)) for path in refresh(makers, write=not check)):
        if check:
            sys.exit(f"Out of date: {names}. Run `make generate`.")
        print(f"Rewrote {names}.")
