"""The operations of a table step. Their templates read the present row as `row`."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from contract.shape import Shape
from contract.workflow.base import ADVANCED, Value
from contract.workflow.conditions import Condition


class Filter(Shape):
    """Keep the rows that meet a condition."""

    op: Literal["filter"] = "filter"
    where: Condition


class SortKey(Shape):
    value: Value
    descending: bool = False
    strict: bool = Field(default=False, description="Order text by its characters' codes.", json_schema_extra=ADVANCED)


class Sort(Shape):
    """Order rows by value; ties keep their order, text ignores case, blanks go last."""

    op: Literal["sort"] = "sort"
    by: list[SortKey] = Field(min_length=1)


class Limit(Shape):
    """Keep the first rows."""

    op: Literal["limit"] = "limit"
    count: Value


class Dedupe(Shape):
    """Keep one row for each key. Rows with a blank key are all kept."""

    op: Literal["dedupe"] = "dedupe"
    by: list[Value] = Field(default=[], description="The key; the whole row when empty.")
    ignore_case: bool = False
    keep: Literal["first", "last"] = "first"


class OnlyNew(Shape):
    """Keep the rows that no earlier run has sent or output; one for each key. In a test, all are new."""

    op: Literal["only_new"] = "only_new"
    by: list[Value] = Field(default=[], description="What identifies a row; the whole row when empty.")


class Aggregate(Shape):
    """Nulls are skipped. `count` with no `of` counts rows."""

    fn: Literal["sum", "count", "count_distinct", "average", "min", "max", "first", "list"]
    of: Value = None


class Group(Shape):
    """One row for each key, in order of first appearance. With no key, one row for the whole table."""

    op: Literal["group"] = "group"
    by: dict[str, Value] = {}
    aggregates: dict[str, Aggregate] = {}


class Join(Shape):
    """Look each row up in another table; its match goes into the new column `into`."""

    op: Literal["join"] = "join"
    other: Value
    key: Value
    other_key: Value = Field(description="Reads a row of `other` as `row`.")
    keep: Literal["all", "matched", "unmatched", "both"] = Field(
        default="all",
        description="`all` gives null where nothing matches; `unmatched` adds no column; `both` is `all`, and then "
        "each unmatched row of `other`, with null in every column but `into`.",
    )
    matches: Literal["one", "all", "first"] = Field(
        default="one", description="Where a row has several: `one` fails, and `all` repeats the row for each."
    )
    into: str = "match"
    ignore_case: bool = False


class Append(Shape):
    """Add the rows of another table at the end. A column that only one table has is null in the other's rows."""

    op: Literal["append"] = "append"
    other: Value


class Columns(Shape):
    """Compute, rename, pick or drop columns."""

    op: Literal["columns"] = "columns"
    set: dict[str, Value] = {}
    only: bool = Field(default=False, description="Keep only the columns in `set`.")
    drop: list[str] = []


TableOperation: TypeAlias = Annotated[
    Filter | Sort | Limit | Dedupe | OnlyNew | Group | Join | Append | Columns, Field(discriminator="op")
]
