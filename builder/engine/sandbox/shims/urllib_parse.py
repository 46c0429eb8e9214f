from typing import Any
from urllib.parse import urlparse as _urlparse
from urllib.parse import urlsplit as _urlsplit
from urllib.parse import urlunparse as _urlunparse
from urllib.parse import urlunsplit as _urlunsplit


class _Address:
    def __init__(self, parts: dict[str, str]) -> None:
        self.parts = parts
        for name, part in parts.items():
            setattr(self, name, part)
        user, has_user, place = parts["netloc"].rpartition("@")
        self.username = user.partition(":")[0] if has_user else None
        self.password = user.partition(":")[2] if ":" in user else None
        host, _, port = place[1:].replace("]:", "]").partition("]") if place[:1] == "[" else place.partition(":")
        self.hostname = host.lower() or None
        if port.isdigit() or not port:  # any other fails when it is read
            self.port = int(port) if port else None

    def geturl(self) -> Any:
        return (_urlunparse if "params" in self.parts else _urlunsplit)(list(self.parts.values()))

    def _replace(self, **changes: str) -> "_Address":
        return _Address(self.parts | changes)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, (_Address, tuple)) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={part!r}" for name, part in self.parts.items())
        return f"{'Parse' if 'params' in self.parts else 'Split'}Result({fields})"

    def __iter__(self) -> Any:
        return iter(self.parts.values())

    def __getitem__(self, place: Any) -> Any:
        return tuple(self.parts.values())[place]


def urlparse(url: str, *arguments: Any, **named: Any) -> _Address:
    names = ("scheme", "netloc", "path", "params", "query", "fragment")
    return _Address(dict(zip(names, _urlparse(url, *arguments, **named), strict=True)))


def urlsplit(url: str, *arguments: Any, **named: Any) -> _Address:
    names = ("scheme", "netloc", "path", "query", "fragment")
    return _Address(dict(zip(names, _urlsplit(url, *arguments, **named), strict=True)))


def urlunparse(parts: Any) -> Any:
    return _urlunparse(list(parts))


def urlunsplit(parts: Any) -> Any:
    return _urlunsplit(list(parts))
