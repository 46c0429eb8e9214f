"""Runs pytest, with a browser if one can be had, and never passes over its absence quietly."""

import os
import subprocess
import sys

from tools import chromium

WORKERS = min((os.cpu_count() or 1) + 1, 8)  # the extra one works while another waits for a socket or a time-out
RULE = "!" * 80
SKIPPED = f"""
{RULE}
THE BROWSER TESTS WERE SKIPPED: Chromium was not found and could not be installed.
Install it, or set {chromium.SETTING} to its path.
{RULE}"""


def main(arguments: list[str]) -> int:
    pytest = [sys.executable, "-m", "pytest", "-q", "-n", str(WORKERS), "--dist", "worksteal", *arguments]
    if browser := chromium.find() or chromium.install():
        return subprocess.run(pytest, env={**os.environ, chromium.SETTING: browser}).returncode
    status = subprocess.run([*pytest, "--ignore", "tests/browser"]).returncode
    print(SKIPPED, file=sys.stderr)
    return status or int(os.environ.get("CI", "").lower() in ("true", "1"))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
