"""The times that a cron line names in a time zone."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from builder.store.schema import now
from contract.errors import BadInput
from contract.publishing import NextRuns
from contract.workflow.names import nearest

FIELDS = 5
PREVIEWED = 5

_zones = cache(available_timezones)


def times(cron: str, zone: str, after: datetime) -> Iterator[datetime]:
    """In UTC, since Python compares two times of one zone by their clock faces."""
    moments = (moment.astimezone(UTC) for moment in _read(cron, zone, after))
    return (moment for moment in moments if moment > after)  # in a repeated hour, the first pass may be over


def next_runs(cron: str, zone: str) -> NextRuns:
    coming = [moment.astimezone(ZoneInfo(zone)).isoformat() for moment in islice(times(cron, zone, now()), PREVIEWED)]
    if not coming:
        raise BadInput(f"{cron!r} names no time to come.")
    return NextRuns(words=_read(cron, zone, now()).explain(), times=coming)


def _read(cron: str, zone: str, after: datetime) -> CronSim:
    if zone not in _zones():
        like = nearest(zone, _zones()) or "Europe/Berlin"
        raise BadInput(f"There is no time zone {zone!r}. Give a name such as {like}.")
    if len(cron.split()) != FIELDS:
        raise BadInput("A cron line has five parts: minute, hour, day, month and weekday, as in 0 9 * * 1-5.")
    try:
        return CronSim(cron, after.astimezone(ZoneInfo(zone)))
    except (CronSimError, ValueError) as error:
        raise BadInput(f"The cron line {cron!r} cannot be used: {str(error).lower()}.") from None
