"""Exports the steps that transform data. Most become one code node."""

from collections.abc import Mapping

from builder.dify.exporting import syntax
from builder.dify.exporting.code_node import BOX, CodeNode, NotExportable, derived, local_source
from builder.dify.exporting.context import ExportContext
from builder.dify.exporting.steps import writer
from builder.dify.runtime import tables, values
from builder.dify.vocabulary import OUTPUT_TYPES
from builder.engine.language.filters.text import do_regex_find_all, do_to_json
from contract.shape import Json, JsonObject
from contract.workflow import data_steps

_TABLE_SETTINGS = ("header_row", "total_rows", "separator", "decimal_mark", "date_order")
_READERS = {
    "text": tables.text_cells,
    "number": tables.number_cells,
    "date": tables.date_cells,
    "boolean": tables.boolean_cells,
    "infer": tables.inferred_cells,
}
_BOXING = f'''

unboxed_main = main


def main(**inputs):
    """Dify wants each output's type declared. Inside an object, any will do."""
    given = unboxed_main(**inputs)
    return {{{{name: {{{{{BOX!r}: value}}}} if name in {{}} else value for name, value in given.items()}}}}
'''


def add_code_node(ctx: ExportContext, script: CodeNode, outputs: Mapping[str, tuple[str, str | None]]) -> None:
    ctx.outputs |= {name: script.give(ctx.id, name, code, type) for name, (code, type) in outputs.items()}
    ctx.add(script.data())


def bindings(ctx: ExportContext, named: Mapping[str, Json]) -> list[Json]:
    found = {name: ctx.selector(value, name) for name, value in named.items()}
    return [{"variable": name, "value_selector": list(source.selector)} for name, source in found.items()]


@writer("compute", "values")
def compute(step: data_steps.ComputeStep, ctx: ExportContext) -> None:
    script, outputs = CodeNode(ctx), {}
    for name, value in step.values.items():
        local, type = outputs[name] = script.let(name, script.value(value)), script.type(value)
        script.own[step.id, name] = local_source(local, type)
    if outputs:
        add_code_node(ctx, script, outputs)


@writer("template", "text names")
def template(step: data_steps.TemplateStep, ctx: ExportContext) -> None:
    if step.lenient:
        ctx.add({"type": "template-transform", "template": step.text, "variables": bindings(ctx, step.names)})
        ctx.outputs["text"] = ctx.output("output", "string")
    else:
        script = CodeNode(ctx)
        add_code_node(ctx, script, {"text": (script.text(step.text), "string")})


@writer("parse", f"text format columns other_columns sheet encoding {' '.join(_TABLE_SETTINGS)}")
def parse(step: data_steps.ParseStep, ctx: ExportContext) -> None:
    script = CodeNode(ctx)
    if step.encoding or step.sheet:
        ctx.note("In Dify it is given text, not a file, so `encoding` and `sheet` do nothing.")
    if step.format == "csv":
        data = _table(step, script)
    elif step.format == "json":
        given = script.let("given", script.value(step.text))
        data = f"{script.call(values.read_json, given)} if isinstance({given}, str) else {given}"
    else:
        raise NotExportable(f"Dify has no reader of {step.format}")
    add_code_node(ctx, script, {"data": (data, "array[object]" if step.format == "csv" else None)})


def _table(step: data_steps.ParseStep, script: CodeNode) -> str:
    text = script.call(values.need_text, script.value(step.text))
    declared = ", ".join(f"{name!r}: {script.helper(_READERS[type])}" for name, type in step.columns.items())
    others = _READERS[step.other_columns]
    if step.date_order and step.other_columns == "infer":
        others = tables.inferred_or_date_cells
    separator = "\t" if step.separator in ("tab", "\\t") else step.separator
    given = {name: getattr(step, name) for name in _TABLE_SETTINGS} | {"separator": separator}
    settings = (f"{name}={value!r}" for name, value in given.items() if value not in (None, ""))
    return script.call(tables.read_table, text, f"{{{declared}}}", script.helper(others), *settings)


@writer("format", "data format columns")
def format(step: data_steps.FormatStep, ctx: ExportContext) -> None:
    if step.format not in ("csv", "json"):
        raise NotExportable(f"Dify cannot write {'a workbook' if step.format == 'xlsx' else 'a document'}")
    script = CodeNode(ctx)
    data = script.value(step.data)
    if step.format == "json":
        text = script.call(do_to_json, data)
    else:
        text = script.call(tables.write_table, data, repr(step.columns))
    if not step.file_name:
        add_code_node(ctx, script, {"text": (text, "string")})


@writer("extract_pattern", "text pattern ignore_case")
def extract_pattern(step: data_steps.ExtractPatternStep, ctx: ExportContext) -> None:
    script = CodeNode(ctx)
    script.check_pattern(step.pattern)
    search = script.call(do_regex_find_all, script.text(step.text), repr(step.pattern), repr(step.ignore_case))
    found = script.let("found", search)
    first = f"{found}[0] if {found} else None"
    add_code_node(ctx, script, {"matches": (found, None), "first": (first, None), "count": (f"len({found})", "number")})


@writer("code", "inputs code outputs types definitions")
def code(step: data_steps.CodeStep, ctx: ExportContext) -> None:
    source, inputs = step.code, bindings(ctx, step.inputs)
    if not syntax.is_constant(step.definitions):
        raise NotExportable("Dify cannot run `definitions` that are made during the run")
    outputs: JsonObject = {}
    for name in step.outputs:
        type = OUTPUT_TYPES[step.types[name]] if name in step.types else None
        outputs[name] = {"type": type or "object", "children": None}
        ctx.outputs[name] = ctx.output(name, type) if type else ctx.output(name).inside((BOX,))
    if any(type.startswith("list") for type in step.types.values()):
        ctx.note("Dify fails a code node that gives more than 30 items (or 1,000 numbers) in a typed list.")
    if untyped := [name for name in step.outputs if name not in step.types]:
        source = source.rstrip() + "\n" + _BOXING.format(repr(untyped))
    source = f"{step.definitions}\n{source}" if step.definitions else source
    ctx.add({"type": "code", "code_language": "python3", "code": source, "variables": inputs, "outputs": outputs})


@writer("document_text", "file")
def document_text(step: data_steps.DocumentTextStep, ctx: ExportContext) -> None:
    file = ctx.native(syntax.expression(step.file), "either")
    if file is None:
        raise NotExportable("Dify reads only a file that is handed to it as it is")
    is_list = file.type == "array[file]"
    ctx.add({"type": "document-extractor", "variable_selector": list(file.selector), "is_array_file": is_list})
    joined = derived((ctx.id, "text"), '"\\n\\n".join({0})', "string")
    ctx.outputs["text"] = joined if is_list else ctx.output("text", "string")
    ctx.note("Dify has its own readers of documents, which lay the text out otherwise, and read no scans.")
