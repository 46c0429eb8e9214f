"""Nodes that turn values into values: code, template, list operator and document extractor."""

from pydantic import Field

from builder.dify.importing.conditions import Test, comparison, file_fact, joined, number
from builder.dify.importing.draft import Mapped
from builder.dify.importing.reader import FILE_FACTS, Reader
from builder.dify.importing.report import CannotRun
from builder.dify.importing.shape import Binding, Count, Part, Selector, Switch, Text
from builder.dify.importing.values import REFERENCE, Source, member, tag, type_name
from builder.dify.importing.words import Words
from builder.dify.vocabulary import OUTPUT_TYPES, turned
from builder.engine.sandbox import code_obstacle
from contract.shape import Json
from contract.workflow.conditions import Comparison, Condition
from contract.workflow.data_steps import CodeStep, DocumentTextStep, TableStep, TemplateStep
from contract.workflow.steps import ForEachStep, Step
from contract.workflow.table import Filter, Limit, Sort, SortKey, TableOperation

TYPES = turned(OUTPUT_TYPES)

RENAMING = """

as_written = main


def main(**inputs):
    # Here an output's name is a plain word, and not one that the step gives by itself.
    return {{{!r}.get(name, name): value for name, value in as_written(**inputs).items()}}
"""


class Output(Part):
    type: Text = ""
    children: Json = None


class Code(Part):
    code_language: Text = "python3"
    code: Text = ""
    variables: list[Binding] = []
    outputs: dict[str, Output] = {}


class Template(Part):
    template: Text = ""
    variables: list[Binding] = []


class Filtering(Switch):
    conditions: list[Test] = []


class Extracting(Switch):
    serial: Text = "1"


class Ordering(Switch):
    key: Text = ""
    value: Text = "asc"


class Limiting(Switch):
    size: Count = 0


class ListOperator(Part):
    variable: Selector = []
    filter_by: Filtering = Field(default_factory=Filtering)
    extract_by: Extracting = Field(default_factory=Extracting)
    order_by: Ordering = Field(default_factory=Ordering)
    limit: Limiting = Field(default_factory=Limiting)


class DocumentExtractor(Part):
    variable_selector: Selector = []
    is_array_file: bool = False


def code(reader: Reader) -> Mapped:
    settings = reader.settings(Code)
    if settings.code_language != "python3":
        language = settings.code_language.replace("javascript", "JavaScript")
        raise CannotRun(f"It is written in {language}, and only Python runs here.")
    if obstacle := code_obstacle(settings.code):
        raise CannotRun(obstacle)
    if any(output.children for output in settings.outputs.values()):
        reader.remark("The fields inside its outputs are not checked.")
    types = {name: type_name(output.type) for name, output in settings.outputs.items()}
    words = Words()
    names = {name: words.new(reader.output_name(name), "output") for name in types}
    renamed = {name: ours for name, ours in names.items() if ours != name}
    step = CodeStep(
        id=reader.id,
        lenient=True,
        inputs=reader.bound(settings.variables),
        code=settings.code + (RENAMING.format(renamed) if renamed else ""),
        outputs=list(names.values()),
        types={names[name]: TYPES[type] for name, type in types.items() if type in TYPES},
    )
    return Mapped([step], {name: reader.own(names[name], type, nullable=True) for name, type in types.items()})


def template(reader: Reader) -> Mapped:
    settings = reader.settings(Template)
    step = TemplateStep(id=reader.id, lenient=True, text=settings.template, names=reader.bound(settings.variables))
    return Mapped([step], {"output": reader.own("text", "string")})


def list_operator(reader: Reader) -> Mapped:
    settings = reader.settings(ListOperator)
    items = reader.needed(settings.variable)
    if items.type == "array[object]":
        raise CannotRun("Dify refuses it too: a list operator does not take a list of objects.")
    rows = tag(f"{items.operand} or []") if items.nullable else items.template
    steps: list[Step] = []
    operations: list[TableOperation] = []
    if settings.filter_by.enabled and settings.filter_by.conditions:
        tests = [_keeps(reader, items, test) for test in settings.filter_by.conditions]
        operations.append(Filter(where=joined(tests, "and")))
    if settings.extract_by.enabled:
        among = items.operand
        if operations:
            steps.append(TableStep(id=reader.helper_id("filter"), rows=rows, operations=operations))
            among, operations = member(steps[0].id, "rows"), []
        rows = tag(f"[{among}[{_index(reader, settings.extract_by.serial)}]] if {items.operand} else []")
    if settings.order_by.enabled:
        key = _part_of_row(items, settings.order_by.key).template
        operations.append(Sort(by=[SortKey(value=key, descending=settings.order_by.value == "desc", strict=True)]))
    if settings.limit.enabled:
        operations.append(Limit(count=int(settings.limit.size)))
    steps.append(TableStep(id=reader.id, rows=rows, operations=operations))
    result = reader.own("rows", items.type)
    ends = {f"{end}_record": Source(f"{result.expression} | {end}", items.item_type) for end in ("first", "last")}
    return Mapped(steps, {"result": result, **ends})


def _part_of_row(items: Source, key: str) -> Source:
    if items.item_type == "file":
        return Source(f"(row | file_info).{file_fact(key)}", FILE_FACTS[key])
    return Source("row", items.item_type)


def _keeps(reader: Reader, items: Source, test: Test) -> Condition:
    part = _part_of_row(items, test.key)
    if test.comparison_operator in ("in", "not in") and isinstance(test.value, str):  # here, a part of that text
        among = test.comparison_operator == "in"
        return Comparison(left=reader.text(test.value), op="contains" if among else "not contains", right=part.template)
    return comparison(reader, part, test)


def _index(reader: Reader, serial: str) -> str:
    """Positions count from 1. One below that must fail, and not count from the end."""
    position = number(reader, serial)
    if isinstance(position, int) and position >= 1:
        return str(position - 1)
    if REFERENCE.fullmatch(serial.strip()):
        counted = str(position).removeprefix("{{ ").removesuffix(" }}")
        return f"({counted}) - 1 if ({counted}) >= 1 else none"
    raise CannotRun(f"Dify refuses it too: '{serial}' is not a position in a list.")


def document_extractor(reader: Reader) -> Mapped:
    settings = reader.settings(DocumentExtractor)
    files = reader.needed(settings.variable_selector)
    if not (files.type.startswith("array") or (settings.is_array_file and not files.type)):
        return Mapped([DocumentTextStep(id=reader.id, file=files.template)], {"text": reader.own("text", "string")})
    one = DocumentTextStep(id=reader.helper_id("one"), file=reader.own("item").template)
    each = ForEachStep(id=reader.id, items=files.template, steps=[one], collect=tag(member(one.id, "text")))
    return Mapped([each], {"text": reader.own("results", "array[string]")})
