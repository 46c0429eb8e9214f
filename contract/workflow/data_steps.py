"""Steps that turn values into values."""

from typing import Literal, TypeAlias

from pydantic import Field

from contract.workflow.base import ADVANCED, BaseStep, Value, Word
from contract.workflow.table import TableOperation

ColumnType: TypeAlias = Literal["text", "number", "boolean", "date"]
OutputType: TypeAlias = Literal[
    "text", "number", "boolean", "object", "list of text", "list of number", "list of boolean", "list of object"
]


class ComputeStep(BaseStep):
    """Work out named values; each can read the ones before it as `id.name`."""

    family = "data"
    templated = ("values",)

    kind: Literal["compute"] = "compute"
    values: dict[Word, Value]

    def output_names(self) -> tuple[str, ...]:
        return tuple(self.values)

    def own_names(self, field: str) -> tuple[str, ...]:
        names = self.output_names()
        name = field.partition(".")[2].partition(".")[0]
        return names[: names.index(name)] if name in names else names


class TemplateStep(BaseStep):
    """Fill in a text."""

    family = "data"
    gives = ("text",)
    templated = ("text", "names")

    kind: Literal["template"] = "template"
    text: str
    names: dict[str, Value] = Field(
        default={},
        description="When it is `lenient`, the text is plain Jinja2, and reads only these.",
        json_schema_extra=ADVANCED,
    )

    def template_fields(self) -> tuple[str, ...]:
        return ("names",) if self.lenient else ("text",)


class ParseStep(BaseStep):
    """Read a text or a file: CSV or a workbook into rows (a blank is null), JSON or XML into a value, HTML into the
    elements selected, or an RSS or Atom feed into rows of id, title, link, published, author and summary."""

    family = "data"
    gives = ("data",)
    templated = ("text",)

    kind: Literal["parse"] = "parse"
    text: str
    format: Literal["csv", "json", "html", "xml", "feed"] = Field(default="csv", description="`csv` also reads Excel.")
    columns: dict[str, ColumnType] = Field(
        default={}, description="Columns that must be there, with their types. Case and stray spaces are ignored."
    )
    other_columns: Literal["infer", "text"] = Field(
        default="infer", description="`infer` makes all-number columns numbers; `text` keeps every cell as text."
    )
    sheet: str = Field(default="", description="Of a workbook; when empty, the one with the columns.")
    header_row: int | None = Field(default=None, ge=0, description="The header's line; 0 if there is none.")
    data_row: int | None = Field(default=None, ge=1, description="The first line of data, if more header is above it.")
    total_rows: Literal["keep", "drop"] | None = Field(
        default=None, description="What becomes of rows called Total. When empty, those that add up are left out."
    )
    encoding: str = Field(default="", description="Of a file that is not UTF-8, such as `windows-1250`.")
    separator: str = Field(default="", max_length=3, description="One character, or `tab`.")
    decimal_mark: Literal[".", ","] | None = None
    date_order: Literal["day_first", "month_first"] | None = None
    selector: str = Field(default="", description="CSS for HTML; for XML, a path such as `orders/order`.")
    fields: dict[str, str] = Field(
        default={}, description="For HTML, what to take from each element: `h2` for a text, `a@href` for an attribute."
    )


class DocumentTextStep(BaseStep):
    """The text of a file or a list of files: PDF, Office, HTML or text. Scans and pictures are read by OCR."""

    family = "data"
    gives = ("text", "sections")
    templated = ("file",)

    kind: Literal["document_text"] = "document_text"
    file: str


class FormatStep(BaseStep):
    """Write rows as CSV or XLSX, any value as JSON, or Markdown as a document or slides. CSV and JSON give `text`
    unless there is a `file_name`; the others give `file`."""

    family = "data"
    gives = ("text", "file")
    templated = ("data", "file_name", "pictures")

    kind: Literal["format"] = "format"
    data: Value = Field(
        description="In a document, a value alone on its line is Markdown, a table of rows or a picture; "
        "within a line it is plain text."
    )
    format: Literal["csv", "json", "xlsx", "pdf", "docx", "pptx", "html", "md"] = "csv"
    columns: list[str] = Field(default=[], description="The columns in order; the rows' own when empty.")
    file_name: str = ""
    pictures: Value = Field(default=None, description="Files by name, for `![](name)`. Others go at the end.")

    def is_document(self) -> bool:
        return self.format not in ("csv", "json", "xlsx")

    def output_names(self) -> tuple[str, ...]:
        return ("text",) if self.format in ("csv", "json") and not self.file_name else ("file",)


class ChartStep(BaseStep):
    """Draw rows as a chart, or SVG or Mermaid text as a picture, in a PNG file."""

    family = "data"
    gives = ("file",)
    templated = ("rows", "x", "y", "series", "heading", "source", "file_name")

    kind: Literal["chart"] = "chart"
    rows: Value = None
    type: Literal["bar", "line", "pie", "scatter"] = "bar"
    x: str = Field(default="", description="The column of labels, dates or numbers.")
    y: str | list[str] = Field(default="", description="The column of numbers, or several.")
    series: str = Field(default="", description="A column whose values each get a colour.")
    heading: str = Field(default="", description="Drawn above the chart.")
    source: str = Field(default="", description="SVG or Mermaid, in place of rows.")
    file_name: str = Field(default="", json_schema_extra=ADVANCED)

    def y_columns(self) -> list[str]:
        return [self.y] if isinstance(self.y, str) else self.y


class TableStep(BaseStep):
    """Apply operations, in order, to a list of rows."""

    family = "data"
    gives = ("rows", "count")
    templated = ("rows", "operations")
    provides = {"operations": ("row",)}

    kind: Literal["table"] = "table"
    rows: Value
    operations: list[TableOperation]


class ExtractPatternStep(BaseStep):
    """Find every match of a regular expression: its one group if it has one, an object for named groups."""

    family = "data"
    gives = ("matches", "first", "count")
    templated = ("text",)

    kind: Literal["extract_pattern"] = "extract_pattern"
    text: str
    pattern: str
    ignore_case: bool = False


class CodeStep(BaseStep):
    """Run sandboxed Python: `main` takes the inputs by name and returns a dict of the outputs."""

    family = "data"
    templated = ("inputs", "definitions")

    kind: Literal["code"] = "code"
    inputs: dict[Word, Value] = {}
    code: str = Field(examples=["def main():\n    return {}\n"], json_schema_extra={"language": "python"})
    outputs: list[Word]
    types: dict[Word, OutputType] = Field(
        default={}, description="What an output must be, unless it is null.", json_schema_extra=ADVANCED
    )
    definitions: str = Field(
        default="",
        description="Python made during the run, such as a model's. It runs first, so `code` can use what it defines.",
        json_schema_extra=ADVANCED,
    )

    def output_names(self) -> tuple[str, ...]:
        return tuple(self.outputs)
