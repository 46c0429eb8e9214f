"""Named values as a row holds them.

Small ones are a JSON object. Otherwise the row holds a JSON list: the object with a summary in the place of each large
value, and the names of those. So summaries cost no further read, and only that list of names makes one a reference.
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
from builder.store.packing import INLINE_BYTES, Packer, StoredValue, dumps
from builder.store.unpacking import Unpacker
from contract import limits
from contract.shape import Json, JsonObject, Shape, plain
from contract.summaries import SUMMARY, summary_of

S = TypeVar("S", bound=Shape)

REMEMBERED, REMEMBERED_BYTES = 32, 200 * limits.MB
LARGE_DOCUMENT = 64_000  # bytes


class Values:
    """Those of one owner. It remembers the latest, so one that is handed on is packed or read once.

    They must not be changed afterwards. Threads may share it.
    """

    def __init__(self, connection: Connection | None = None) -> None:
        """It reads through that connection, and once that is closed, through others to the same database."""
        self._connection = connection
        self._unsaved: dict[str, bytes] = {}
        self._known: dict[int, StoredValue] = {}  # by `id`, the latest last
        self._lock = RLock()

    def pack(self, values: JsonObject, limit: float = inf, growing: JsonObject | None = None) -> "Packed":
        return Packed(dumps(self.for_row(values, limit, growing)).decode(), self)

    def pack_document(self, content: JsonObject) -> "Packed":
        """For a record that must be kept whatever it holds, even half of a character."""
        with suppress(Unstorable):
            if not fits(content, LARGE_DOCUMENT):
                return self.pack(content)
        return Packed(json.dumps(content, separators=(",", ":")))

    def for_row(self, values: JsonObject, limit: float = inf, growing: JsonObject | None = None) -> Any:
        """The row's JSON. Raises Unstorable.

        Give `growing` for variables, with any earlier value that one is sure to begin with. They are stored apart
        sooner, or their first copies would add up.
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
        """Of a row's JSON."""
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
        """All that was packed so far. Call what it gives once the transaction has committed, if more is to follow."""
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
        earlier = [one for one in self._known.values() if one.hash not in gone][-REMEMBERED:]
        while sum(one.size for one in earlier if not one.is_pick) > REMEMBERED_BYTES:
            del earlier[0]
        self._known = {id(one.value): one for one in [*earlier, *latest]}


class Packed(NamedTuple):
    """A row's JSON text. Its large values are read only when they are asked for."""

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
    """The value that a summary stands for, or its first characters, items or fields."""
    unpacker = Unpacker(partial(blobs.read, connection), {})
    value: Json = unpacker.first(value_id, first) if first else unpacker.value(value_id)
    return value


def save_document(connection: Connection, document: object, owner: str = blobs.KEPT) -> str:
    """The text for a row, of a shape or a mapping that may hold large values anywhere."""
    values = Values()
    text = values.pack_document(cast(JsonObject, plain(document))).text
    values.save(connection, owner)
    return text


def load_document(connection: Connection, shape: type[S], text: str) -> S:
    return shape.model_validate(Values(connection).unpack(json.loads(text)))
