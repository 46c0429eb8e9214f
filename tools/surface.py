"""tests/released/surface.txt: all that people's files, scripts and dashboards may rely on, a line for each thing."""

import ast
import inspect
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args, get_origin

from builder.app import App
from builder.cli.results import ExitCode
from builder.engine.language.filters import FILTERS, TESTS
from builder.files import workflows
from builder.llm.registry import KEY_VARIABLES
from builder.server.factory import create_app
from builder.settings import Settings
from builder.store import archive
from builder.store.database import known_schemas
from contract import recording
from contract.actions import Action
from contract.cards import Card
from contract.frames import Frame, StoredFrame
from contract.shape import Shape
from contract.shape_docs import members, own_fields, shapes_within, tag
from contract.states import PcState
from contract.workflow.base import BaseStep
from contract.workflow.matching import MATCHERS
from contract.workflow.ops import Op
from contract.workflow.steps import Step
from contract.workflow.table import TableOperation
from tools.commands import every_command
from tools.schema import RECEIVED, SENT

ROOT = Path(__file__).parent.parent
FILE = ROOT / "tests/released/surface.txt"
HEADING = """\
# Sayflow's public surface. `make generate` adds what is new, and never takes a line away.
# A test fails if a line stops being true, or if something listed here gains a required part.
"""
OPTIONAL, REQUIRED = " (optional)", " (required)"
UNIONS = {"step": Step, "operation": TableOperation, "edit": Op, "action": Action, "card": Card, "frame": Frame}


def today() -> set[str]:
    return {*_commands(), *_settings(), *_served(), *_shapes(), *_language(), *_formats(), *_plugin()}


def recorded() -> set[str]:
    lines = FILE.read_text("utf-8").splitlines() if FILE.exists() else []
    return {line for line in lines if line and not line.startswith("#")}


def breaks(before: Collection[str], now: Collection[str]) -> list[str]:
    demanded = {line for line in now if _is_a_new_demand(line, before)}
    lost = {line for line in before if line not in now and _eased(line) not in now} - set(map(_eased, demanded))
    return sorted([*(f"removed: {line}" for line in lost), *(f"was not required: {line}" for line in demanded)])


def extended(before: Collection[str], now: Collection[str]) -> str:
    """A break is never recorded, so that generating cannot hide one."""
    lines = {*before, *(line for line in now if not _is_a_new_demand(line, before))}
    return HEADING + "".join(f"{line}\n" for line in sorted(lines) if _eased(line) == line or _eased(line) not in lines)


def page() -> str:
    return extended(recorded(), today())


def _eased(line: str) -> str:
    return line.replace(REQUIRED, OPTIONAL)


def _is_a_new_demand(line: str, before: Collection[str]) -> bool:
    return line.endswith(REQUIRED) and line not in before and line.partition(": ")[0] in before


def _part(owner: str, name: str, required: bool) -> str:
    return f"{owner}: {name}{REQUIRED if required else OPTIONAL}"


def _commands() -> Iterator[str]:
    for path, command in every_command():
        yield (owner := f"command {path}")
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for parameter in command.params:
            is_argument = parameter in arguments
            for name in [f"argument {arguments.index(parameter) + 1}"] if is_argument else parameter.opts:
                yield _part(owner, name, parameter.required)
                yield from (f"{owner}: {name} = {choice}" for choice in getattr(parameter.type, "choices", ()))
    yield from (f"exit code {code.value}: {code.name.lower()}" for code in ExitCode)


def _settings() -> Iterator[str]:
    for name, field in Settings.model_fields.items():
        yield (owner := f"setting SAYFLOW_{name.upper()}")
        yield from (f"{owner} = {choice}" for choice in _choices(field.annotation))
    for protocol, keys in KEY_VARIABLES.items():
        yield from (f"setting {name}" for name in [*keys, f"{protocol.upper()}_BASE_URL"])


def _served() -> Iterator[str]:
    with (
        TemporaryDirectory() as folder,
        App(Settings(data=Path(folder), database_url="", metrics_token="m" * 32)) as app,
    ):
        web = create_app(app)
        scraped = web.test_client().get("/metrics", headers={"Authorization": f"Bearer {app.settings.metrics_token}"})
    yield from (f"metric {name} ({kind})" for name, kind in re.findall(r"# TYPE (sayflow_\w+) (\w+)", scraped.text))
    for rule in web.url_map.iter_rules():
        one_of = re.search(r"<any\((.*?)\):\w+>", rule.rule)
        for path in [rule.rule.replace(one_of[0], word) for word in one_of[1].split(", ")] if one_of else [rule.rule]:
            for method in {"WS"} if rule.websocket else set(rule.methods or ()) - {"HEAD", "OPTIONS"}:
                yield f"route {method} {re.sub(r'<.*?>', '*', path)}"


def _shapes() -> Iterator[str]:
    """What Sayflow only sends may gain any field. What it also reads, from a client or the disk, only optional ones."""
    named = {shape: f"{noun} {tag(shape)}" for noun, union in UNIONS.items() for shape in members(union)}
    named[BaseStep] = "step of any kind"
    read = set(shapes_within([*SENT, BaseStep, StoredFrame, recording.Recording], set()))
    for shape in read | set(shapes_within(RECEIVED, set())):
        yield from _fields(named.get(shape, f"shape {shape.__name__}"), shape, shape in read)
    for step in members(Step):
        yield from (f"{named[step]} gives {name}" for name in step.gives)
    yield from (f"state {state.value}" for state in PcState)


def _fields(owner: str, shape: type[Shape], is_read: bool) -> Iterator[str]:
    yield owner
    for name, field in own_fields(shape).items():
        yield _part(owner, name, field.is_required()) if is_read else f"{owner}: {name}"
        yield from (f"{owner}: {name} = {choice}" for choice in _choices(field.annotation))


def _choices(annotation: Any) -> Iterator[object]:
    for each in get_args(annotation):
        yield from [each] if get_origin(annotation) is Literal else _choices(each)


def _language() -> Iterator[str]:
    for registry in (FILTERS, TESTS):
        for name, entry in registry.items():
            yield (owner := f"{registry.noun} {name}")
            for each in list(inspect.signature(entry.function).parameters.values())[1:]:
                yield _part(owner, each.name, each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD)
    yield from (f"matcher {name}" for name in MATCHERS)


def _formats() -> Iterator[str]:
    for name, newest in {"workflow": workflows.FORMAT, "recording": recording.FORMAT, "backup": archive.FORMAT}.items():
        yield from (f"format {name} {version}" for version in range(1, newest + 1))
    yield from (f"format database {schema}" for schema in known_schemas())


def _plugin() -> Iterator[str]:
    nouns = {"addoption": "option", "addini": "setting", "add_marker": "marker"}
    for node in ast.walk(ast.parse((ROOT / "pytest_sayflow.py").read_text("utf-8"))):
        match node:
            case ast.Call(ast.Attribute(attr=method), [ast.Constant(str(name)), *_]) if method in nouns:
                yield f"pytest {nouns[method]} {name}"
            case ast.FunctionDef() if any("fixture" in ast.unparse(each) for each in node.decorator_list):
                yield f"pytest fixture {node.name}"
