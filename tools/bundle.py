"""The hatch build hook that puts the web bundle into a wheel or an sdist."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLE = "builder/server/static"
OLDEST_NODE = 20


class BundleHook(BuildHookInterface):  # type: ignore[type-arg]  # its parameters differ between hatchling's releases
    scratch: TemporaryDirectory[str] | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # `make web` builds it in place
        root = Path(self.root)
        if not (root / "PKG-INFO").exists():  # an sdist brings its bundle along
            npm = _find_npm()
            self.scratch = TemporaryDirectory()
            root = _built_copy(root, Path(self.scratch.name), npm)
        build_data["force_include"][str(root / BUNDLE)] = BUNDLE

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self.scratch:
            self.scratch.cleanup()


def _built_copy(root: Path, copy: Path, npm: str) -> Path:
    """Built apart, so that nothing stale gets in and the checkout stays as it was."""
    shutil.copytree(root / "web", copy / "web", ignore=shutil.ignore_patterns("node_modules"))
    for arguments in (["ci", "--include=dev", "--no-audit", "--no-fund"], ["run", "build"]):
        if subprocess.run([npm, *arguments], cwd=copy / "web").returncode:
            raise SystemExit(f"Sayflow's page could not be built: `npm {' '.join(arguments)}` failed, as shown above.")
    return copy


def _find_npm() -> str:
    node, npm = shutil.which("node"), shutil.which("npm")
    found = subprocess.check_output([node, "--version"], text=True).strip() if node else None
    if not (npm and found and int(found.lstrip("v").partition(".")[0]) >= OLDEST_NODE):
        raise SystemExit(
            f"Sayflow needs Node {OLDEST_NODE} or newer, with npm, to build its page, and found {found or 'none'}. "
            "Install it and try again, or install Sayflow from a wheel, which needs no Node."
        )
    return npm
