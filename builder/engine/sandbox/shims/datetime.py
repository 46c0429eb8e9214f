import re
from datetime import date as _date
from datetime import datetime as _datetime
from datetime import timezone as _timezone

UTC = _timezone.utc  # noqa: UP017 (Monty lacks that name)
_ISO = r"(\d{4})-?(\d\d)-?(\d\d)(?:.(\d\d):?(\d\d)?:?(\d\d)?(?:[.,](\d{1,6})\d*)?(Z|[+-]\d\d(?::?\d\d)?)?)?"
_FORMS: dict[str, tuple[re.Pattern[str], str]] = {}
_FIELDS = {
    "Y": r"\d{4}", "G": r"\d{4}", "y": r"\d\d", "m": "1[0-2]|0?[1-9]", "d": r"3[01]|[12]\d|[0 ]?[1-9]", "j": r"\d{1,3}",
    "H": r"2[0-3]|[01]?\d", "I": "1[0-2]|0?[1-9]", "M": r"[0-5]?\d", "S": r"6[01]|[0-5]?\d", "f": r"\d{1,6}",
    "U": r"\d\d?", "W": r"\d\d?", "V": r"\d\d?", "u": r"\d", "w": r"\d", "p": "[ap]m", "Z": "[a-z]+",
    "a": "[a-z]{3}", "b": "[a-z]{3}", "A": "[a-z]+day", "B": "[a-z]+", "z": r"[+-]\d\d:?\d\d(?::?\d\d)?|Z",
}  # fmt: skip


def datetime_today() -> _datetime:
    return _datetime.now()  # noqa: DTZ005


def datetime_utcnow() -> _datetime:
    return _datetime.now(UTC).replace(tzinfo=None)


def datetime_utcfromtimestamp(seconds: float) -> _datetime:
    return _datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


def datetime_strptime(text: str, form: str) -> _datetime:
    """Splits the text into fields first, since Monty's rules differ: it accepts 24 as a four-digit year."""
    if form not in _FORMS:
        _FORMS[form] = _compiled(form)
    pattern, codes = _FORMS[form]
    found = pattern.match(text)
    if not found:
        raise ValueError(f"time data {text!r} does not match format {form!r}")
    if found.end() < len(text):
        raise ValueError(f"unconverted data remains: {text[found.end() :]}")
    return _datetime.strptime("|".join(found.groups()), codes)  # noqa: DTZ007


def _compiled(form: str) -> tuple[re.Pattern[str], str]:
    whole = form.replace("%c", "%a %b %d %X %Y").replace("%x", "%m/%d/%y").replace("%X", "%H:%M:%S")
    pattern, codes = "(?i)", []
    for part in re.findall(r"%.?|\s+|.", whole):
        if part[0] != "%" or part == "%%":
            pattern += r"\s+" if part.isspace() else re.escape(part[0])
        elif part[1:] in _FIELDS:
            pattern += f"({_FIELDS[part[1:]]})"
            codes.append(part)
        else:
            raise ValueError(f"{part[1:]!r} is a bad directive in format {form!r}")
    return re.compile(pattern), "|".join(codes)


def datetime_fromisoformat(text: str) -> _datetime:
    """Expands the short ISO forms that Python reads and Monty does not."""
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
