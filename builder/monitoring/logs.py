"""Writes the log to standard error. It names things by id, and never quotes what users or services sent."""

import json
import logging
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

from builder.settings import Settings

OWN_LOGGERS = ("builder", "sayflow")

_ids: ContextVar[Mapping[str, object]] = ContextVar("ids", default=MappingProxyType({}))


@contextmanager
def bind(**ids: object) -> Iterator[None]:
    """Add these fields to every line that is logged inside the block."""
    before = _ids.set({**_ids.get(), **ids})
    try:
        yield
    finally:
        _ids.reset(before)


def extra_fields(**values: object) -> dict[str, object]:
    """Build the `extra` argument that adds fields to one line."""
    return {"fields": values}


def configure(settings: Settings) -> None:
    """Libraries stay at `warning` or above, because their lower levels include URLs and bodies."""
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    at_a_terminal = sys.stderr is not None and sys.stderr.isatty()
    _handler.as_json = settings.log_format == "json" or (settings.log_format == "auto" and not at_a_terminal)
    logging.root.addHandler(_handler)
    logging.root.setLevel(max(level, logging.WARNING))
    for name in OWN_LOGGERS:
        logging.getLogger(name).setLevel(level)


class _StderrHandler(logging.Handler):
    as_json = True

    def filter(self, record: logging.LogRecord) -> bool:
        return _is_own(record) or record.levelno >= logging.root.level  # Some libraries set their own level.

    def emit(self, record: logging.LogRecord) -> None:
        try:
            line = _fields(record)
            sys.stderr.write((json.dumps(line, default=str) if self.as_json else _readable(line)) + "\n")
            sys.stderr.flush()
        except Exception:  # A full disk must not fail the work that is being logged.
            self.handleError(record)


_handler = _StderrHandler()


def _is_own(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] in OWN_LOGGERS


def _fields(record: logging.LogRecord) -> dict[str, object]:
    line = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": record.getMessage() if _is_own(record) else str(record.msg).partition("\n")[0],
        **_ids.get(),
        **getattr(record, "fields", {}),
    }
    # Redaction replaces `exc_info` with `exc_text` when the traceback held a secret.
    if error := record.exc_info[1] if record.exc_info else record.exc_text and sys.exception():
        line.update(error=type(error).__name__, trace=_trace(error))
    return line


def _trace(error: BaseException) -> list[str]:
    """List where each chained error was raised, root cause first. Messages are omitted, as they may quote user data."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    lines = []
    for each in reversed(chain):
        for frame, number in traceback.walk_tb(each.__traceback__):
            lines.append(f"{frame.f_globals.get('__name__')}:{number} in {frame.f_code.co_name}")
        lines.append(f"raised {type(each).__name__} {getattr(each, 'sqlite_errorname', '')}".strip())
    return lines


def _readable(line: dict[str, object]) -> str:
    time, level, _, message = (line.pop(name) for name in ("time", "level", "logger", "message"))
    trace = line.pop("trace", None)
    head = " ".join([f"{time} {level}: {message}", *(f"{name}={value}" for name, value in line.items())])
    return "\n  ".join([head, *trace]) if isinstance(trace, list) else head
