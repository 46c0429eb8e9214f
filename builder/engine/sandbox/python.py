"""Runs users' Python in pydantic-monty, in worker processes that start on first use."""

from contextlib import ExitStack
from datetime import datetime
from threading import Lock
from typing import TYPE_CHECKING

from builder.engine.faults import StepError
from builder.engine.sandbox.dialect import MODULES
from contract import limits
from contract.shape import JsonObject

if TYPE_CHECKING:
    from pydantic_monty import Monty, MontyError

WORKERS = 8  # more than most machines have cores, so that endless code does not keep other runs waiting


class Python:
    def __init__(self) -> None:
        self._pool: Monty | None = None
        self._open = ExitStack()
        self._lock = Lock()

    def call_main(self, code: str, inputs: JsonObject, now: datetime, definitions: str = "") -> object:
        """What the code's `main` returns when given the inputs by name, with its clock stopped at `now`.

        `definitions` are whole lines that run before the code.
        """
        from pydantic_monty import MontyError

        try:
            with self._workers().checkout(
                limits={
                    "max_feed_duration_secs": limits.CODE_SECONDS,
                    "max_total_sleep_secs": limits.CODE_SECONDS,
                    "max_memory": limits.CODE_MEMORY_BYTES,
                },
                os_policy={"datetime": now},
            ) as session:
                return session.feed_run(
                    f"{definitions}{code}\nmain(**__inputs)",
                    inputs={"__inputs": inputs},
                    print_callback=lambda stream, text: None,
                )
        except MontyError as error:
            raise _explained(error, definitions.count("\n"), code.count("\n") + 1) from error

    def close(self) -> None:
        with self._lock:
            self._open.close()
            self._pool = None

    def _workers(self) -> "Monty":
        from pydantic_monty import Monty

        with self._lock:
            if self._pool is None:
                self._pool = self._open.enter_context(Monty(max_processes=WORKERS))
            return self._pool


def _explained(error: "MontyError", defining_lines: int, own_lines: int) -> StepError:
    from pydantic_monty import MontyCrashedError, MontyRuntimeError, MontySyntaxError

    cause = error.exception()
    frames = error.traceback() if isinstance(error, MontyRuntimeError | MontySyntaxError) else []
    lines = [frame.line for frame in frames if frame.line <= defining_lines + own_lines]  # past them, we call main
    field, skipped = ("definitions", 0) if lines and lines[-1] <= defining_lines else ("code", defining_lines)
    place = f"Line {lines[-1] - skipped}: " if lines else ""

    if isinstance(cause, TimeoutError) or (isinstance(error, MontyCrashedError) and error.timed_out):
        return StepError(
            "timeout", f"{place}The code ran past the limit of {limits.CODE_SECONDS} seconds.", field=field
        )
    if isinstance(cause, MemoryError):
        megabytes = limits.CODE_MEMORY_BYTES // limits.MB
        return StepError("limit", f"{place}The code needs more than the limit of {megabytes} MB.", field=field)
    message = f"{place}{type(cause).__name__}: {cause!s:.1000}"
    if isinstance(cause, ModuleNotFoundError):
        message += f". The sandbox has {', '.join(MODULES)}."
    return StepError("code_error", message, field=field)
