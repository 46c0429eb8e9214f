"""Finds API keys and passwords in text. It goes by their looks, so it misses some and mistakes others."""

import re
from collections.abc import Iterator

KNOWN = re.compile(
    r"(?<![A-Za-z0-9_-])(?:"
    r"sk-(?=[\w-]*\d)[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|sf_[\w-]{40,}"  # model providers, Stripe, Sayflow
    r"|xox[abeprs]-[\w-]{16,}|gh[oprsu]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}"
    r"|pat[A-Za-z0-9]{14}\.[0-9a-f]{40,}|AIza[\w-]{35}|SG\.[\w-]{16,}\.[\w-]{16,}"  # Airtable, Google, SendGrid
    r"|(?:ntn_|shpat_|gsk_|xai-|pplx-|npm_|whsec_|lin_api_)(?=[A-Za-z]*\d)[A-Za-z0-9]{30,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"  # a JSON web token
    r"|(?<!\d)\d{6,12}:[\w-]{34,}"  # Telegram
    r"|(?<=hooks\.slack\.com/services/)\w+/\w+/\w+|(?<=discord\.com/api/webhooks/)\d+/[\w-]+"
    r"|(?<=\.office\.com/webhookb2/)[\w@/-]{30,}|(?<=hooks\.zapier\.com/hooks/catch/)\d+/\w+"  # Teams, Zapier
    r"|(?:(?<=hook\.\w\w\d\.make\.com/)|(?<=/with/key/))[\w-]{16,}",  # Make, IFTTT
    re.ASCII,
)
PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+-----END [A-Z ]*PRIVATE KEY-----")
IN_URL = re.compile(r"://[^\s/:@]*:([^\s/@{}<>$]{8,})@")
NAMED = re.compile(
    r"(?<![A-Za-z])(?:bearer|basic|token|secret|password|(?:api)?key)[\"']?(?:\s*[:=]\s*|\s+is\s+|\s+)[\"'`]?"
    r"([\w+~-][\w+/.~!#*-]{14,}[\w+~!#*-]=*)(?![\w:])",
    re.IGNORECASE | re.ASCII,
)
WORDS = re.compile(r"(?:[A-Za-z]+\d{0,4}|\d+)(?:[_./-](?:[A-Za-z]+\d{0,4}|\d+))*")  # a name, such as order_id_2024
_SECRET_WORD = (
    r"(?:api|access|secret|private|app|auth|subscription)[_-]?key|secret|token|passw(?:or)?d|authorization|cookie"
)
SECRET_NAME = re.compile(rf"(?:[\w.-]*(?:{_SECRET_WORD}))|key|appid|pwd", re.IGNORECASE)
ASSIGNED = re.compile(
    rf"""(?:{_SECRET_WORD})\\?["']?\s*[:=]\s*\\?["'](?:Bearer |Basic )?([^\s"'\\{{}}]+)\\?["']""", re.IGNORECASE
)
IN_QUERY = re.compile(rf"[?&]([\w.-]{{0,40}}(?:{_SECRET_WORD})|key|appid)=([\w.~%+/=-]+)", re.IGNORECASE)
SCHEME = re.compile(r"(?:bearer|basic|token) +", re.IGNORECASE)
STAND_IN = re.compile(r"x{4}|\*{3}|\.{3}|your[_ -]|^<.*>$|[^\x00-\x7f]", re.IGNORECASE)  # such as YOUR_KEY
HINT = re.compile(  # in lower case, a part of all that the patterns above find; it is far quicker to look for
    r"key|token|secret|passw|bearer|basic|authoriz|cookie|appid|://|hooks|:[\w-]{34}"
    r"|sk-|k_live|k_test|sf_|xox|gh[oprsu]_|github_pat|glpat|hf_|pat\w{14}\.|aiza|sg\.|eyj"
    r"|ntn_|shpat_|gsk_|xai-|pplx-|npm_|whsec_|lin_api_"
)
MARK = re.compile(r"\[secret ([^\]]+)\]")
MOVED = "workflow."  # begins the name of a secret that was typed into a workflow, whose steps may still use it
MOVED_MARK = re.compile(r"\[secret (workflow\.[\w.-]+)\]")
PIECE = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+|\d+")  # a word or a number


def mark(name: str) -> str:
    """The text that replaces a secret's value."""
    return f"[secret {name}]"


def moved_notice(name: str) -> str:
    return f"A key was moved to the secret {name}. Steps still get it; exports and runs show only its name."


def moved_secrets(text: str) -> set[str]:
    return set(MOVED_MARK.findall(text))


def could_be_data(value: str) -> bool:
    """Whether ordinary data may hold this value by chance: it is short, a word or two, a number, a date or a phrase."""
    pieces = PIECE.findall(value)
    if len(value) < 8 or (" " in value and len(pieces) == len(value.split())):
        return True
    return len(value) < 16 and (len(pieces) <= 2 or all(map(str.isdigit, pieces)))


def first_key(text: str) -> str | None:
    return next(_by_looks(MARK.sub(" ", text)), None)


def keys_in(text: str) -> list[str]:
    """Those in a setting or in code, where a name gives away more than in a sentence. The longest first."""
    if not HINT.search(text.lower()):
        return []
    text = MARK.sub(" ", text)
    named = [*ASSIGNED.findall(text), *(value for _, value in IN_QUERY.findall(text))]
    keys = dict.fromkeys([*filter(looks_like_key, named), *_by_looks(text)])
    return sorted((key for key in keys if not STAND_IN.search(key)), key=len, reverse=True)


def looks_like_key(text: str) -> bool:
    """Not a word such as `access_token`, which code uses as a name."""
    return len(text) >= 8 and not re.fullmatch(r"[A-Za-z_.-]{1,23}", text)


def _by_looks(text: str) -> Iterator[str]:
    for pattern in (PRIVATE_KEY, KNOWN, IN_URL):
        yield from pattern.findall(text)
    yield from (value for value in NAMED.findall(text) if re.search(r"\d", value) and not WORDS.fullmatch(value))
