"""Rebuilds a value from the blobs that `packing` makes."""

import json
from binascii import b2a_base64
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, chain, islice, repeat
from typing import Any

import zstandard

from builder.store.packing import BASE64, JSON, TEXT, Node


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
                return _joined(list(map(self.value, nodes)))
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
        value = _joined(pieces)
        return dict(islice(value.items(), count)) if isinstance(value, dict) else value[:count]

    def _stored(self, name: str) -> Any:
        added = []  # There may be thousands of appends, which is too deep for recursion.
        while (node := self._node(name))[0] == "append":
            name = node[1]
            added.append(self.value(node[2]))
            self.outgrown.append(name)
        return _joined([self.value(node), *reversed(added)]) if added else self.value(node)

    def _node(self, name: str) -> list[Any]:
        if name in self._known:
            return ["is", self._known[name]]
        content = zstandard.decompress(self._read(name))
        kind, data = content[:1], content[1:]
        if kind in (TEXT, BASE64):
            return ["is", (data if kind == TEXT else b2a_base64(data, newline=False)).decode()]
        found: list[Any] = json.loads(data)
        return ["is", found] if kind == JSON else found


def _joined(pieces: list[Any]) -> Any:
    if isinstance(pieces[0], str):
        return "".join(pieces)
    if isinstance(pieces[0], dict):
        fields: Iterable[tuple[str, Any]] = chain.from_iterable(map(dict.items, pieces))
        return dict(fields)
    items: list[Any] = []
    for piece in pieces:
        items += piece
    return items
