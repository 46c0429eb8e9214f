from datetime import datetime as _datetime
from datetime import timezone as _timezone

UTC = _timezone.utc  # noqa: UP017 (Monty lacks that name)


def datetime_today() -> _datetime:
    return _datetime.now()  # noqa: DTZ005


def datetime_utcnow() -> _datetime:
    return _datetime.now(UTC).replace(tzinfo=None)


def datetime_utcfromtimestamp(seconds: float) -> _datetime:
    return _datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
