import hashlib
from typing import Any


class HMAC:
    def __init__(self, key: bytes, msg: bytes | None, digestmod: Any) -> None:
        self.hasher = (lambda data: hashlib.new(digestmod, data)) if isinstance(digestmod, str) else digestmod
        size = self.hasher(b"").block_size
        key = self.hasher(key).digest() if len(key) > size else key
        self.key, self.message = key + b"\0" * (size - len(key)), msg or b""

    def update(self, msg: bytes) -> None:
        self.message += msg

    def digest(self) -> Any:
        inner = self.hasher(bytes([byte ^ 0x36 for byte in self.key]) + self.message).digest()
        return self.hasher(bytes([byte ^ 0x5C for byte in self.key]) + inner).digest()

    def hexdigest(self) -> Any:
        return self.digest().hex()


def new(key: bytes, msg: bytes | None = None, digestmod: Any = None) -> HMAC:
    return HMAC(key, msg, digestmod)


def digest(key: bytes, msg: bytes, digest: Any) -> Any:
    return HMAC(key, msg, digest).digest()


def compare_digest(a: Any, b: Any) -> bool:
    """Compares hashes of the two, so the time taken does not reveal where they differ."""
    left, right = [hashlib.sha256(side.encode() if isinstance(side, str) else side).digest() for side in (a, b)]
    return left == right
