from typing import Any

IOError = EnvironmentError = OSError
UnicodeError = (UnicodeDecodeError, UnicodeEncodeError)


def callable(value: Any) -> bool:
    kind = type(value).__name__.rpartition(".")[2]
    return kind in ("function", "builtin_function_or_method", "method", "type", "partial", "_lru_cache_wrapper")


def str_maketrans(old: Any, new: str = "", dropped: str = "") -> dict[int, Any]:
    if isinstance(old, dict):
        return {ord(key) if isinstance(key, str) else key: value for key, value in old.items()}
    return {ord(a): ord(b) for a, b in zip(old, new, strict=True)} | {ord(character): None for character in dropped}


def int_from_bytes(data: bytes, byteorder: str = "big") -> int:
    return int((data if byteorder == "big" else data[::-1]).hex() or "0", 16)
