"""The text files of one run's agents. None of them is on a disk, so a name can lead nowhere else."""

import re

from builder.llm.tools import ToolFailed
from builder.store import run_files
from builder.store.database import Database

NAME = re.compile(r"\w([\w .-]{0,58}\w)?")


class AgentFiles:
    """In memory only, for a step that is tried outside any stored run."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def names(self) -> list[str]:
        return sorted(self._texts)

    def read(self, name: str) -> str:
        if (text := self._get(_checked(name))) is None:
            raise ToolFailed(f"there is no file {name}. The files are: {', '.join(self.names()) or 'none'}.")
        return text

    def write(self, name: str, text: str) -> None:
        self._put(_checked(name), text.encode(errors="replace").decode())

    def _get(self, name: str) -> str | None:
        return self._texts.get(name)

    def _put(self, name: str, text: str) -> None:
        self._texts[name] = text


class StoredAgentFiles(AgentFiles):
    def __init__(self, db: Database, run_id: str) -> None:
        self._db, self._run_id = db, run_id

    def names(self) -> list[str]:
        with self._db.read() as connection:
            return run_files.names(connection, self._run_id)

    def _get(self, name: str) -> str | None:
        with self._db.read() as connection:
            return run_files.read(connection, self._run_id, name)

    def _put(self, name: str, text: str) -> None:
        with self._db.write(only=self._run_id) as connection:
            run_files.write(connection, self._run_id, name, text)


def _checked(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ToolFailed("a file's name is up to 60 letters, digits, spaces, dots, - and _, with no folder in it.")
    return name
