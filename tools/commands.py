"""The end of docs/commands.md, from the click tree."""

from collections.abc import Iterator

import click

from builder.cli import sayflow

INTRODUCTION = """\
## Every command

Generated from `builder/cli` by `make generate`. A flag is explained where it first appears. All commands but `serve`,
`worker` and `pytest-plugin` take `--json`."""


def every_command(command: click.Command = sayflow, path: str = "sayflow") -> Iterator[tuple[str, click.Command]]:
    yield path, command
    for name, inner in sorted(getattr(command, "commands", {}).items()):
        yield from every_command(inner, f"{path} {name}")


def section() -> str:
    lines, explained = [], set()
    for path, command in every_command():
        if isinstance(command, click.Group):
            continue
        context = click.Context(command)
        shown = [each for each in command.params if each.opts != ["--json"]]
        usage = " ".join([path.removeprefix("sayflow "), *(_usage(each, context) for each in shown)])
        lines.append(f"- `{usage}`: {' '.join((command.help or '').split())}")
        for flag in shown:
            if isinstance(flag, click.Option) and flag.help and (flag.name, flag.help) not in explained:
                explained.add((flag.name, flag.help))
                has_default = type(flag.default) in (str, int, float) and flag.default not in ("", "{}")
                lines.append(f"  - `{flag.opts[0]}`: {flag.help}" + f" Default: `{flag.default}`." * has_default)
    return "\n".join([INTRODUCTION, "", *lines, ""])


def _usage(parameter: click.Parameter, context: click.Context) -> str:
    value = parameter.make_metavar(context).replace("INTEGER RANGE", "N").replace("INTEGER", "N")
    if not isinstance(parameter, click.Option):
        return value
    value = value[1:-1] if value.startswith("[") else value  # click puts choices in brackets
    flag = parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]}={value}"
    return flag if parameter.required else f"[{flag}]"
