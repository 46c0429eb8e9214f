"""Reads a schedule from a goal, as in "every weekday at 9"."""

import re
from functools import cache
from typing import NamedTuple
from zoneinfo import available_timezones

DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_DAY = f"(?:{'|'.join(DAYS)})s?"
_PERIOD = (
    r"(?P<period>(?:week ?day|work(?:ing )?day|business day|day|" + rf"{_DAY}(?:(?:,? and |, ){_DAY})*)"
    r"(?: (?:morning|afternoon|evening|night))?|morning|afternoon|evening|night)"
)
_CLOCK = (
    r"at (?:(?P<named>noon|midnight)|(?P<hour>\d{1,2})(?:[:.](?P<minute>[0-5]\d))?"
    r"(?: ?(?P<half>[ap])(?:m|\.m\.)| o['’]clock)?)"
    r"(?: (?:in )?(?P<zone>UTC|GMT|[A-Za-z]+/[A-Za-z_/]+|[A-Za-z]+(?: [A-Za-z]+)? time))?"
)
_LEAD = r"(?:(?:^|(?<=[.!?\n])|,|\band)\s*(?:please )?(?:run|do) (?:it |this )?|\b)"
_END = r"(?![\w%]|[.:,]\d|['’]s)"
_TIMED = (
    rf"{_LEAD}(?:(?:every|each|on(?= \w+days\b)) {_PERIOD}s?|daily),? {_CLOCK}{_END}",
    rf"{_LEAD}{_CLOCK},? (?:(?:every|each|on(?= \w+days\b)) {_PERIOD}s?|daily){_END}",
)
# With no clock time the words may be about the data, as in "a total for every day", so they must open a sentence.
_OPENING = r"(?:^|(?<=[.!?\n]))\s*(?:(?:run|do) (?:it |this )?)?every "
_UNTIMED = (
    rf"{_OPENING}{_PERIOD}(?=\s*[,:.]|$)",
    rf"{_OPENING}(?:(?P<every>\d{{1,2}}) )?(?P<unit>minute|hour)s?(?=\s*[,:.]|$)",
)
_USUAL_HOURS = {"afternoon": 14, "evening": 18, "night": 22}
_ABOUT_THE_DATA = re.compile(r"\b(for|of|per|from|in)$", re.IGNORECASE)
_SAYS_MORE = re.compile(r",?\s*\(?([A-Z]{1,3}T\b|[+-]\d|(and|or) (at )?\d|except|but not|in the (aft|eve)|at night)")


class Timing(NamedTuple):
    cron: str
    zone: str  # empty if it names none
    words: str
    rest: str  # the goal without it


def timing_in(goal: str) -> Timing | None:
    """The goal's schedule. None if it has none, or one that is only half understood."""
    for pattern in (*_TIMED, *_UNTIMED):
        if not (found := re.search(pattern, goal, re.IGNORECASE)):
            continue
        parts = {name: text.lower() for name, text in found.groupdict().items() if text}
        cron, zone = _cron(parts), _zone(parts.get("zone", ""))
        before, after = goal[: found.start()].rstrip(" ,"), goal[found.end() :]
        if cron is None or zone is None or _SAYS_MORE.match(after) or _ABOUT_THE_DATA.search(before):
            return None
        opens = not before or before[-1] in ".!?\n"
        rest = f"{before} {after.lstrip(' ,:.')}" if opens else before + after
        return Timing(cron, zone, _in_words(parts, cron), rest.strip())
    return None


def _cron(parts: dict[str, str]) -> str | None:
    if unit := parts.get("unit"):
        every = int(parts.get("every", 1))
        whole = 60 if unit == "minute" else 24
        if not 0 < every < whole or whole % every:  # cron would leave a short gap at the end of each hour or day
            return None
        return f"*/{every} * * * *" if unit == "minute" else f"0 */{every} * * *"
    period = parts.get("period", "day")
    late = next((hour for word, hour in _USUAL_HOURS.items() if word in period), None)
    hour = {"noon": 12, "midnight": 0}.get(parts.get("named", ""), int(parts.get("hour", late or 9)))
    if hour > (12 if "half" in parts else 23):
        return None
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    elif "night" in period and "hour" in parts and (hour < 6 or hour == 12):
        hour %= 12
    elif late and "hour" in parts and hour < 12:
        hour += 12
    days = ",".join(str(number) for number, day in enumerate(DAYS) if day in period)
    weekdays = "1-5" if period.startswith(("week", "work", "business")) else "*"
    return f"{int(parts.get('minute', 0))} {hour} * * {days or weekdays}"


def _in_words(parts: dict[str, str], cron: str) -> str:
    if unit := parts.get("unit"):
        return f"every {parts['every']} {unit}s" if "every" in parts else f"every {unit}"
    minute, hour, _, _, days = cron.split()
    named = {"*": "day", "1-5": "weekday"}.get(days) or ", ".join(DAYS[int(day)].title() for day in days.split(","))
    return f"every {named} at {int(hour):02}:{int(minute):02}"


def _zone(words: str) -> str | None:
    if words in ("", "local time"):
        return ""
    return "UTC" if words in ("utc", "gmt") else _zones().get(words.removesuffix(" time").replace(" ", "_"))


@cache
def _zones() -> dict[str, str]:
    """By name and by city."""
    names = sorted(name for name in available_timezones() if "/" in name)
    return {key.lower(): name for name in names for key in (name, name.rpartition("/")[2])}
