"""Implements read-only XML elements. A path may use tags, `*`, `.`, `//` and `[@name='value']`."""

import re
from typing import Any
from xml.etree.ElementTree import fromstring as _fromstring

ParseError = SyntaxError

_STEP = r"""(/{0,2})((?:\{[^}]*\})?[\w:.*-]+)(?:\[@([\w:-]+)(?:=['"]([^'"]*)['"])?\])?"""


def _is_named(tag: str, wanted: str) -> bool:
    return wanted in ("*", tag, "{*}" + tag.rpartition("}")[2], tag.rpartition("}")[0] + "}*")


class _Element:
    def __init__(self, parts: Any) -> None:
        self.tag, self.attrib, self.text, self.tail, children = parts
        self.children = [_Element(child) for child in children]

    def get(self, key: str, default: Any = None) -> Any:
        return self.attrib.get(key, default)

    def iter(self, tag: str | None = None) -> Any:
        own = [self] if tag in (None, "*", self.tag) else []
        return iter(own + [inner for child in self.children for inner in child.iter(tag)])

    def itertext(self) -> Any:
        inner = [text for child in self.children for text in [*child.itertext(), child.tail]]
        return iter([text for text in [self.text, *inner] if text])

    def findall(self, path: str, namespaces: Any = None) -> list["_Element"]:
        steps, found, spaces = list(re.finditer(_STEP, path)), [self], namespaces or {}
        if "".join(step[0] for step in steps) != path or ".." in path:
            raise NotImplementedError(f"The sandbox cannot follow the path {path}")
        for step in steps:
            slashes, tag, key, value = step.groups()
            if tag != ".":
                prefix, _, name = tag.rpartition(":")
                wanted = "{" + spaces[prefix] + "}" + name if prefix in spaces and tag[0] not in "{*" else tag
                below = [
                    inner for one in found for inner in (list(one.iter())[1:] if slashes == "//" else one.children)
                ]
                found = [one for one in below if _is_named(one.tag, wanted)]
            found = [one for one in found if not key or (key in one.attrib and value in (None, one.attrib[key]))]
        return found

    def find(self, path: str, namespaces: Any = None) -> Any:
        return [*self.findall(path, namespaces), None][0]

    def findtext(self, path: str, default: Any = None, namespaces: Any = None) -> Any:
        found = self.find(path, namespaces)
        return default if found is None else found.text or ""

    def __iter__(self) -> Any:
        return iter(self.children)

    def __getitem__(self, place: Any) -> Any:
        return self.children[place]

    def __len__(self) -> int:
        return len(self.children)


def fromstring(text: Any) -> _Element:
    return _Element(_fromstring(text))
