"""A command that is told to end, or whose terminal closes, ends as it does on Ctrl-C."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread

ENDING = [number for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if (number := getattr(signal, name, None))]


@contextmanager
def as_ctrl_c() -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so."""
    taken = [each for each in ENDING if signal.getsignal(each) == signal.SIG_DFL and current_thread() is main_thread()]

    def interrupt(*_: object) -> None:
        for each in taken:  # a closing terminal may send two, and the second must not cut the cancel short
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    for each in taken:
        signal.signal(each, interrupt)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
