"""How long runs are kept."""

from datetime import datetime

from pydantic import Field

from contract.shape import Shape

MOST_DAYS = 36_500


class Retention(Shape):
    days: int | None = Field(
        default=None, ge=1, le=MOST_DAYS, strict=True, description="How long after its end a run is kept; or for ever."
    )


class Pruning(Shape):
    """What was removed, or would be."""

    before: datetime | None = Field(default=None, description="Runs that ended before this are past keeping.")
    runs: int = 0
    uploads: int = 0
