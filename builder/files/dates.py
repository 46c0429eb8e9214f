"""Dates as people and spreadsheets write them."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

Order: TypeAlias = Literal["day", "month"]
ORDERS: tuple[Order, ...] = ("day", "month")

_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ].+)?")
_SERIAL = re.compile(r"[2-6][0-9]{4}([.,][0-9]+)?")  # days as spreadsheets count them, from 1954 to 2091
_DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001
_CERTAIN = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%Y年%m月%d日"),
    *("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%a %d %b %Y", "%A %d %B %Y", "%A %B %d %Y"),
)
_SPELLINGS = {
    "day": ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", *_CERTAIN),
    "month": ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", *_CERTAIN),
}
_CLOCKS = (" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S %z")


class Moment(NamedTuple):
    at: datetime
    has_time: bool

    def text(self) -> str:
        return self.at.isoformat() if self.has_time else self.at.date().isoformat()


def parsed(text: str, layout: str) -> Moment | None:
    try:
        at = datetime.strptime(text, layout)  # noqa: DTZ007  a time that names no zone is given none
    except (ValueError, re.error):
        return None
    return Moment(at, re.search("%[HIMSXc]", layout) is not None)


def serial_date(text: str) -> Moment | None:
    """The date that a spreadsheet shows as a number, such as 46023, once its cell has lost its format."""
    if not _SERIAL.fullmatch(text := text.strip()):
        return None
    days = float(text.replace(",", "."))
    return Moment(_DAY_ZERO + timedelta(seconds=round(days * 86_400)), not days.is_integer())


def written_date(text: str) -> dict[Order, Moment]:
    """The date under each order of day and month in which the text is one."""
    text = " ".join(text.split())
    if iso := _ISO.fullmatch(text):
        try:
            return dict.fromkeys(ORDERS, Moment(datetime.fromisoformat(text), iso[1] is not None))
        except ValueError:
            pass
    if serial := serial_date(text):
        return dict.fromkeys(ORDERS, serial)
    text = re.sub(r" (GMT|UTC)$", " +0000", re.sub(r"(?<=[0-9])(st|nd|rd|th)\b|,", "", text))
    return {order: moment for order in ORDERS if len(text) < 60 and (moment := _spelt(text, order))}


@lru_cache(maxsize=4096)
def _spelt(text: str, order: Order) -> Moment | None:
    clocks = _CLOCKS if ":" in text else ("",)
    return next(filter(None, (parsed(text, day + clock) for day in _SPELLINGS[order] for clock in clocks)), None)
