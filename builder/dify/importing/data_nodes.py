"""Imports the code, template, list operator and document extractor nodes."""

from pydantic import Field

from builder.dify.importing.conditions import ConditionSchema, comparison, file_fact, joined, number
from builder.dify.importing.context import FILE_FACTS, MappedNode, NodeReader
from builder.dify.importing.expressions import REFERENCE, NameAllocator, ValueExpression, member, tag, type_name
from builder.dify.importing.graph import CannotRun
from builder.dify.importing.schema import Count, DifySchema, Selector, Text, ToggleSchema, VariableBinding
from builder.dify.vocabulary import OUTPUT_TYPES, inverted
from builder.engine.sandbox import code_obstacle
from contract.shape import Json
from contract.workflow.conditions import Comparison, Condition
from contract.workflow.data_steps import CodeStep, DocumentTextStep, TableStep, TemplateStep
from contract.workflow.steps import ForEachStep, Step
from contract.workflow.table import Filter, Limit, Sort, SortKey, TableOperation

TYPES = inverted(OUTPUT_TYPES)

RENAMING = """

as_written = main


def main(**inputs):
    # Here an output's name is a plain word, and not one that the step gives by itself.
    return {{{!r}.get(name, name): value for name, value in as_written(**inputs).items()}}
"""


class CodeOutput(DifySchema):
    type: Text = ""
    children: Json = None


class CodeNodeSchema(DifySchema):
    code_language: Text = "python3"
    code: Text = ""
    variables: list[VariableBinding] = []
    outputs: dict[str, CodeOutput] = {}


class TemplateNode(DifySchema):
    template: Text = ""
    variables: list[VariableBinding] = []


class ListFilter(ToggleSchema):
    conditions: list[ConditionSchema] = []


class ListExtract(ToggleSchema):
    serial: Text = "1"


class ListOrder(ToggleSchema):
    key: Text = ""
    value: Text = "asc"


class ListLimit(ToggleSchema):
    size: Count = 0


class ListOperatorNode(DifySchema):
    variable: Selector = []
    filter_by: ListFilter = Field(default_factory=ListFilter)
    extract_by: ListExtract = Field(default_factory=ListExtract)
    order_by: ListOrder = Field(default_factory=ListOrder)
    limit: ListLimit = Field(default_factory=ListLimit)


class DocumentExtractorNode(DifySchema):
    variable_selector: Selector = []
    is_array_file: bool = False


def code(reader: NodeReader) -> MappedNode:
    settings = reader.settings(CodeNodeSchema)
    if settings.code_language != "python3":
        language = settings.code_language.replace("javascript", "JavaScript")
        raise CannotRun(f"It is written in {language}, and only Python runs here.")
    if obstacle := code_obstacle(settings.code):
        raise CannotRun(obstacle)
    if any(output.children for output in settings.outputs.values()):
        reader.remark("The fields inside its outputs are not checked.")
    types = {name: type_name(output.type) for name, output in settings.outputs.items()}
    words = NameAllocator()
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
    return MappedNode([step], {name: reader.own(names[name], type, nullable=True) for name, type in types.items()})


def template(reader: NodeReader) -> MappedNode:
    settings = reader.settings(TemplateNode)
    step = TemplateStep(id=reader.id, lenient=True, text=settings.template, names=reader.bound(settings.variables))
    return MappedNode([step], {"output": reader.own("text", "string")})


def list_operator(reader: NodeReader) -> MappedNode:
    settings = reader.settings(ListOperatorNode)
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
    ends = {
        f"{end}_record": ValueExpression(f"{result.expression} | {end}", items.item_type) for end in ("first", "last")
    }
    return MappedNode(steps, {"result": result, **ends})


def _part_of_row(items: ValueExpression, key: str) -> ValueExpression:
    if items.item_type == "file":
        return ValueExpression(f"(row | file_info).{file_fact(key)}", FILE_FACTS[key])
    return ValueExpression("row", items.item_type)


def _keeps(reader: NodeReader, items: ValueExpression, test: ConditionSchema) -> Condition:
    part = _part_of_row(items, test.key)
    if test.comparison_operator in ("in", "not in") and isinstance(test.value, str):  # here `in` tests for a substring
        among = test.comparison_operator == "in"
        return Comparison(left=reader.text(test.value), op="contains" if among else "not contains", right=part.template)
    return comparison(reader, part, test)


def _index(reader: NodeReader, serial: str) -> str:
    """Converts a position, which counts from 1. A lower one must fail, and not count from the end."""
    position = number(reader, serial)
    if isinstance(position, int) and position >= 1:
        return str(position - 1)
    if REFERENCE.fullmatch(serial.strip()):
        counted = str(position).removeprefix("{{ ").removesuffix(" }}")
        return f"({counted}) - 1 if ({counted}) >= 1 else none"
    raise CannotRun(f"Dify refuses it too: '{serial}' is not a position in a list.")


def document_extractor(reader: NodeReader) -> MappedNode:
    settings = reader.settings(DocumentExtractorNode)
    files = reader.needed(settings.variable_selector)
    if not (files.type.startswith("array") or (settings.is_array_file and not files.type)):
        return MappedNode([DocumentTextStep(id=reader.id, file=files.template)], {"text": reader.own("text", "string")})
    one = DocumentTextStep(id=reader.helper_id("one"), file=reader.own("item").template)
    each = ForEachStep(id=reader.id, items=files.template, steps=[one], collect=tag(member(one.id, "text")))
    return MappedNode([each], {"text": reader.own("results", "array[string]")})
