import re
from datetime import date as _date
from datetime import datetime as _datetime
from datetime import timezone as _timezone

UTC = _timezone.utc  # noqa: UP017 (Monty lacks that name)
_ISO = r"(\d{4})-?(\d\d)-?(\d\d)(?:.(\d\d):?(\d\d)?:?(\d\d)?(?:[.,](\d{1,6})\d*)?(Z|[+-]\d\d(?::?\d\d)?)?)?"


def datetime_today() -> _datetime:
    return _datetime.now()  # noqa: DTZ005


def datetime_utcnow() -> _datetime:
    return _datetime.now(UTC).replace(tzinfo=None)


def datetime_utcfromtimestamp(seconds: float) -> _datetime:
    return _datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


def datetime_strptime(text: str, form: str) -> _datetime:
    """Monty takes 24 for the year 24, where Python wants four digits."""
    moment = _datetime.strptime(text, form)  # noqa: DTZ007
    if "%Y" in form and f"{moment.year:04}" not in text:
        raise ValueError(f"time data {text!r} does not match format {form!r}")
    return moment


def datetime_fromisoformat(text: str) -> _datetime:
    """Monty reads fewer forms than Python, so the others are written out in full for it."""
    try:
        if text[4:5] != "-":  # Monty would take a bare number for seconds
            raise ValueError(f"Invalid isoformat string: {text!r}")
        return _datetime.fromisoformat(text)
    except ValueError:
        if re.match(r"\d{4}-?W\d", text):
            raise NotImplementedError("The sandbox cannot read a date given by its week.") from None
        found = re.fullmatch(_ISO, text)
        if not found:
            raise
    parts = [part or "00" for part in found.groups()[:7]]
    zone = found[8] or ""
    return _datetime.fromisoformat("{}-{}-{}T{}:{}:{}.{}".format(*parts) + zone + (":00" if len(zone) == 3 else ""))


def date_fromisoformat(text: str) -> _date:
    if len(text) > 10:
        raise ValueError(f"Invalid isoformat string: {text!r}")
    return datetime_fromisoformat(text).date()
