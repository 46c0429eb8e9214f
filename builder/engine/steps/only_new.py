"""The table operation that keeps the rows which no earlier run has dealt with."""

from builder.engine.context import Context
from builder.engine.language.values import identity
from contract.shape import Json, digest


def keep(rows: list[Json], column: list[Json], context: Context) -> list[Json]:
    """The new rows. `column` holds what identifies each."""
    if context.world.memory is None:
        return rows
    keys = list(map(_lasting_key, column))
    new = context.world.memory.unseen(context.name, keys)
    return [row for row, key in zip(rows, keys, strict=True) if key in new]


def _lasting_key(value: Json) -> str:
    """As `identity`, but the same in every process."""
    if isinstance(value, dict):
        return digest({name: _lasting_key(value[name]) for name in sorted(value)})
    return digest(list(map(_lasting_key, value)) if isinstance(value, list) else identity(value))
