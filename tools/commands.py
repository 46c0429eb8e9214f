"""The end of docs/commands.md, from the click tree."""

from collections.abc import Iterator

import click

from builder.cli import sayflow
from tools.markdown import table

INTRODUCTION = """\
## Every command

Generated from `builder/cli` by `make generate`. A flag in bold is required."""


def every_command(command: click.Command = sayflow, path: str = "sayflow") -> Iterator[tuple[str, click.Command]]:
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from every_command(inner, f"{path} {name}")


def section() -> str:
    sections = [INTRODUCTION]
    for path, command in list(every_command())[1:]:
        context = click.Context(command)
        arguments = [each.make_metavar(context) for each in command.params if isinstance(each, click.Argument)]
        flags = [each for each in command.params if isinstance(each, click.Option) and each.opts != ["--json"]]
        usage = " ".join([path, *arguments, *("[--json]" for each in command.params if each.opts == ["--json"])])
        if len(words := path.split()) == 2:
            sections.append(f"### {words[1]}")
        about = " ".join((command.help or "").split())
        sections.append(about if isinstance(command, click.Group) else f"`{usage}`: {about}")
        if flags:
            sections.append(table(("flag", "meaning"), (_row(flag, context) for flag in flags)))
    return "\n\n".join(sections) + "\n"


def _row(flag: click.Option, context: click.Context) -> tuple[str, str]:
    value = "" if flag.is_flag else " " + flag.make_metavar(context).replace("INTEGER RANGE", "INTEGER")
    shown = f"`{', '.join(flag.opts)}{value}`"
    has_default = type(flag.default) in (str, int, float) and flag.default not in ("", "{}")
    meaning = f"{flag.help or ''} Default: `{flag.default}`." if has_default else flag.help or ""
    return f"**{shown}**" if flag.required else shown, meaning.strip()
