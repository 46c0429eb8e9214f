import json
from json import loads as _loads_with_options
from typing import Any


def loads(s: Any, **options: Any) -> Any:
    return _loads_with_options(s, **options) if options else json.loads(s)
