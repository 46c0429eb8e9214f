"""Runs users' Python and Jinja2 in worker processes, which start on first use and are limited in time and memory."""

from builder.engine.sandbox.analysis import DESCRIPTION, code_obstacle
from builder.engine.sandbox.pools import JinjaWorkers, PythonWorkers

__all__ = ["DESCRIPTION", "Sandbox", "code_obstacle"]


class Sandbox:
    def __init__(self) -> None:
        self._python, self._jinja = PythonWorkers(), JinjaWorkers()
        self.call_main = self._python.call_main
        self.render = self._jinja.render

    def close(self) -> None:
        self._python.close()
        self._jinja.close()
