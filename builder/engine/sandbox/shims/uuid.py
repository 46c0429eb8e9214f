import hashlib
import random


class UUID:
    def __init__(self, hex: str) -> None:
        digits = hex.removeprefix("urn:uuid:").strip("{}").replace("-", "")
        if len(digits) != 32:
            raise ValueError("badly formed hexadecimal UUID string")
        self.int = int(digits, 16)
        self.hex = digits.lower()
        self.bytes = bytes.fromhex(digits)

    def __str__(self) -> str:
        return "-".join([self.hex[:8], self.hex[8:12], self.hex[12:16], self.hex[16:20], self.hex[20:]])

    def __repr__(self) -> str:
        return f"UUID('{self}')"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, UUID) and self.hex == other.hex

    def __hash__(self) -> int:
        return hash(self.hex)


NAMESPACE_DNS = UUID("6ba7b810-9dad-11d1-80b4-00c04fd430c8")
NAMESPACE_URL = UUID("6ba7b811-9dad-11d1-80b4-00c04fd430c8")


def _marked(digits: str, version: int) -> UUID:
    return UUID(f"{digits[:12]}{version}{digits[13:16]}{int(digits[16], 16) % 4 + 8:x}{digits[17:32]}")


def uuid4() -> UUID:
    return _marked(f"{random.getrandbits(128):032x}", 4)


def uuid5(namespace: UUID, name: str) -> UUID:
    return _marked(hashlib.sha1(namespace.bytes + name.encode()).hexdigest(), 5)
