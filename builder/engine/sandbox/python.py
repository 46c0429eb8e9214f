"""Runs users' Python in pydantic-monty, in worker processes that start on first use."""

from contextlib import ExitStack
from datetime import datetime
from threading import Lock
from typing import TYPE_CHECKING

from builder.engine.faults import StepError
from builder.engine.sandbox import lending
from builder.engine.sandbox.library import MODULES
from builder.engine.sandbox.rewriting import rewritten
from contract import limits
from contract.shape import JsonObject

if TYPE_CHECKING:
    from pydantic_monty import Monty, MontyError

WORKERS = 8  # more than most machines have cores, so that endless code does not keep other runs waiting
LENT_CALLS = 100_000  # in one run; time runs out first


class Python:
    def __init__(self) -> None:
        self._pool: Monty | None = None
        self._lender = lending.Lender()
        self._open = ExitStack()
        self._lock = Lock()

    def call_main(self, code: str, inputs: JsonObject, now: datetime, definitions: str = "") -> object:
        """What the code's `main` returns when given the inputs by name, with its clock stopped at `now`.

        `definitions` are whole lines that run before the code.
        """
        from pydantic_monty import MontyError

        source, lines = rewritten(definitions + code)
        try:
            with self._workers().checkout(
                limits={
                    "max_feed_duration_secs": limits.CODE_SECONDS,
                    "max_total_sleep_secs": limits.CODE_SECONDS,
                    "max_memory": limits.CODE_MEMORY_BYTES,
                    "max_suspensions": LENT_CALLS,
                },
                assert_message_annotations=False,
                os_policy={"datetime": now},
            ) as session:
                return session.feed_run(
                    f"{source}\nmain(**__inputs)",
                    inputs={"__inputs": inputs},
                    external_lookup={lending.NAME: self._lender.for_one_run(limits.CODE_SECONDS)},
                    print_callback=lambda stream, text: None,
                )
        except MontyError as error:
            raise _explained(error, definitions.count("\n"), lines) from error

    def close(self) -> None:
        with self._lock:
            self._open.close()
            self._pool = None
        self._lender.close()

    def _workers(self) -> "Monty":
        from pydantic_monty import Monty

        with self._lock:
            if self._pool is None:
                self._pool = self._open.enter_context(Monty(max_processes=WORKERS))
            return self._pool


def _explained(error: "MontyError", defining_lines: int, own_lines: dict[int, int]) -> StepError:
    from pydantic_monty import MontyCrashedError, MontyRuntimeError, MontySyntaxError

    cause = error.exception()
    frames = error.traceback() if isinstance(error, MontyRuntimeError | MontySyntaxError) else []
    lines = [own_lines[frame.line] for frame in frames if frame.line in own_lines]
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
