"""The command line. Each command imports the application only when it runs, to keep `--help` fast."""

import gc
from importlib import import_module
from pkgutil import iter_modules

from builder.cli import commands
from builder.cli.group import sayflow as sayflow
from builder.cli.results import run_command

for module in iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{module.name}")


def main() -> None:
    code = run_command(sayflow)
    gc.freeze()  # skips a slow garbage collection of every imported module at exit
    raise SystemExit(code)
