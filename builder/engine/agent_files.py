"""Stores the text files that the agents of one run write. They are not on disk, so a name cannot reach a real file."""

import re

from builder.llm.tools import ToolFailed
from builder.store.database import Database
from builder.store.tables import run_files

NAME = re.compile(r"\w([\w .-]{0,58}\w)?")


class AgentFiles:
    """Keeps the files in memory, for a step that runs outside a stored run."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def names(self) -> list[str]:
        return sorted(self._texts)

    def read(self, name: str) -> str:
        if (text := self._get(_validate_name(name))) is None:
            raise ToolFailed(f"there is no file {name}. The files are: {', '.join(self.names()) or 'none'}.")
        return text

    def write(self, name: str, text: str) -> None:
        self._put(_validate_name(name), text.encode(errors="replace").decode())

    def _get(self, name: str) -> str | None:
        return self._texts.get(name)

    def _put(self, name: str, text: str) -> None:
        self._texts[name] = text


class StoredAgentFiles(AgentFiles):
    def __init__(self, db: Database, run_id: str) -> None:
        self._db, self._run_id = db, run_id

    def names(self) -> list[str]:
        return sorted(self._db.query(run_files.values, "name", run_id=self._run_id))

    def _get(self, name: str) -> str | None:
        row = self._db.query(run_files.find, run_id=self._run_id, name=name)
        return str(row.text) if row else None

    def _put(self, name: str, text: str) -> None:
        with self._db.write(only=self._run_id) as connection:
            run_files.put(connection, run_id=self._run_id, name=name, text=text)


def _validate_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ToolFailed("a file's name is up to 60 letters, digits, spaces, dots, - and _, with no folder in it.")
    return name
