"""Holds the registries of filters and tests, from which the docs and the prompts are generated."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from builder.engine.errors import StepError
from builder.files.values import quoted
from contract.wording import hint

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class TemplateFilter:
    name: str
    aliases: tuple[str, ...]
    function: Callable[..., Any]
    keeps_null: bool

    @property
    def family(self) -> str:
        return self.function.__module__.rpartition(".")[2]

    @property
    def description(self) -> str:
        return self.function.__doc__ or ""

    @property
    def usage(self) -> str:
        """Returns the filter as a template writes it, such as `round(precision=0)`."""
        parameters = list(inspect.signature(self.function).parameters.values())[1:]
        shown = ", ".join(str(parameter.replace(annotation=parameter.empty)) for parameter in parameters)
        for python, ours in (("=None", "=none"), ("=False", "=false"), ("=True", "=true")):
            shown = shown.replace(python, ours)
        return f"{self.name}({shown})" if shown else self.name

    def check_arguments(self, positional: int, named: Collection[str]) -> None:
        try:
            inspect.signature(self.function).bind(None, *[None] * positional, **dict.fromkeys(named))
        except TypeError:
            raise StepError("bad_expression", f"Wrong arguments for {self.name}. Write it as {self.usage}.") from None

    def apply(self, value: Any, /, *arguments: Any, **named: Any) -> Any:
        if value is None and self.keeps_null:
            return None
        try:
            return self.function(value, *arguments, **named)
        except (TypeError, ValueError, ArithmeticError) as error:
            raise StepError("wrong_type", f"{self.usage} cannot work with these values: {error}.") from None


class Registry(dict[str, TemplateFilter]):
    def __init__(self, noun: str) -> None:
        self.noun = noun

    def add(self, name: str, *aliases: str, keeps_null: bool = False) -> Callable[[Function], Function]:
        """Registers a function. With `keeps_null`, a null passes through it unchanged."""

        def register(function: Function) -> Function:
            self.update(dict.fromkeys((name, *aliases), TemplateFilter(name, aliases, function, keeps_null)))
            return function

        return register

    def __missing__(self, name: str) -> TemplateFilter:
        raise StepError("bad_expression", f"There is no {self.noun} {quoted(name)}.{hint(str(name), self)}")

    def listed(self) -> Mapping[str, TemplateFilter]:
        """Returns each entry once, without its aliases."""
        return {name: entry for name, entry in self.items() if name == entry.name}


FILTERS = Registry("filter")
TESTS = Registry("test")
