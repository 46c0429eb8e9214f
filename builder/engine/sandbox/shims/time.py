import time
from typing import Any


def strptime(text: str, form: str = "%a %b %d %H:%M:%S %Y") -> Any:
    """Monty takes 24 for the year 24, where Python wants four digits."""
    moment = time.strptime(text, form)
    if "%Y" in form and f"{moment.tm_year:04}" not in text:
        raise ValueError(f"time data {text!r} does not match format {form!r}")
    return moment
