"""Splits a large value into blobs, so that equal parts are stored once and no part is large, and rebuilds it.

A blob's first byte says whether it holds text, bytes in base64, JSON or a node. A node is a blob's hash, or one of:

    ["is", value]                ["list", nodes]             ["object", keys node, values node]
    ["join", nodes]              pieces of a text or a list
    ["table", keys, nodes]       rows that have the same keys, as a list for each column
    ["pick", hash, node]         rows of another list, by the distance from each place to the next
    ["append", hash, node]       another value, with more at its end

User data never appears where a node is expected, so it cannot be mistaken for one.
"""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import accumulate, chain, islice, repeat
from math import inf
from operator import is_, sub
from typing import Any, NamedTuple, TypeAlias

import orjson
import zstandard

from builder.files.sizes import estimate_size, not_json, too_large
from contract import limits
from contract.files import BYTES, NAME, is_file

Node: TypeAlias = str | list[Any]

TEXT, BASE64, JSON, NODE = b"t", b"b", b"j", b"n"
INLINE_BYTES = 1_000  # Anything smaller is not worth its own blob.
PIECE_BYTES = 4 * limits.MB
PIECE_CHARACTERS = 1 << 20
PIECE_ITEMS, PIECE_CELLS = 4_096, 500_000
FEW_ITEMS = 256  # A list this short is packed item by item, so that its large items can be shared.
MAX_DEPTH = 80  # This bounds the recursion.
SMALLEST_PICK = 8  # Picking under an eighth of a list costs more than it saves.

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


class StoredValue(NamedTuple):
    """Holds a value that is already stored, which also keeps Python from reusing its `id`."""

    value: Any
    hash: str
    size: int
    is_pick: bool = False


def dumps(value: object) -> bytes:
    """Serialise a value whose size was checked. That check rejects NaN, which orjson would write as null."""
    try:
        return orjson.dumps(value)
    except TypeError:  # orjson rejects integers over 64 bits, for example.
        try:
            return _ENCODER.encode(value).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise not_json(str(error)) from error


