"""A pytest plugin that collects Sayflow recordings and workflow files as tests.

It only calls the `sayflow` command. Sayflow's packages have common names, such as `handlers`, so none is imported.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

SUFFIXES = (".yaml", ".yml", ".json")
# At the top level: on a line of its own in YAML, and as the first key in JSON.
MARKER = re.compile(rb'(?:^"?|\A\s*\{\s*")sayflow(_recording)?"?\s*:\s*\d+\s*(?:[,}#]|$)', re.MULTILINE)
FILES_A_CALL = 100  # command lines have a length limit
VALUE_CHARACTERS = 600


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("sayflow")
    group.addoption("--sayflow-command", metavar="PATH", help="The sayflow command, if it is not on the PATH.")
    group.addoption("--sayflow-online", action="store_true", help="Let examples read the web and ask a model.")
    parser.addini("sayflow_command", "The sayflow command, if it is not on the PATH.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "sayflow: a Sayflow recording, or an example of a workflow")
    config.stash[SAYFLOW] = Sayflow(config)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.suffix.lower() not in SUFFIXES or not (marker := _marker(file_path)):
        return None
    if marker[1]:
        return RecordingFile.from_parent(parent, path=file_path)
    parent.config.stash[SAYFLOW].unlisted.add(file_path)
    return WorkflowFile.from_parent(parent, path=file_path)


def _marker(path: Path) -> re.Match[bytes] | None:
    try:
        with path.open("rb") as file:
            start = file.read(1024 * 1024)
    except OSError:
        return None
    return MARKER.search(start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe"))  # also UTF-16, and with a mark


class Failure(Exception):
    """Shown as it is, with no traceback."""


class Sayflow:
    """Calls the command for many files at once, and keeps its answers for the items."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._scratch: str | None = None
        self.unlisted: set[Path] = set()
        self._listings: dict[str, list[dict[str, Any]] | str] = {}
        self._replays: dict[str, dict[str, Any]] = {}
        self._results: dict[tuple[str, int], dict[str, Any]] = {}
        self._tested: set[str] = set()

    def examples(self, path: Path) -> list[dict[str, Any]] | str:
        """Or why the file cannot be tested."""
        if str(path) not in self._listings:
            files = _batch(path, sorted(self.unlisted), self._listings)
            answer = self._call("test", "--list", *files, expecting="examples")
            self._listings.update({file: [e for e in answer["examples"] if e["file"] == file] for file in files})
            self._listings.update(answer["unreadable"])
        return self._listings[str(path)]

    def replay(self, item: "RecordingItem") -> dict[str, Any]:
        if str(item.path) not in self._replays:
            files = _batch(item.path, _selected(item), self._replays)
            self._replays.update({one["file"]: one for one in self._call("replay", *files, expecting="files")["files"]})
        return self._replays[str(item.path)]

    def result(self, item: "ExampleItem") -> dict[str, Any]:
        if str(item.path) not in self._tested:
            shared = hasattr(self._config, "workerinput")  # under xdist, other workers take most of the files
            files = _batch(item.path, [] if shared else _selected(item), self._tested)
            offline = [] if self._config.getoption("sayflow_online") else ["--offline"]
            results = self._call("test", *offline, *files, expecting="results")["results"]
            self._results.update({(result["file"], result["index"]): result for result in results})
            self._tested.update(files)
        return self._results[str(item.path), item.index]

    def _call(self, *arguments: str, expecting: str) -> Any:
        # The project's own modules must not take the place of Sayflow's.
        environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
        environment["SAYFLOW_DATA"] = environment.get("SAYFLOW_DATA") or self._data_folder()
        command = [self._command(), *arguments, "--json"]
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        try:
            answer = json.loads(done.stdout)
        except ValueError:
            answer = None
        if isinstance(answer, dict) and expecting in answer:
            return answer
        why = answer.get("error") if isinstance(answer, dict) else done.stderr.decode(errors="replace")[-2000:]
        raise Failure(f"`{command[0]} {arguments[0]}` gave no result (exit code {done.returncode}). {why}")

    def _command(self) -> str:
        named = self._config.getoption("sayflow_command") or self._config.getini("sayflow_command")
        if named:
            found = shutil.which(Path(named).expanduser()) or shutil.which(self._config.rootpath / named)
        else:
            found = shutil.which("sayflow", path=Path(sys.executable).parent) or shutil.which("sayflow")
        if not found:
            raise Failure(
                f"The command {named or 'sayflow'} was not found. Put it on the PATH, or pass --sayflow-command=PATH."
            )
        return str(found)

    def _data_folder(self) -> str:
        if self._scratch is None:
            folder = TemporaryDirectory(prefix="sayflow-")
            self._config.add_cleanup(folder.cleanup)
            self._scratch = folder.name
        return self._scratch


SAYFLOW = pytest.StashKey[Sayflow]()


def _selected(item: pytest.Item) -> list[Path]:
    return [other.path for other in item.session.items if type(other) is type(item)]


def _batch(needed: Path, others: Sequence[Path], done: Container[str]) -> list[str]:
    return [file for file in dict.fromkeys(map(str, [needed, *others])) if file not in done][:FILES_A_CALL]


class Item(pytest.Item):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.add_marker("sayflow")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if isinstance(excinfo.value, Failure) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name}: {self.name}"


class RecordingFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield RecordingItem.from_parent(self, name="replay")


class RecordingItem(Item):
    def runtest(self) -> None:
        replayed = self.config.stash[SAYFLOW].replay(self)
        if not replayed["ok"]:
            raise Failure(replayed["message"].replace(str(self.path), self.path.name))


class WorkflowFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            examples = self.config.stash[SAYFLOW].examples(self.path)
        except Failure as failure:
            examples = str(failure)
        if isinstance(examples, str) or not examples:
            yield UntestableItem.from_parent(self, name="examples", problem=examples or "")
            return
        names = [example["name"] for example in examples]
        for example, name in zip(examples, names, strict=True):
            unique = name if names.count(name) == 1 else f"{name} ({example['index'] + 1})"
            item = ExampleItem.from_parent(self, name=" ".join(unique.split()), index=example["index"])
            if example["skip"]:
                item.add_marker(pytest.mark.skip(reason="The example has `skip: true`."))
            yield item


class UntestableItem(Item):
    def __init__(self, *, problem: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._problem = problem
        if not problem:
            self.add_marker(pytest.mark.skip(reason="The workflow has no example."))

    def runtest(self) -> None:
        raise Failure(self._problem.replace(str(self.path), self.path.name))


class ExampleItem(Item):
    def __init__(self, *, index: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.index = index

    def runtest(self) -> None:
        result = self.config.stash[SAYFLOW].result(self)
        if result["verdict"] == "ran":
            pytest.skip(f"{self.path.name}: {self.name} ran without error, but it expects nothing.")
        if result["verdict"] != "passed":
            raise Failure("\n".join(_explain(result)))


def _explain(result: dict[str, Any]) -> Iterator[str]:
    if result["verdict"] == "unknown":
        yield f"It cannot be judged. {result['doubt']}"
    elif not result["mismatches"]:
        fault = result["fault"]
        yield f"Step {fault['step']}: {fault['message']}" if fault["step"] else fault["message"]
    for mismatch in result["mismatches"]:
        yield mismatch["message"]
        yield f"  expected: {_short(mismatch['expected'])}"
        yield f"  actual:   {_short(mismatch['actual'])}"
    yield f"inputs: {_short(result['inputs'])}"


def _short(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= VALUE_CHARACTERS else f"{text[:VALUE_CHARACTERS]}..."
