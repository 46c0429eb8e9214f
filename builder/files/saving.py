"""Saves a run's file outputs to a folder."""

import re
from itertools import count
from pathlib import Path

from contract.errors import BadInput
from contract.files import NAME, file_bytes, files_in
from contract.shape import Json

MAX_STEM_BYTES = 200
_UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|]')
# Windows reserves these names in every folder.
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9])\s*(\.|$)", re.IGNORECASE)


def save_files(value: Json, folder: Path) -> list[Path]:
    """Saves every file in the value. Names are untrusted, so none can leave the folder or overwrite a file."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return [_save(file_bytes(file), folder, file[NAME]) for file in files_in(value)]
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from None


def _save(data: bytes, folder: Path, given: str) -> Path:
    name = Path(_UNSAFE.sub("_", given).strip("._ ") or "file")
    stem = "_" * bool(_DEVICE.match(name.name)) + name.stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore")
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{name.suffix[:10]}" for number in count(1))
    while True:
        path = folder / next(names)
        try:
            with path.open("xb") as file:  # Mode x also refuses to follow a symlink.
                file.write(data)
        except FileExistsError:
            continue
        return path
