"""Checks of settings that their types alone cannot make. Most kinds of step need none."""

import ast
import re
import warnings
from collections.abc import Iterator

from contract import limits
from contract.shape import Shape
from contract.wording import hint, nearest
from contract.workflow.base import OUTCOME_NAMES, Fallback
from contract.workflow.conditions import Comparison
from contract.workflow.connector_steps import HttpStep, SqlStep, is_web_address
from contract.workflow.control_steps import FailStep, SkillStep, VariablesStep, WaitStep
from contract.workflow.data_steps import ChartStep, CodeStep, ExtractPatternStep, TemplateStep
from contract.workflow.definition import Workflow
from contract.workflow.matching import MATCHERS, matcher_problem, pattern_problem
from contract.workflow.model_steps import ExtractFieldsStep, ReadingStep, WantedField
from contract.workflow.problems import Fault
from contract.workflow.references import parts, templated_parts
from contract.workflow.steps import BodyStep, Step
from contract.workflow.templates import is_template, template_obstacle

LITERAL_HOST = re.compile(r"https?://(?:[^/?#]*@)?([^/?#{@]*)(?:[/?#]|$)", re.IGNORECASE)  # nothing is inserted in it


def setting_faults(step: Step, workflow: Workflow) -> Iterator[Fault]:
    for field, problem in _problems(step):
        if problem:
            yield Fault(code="bad_setting", step=step.id, field=field, message=problem)
    for name in step.templated:
        if _depth(getattr(step, name)) > limits.VALUE_NESTING:
            message = f"Values are nested more than {limits.VALUE_NESTING} deep, which is the limit."
            yield Fault(code="limit", step=step.id, field=name, message=message)
    if isinstance(step, VariablesStep):
        for name in step.set:
            if name not in workflow.variables:
                close = nearest(name, workflow.variables)
                message = f"The variable '{name}' is not declared under `variables`.{hint(name, workflow.variables)}"
                yield Fault(
                    code="bad_reference", step=step.id, field=f"set.{name}", name=name, nearest=close, message=message
                )


def example_faults(workflow: Workflow) -> Iterator[Fault]:
    for index, example in enumerate(workflow.examples):
        if example.earlier and not workflow.chat:
            message = f"Example {index + 1} has earlier turns, but this is not a chat workflow."
            yield Fault(code="bad_setting", field=f"examples.{index}.earlier", message=message)
        for name in ("expect", "calls"):
            for field, part in parts(getattr(example, name), f"examples.{index}.{name}"):
                if isinstance(part, dict) and _meant_as_matcher(list(part)):
                    for key, argument in part.items():
                        if problem := matcher_problem(key, argument):
                            yield Fault(code="bad_setting", field=field, message=problem)


def parse_python(code: str) -> ast.Module:
    """Raises SyntaxError for anything that does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for "\d", which runs as it is meant
            return ast.parse(code)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError("it is nested too deeply, or is not text") from error


def _depth(value: object) -> int:
    if isinstance(value, Shape):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _meant_as_matcher(keys: list[str]) -> bool:
    """Data may have keys such as `$ref` among others; an object of `$words` alone is taken for a matcher."""
    return any(key in MATCHERS for key in keys) or all(key[:1] == "$" and key[1:].isidentifier() for key in keys)


def _problems(step: Step) -> Iterator[tuple[str, str | None]]:
    handles = step.exits()
    if len(set(handles)) < len(handles):
        repeated = next(handle for handle in handles if handles.count(handle) > 1)
        yield step.templated[0], f"Two ways out are named '{repeated}'. Give each its own name."
    yield "on_error", _failure_problem(step)
    if step.retry and isinstance(step, BodyStep | SkillStep):
        yield "retry", "This step only runs others. Give `retry` to those that may need it."
    if isinstance(step, FailStep) and not step.message.strip():
        yield "message", "Say why the run fails."
    if isinstance(step, HttpStep | WaitStep) and (host := LITERAL_HOST.match((step.url or "").strip())):
        yield "url", None if is_web_address(f"http://{host[1]}") else "The address's host or port cannot be read."
    if isinstance(step, ChartStep) and not step.source:
        for field in ("rows", "x", "y"):
            yield field, None if getattr(step, field) else "A chart needs `rows`, `x` and `y`, or else `source`."
    if isinstance(step, WaitStep):
        yield "until", _wait_problem(step)
    for field, part in templated_parts(step):
        match part:
            case Comparison(op="matches", right=str(pattern)) if not is_template(pattern):
                yield f"{field}.right", pattern_problem(pattern)
    if isinstance(step, ExtractPatternStep):
        yield "pattern", pattern_problem(step.pattern)
    if isinstance(step, SqlStep) and re.search(r"\{\{\s*[A-Za-z_][\w.]*\s*(\||\}\})|\{%\s*(if|for)\b", step.statement):
        yield "statement", "A statement is no template. Write :name in it, and give the value in `parameters`."
    if isinstance(step, TemplateStep) and step.lenient:
        yield "text", template_obstacle(step.text)
    elif isinstance(step, TemplateStep) and step.names:
        yield "names", "Only a lenient template has `names`. This one reads other steps directly."
    if isinstance(step, ReadingStep) and step.text is None and not step.attachments:
        yield "text", "Give the model something to read: a `text`, or `attachments`."
    if isinstance(step, ExtractFieldsStep):
        yield from ((f"fields.{name}", _field_problem(wanted)) for name, wanted in step.fields.items())
    if isinstance(step, CodeStep):
        yield "code", _code_problem(step)


def _failure_problem(step: Step) -> str | None:
    if step.on_error == "stop":
        return None
    names = step.output_names()
    if taken := [name for name in OUTCOME_NAMES if name in names]:
        return f"A step that may fail gives '{taken[0]}' by itself. Give your own value another name."
    if not isinstance(step.on_error, Fallback):
        return None
    if step.handles() != ("",):
        return "A default does not say which way out to take. Use `on_error: branch`."
    spare = [name for name in step.on_error.default if name not in names]
    return f"The step does not give '{spare[0]}'.{hint(spare[0], names)}" if spare else None


def _field_problem(wanted: WantedField) -> str | None:
    if bool(wanted.columns) != (wanted.type == "table"):
        return "Only a field of the type `table` has `columns`." if wanted.columns else "A table needs `columns`."
    return "Only a field of the type `list` has `items`." if wanted.items and wanted.type != "list" else None


def _wait_problem(step: WaitStep) -> str | None:
    if sum(setting is not None for setting in (step.seconds, step.at, step.until)) != 1:
        return "Give exactly one of `seconds`, `at` and `until`."
    return "A `url` is polled `until` something holds of its reply." if step.url and not step.until else None


def _code_problem(step: CodeStep) -> str | None:
    try:
        module = parse_python(step.code)
    except SyntaxError as error:
        return f"The code is not valid Python: {error.msg}" + (f" (line {error.lineno})." if error.lineno else ".")
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    if "main" not in functions:
        return "The code needs a function `main` that takes the step's inputs and returns its outputs."
    signature = functions["main"].args
    taken = [argument.arg for argument in (*signature.args, *signature.kwonlyargs)]
    required = [argument.arg for argument in signature.args[: len(signature.args) - len(signature.defaults)]]
    if missing := [name for name in required if name not in step.inputs]:
        return f"`main` takes '{missing[0]}', which is not among the step's inputs.{hint(missing[0], step.inputs)}"
    if not signature.kwarg and (spare := [name for name in step.inputs if name not in taken]):
        return f"`main` does not take the step's input '{spare[0]}'."
    return None
