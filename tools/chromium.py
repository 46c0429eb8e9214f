"""The browser that the page's tests drive."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

SETTING = "SAYFLOW_TEST_BROWSER"
LIGHTEST = "chromium-headless-shell"  # it has no windows or toolbars to start and draw
NAMES = (LIGHTEST, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find() -> str | None:
    """The one that the setting names, else one on PATH, else Playwright's own."""
    if named := os.environ.get(SETTING):
        if path := shutil.which(named):
            return path
        raise SystemExit(f"{SETTING} names {named}, which is not a program.")
    return next(filter(None, map(shutil.which, NAMES)), None) or _playwrights_own()


def install() -> str | None:
    """Debian's comes first where it can be had, because it brings the libraries that it needs."""
    ways = [[[sys.executable, "-m", "playwright", "install", "chromium"]]]
    if shutil.which("apt-get") and os.geteuid() == 0:
        ways.insert(0, [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", LIGHTEST]])
    for commands in ways:
        print("Installing Chromium:", " ".join(commands[-1]), flush=True)
        if all(subprocess.run(command).returncode == 0 for command in commands) and (path := find()):
            return path
    return None


def _playwrights_own() -> str | None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if Path(path).exists() else None
