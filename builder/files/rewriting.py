"""A changed workflow written over its file, leaving the rest as its author wrote it."""

from difflib import SequenceMatcher
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from builder.files.workflows import dump_workflow, load_workflow
from builder.files.yaml_reader import load
from contract.errors import BadInput
from contract.shape import digest
from contract.workflow.model import Workflow


def rewritten(text: str, new: Workflow) -> str | None:
    """Keeps comments, order and style. None if the result would not read back as exactly `new`."""
    before, after = (load(dump_workflow(each), "") for each in (load_workflow(text, ""), new))
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 2**31
    yaml.indent(mapping=2, sequence=4, offset=2)
    try:
        document = yaml.load(text)
        untouched = _dumped(yaml, document)
        touched = _dumped(yaml, _merged(document, before, after))
    except YAMLError:
        return None
    for candidate in (_as_typed(text, untouched, touched), touched):
        try:
            if load_workflow(candidate, "").hash() == new.hash():
                return candidate
        except BadInput:
            continue
    return None


def _merged(written: Any, before: Any, after: Any) -> Any:
    """`before` is what is `written`, in Sayflow's own form: with no defaults, and in its order."""
    if digest(before) == digest(after):
        return written
    if all(isinstance(each, dict) for each in (written, before, after)):
        for key in before.keys() - after.keys():
            written.pop(key, None)
        place = 0
        for key, value in after.items():
            if key in written:
                written[key] = _merged(written[key], before[key], value) if key in before else value
            elif digest(before.get(key)) != digest(value) or key not in before:
                written.insert(place, key, value)
            place = list(written).index(key) + 1 if key in written else place
        return written
    if all(isinstance(each, list) for each in (written, before, after)) and len(written) == len(before):
        matcher = SequenceMatcher(None, list(map(_identity, before)), list(map(_identity, after)), autojunk=False)
        for _, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
            paired = min(end - start, new_end - new_start)
            for at in reversed(range(start + paired, end)):
                del written[at]
            for item in reversed(after[new_start + paired : new_end]):
                written.insert(start + paired, item)
            for step in range(paired):
                written[start + step] = _merged(written[start + step], before[start + step], after[new_start + step])
        return written
    return after


def _identity(item: Any) -> str:
    return digest(item.get("id", item) if isinstance(item, dict) else item)


def _dumped(yaml: YAML, document: Any) -> str:
    yaml.dump(document, stream := StringIO())
    return stream.getvalue()


def _as_typed(text: str, untouched: str, touched: str) -> str:
    """The library tidies spacing, so each line that it would have written anyway is taken from the original."""
    typed, old, new = (each.splitlines(keepends=True) for each in (text, untouched, touched))
    if len(typed) != len(old):
        return touched
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return "".join(line for kind, a, b, c, d in opcodes for line in (typed[a:b] if kind == "equal" else new[c:d]))
