"""The text files of one run's agents. A name is never a path, so nothing outside the folder can be named."""

import re
from pathlib import Path

from builder.files.text import read_text, write_text
from builder.llm import ToolFailed

NAME = re.compile(r"\w([\w .-]{0,58}\w)?")


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def names(self) -> list[str]:
        return sorted(file.name for file in self._path.glob("*") if NAME.fullmatch(file.name))

    def read(self, name: str) -> str:
        file = self._file(name)
        if not file.is_file():
            raise ToolFailed(f"there is no file {name}. The files are: {', '.join(self.names()) or 'none'}.")
        return read_text(file)

    def write(self, name: str, text: str) -> None:
        file = self._file(name)
        self._path.mkdir(parents=True, exist_ok=True)
        write_text(file, text)

    def _file(self, name: str) -> Path:
        if not NAME.fullmatch(name) or (self._path / name).is_symlink():
            raise ToolFailed("a file's name is up to 60 letters, digits, spaces, dots, - and _, with no folder in it.")
        return self._path / name
