"""Writing a file that appears only when it is whole, and never in another's place."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

OPEN_FILES = "/proc/self/fd"
PRIVATE = 0o600


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """Raises FileExistsError if the name is taken by the time that the file is written."""
    with ExitStack() as stack:
        try:
            descriptors = os.open(OPEN_FILES, os.O_RDONLY)
            stack.callback(os.close, descriptors)
            # It has no name until it is linked, so the system removes it however the process ends.
            descriptor, named = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, PRIVATE), None
        except (AttributeError, OSError):  # only Linux has such files, and not on every file system
            named = Path(stack.enter_context(TemporaryDirectory(prefix=".sayflow-", dir=path.parent)), "partial")
            descriptor = os.open(named, os.O_CREAT | os.O_WRONLY | getattr(os, "O_BINARY", 0), PRIVATE)
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
            if not named:
                os.link(str(descriptor), path, src_dir_fd=descriptors)
        if named:
            if os.path.lexists(path):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
            named.rename(path)
