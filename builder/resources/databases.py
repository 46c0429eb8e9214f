"""Validates database URLs."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from contract.connections import SqlConnection
from contract.errors import BadInput
from contract.shape import replace

PASSWORD = re.compile(r"passw|pwd|token|secret", re.IGNORECASE)


def checked_database(settings: SqlConnection, own: Path) -> tuple[SqlConnection, str | None]:
    """Returns the settings with the password removed and any path made absolute, and the password."""
    try:
        url = make_url(re.sub(r"^postgres://", "postgresql://", settings.url))
        url.get_dialect()
    except (ArgumentError, ValueError):
        raise BadInput(
            "That is no database URL that SQLAlchemy knows. "
            "Write one such as sqlite:////data/shop.db or postgresql://user@host/shop."
        ) from None
    if "@" in (url.host or ""):
        raise BadInput("The password has an @ in it. Leave it out of the URL, and give it by itself.")
    if PASSWORD.search(str(dict(url.query))):
        raise BadInput("Take the password out of the URL's query, and give it by itself.")
    if url.get_backend_name() == "sqlite":
        url = URL.create("sqlite", database=str(sqlite_file(url, own)))
    elif url.database and not url.host:
        _refuse_own(Path(url.database), own)
    bare = URL.create(url.drivername, url.username, None, url.host, url.port, url.database, url.query)
    return replace(settings, url=bare.render_as_string()), url.password


def sqlite_file(url: URL, own: Path) -> Path:
    """Resolves an SQLite URL to its file. Sayflow's own database is refused, even through a link."""
    name = url.database or ""
    file = Path(unquote(urlsplit(name).path) if name.startswith("file:") else name)
    try:
        file = file.expanduser().resolve()
        is_there = file.is_file()
    except (OSError, ValueError, RuntimeError):
        is_there = False
    if not is_there:
        raise BadInput(f"There is no database file {file}. A full path has four slashes: sqlite:////data/shop.db.")
    _refuse_own(file, own)
    return file


def _refuse_own(file: Path, own: Path) -> None:
    if file.is_file() and any(file.samefile(part) for part in own.parent.glob(f"{own.name}*")):
        raise BadInput("That is Sayflow's own database, which no workflow may open.")
