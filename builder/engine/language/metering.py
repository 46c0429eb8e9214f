"""Work that is done once for each row: it can be cancelled, and is refused early if it cannot end within the limits."""

from collections.abc import Iterable, Iterator
from time import monotonic, thread_time
from typing import TypeVar

from builder.engine.faults import StepError
from builder.files.sizes import BYTES_A_VALUE, too_large
from builder.watch import raise_if_stopped
from contract import limits

T = TypeVar("T")

CHECK_SECONDS = 0.05
SAMPLE_SECONDS = 3  # of work, from which the time for the rest is estimated


class TooSlow(StepError):
    """The fault of no one row."""


def metered(results: Iterable[T], count: int) -> Iterator[T]:
    """The `count` results, which are worked out as they are asked for."""
    size, began, next_check = 0, thread_time(), monotonic() + CHECK_SECONDS
    for done, result in enumerate(results, 1):
        if isinstance(result, (str, list, dict)):
            size += len(result) if isinstance(result, str) else 2 * BYTES_A_VALUE * len(result)
            if size > limits.VALUE_BYTES:
                raise too_large(limits.VALUE_BYTES)
        if (now := monotonic()) > next_check:
            next_check = now + CHECK_SECONDS
            raise_if_stopped()
            spent = thread_time() - began
            if spent > SAMPLE_SECONDS and spent * count / done > limits.TABLE_SECONDS:
                raise TooSlow(
                    "timeout",
                    f"Working this out for every row would take more than {limits.TABLE_SECONDS // 60} minutes. "
                    "To look rows up in another table, use `join`; for totals, `group`.",
                )
        yield result
