"""Steps that turn values into values. Most become one code node."""

from collections.abc import Mapping

from builder.dify.exporting import reading
from builder.dify.exporting.program import Program
from builder.dify.exporting.refusal import NoCounterpart
from builder.dify.exporting.site import Site
from builder.dify.exporting.sources import BOX, local_source
from builder.dify.exporting.walking import writer
from builder.dify.runtime import columns, tables, values
from builder.dify.runtime.text import do_regex_find_all, do_to_json
from builder.dify.vocabulary import OUTPUT_TYPES
from contract.shape import Json, JsonObject
from contract.workflow import data_steps

_TABLE_SETTINGS = ("header_row", "total_rows", "separator", "decimal_mark", "date_order")
_READERS = {
    "text": columns.text_cells,
    "number": columns.number_cells,
    "date": columns.date_cells,
    "boolean": columns.boolean_cells,
    "infer": columns.inferred_cells,
}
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


@writer("parse", f"text format columns other_columns sheet encoding {' '.join(_TABLE_SETTINGS)}")
def parse(step: data_steps.ParseStep, site: Site) -> None:
    program = Program(site)
    if step.encoding or step.sheet:
        site.note("In Dify it is given text, not a file, so `encoding` and `sheet` do nothing.")
    if step.format == "csv":
        data = _table(step, program)
    elif step.format == "json":
        given = program.let("given", program.value(step.text))
        data = f"{program.call(values.read_json, given)} if isinstance({given}, str) else {given}"
    else:
        raise NoCounterpart(f"Dify has no reader of {step.format}")
    code_node(site, program, {"data": (data, "array[object]" if step.format == "csv" else None)})


def _table(step: data_steps.ParseStep, program: Program) -> str:
    text = program.call(values.need_text, program.value(step.text))
    declared = ", ".join(f"{name!r}: {program.helper(_READERS[type])}" for name, type in step.columns.items())
    others = _READERS[step.other_columns]
    if step.date_order and step.other_columns == "infer":
        others = columns.inferred_or_date_cells
    separator = "\t" if step.separator in ("tab", "\\t") else step.separator
    given = {name: getattr(step, name) for name in _TABLE_SETTINGS} | {"separator": separator}
    settings = (f"{name}={value!r}" for name, value in given.items() if value not in (None, ""))
    return program.call(tables.read_table, text, f"{{{declared}}}", program.helper(others), *settings)


@writer("format", "data format columns")
def format(step: data_steps.FormatStep, site: Site) -> None:
    if step.format == "xlsx":
        raise NoCounterpart("Dify cannot write a workbook")
    program = Program(site)
    data = program.value(step.data)
    if step.format == "json":
        text = program.call(do_to_json, data)
    else:
        text = program.call(tables.write_table, data, repr(step.columns))
    if not step.file_name:
        code_node(site, program, {"text": (text, "string")})


@writer("extract_pattern", "text pattern ignore_case")
def extract_pattern(step: data_steps.ExtractPatternStep, site: Site) -> None:
    program = Program(site)
    program.check_pattern(step.pattern)
    search = program.call(do_regex_find_all, program.text(step.text), repr(step.pattern), repr(step.ignore_case))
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