class Packer:
    """Packs the values of one row. `known` maps `id`s to the values that the same owner has stored."""

    def __init__(self, known: Mapping[int, StoredValue], limit: float = inf) -> None:
        self.blobs: dict[str, bytes] = {}
        self._stored, self._limit, self._size = known, limit, 0
        self._known: dict[int, StoredValue] = {}
        self.outgrown: list[str] = []
        """The values to which something was appended."""
        self._earlier = list(known.values())[::-1]

    def store(self, value: Any, depth: int = 0, begins_with: object = None) -> StoredValue:
        # A stored value is measured again when it is nested, or a loop could nest it without limit.
        if known := self._known.get(id(value)) or (self._stored.get(id(value)) if depth == 1 else None):
            self.count(known.size)
            return known
        before = self._size
        node = self._appended(value, depth, begins_with) or self._picked(value) or self._split(value, depth)
        name = node if isinstance(node, str) else self._blob(NODE, dumps(node))
        known = self._known[id(value)] = StoredValue(value, name, self._size - before, node[0] == "pick")
        return known

    def node(self, value: Any, depth: int) -> Node:
        if (size := estimate_size([value], INLINE_BYTES, depth)) > INLINE_BYTES:
            return self.store(value, depth).hash
        self.count(size)
        return ["is", value]

    def _split(self, value: Any, depth: int) -> Node:
        if isinstance(value, str):
            return self._text(value)
        if depth >= MAX_DEPTH:
            if estimate_size([value], PIECE_BYTES, depth) > PIECE_BYTES:
                raise not_json(f"it is large, and nested more than {MAX_DEPTH} levels deep")
            return self._json(value)
        if is_file(value) and BYTES in value:
            parts = {NAME: self.node(value[NAME], depth), BYTES: self._text(value[BYTES], is_base64=True)}
            return ["object", ["is", list(value)], ["list", [parts[key] for key in value]]]
        if isinstance(value, dict):
            keys = list(value if set(map(type, value)) == {str} else json.loads(dumps(dict.fromkeys(value))))
            if len(keys) != len(value):
                raise not_json("two of its keys are the same as text")
            return ["object", self.node(keys, depth), self._list(list(value.values()), depth)]
        return self._list(value, depth)

    def _text(self, text: str, *, is_base64: bool = False) -> Node:
        self._check_size(len(text))
        pieces = []
        for start in range(0, len(text) or 1, PIECE_CHARACTERS):
            try:
                kind, data = TEXT, text[start : start + PIECE_CHARACTERS].encode()
            except UnicodeEncodeError as error:
                raise not_json("it holds half of a character (a lone surrogate)") from error
            self.count(len(data))
            if is_base64:  # Base64 compresses badly, so store the bytes.
                with suppress(ValueError):
                    if b2a_base64(decoded := a2b_base64(data), newline=False) == data:
                        kind, data = BASE64, decoded
            pieces.append(self._blob(kind, data))
        return _joined(pieces)

    def _list(self, items: Sequence[Any], depth: int) -> Node:
        if len(items) <= FEW_ITEMS:
            return ["list", [self.node(item, depth + 1) for item in items]]
        width = len(items[0]) if isinstance(items[0], dict) else 1
        step = min(PIECE_ITEMS, PIECE_CELLS // (width + 1) + 1)
        return _joined([self._piece(items[start : start + step], depth) for start in range(0, len(items), step)])

    def _piece(self, items: Sequence[Any], depth: int) -> Node:
        if depth < MAX_DEPTH and (keys := _shared_keys(items)):
            self.count(len(items) * len(dumps(keys)))
            cells = list(chain.from_iterable(map(dict.values, items)))
            return ["table", keys, [self._piece(cells[at :: len(keys)], depth + 1) for at in range(len(keys))]]
        if (size := estimate_size(items, PIECE_BYTES, depth + 1)) <= PIECE_BYTES:
            return self._json(items)
        self._check_size(size)
        if len(items) <= FEW_ITEMS:
            return self._list(items, depth)
        half = len(items) // 2
        return ["join", [self._piece(items[:half], depth), self._piece(items[half:], depth)]]

    def _appended(self, value: Any, depth: int, begins_with: object) -> Node | None:
        for start in self._earlier:
            if added := _added(start.value, value, start.value is begins_with):
                self.count(start.size)
                self.outgrown.append(start.hash)
                return ["append", start.hash, self.node(added, depth)]
        return None

    def _picked(self, rows: Any) -> Node | None:
        """Refer to the rows of a stored list, if possible. Filtering and sorting keep the same row objects."""
        if not (isinstance(rows, list) and len(rows) > FEW_ITEMS and isinstance(rows[0], dict | list)):
            return None
        for table in (one for one in self._earlier if isinstance(one.value, list) and not one.is_pick):
            if len(rows) <= len(table.value) <= len(rows) * SMALLEST_PICK and id(rows[0]) in map(id, table.value):
                index = dict(zip(map(id, table.value), range(len(table.value)), strict=True))
                with suppress(KeyError):  # A row is from elsewhere, or appears twice.
                    places = list(map(index.pop, map(id, rows)))
                    before, distances = self._size, list(map(sub, places, chain([0], places)))
                    node: Node = ["pick", table.hash, self._list(distances, 0)]
                    self._size = before
                    self.count(table.size * len(rows) // len(table.value))
                    return node
        return None

    def _json(self, value: Any) -> Node:
        data = dumps(value)
        self.count(len(data))
        return ["is", value] if len(data) <= INLINE_BYTES else self._blob(JSON, data)

    def _blob(self, kind: bytes, data: bytes) -> str:
        content = kind + data
        name = sha256(content).hexdigest()[:40]
        if name not in self.blobs:
            # Copying frees the buffer that was allocated for the worst case.
            self.blobs[name] = bytes(memoryview(zstandard.compress(content, 1)))
        return name

    def count(self, size: int) -> None:
        self._check_size(size)
        self._size += size

    def _check_size(self, size: int) -> None:
        if self._size + size > self._limit:
            raise too_large(self._limit)


class _DryRunPacker(Packer):
    def _blob(self, kind: bytes, data: bytes) -> str:
        return "unnamed"


def check(value: object, limit: int) -> None:
    """Raise the error that packing the value would raise."""
    dumps(_DryRunPacker({}, limit).node(value, 0))


def _added(start: Any, value: Any, is_sure: bool) -> Any:
    """Return what was appended to `start`, or None. Items are compared by identity, since 1, 1.0 and true are equal."""
    if type(start) is not type(value) or not len(start) < len(value) <= 2 * len(start):
        return None
    if isinstance(value, str):
        return value[len(start) :] if value.startswith(start) else None
    if not (is_sure or all(map(is_, start, value))):
        return None
    if isinstance(value, dict):
        return dict(islice(value.items(), len(start), None)) if all(map(is_, start.values(), value.values())) else None
    return value[len(start) :]


def _joined(pieces: Sequence[Node]) -> Node:
    return pieces[0] if len(pieces) == 1 else ["join", pieces]


def _shared_keys(rows: Sequence[Any]) -> list[str]:
    """Return the rows' keys if they all have the same ones in the same order."""
    if type(rows[0]) is not dict or set(map(type, rows)) != {dict} or set(map(type, rows[0])) != {str}:
        return []
    keys = list(rows[0])
    # Comparing the concatenation is enough, because no row can have a key twice.
    return keys if list(chain.from_iterable(rows)) == keys * len(rows) else []


class Unpacker:
    def __init__(self, read: Callable[[str], bytes], known: Mapping[str, Any]) -> None:
        """`known` maps hashes to values that need not be read."""
        self._read, self._known = read, dict(known)
        self.outgrown: list[str] = []
        """The values to which something was appended."""

    def value(self, node: Node) -> Any:
        if isinstance(node, str):
            if node not in self._known:
                self._known[node] = self._stored(node)
            return self._known[node]
        match node:
            case ["is", value]:
                return value
            case ["list", nodes]:
                return list(map(self.value, nodes))
            case ["object", keys, values]:
                return dict(zip(self.value(keys), self.value(values), strict=True))
            case ["join", nodes]:
                return _concatenated(list(map(self.value, nodes)))
            case ["table", keys, columns]:
                return list(map(dict, map(zip, repeat(keys), zip(*map(self.value, columns), strict=True))))
            case ["pick", table, distances]:
                return list(map(self.value(table).__getitem__, accumulate(self.value(distances))))
        raise ValueError(f"Not a node: {node[0]}")

    def first(self, name: str, count: int) -> Any:
        """Return the first characters, items or fields, reading only the pieces that hold them."""
        node = self._node(name)
        pieces = []
        for piece in node[1] if node[0] == "join" else [name]:
            pieces.append(self.value(piece))
            if sum(map(len, pieces)) >= count:
                break
        value = _concatenated(pieces)
        return dict(islice(value.items(), count)) if isinstance(value, dict) else value[:count]

    def _stored(self, name: str) -> Any:
        added = []  # There may be thousands of appends, which is too deep for recursion.
        while (node := self._node(name))[0] == "append":
            name = node[1]
            added.append(self.value(node[2]))
            self.outgrown.append(name)
        return _concatenated([self.value(node), *reversed(added)]) if added else self.value(node)

    def _node(self, name: str) -> list[Any]:
        if name in self._known:
            return ["is", self._known[name]]
        content = zstandard.decompress(self._read(name))
        kind, data = content[:1], content[1:]
        if kind in (TEXT, BASE64):
            return ["is", (data if kind == TEXT else b2a_base64(data, newline=False)).decode()]
        found: list[Any] = json.loads(data)
        return ["is", found] if kind == JSON else found


def _concatenated(pieces: list[Any]) -> Any:
    if isinstance(pieces[0], str):
        return "".join(pieces)
    if isinstance(pieces[0], dict):
        fields: Iterable[tuple[str, Any]] = chain.from_iterable(map(dict.items, pieces))
        return dict(fields)
    items: list[Any] = []
    for piece in pieces:
        items += piece
    return items
