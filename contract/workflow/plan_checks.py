"""Finds signs that a valid plan only looks right: fixed answers, unread inputs, and invented addresses or keys."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from contract.shape import Json
from contract.workflow.base import reachable, split_edge
from contract.workflow.connector_steps import EmailStep, HttpStep, SqlStep
from contract.workflow.control_steps import ApprovalStep, OutputStep, VariablesStep, WaitStep
from contract.workflow.data_steps import CodeStep, ComputeStep
from contract.workflow.definition import CHAT_NAMES, Workflow
from contract.workflow.examples import Example
from contract.workflow.hosts import host
from contract.workflow.matching import is_matcher
from contract.workflow.references import references, scalars
from contract.workflow.settings import parse_python
from contract.workflow.sql_text import tables
from contract.workflow.steps import BodyStep, Step, walk
from contract.workflow.templates import is_template

_Node: TypeAlias = tuple[str, ...]  # a reference's path of up to two names, or one of the marks below
_WORLD: _Node = ("<world>",)
_OUTPUT = "<output>"  # with a name: that output of the run
_RUNS = "<runs>"  # with an id: whether that step runs

_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_URL_HOST = re.compile(r"https?://([^\s/?#'\"{}]+)(?![^\s/?#'\"])", re.IGNORECASE)
CREDENTIAL = re.compile(r"auth(?!or\b)|token|secret|passw|cookie|(api|access|subscription)[-_]?key|^key$", re.I)
_SCHEME = re.compile(r"^\s*(bearer|basic|token)\b", re.IGNORECASE)
_MAIL = re.compile(r"(?<![\w.+}-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_BLANK = re.compile(r"^<\w+>$|(?<=/)<\w+>")
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
_WORD = re.compile(r"\w{3,}")


@dataclass(frozen=True)
class PlanWarnings:
    constant_outputs: list[str]
    ignored_inputs: list[str]
    invented: list[str]


def plan_warnings(workflow: Workflow, said: str, checked: Collection[str] = ()) -> PlanWarnings:
    """`said` is everything that the user typed, with their examples. The tables of `checked` steps exist."""
    flow = _Flow(workflow)
    used = flow.sources((step.id,) for step in flow.steps.values() if step.delivers or step.writes())
    ignored = [name for name in workflow.inputs if ("inputs", name) not in used]
    return PlanWarnings(
        constant_outputs=list(_constant_outputs(workflow, flow)) if workflow.inputs else [],
        ignored_inputs=[f"The input '{name}' has no effect on the result." for name in ignored],
        invented=list(dict.fromkeys(_invented(workflow, flow, said, checked))),
    )


class _Flow:
    """What each value depends on, by data or by the branches that lead to it."""

    def __init__(self, workflow: Workflow) -> None:
        self.steps = {step.id: step for step in walk(workflow.steps)}
        self.needs: dict[_Node, set[_Node]] = defaultdict(set)
        self.needs["now",] = {_WORLD}
        for name in ((), *zip(CHAT_NAMES)) if workflow.chat else ():
            self.needs["chat", *name] = {_WORLD}
        self.needs["inputs",] = {("inputs", name) for name in workflow.inputs}
        self.needs["vars",] = {("vars", name) for name in workflow.variables}
        for step in self.steps.values():
            self._add(step)

    def _add(self, step: Step) -> None:
        whole, runs = (step.id,), (_RUNS, step.id)
        unread = _unread_fields(step)
        reads = [
            (ref.field, ref.path[:2]) for ref in references(step) if ".".join(ref.field.split(".")[:2]) not in unread
        ]
        self.needs[whole] |= {runs, *(path for _, path in reads)}
        if step.family in ("outside", "model") or step.reach() or isinstance(step, ApprovalStep):
            self.needs[whole].add(_WORLD)
        for source, _ in map(split_edge, step.after):
            if source in self.steps:
                decides = len(self.steps[source].exits()) > 1 or self.steps[source].writes()
                self.needs[runs].add((source,) if decides else (_RUNS, source))

        def read_by(field: str) -> set[_Node]:
            return {runs, *(path for place, path in reads if f"{place}.".startswith(f"{field}."))}

        computed = step.values if isinstance(step, ComputeStep) else {}
        for name in step.readable_names():
            self.needs[step.id, name] |= read_by(f"values.{name}") if name in computed else {whole}
        if isinstance(step, OutputStep):
            for name in step.values:
                self.needs[_OUTPUT, name] |= read_by(f"values.{name}")
        elif isinstance(step, VariablesStep):
            for name in step.set:
                self.needs["vars", name] |= read_by(f"set.{name}")
        elif isinstance(step, BodyStep):
            for node in (*((step.id, name) for name in step.gives_body), *((_RUNS, inner.id) for inner in step.steps)):
                self.needs[node].add(whole)
            self.needs[runs] |= {(inner.id,) for inner in walk(step.steps) if inner.writes()}

    def sources(self, nodes: Iterable[_Node]) -> set[_Node]:
        return reachable(nodes, lambda node: self.needs.get(node, ()))

    def literals(self, nodes: set[_Node]) -> list[str | float]:
        """The texts and numbers written in the steps behind these values."""
        steps = (self.steps[name] for name in sorted({node[0] for node in nodes} & self.steps.keys()))
        unread = ("title", "steps", "retry")
        return scalars([value for step in steps for name, value in vars(step).items() if name not in unread])


def _unread_fields(step: Step) -> set[str]:
    """The inputs of a code step that its code never mentions."""
    if not isinstance(step, CodeStep):
        return set()
    try:
        nodes = list(ast.walk(parse_python(step.code)))
    except SyntaxError:
        return set()
    unread = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {f"inputs.{name}" for name in unread - {node.id for node in nodes if isinstance(node, ast.Name)}}


def _constant_outputs(workflow: Workflow, flow: _Flow) -> Iterator[str]:
    written: dict[str, list[Json]] = defaultdict(list)
    for step in flow.steps.values():
        for name, value in step.values.items() if isinstance(step, OutputStep) else ():
            written[name].append(value)
    sources = {name: flow.sources([(_OUTPUT, name)]) for name in written}
    fixed = [name for name, nodes in sources.items() if not any(n == _WORLD or n[0] == "inputs" for n in nodes)]
    for name, nodes in sources.items():
        examples = [example for example in workflow.examples if name in (example.expect or {})]
        if name in fixed:
            asked_for = all(str(leaf).casefold() in workflow.goal.casefold() for leaf in scalars(written[name]))
            if len(fixed) == len(sources) or (examples and not (asked_for and scalars(written[name]))):
                yield f"The output '{name}' is the same whatever the inputs are."
        elif examples:
            literals = [*flow.literals(nodes), *scalars(written[name])]
            if any(_is_copied(example, name, literals, workflow.goal) for example in examples):
                yield f"The output '{name}' has an example's answer written into it, instead of working it out."


def _is_copied(example: Example, name: str, literals: Sequence[object], goal: str) -> bool:
    """Whether the whole answer is spelt out in the steps, and some of it could only have come from this example.

    Labels, round numbers and whatever the goal names are sound constants.
    """
    answer = (example.expect or {})[name]
    if is_matcher(answer):
        return False
    text = "\n".join(map(str, literals))
    numbers, goal_numbers = ({float(n) for n in _NUMBER.findall(s)} for s in (text, f"{goal} {goal.replace(',', '')}"))
    leaves = scalars(answer)
    for leaf in leaves:
        if not (leaf in text or json.dumps(leaf)[1:-1] in text if isinstance(leaf, str) else abs(leaf) in numbers):
            return False
    given = set(_WORD.findall(" ".join(map(str, scalars(example.inputs))))) if leaves else set()

    def is_telling(leaf: str | float) -> bool:
        if isinstance(leaf, str):
            words = _WORD.findall(leaf)
            from_inputs = any(word in given and word.casefold() not in goal.casefold() for word in words)
            return len(words) + len(leaves) > 2 and from_inputs
        named = any(abs(leaf) in (number, number / 100) for number in goal_numbers)
        return not named and len(str(abs(leaf)).replace(".", "").strip("0")) > 1

    return any(map(is_telling, leaves))


def _invented(workflow: Workflow, flow: _Flow, said: str, checked: Collection[str]) -> Iterator[str]:
    for step in flow.steps.values():
        who = f"Step '{step.id}'"
        if isinstance(step, EmailStep):
            given = {address.casefold() for address in _MAIL.findall(said.replace("\\n", " "))}
            texts = [*scalars([step.to, step.cc, step.bcc]), *_behind(step, ("to", "cc", "bcc"), workflow, flow)]
            for address in _MAIL.findall(" ".join(map(str, texts))):
                if address.casefold() not in given:
                    yield f"{who} writes to {address}, an address that you did not give."
        if isinstance(step, SqlStep) and step.id not in checked:
            for table in tables(step.statement):
                if table.rpartition(".")[2].replace("_", " ") not in said.casefold().replace("_", " "):
                    yield f"{who} uses the table {table}, which you did not name."
        if not isinstance(step, HttpStep | WaitStep):
            continue
        if isinstance(step, HttpStep) and step.connection:
            for text in scalars([step.url, step.query, step.body]):
                yield from (f"{who} has a blank, {blank}." for blank in _BLANK.findall(str(text)))
        for address in _addresses(step, workflow, flow):
            name = re.sub(r"^.*@|:\d+$", "", address.strip())
            if name and not re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", said, re.IGNORECASE):
                yield f"{who} calls {name}, an address that you did not give."
        for key, value in (*step.headers.items(), *(step.query.items() if isinstance(step, HttpStep) else ())):
            if isinstance(value, str) and CREDENTIAL.search(key) and not is_template(value):
                secret = _SCHEME.sub("", value).strip()
                if secret and secret not in said:
                    yield f"{who} sends a value for {key} that you did not give."


def _addresses(step: HttpStep | WaitStep, workflow: Workflow, flow: _Flow) -> list[str]:
    """The step's host; or, if a template supplies it, the hosts written in whatever that template reads."""
    written = host(step) or ""
    if not is_template(written):
        return [written]
    texts = [*_TAG.findall(written), *_behind(step, ("url",), workflow, flow)]
    return [found for text in texts for found in _URL_HOST.findall(str(text))]


def _behind(step: Step, fields: Collection[str], workflow: Workflow, flow: _Flow) -> list[object]:
    """The literals of every step that these fields read, directly or not."""
    nodes = flow.sources(ref.path[:2] for ref in references(step) if ref.field.partition(".")[0] in fields)
    first_values = [value for name, value in workflow.variables.items() if ("vars", name) in nodes]
    defaults = [spec.default for name, spec in workflow.inputs.items() if ("inputs", name) in nodes]
    return [*flow.literals(nodes), *scalars([first_values, defaults])]
