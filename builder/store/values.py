"""Converts named values to and from the JSON in a row.

Small values are stored as a JSON object. Otherwise the row holds a list of two: the object with a summary for each
large value, and those values' names. Only that list of names makes a summary a reference, so data cannot pose as one.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf
from operator import itemgetter
from threading import RLock
from typing import Any, NamedTuple, TypeVar, cast

from sqlalchemy import Connection

from builder.files.sizes import Unstorable, estimate_size, fits
from builder.store import blobs
from builder.store.database import reading_again
from builder.store.packing import INLINE_BYTES, Packer, StoredValue, Unpacker, dumps
from contract import limits
from contract.shape import Json, JsonObject, Shape, jsonable
from contract.summaries import SUMMARY, summary_of

S = TypeVar("S", bound=Shape)

CACHE_SIZE, CACHE_BYTES = 32, 200 * limits.MB
LARGE_DOCUMENT = 64_000  # bytes


class Values:
    """Packs and reads one owner's values, and caches the latest so that a value passed along is handled once.

    The values must not be mutated afterwards. It is thread-safe.
    """

    def __init__(self, connection: Connection | None = None) -> None:
        """Blobs are read through this connection or, once it is closed, through another to the same database."""
        self._connection = connection
        self._unsaved: dict[str, bytes] = {}
        self._known: dict[int, StoredValue] = {}  # by `id`, the latest last
        self._lock = RLock()

    def pack(self, values: JsonObject, limit: float = inf, growing: JsonObject | None = None) -> "Packed":
        return Packed(dumps(self.for_row(values, limit, growing)).decode(), self)

    def pack_document(self, content: JsonObject) -> "Packed":
        """Pack a record that must be stored whatever it holds, even a lone surrogate."""
        with suppress(Unstorable):
            if not fits(content, LARGE_DOCUMENT):
                return self.pack(content)
        return Packed(json.dumps(content, separators=(",", ":")))

    def for_row(self, values: JsonObject, limit: float = inf, growing: JsonObject | None = None) -> Any:
        """Return the row's JSON. Raises Unstorable.

        For variables, pass `growing` with any earlier value that each is known to start with. Variables move to blobs
        at a smaller size, because their inline copies would add up.
        """
        room = limits.SUMMARY_BYTES if growing is None else INLINE_BYTES
        if fits(values, min(room, limit)):
            return values
        share = max(INLINE_BYTES, room // len(values))
        with self._lock:
            packer, large = Packer(self._known, limit), {}
            for name, value in values.items():
                if id(value) in self._known or (size := estimate_size([value], share, 1)) > share:
                    large[name] = packer.store(value, 1, (growing or {}).get(name))
                else:
                    packer.count(size)
            self._unsaved |= packer.blobs
            self._remember(list(large.values()), packer.outgrown)
        shown = values | {name: summary_of(one.value, one.hash, one.size) for name, one in large.items()}
        return [shown, list(large)] if large else values

    def unpack(self, stored: Any) -> JsonObject:
        if isinstance(stored, dict):
            return stored
        with self._lock:
            by_hash = {one.hash: one for one in self._known.values()}
            unpacker, large = Unpacker(self._read, {name: one.value for name, one in by_hash.items()}), {}
            for name in stored[1]:
                value_id, size = itemgetter("id", "size")(stored[0][name][SUMMARY])
                large[name] = by_hash.get(value_id) or StoredValue(unpacker.value(value_id), value_id, size)
            self._remember(list(large.values()), unpacker.outgrown)
        return summaries(stored) | {name: one.value for name, one in large.items()}

    def save(self, connection: Connection, owner: str) -> Callable[[], None]:
        """Write the packed blobs. To keep using this object, call the returned function after the commit."""
        with self._lock:
            saved = dict(self._unsaved)
        blobs.save(connection, owner, saved)

        def committed() -> None:
            with self._lock:
                self._unsaved = {name: data for name, data in self._unsaved.items() if name not in saved}
                self._connection = connection

        return committed

    def _read(self, name: str) -> bytes:
        if self._connection is None or name in self._unsaved:
            return self._unsaved[name]
        with reading_again(self._connection) as connection:
            return blobs.read(connection, name)

    def _remember(self, latest: list[StoredValue], outgrown: list[str]) -> None:
        gone = {*outgrown, *(one.hash for one in latest)}
        earlier = [one for one in self._known.values() if one.hash not in gone][-CACHE_SIZE:]
        while sum(one.size for one in earlier if not one.is_pick) > CACHE_BYTES:
            del earlier[0]
        self._known = {id(one.value): one for one in [*earlier, *latest]}


class Packed(NamedTuple):
    """Holds a row's JSON text, and reads its large values on demand."""

    text: str = "{}"
    source: Values | None = None

    def whole(self) -> dict[str, Any]:
        stored = json.loads(self.text)
        return self.source.unpack(stored) if self.source else summaries(stored)

    def summaries(self) -> JsonObject:
        return summaries(json.loads(self.text))


def summaries(stored: Any) -> JsonObject:
    values: JsonObject = stored if isinstance(stored, dict) else stored[0]
    return values


def read(connection: Connection, value_id: str, first: int = 0) -> Json:
    """Read the value behind a summary, or only its first characters, items or fields."""
    unpacker = Unpacker(partial(blobs.read, connection), {})
    value: Json = unpacker.first(value_id, first) if first else unpacker.value(value_id)
    return value


def save_document(connection: Connection, document: object, owner: str = blobs.KEPT) -> str:
    """Store a document's large values, and return the text for its row."""
    values = Values()
    text = values.pack_document(cast(JsonObject, jsonable(document))).text
    values.save(connection, owner)
    return text


def load_document(connection: Connection, shape: type[S], text: str) -> S:
    return shape.model_validate(Values(connection).unpack(json.loads(text)))
