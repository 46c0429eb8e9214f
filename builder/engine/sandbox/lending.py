"""Pure functions of CPython's library, lent to the sandbox. They run in a worker, so they too are bounded."""

import marshal
from collections.abc import Callable
from time import monotonic

from builder.engine.sandbox.jobs import lender
from builder.engine.sandbox.library import LENT
from builder.workers import Workers

NAME = "_lend"
CALLER = f"""
def _lent(module, name):
    def call(*arguments, **named):
        kinds, result = {NAME}(module, name, arguments, named)
        if kinds is None:
            return result
        from json import JSONDecodeError
        for kind in (JSONDecodeError, UnicodeDecodeError, UnicodeEncodeError, ValueError, TypeError, KeyError,
                     IndexError, LookupError, AttributeError, SyntaxError, OverflowError, RecursionError):
            if kind.__name__.split('.')[-1] in kinds:
                raise kind(result)
        raise Exception(result)
    return call
"""  # the sandbox's side


class Lender(Workers):
    def __init__(self) -> None:
        super().__init__(lender, LENT)

    def for_one_run(self, seconds: float) -> Callable[..., object]:
        """The function that the code calls. All its calls share the time, since the sandbox's clock stops for them."""
        deadline = monotonic() + seconds

        def call(module: str, name: str, arguments: object, named: object) -> object:
            left = deadline - monotonic()
            if left <= 0:
                raise TimeoutError
            try:
                request = marshal.dumps((module, name, arguments, named))  # type: ignore[arg-type]
            except ValueError:
                raise TypeError(f"In the sandbox, {module}.{name} takes only plain values.") from None
            return marshal.loads(self.ask(request, left))

        return call
