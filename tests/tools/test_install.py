"""Sayflow as people get it: installed in a clean environment, and used outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.server import GOAL, client, serving

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[2]
ADDED_BY_THE_BUILD = ("builder/server/static/", "builder/resources/knowledge/manual/", "sayflow-")
SANDBOXED = """
sayflow: 1
steps:
  - id: month
    kind: code
    code: |
      import calendar, hashlib
      def main():
          return {"got": [calendar.isleap(2028), hashlib.md5(b"").hexdigest()[:4]]}
    outputs: [got]
  - {id: padded, kind: template, lenient: true, names: {n: 7}, text: "{{ '%03d' % n }}"}
  - {id: out, kind: output, after: [month, padded], values: {code: "{{ month.got }}", template: "{{ padded.text }}"}}
"""


def call(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    sources = ("builder", "contract", "handlers", "pytest_sayflow.py")
    kept = call("git", "-C", ROOT, "ls-files", "--cached", "--others", "--exclude-standard", *sources).splitlines()
    assert {name for name in names if not name.startswith(ADDED_BY_THE_BUILD)} == set(kept)
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in names)
    return wheel


@pytest.fixture(params=["a wheel", "a git URL"])
def command(request, tmp_path, monkeypatch):
    """The git URL gives the last commit, and the wheel the files as they are."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source = built_wheel(tmp_path / "dist") if request.param == "a wheel" else f"git+{ROOT.as_uri()}"
    call(sys.executable, "-m", "venv", "env")
    call("env/bin/pip", "install", "--no-compile", source)
    monkeypatch.setenv("PATH", os.devnull)  # from here on, no Node
    return tmp_path / "env/bin/sayflow"


def test_the_main_job_runs_and_the_page_is_served(command):
    def sayflow(*arguments):
        return json.loads(call(command, *arguments, "--json"))

    shutil.copytree(ROOT / "examples", "examples")
    built = sayflow("build", GOAL, "--examples", "examples/orders.json", "--yes", "--out", "totals.yaml")
    assert built["verdict"] == sayflow("test", "totals.yaml")["verdict"] == "passed"
    sayflow("export", "totals.yaml", "--to", "dify", "--out", "dify.yml")
    ran = sayflow("run", "totals.yaml", "--input-file", "orders=examples/orders.csv")
    assert ran["outputs"]["totals"][0] == {"region": "East", "total": 228.5}
    assert sayflow("run", "dify.yml", "--input-file", "orders=examples/orders.csv")["outputs"] == ran["outputs"]

    Path("sandboxed.yaml").write_text(SANDBOXED, "utf-8")
    assert sayflow("run", "sandboxed.yaml")["outputs"] == {"code": [True, "d41d"], "template": "007"}
    assert len(sayflow("knowledge", "sample")["added"]) > 10
    assert "pytest_addoption" in call(command, "pytest-plugin")

    with serving("--no-browser", program=command) as (_, address), client(address) as http:
        files = re.findall(r'(?:src|href)="(/[^"]+)"', http.get("/").text)
        assert any(name.endswith(".js") for name in files)
        assert all(http.get(name).status_code == 200 for name in files)
        assert http.get("/api/templates").json()["gallery"] and http.get("/api/connections").json()["presets"]
        notices = http.get("/licences.txt").text
    libraries = json.loads((ROOT / "web/package.json").read_text("utf-8"))["dependencies"]
    assert [name for name in libraries if not re.search(rf"^{name} \d", notices, re.M)] == []
