"""Writes a changed workflow over the text of its file, so that comments, order and spacing stay as they were."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import yaml

from builder.files.workflows import dump_workflow, load_workflow
from builder.files.yaml_reader import LOADER, load, plain_value
from contract.errors import BadInput
from contract.shape import Json, digest
from contract.workflow.definition import Workflow

_COMMENT = re.compile(r"[ \t]*(#[^\r\n]*)?")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_UP_TO_DASH = re.compile(r"(&\S+|\s|#.*)*")


def update_workflow_text(text: str, new: Workflow) -> str | None:
    """Returns None if the result would not read back as exactly `new`."""
    before, after = (load(dump_workflow(each), "") for each in (load_workflow(text, ""), new))
    try:
        events = yaml.parse(text, LOADER)
        root = _compose(next(event for event in events if isinstance(event, yaml.NodeEvent)), events)
        editor = _YamlEditor(text)
        result = text[: root.start_mark.index] + str(editor.edited(root, before, after)) + text[editor.end(root) :]
        return result if load_workflow(result, "").hash() == new.hash() else None
    except (yaml.YAMLError, BadInput):
        return None


def _compose(event: Any, events: Iterator[Any]) -> yaml.Node:
    """Builds the node that begins with `event`. Unlike in `yaml.compose`, an alias has its own position."""
    if not isinstance(event, yaml.CollectionStartEvent):
        value, style = getattr(event, "value", ""), getattr(event, "style", None)
        return yaml.ScalarNode("", value, event.start_mark, event.end_mark, style)
    children = []
    while not isinstance(last := next(events), yaml.CollectionEndEvent):
        children.append(_compose(last, events))
    marks: Any = event.start_mark, last.end_mark, event.flow_style
    if isinstance(event, yaml.SequenceStartEvent):
        return yaml.SequenceNode("", children, *marks)
    return yaml.MappingNode("", list(zip(children[::2], children[1::2], strict=True)), *marks)


class _YamlEntry(NamedTuple):
    """A field of a mapping or an item of a list, from its key or dash to the end of its comment."""

    start: int
    end: int
    key: yaml.Node | None
    value: yaml.Node


class _YamlEditor:
    def __init__(self, text: str) -> None:
        self.text = text

    def end(self, node: yaml.Node) -> int:
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            return self._entries(node)[-1].end
        return node.start_mark.index + len(self.text[node.start_mark.index : node.end_mark.index].rstrip())

    def edited(self, node: yaml.Node, before: Any, after: Any) -> str | None:
        """Returns the new text of a list or mapping that holds `before`, or None if it has to be written afresh."""
        kind = dict if isinstance(node, yaml.MappingNode) else list if isinstance(node, yaml.SequenceNode) else None
        if not (kind and isinstance(before, kind) and isinstance(after, kind) and node.value and after):
            return None
        if kind is list and len(node.value) != len(before):
            return None
        text, entries, flow = self.text, self._entries(node), bool(getattr(node, "flow_style", False))
        newline = "\n" + " " * (entries[0].start - text.rfind("\n", 0, entries[0].start) - 1)
        separator, result = ", " if flow else newline, ""
        plan = (
            _plan_list(before, after)
            if kind is list
            else _plan_mapping([k.value for k, _ in node.value], before, after)
        )
        for at, values in plan:
            gap = text[entries[at - 1].end : entries[at].start] if at else separator
            if at is None:
                result += gap + _dump_entry(values[0], flow).replace("\n", newline)
            elif values:
                result += gap + self._edited_entry(entries[at], *values, flow=flow, newline=newline)
            elif "#" in gap and not flow:  # The comments above a removed entry stay.
                result += gap.rstrip()
        head, tail = text[node.start_mark.index : entries[0].start], text[entries[-1].end : self.end(node)]
        return head + result.lstrip(", \r\n") + tail

    def _edited_entry(self, entry: _YamlEntry, before: Json, after: Json, *, flow: bool, newline: str) -> str:
        text, node = self.text, entry.value
        if digest(before) == digest(after):
            return text[entry.start : entry.end]
        comment = text[self.end(node) : entry.end]
        if (inner := self.edited(node, before, after)) is not None:
            return text[entry.start : node.start_mark.index] + inner + comment
        style = getattr(node, "style", None)
        if style in ("|", ">"):
            comment = "".join(re.findall(r"\A\S+([ \t]+#[^\r\n]*)", text[node.start_mark.index :]))
        written = _dump_entry({"k": after} if entry.key else [after], flow, style, getattr(node, "flow_style", False))
        first, *rest = written.split("\n")
        first = text[entry.start : entry.key.end_mark.index] + first[1:] if entry.key else first
        return first + comment + "".join(newline + line if line else "\n" for line in rest)

    def _entries(self, node: Any) -> list[_YamlEntry]:
        entries, end = [], node.start_mark.index
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ((None, item) for item in node.value):
            start = (key or value).start_mark.index if key or node.flow_style else self._skip(_UP_TO_DASH, end)
            end = self.end(value) if node.flow_style else self._skip(_COMMENT, self.end(value))
            entries.append(_YamlEntry(start, end, key, value))
        return entries

    def _skip(self, pattern: re.Pattern[str], start: int) -> int:
        return found.end() if (found := pattern.match(self.text, start)) else start


# A plan lists the entries in their new order: (index, (before, after)) keeps one, (index, ()) removes it, and
# (None, (entry,)) adds one.


def _plan_mapping(keys: list[str], before: Any, after: Any) -> list[tuple[int | None, tuple[Json, ...]]]:
    """A written key may be in neither `before` nor `after`, since those leave defaults out."""
    plan: list[tuple[int | None, tuple[Json, ...]]] = [
        (at, () if key in before and key not in after else (before.get(key), after.get(key)))
        for at, key in enumerate(keys)
    ]
    place = 0
    for key, value in after.items():
        if key in keys:
            place = [at for at, _ in plan].index(keys.index(key)) + 1
        elif key not in before or digest(before[key]) != digest(value):
            plan.insert(place, (None, ({key: value},)))
            place += 1
    return plan


def _plan_list(before: Any, after: Any) -> Iterator[tuple[int | None, tuple[Json, ...]]]:
    def identity(item: Json) -> str:
        return digest(item.get("id", item) if isinstance(item, dict) else item)

    matcher = SequenceMatcher(None, list(map(identity, before)), list(map(identity, after)), autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        paired = min(end - start, new_end - new_start)
        yield from ((start + step, (before[start + step], after[new_start + step])) for step in range(paired))
        yield from ((at, ()) for at in range(start + paired, end))
        yield from ((None, ([item],)) for item in after[new_start + paired : new_end])


class _EntryDumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        """Writes the text as JSON does, because PyYAML would escape emoji."""
        written = json.dumps(text, ensure_ascii=False)
        self.write_indicator(_UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04X}", written), True)

    def choose_scalar_style(self) -> str:
        event: Any = self.event
        style = str(super().choose_scalar_style())
        if not style and event.tag.endswith(":str") and not isinstance(plain_value(event.value), str):
            return "'"
        return '"' if style == "'" and ("\n" in event.value or ("'" in event.value and not event.style)) else style


def _dump_entry(entry: Json, flow: bool, style: str | None = None, value_in_flow: bool = False) -> str:
    """Writes a mapping or list of one entry. Its value keeps the quotes or brackets of the one that it replaces."""
    node: Any = yaml.representer.SafeRepresenter(default_flow_style=False, sort_keys=False).represent_data(entry)
    value = node.value[0][1] if isinstance(entry, dict) else node.value[0]
    node.flow_style, value.flow_style = flow, value_in_flow
    value.style = style if value.tag.endswith(":str") else None
    text = yaml.serialize(node, Dumper=_EntryDumper, allow_unicode=True, width=2**31).removesuffix("...\n")[:-1]
    return text[1:-1] if flow else text
