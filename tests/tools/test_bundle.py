import shutil
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The project's packaging around a bundle left from an earlier build, on a machine with no Node."""
    monkeypatch.setenv("PATH", "")
    for name in ("pyproject.toml", ".gitignore", "README.md", "docs/runs.md", "tools/bundle.py", "pytest_sayflow.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "builder/server/static").mkdir(parents=True)
    (tmp_path / "builder/server/static/index.html").write_text("page")
    return tmp_path


def wheel(source):
    (built,) = WheelBuilder(str(source)).build(directory=str(source / "dist"), versions=["standard"])
    return built


def test_a_wheel_from_a_checkout_says_that_it_needs_node_and_ships_no_old_bundle(source):
    with pytest.raises(SystemExit, match="needs Node 20 or newer"):
        wheel(source)


def test_a_wheel_from_an_sdist_needs_no_node(source):
    (source / "PKG-INFO").write_text("Metadata-Version: 2.4\nName: sayflow\nVersion: 0.1.0\n")
    with zipfile.ZipFile(wheel(source)) as archive:
        assert archive.read("builder/server/static/index.html") == b"page"
        assert "pytest_sayflow.py" in archive.namelist()
        assert b"[pytest11]" in archive.read("sayflow-0.1.0.dist-info/entry_points.txt")
