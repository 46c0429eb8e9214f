"""Steps that turn values into values. Most become one code node."""

from collections.abc import Mapping

from builder.dify.exporting import reading, stand_ins
from builder.dify.exporting.embedding import NoCounterpart
from builder.dify.exporting.list_nodes import list_operator
from builder.dify.exporting.program import Program
from builder.dify.exporting.site import Site
from builder.dify.exporting.sources import BOX, local_source
from builder.dify.exporting.walking import writer
from builder.dify.vocabulary import OUTPUT_TYPES
from builder.engine.language import values
from builder.engine.steps import table
from builder.files import cells, tables
from contract.shape import Json, JsonObject, Shape
from contract.workflow import data_steps
from contract.workflow.conditions import AllOf, AnyOf, Comparison
from contract.workflow.table import OnlyNew

_OF_EACH_ROW = ("value", "by", "of", "key", "other_key", "set")
_ONCE = ("count", "other")
_AS_WRITTEN = ("op", "fn", "descending", "strict", "ignore_case", "keep", "into", "only", "drop")

_BOXING = f'''

unboxed_main = main


def main(**inputs):
    """Dify wants each output's type declared. Inside an object, any will do."""
    given = unboxed_main(**inputs)
    return {{{{name: {{{{{BOX!r}: value}}}} if name in {{}} else value for name, value in given.items()}}}}
'''


def code_node(site: Site, program: Program, outputs: Mapping[str, tuple[str, str | None]]) -> None:
    site.gives |= {name: program.give(site.id, name, code, type) for name, (code, type) in outputs.items()}
    site.add(program.data())


def bindings(site: Site, named: Mapping[str, Json]) -> list[Json]:
    found = {name: site.selector(value, name) for name, value in named.items()}
    return [{"variable": name, "value_selector": list(source.selector)} for name, source in found.items()]


@writer("compute", "values")
def compute(step: data_steps.ComputeStep, site: Site) -> None:
    program, outputs = Program(site), {}
    for name, value in step.values.items():
        local, type = outputs[name] = program.let(name, program.value(value)), program.type(value)
        program.own[step.id, name] = local_source(local, type)
    if outputs:
        code_node(site, program, outputs)


@writer("template", "text names")
def template(step: data_steps.TemplateStep, site: Site) -> None:
    if step.lenient:
        site.add({"type": "template-transform", "template": step.text, "variables": bindings(site, step.names)})
        site.gives["text"] = site.output("output", "string")
    else:
        program = Program(site)
        code_node(site, program, {"text": (program.text(step.text), "string")})


@writer("parse", "text format columns other_columns")
def parse(step: data_steps.ParseStep, site: Site) -> None:
    program = Program(site)
    if step.format == "csv":
        text = program.call(values.need_text, program.value(step.text))
        data = program.call(tables.read_table, text, repr(step.columns), repr(step.other_columns == "infer"))
    elif step.format == "json":
        given = program.let("given", program.value(step.text))
        data = f"{program.call(cells.read_json, given)} if isinstance({given}, str) else {given}"
    else:
        raise NoCounterpart(f"Dify has no reader of {step.format}")
    code_node(site, program, {"data": (data, "array[object]" if step.format == "csv" else None)})


@writer("format", "data format columns")
def format(step: data_steps.FormatStep, site: Site) -> None:
    if step.format == "xlsx":
        raise NoCounterpart("Dify cannot write a workbook")
    program = Program(site)
    data = program.value(step.data)
    if step.format == "json":
        text = program.call(cells.write_json, data)
    else:
        text = program.call(tables.write_table, program.call(stand_ins.as_rows, data), repr(step.columns))
    if not step.file_name:
        code_node(site, program, {"text": (text, "string")})


@writer("table", "rows operations")
def table_step(step: data_steps.TableStep, site: Site) -> None:
    if list_operator(step, site):
        return
    program = Program(site)
    program.line(f"rows = {program.call(values.need_list, program.value(step.rows))}")
    for operation in step.operations:
        if isinstance(operation, OnlyNew):
            raise NoCounterpart("Dify keeps nothing between runs, so it cannot tell which rows are new")
        program.line(
            f"rows = {program.call(table._OPERATIONS[operation.op], _settings(operation, program), 'rows', 'None')}"
        )
    code_node(site, program, {"rows": ("rows", None), "count": ("len(rows)", "number")})


def _settings(shape: Shape, program: Program) -> str:
    """An operation as the engine's function takes it, with each template as a function of the row."""

    def setting(name: str, value: Json | Shape) -> str:
        if isinstance(value, Comparison | AllOf | AnyOf):
            return program.of_row(lambda: program.condition(value))
        if isinstance(value, Shape):
            return _settings(value, program)
        if isinstance(value, dict) and (name == "aggregates" or name == "by"):
            return "{" + ", ".join(f"{key!r}: {setting('value', item)}" for key, item in value.items()) + "}"
        if isinstance(value, list) and value and isinstance(value[0], Shape):
            return f"[{', '.join(setting('value', item) for item in value)}]"
        if name in _AS_WRITTEN or (name, value) in (("by", []), ("of", None)):
            return repr(value)
        if name in _OF_EACH_ROW:
            return program.of_row(lambda: program.value(value))
        if name in _ONCE:
            return program.value(value)
        raise NoCounterpart(f"Dify has nothing like the setting `{name}` of an operation")

    names = [name for name in type(shape).model_fields if name != "op"]
    return program.call(stand_ins.settings, *(f"{name}={setting(name, getattr(shape, name))}" for name in names))


@writer("extract_pattern", "text pattern ignore_case")
def extract_pattern(step: data_steps.ExtractPatternStep, site: Site) -> None:
    program = Program(site)
    program.check_pattern(step.pattern)
    search = program.call(stand_ins.find_all, program.text(step.text), repr(step.pattern), repr(step.ignore_case))
    found = program.let("found", search)
    first = f"{found}[0] if {found} else None"
    code_node(site, program, {"matches": (found, None), "first": (first, None), "count": (f"len({found})", "number")})


@writer("code", "inputs code outputs types definitions")
def code(step: data_steps.CodeStep, site: Site) -> None:
    source, inputs = step.code, bindings(site, step.inputs)
    if not reading.is_constant(step.definitions):
        raise NoCounterpart("Dify cannot run `definitions` that are made during the run")
    outputs: JsonObject = {}
    for name in step.outputs:
        type = OUTPUT_TYPES[step.types[name]] if name in step.types else None
        outputs[name] = {"type": type or "object", "children": None}
        site.gives[name] = site.output(name, type) if type else site.output(name).inside((BOX,))
    if any(type.startswith("list") for type in step.types.values()):
        site.note("Dify fails a code node that gives more than 30 items (or 1,000 numbers) in a typed list.")
    if untyped := [name for name in step.outputs if name not in step.types]:
        source = source.rstrip() + "\n" + _BOXING.format(repr(untyped))
    source = f"{step.definitions}\n{source}" if step.definitions else source
    site.add({"type": "code", "code_language": "python3", "code": source, "variables": inputs, "outputs": outputs})


@writer("document_text", "file")
def document_text(step: data_steps.DocumentTextStep, site: Site) -> None:
    file = site.native(reading.expression(step.file), "either")
    if file is None:
        raise NoCounterpart("Dify reads only a file that is handed to it as it is")
    site.add({"type": "document-extractor", "variable_selector": list(file.selector), "is_array_file": False})
    site.gives["text"] = site.output("text", "string")
    site.note("Dify has its own readers of documents, which lay the text out otherwise.")
