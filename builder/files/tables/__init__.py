"""Reads and writes CSV files, workbooks and HTML tables. `reader` and `writer` are the entry points."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class TableSettings:
    """The settings of a `parse` step. Those that are left empty are detected from the file."""

    columns: Mapping[str, str] = field(default_factory=dict)
    other_columns: str = "infer"
    sheet: str = ""
    header_row: int | None = None
    data_row: int | None = None
    total_rows: str | None = None
    encoding: str = ""
    separator: str = ""
    decimal_mark: str | None = None
    date_order: str | None = None


DEFAULTS = TableSettings()
