import json
from json import loads as _loads_with_options
from typing import Any


def loads(s: Any, **options: Any) -> Any:
    return _loads_with_options(s, **options) if options else json.loads(s)


class JSONDecoder:
    def __init__(self, **options: Any) -> None:
        self.options = options

    def decode(self, s: str) -> Any:
        return loads(s, **self.options)

    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        text = s[idx:]
        try:
            return self.decode(text), len(s.rstrip())
        except ValueError as error:
            if not str(error).startswith("Extra data"):
                raise
            text = text[: int(str(error).rpartition(" ")[2][:-1])].rstrip()
        return self.decode(text), idx + len(text)
