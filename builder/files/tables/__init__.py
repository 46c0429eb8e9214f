"""Tables as people save them. `reader` is the way in, and `writer` the way out."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class TableSettings:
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
