"""Where a value is to be found in Dify, and which of Dify's types it has."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from contract.shape import Json

if TYPE_CHECKING:
    from builder.dify.exporting.program import Program

Selector: TypeAlias = tuple[str, ...]

BOX = "value"
"""A code node must declare each output's type, and may give only 30 items in a declared list. Inside an object
neither holds, so a list, or a value whose type is not known, is given as the one field of an object."""

SCALARS = ("string", "number", "boolean")

_IN_TEXT = re.compile(r"\w{1,50}(\.[A-Za-z_]\w{0,29}){1,10}", re.ASCII)


@dataclass(frozen=True)
class Source:
    """`selector` exists just when the value does. With `derive`, the value has to be worked out in code."""

    selector: Selector = ()
    type: str | None = None
    derive: "Callable[[Program], str] | None" = None
    constant: tuple[Json, ...] = ()  # the value, if it is known already
    is_absent_for_null: bool = False

    @property
    def is_native(self) -> bool:
        return self.derive is None

    def inside(self, keys: Selector) -> "Source":
        return replace(self, selector=(*self.selector, *keys), type=None) if keys else self

    def in_text(self) -> str | None:
        path = ".".join(self.selector)
        is_spelt = _IN_TEXT.fullmatch(path) and path.count(".") == len(self.selector) - 1
        return f"{{{{#{path}#}}}}" if is_spelt else None


def derived(selector: Selector, form: str, type: str | None = None, *helpers: Callable[..., object]) -> Source:
    """`form` is Python in which {0} is what the selector holds, and {1} and so on are the helpers."""
    return Source(selector, type, lambda program: form.format(program.bind(selector), *map(program.helper, helpers)))


def local_source(name: str, type: str | None) -> Source:
    return Source(type=type, derive=lambda _: name)


def constant(value: Json) -> Source:
    return Source((), type_of(value), lambda _: repr(value), (value,))


def type_of(value: Json) -> str | None:
    if isinstance(value, list):
        types = set(map(type_of, value))
        return f"array[{types.pop()}]" if len(types) == 1 and types <= {*SCALARS, "object"} else None
    return {str: "string", int: "number", float: "number", bool: "boolean", dict: "object"}.get(type(value))
