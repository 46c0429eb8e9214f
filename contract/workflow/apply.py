"""Applies edit operations to a workflow, all or nothing. The result may fail validation, as it does mid-edit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import ValidationError

from contract import limits
from contract.errors import BadInput, explain
from contract.shape import JsonObject, Shape, replace
from contract.wording import hint, listing
from contract.workflow.base import split_edge
from contract.workflow.data_steps import TableStep
from contract.workflow.definition import Workflow
from contract.workflow.ops import Add, Connect, Disconnect, Op, Remove, Replace, Update
from contract.workflow.renaming import Rename, bypass, follow_step, renamed, renamed_cases, renames, route_through
from contract.workflow.steps import BodyStep, Step, walk
from contract.workflow.validate import RESERVED

S = TypeVar("S", bound=Shape)


def apply(workflow: Workflow, ops: Sequence[Op], *, carry: bool = False) -> Workflow:
    """With `carry`, all that names a renamed input, case or step follows it, and a removed step is bypassed."""
    draft = _Draft(workflow, carry)
    for number, op in enumerate(ops, 1):
        try:
            draft.apply(op)
        except (BadInput, ValidationError) as error:
            cause = f"{explain(error)}." if isinstance(error, ValidationError) else str(error)
            place = f" (change {number} of {len(ops)})" if len(ops) > 1 else ""
            raise BadInput(f"Cannot {_describe(op)}{place}: {cause}") from None
    return draft.finish()


def _describe(op: Op) -> str:
    match op:
        case Add() | Replace():
            return f"{op.op} step '{op.step.id}'"
        case Update() if op.step is None:
            return "update the workflow"
        case Update() | Remove():
            return f"{op.op} step '{op.step}'"
        case _:
            return f"{op.op} '{op.source}' and '{op.target}'"


@dataclass(eq=False)
class _Node:
    """A step without its body, which is kept as nodes."""

    step: Step
    siblings: list["_Node"]
    body: list["_Node"] = field(default_factory=list)

    def family(self) -> Iterator["_Node"]:
        yield self
        for node in self.body:
            yield from node.family()

    def follow(self, edges: list[str]) -> None:
        if edges != self.step.after:
            self.step = replace(self.step, after=edges)

    def finish(self) -> Step:
        return self.step.model_copy(update={"steps": [node.finish() for node in self.body]}) if self.body else self.step


class _Draft:
    def __init__(self, workflow: Workflow, carry: bool) -> None:
        self._carry = carry
        self._start(workflow)

    def _start(self, workflow: Workflow) -> None:
        self.workflow = workflow
        self.top: list[_Node] = []
        self.nodes: dict[str, list[_Node]] = {}  # a broken file may use an id twice; ops then mean the last
        self.top += [self._node(step, self.top) for step in workflow.steps]

    def finish(self) -> Workflow:
        return replace(self.workflow, steps=[node.finish() for node in self.top])

    def apply(self, op: Op) -> None:
        match op:
            case Add(before=str(name)):
                self._add_before(op.step, self._find(name))
            case Add():
                self._add(op)
            case Update(step=str(name)):
                self._update(self._find(name), op.fields)
            case Update():
                before = self.finish()
                self._start(_updated(before, op.fields))
                self._follow(renames(before, self.workflow))
            case Remove():
                self._remove(self._find(op.step))
            case Replace():
                self._replace(self._find(op.step.id), op.step)
            case Connect():
                self._connect(op.source, self._find(op.target))
            case Disconnect():
                target = self._find(op.target)
                if op.source not in target.step.after:
                    raise BadInput("they are not connected.")
                target.follow([edge for edge in target.step.after if edge != op.source])

    def _node(self, step: Step, siblings: list[_Node]) -> _Node:
        node = _Node(step, siblings)
        self.nodes.setdefault(step.id, []).append(node)
        if isinstance(step, BodyStep):
            node.step = replace(step, steps=[])
            node.body += [self._node(inner, node.body) for inner in step.steps]
        return node

    def _find(self, name: str) -> _Node:
        if name not in self.nodes:
            raise BadInput(f"there is no step '{name}'.{hint(name, self.nodes)}")
        return self.nodes[name][-1]

    def _add(self, op: Add) -> None:
        siblings = self.top
        if op.parent is not None:
            parent = self._find(op.parent)
            if not isinstance(parent.step, BodyStep):
                raise BadInput(f"step '{op.parent}' cannot hold other steps.")
            siblings = parent.body
        if op.index is not None and op.index > len(siblings):
            raise BadInput(f"there is no place {op.index} among {len(siblings)} steps.")
        self._insert(op.step, siblings, len(siblings) if op.index is None else op.index)

    def _add_before(self, step: Step, target: _Node) -> None:
        wired = target.step.after
        if not set(step.after) <= set(wired) or (wired and not step.after):
            raise BadInput(f"there is no such wire into '{target.step.id}'.")
        if not step.handles():
            raise BadInput(f"it ends the run, so '{target.step.id}' cannot follow it.")
        way = "" if "" in step.handles() else f".{step.handles()[0]}"
        if self._carry and isinstance(step, TableStep):
            step, target.step = route_through(step, target.step)
        self._insert(step, target.siblings, target.siblings.index(target))
        target.follow([*(edge for edge in wired if edge not in step.after), step.id + way])

    def _replace(self, node: _Node, step: Step) -> None:
        index = node.siblings.index(node)
        self._take_out(node)
        self._insert(replace(step, after=node.step.after), node.siblings, index)

    def _insert(self, added: Step, siblings: list[_Node], index: int) -> None:
        siblings.insert(index, self._node(added, siblings))
        for step in walk([added]):
            if len(self.nodes[step.id]) > 1:
                raise BadInput(f"there is already a step '{step.id}'.")
        if len(self.nodes) > limits.STEPS:
            raise BadInput(f"a workflow can have at most {limits.STEPS:,} steps.")

    def _update(self, node: _Node, fields: JsonObject) -> None:
        if "steps" in fields:
            raise BadInput("a body changes by adding and removing its steps.")
        if fields.get("kind", node.step.kind) != node.step.kind:
            raise BadInput("a step cannot change its kind. Remove it and add another.")
        was, node.step = node.step, _updated(node.step, fields)
        changed = renamed_cases(was, node.step)
        if node.step.id != was.id:
            self._rename(node, was.id, node.step.id)
            changed.insert(0, Rename("step", was.id, node.step.id))
        self._follow(changed)

    def _follow(self, changed: list[Rename]) -> None:
        if changed and self._carry:
            self._start(renamed(self.finish(), changed))

    def _rename(self, node: _Node, old: str, new: str) -> None:
        """Edges and templates follow a step to its new id."""
        if new in self.nodes:
            raise BadInput(f"there is already a step '{new}'.")
        if self._carry and (new in RESERVED or (new == "chat" and self.workflow.chat)):
            raise BadInput(f"'{new}' has a meaning of its own in templates. Choose another id.")
        self._forget(node, old)
        self.nodes[new] = [node]
        if old in self.nodes:
            return
        for other in (other for nodes in self.nodes.values() for other in nodes):
            other.step = follow_step(other.step, old, new)

    def _forget(self, node: _Node, name: str) -> None:
        self.nodes[name].remove(node)
        if not self.nodes[name]:
            del self.nodes[name]

    def _take_out(self, node: _Node) -> None:
        node.siblings.remove(node)
        for gone in node.family():
            self._forget(gone, gone.step.id)

    def _remove(self, node: _Node) -> None:
        self._take_out(node)
        if node.step.id in self.nodes:
            return
        for other in (other for nodes in self.nodes.values() for other in nodes) if self._carry else ():
            other.step = bypass(other.step, node.step)
        for other in node.siblings:
            other.follow([edge for edge in other.step.after if split_edge(edge)[0] != node.step.id])

    def _connect(self, edge: str, target: _Node) -> None:
        name, handle = split_edge(edge)
        source = self._find(name)
        if source is target:
            raise BadInput("a step cannot follow itself.")
        if source.siblings is not target.siblings:
            raise BadInput("an edge cannot enter or leave the body of a loop.")
        if handle not in source.step.exits():
            ways = listing(f"{name}.{way}" if way else name for way in source.step.exits())
            raise BadInput(f"the ways out of '{name}' are: {ways}.")
        if edge not in target.step.after:
            target.follow([*target.step.after, edge])


def _updated(shape: S, fields: JsonObject) -> S:
    for name in fields:
        if name not in type(shape).model_fields:
            raise BadInput(f"it has no setting '{name}'.{hint(name, type(shape).model_fields)}")
    return type(shape).model_validate({**vars(shape), **fields})
