"""The table reader, in this process."""

from builder.files.notes import collect_notes
from builder.files.tables import TableSettings
from builder.files.tables.reader import read_columns


def read_table(content, columns=None, **settings):
    return read_columns(content, "saved", TableSettings(columns or {}, **settings)).rows()


def notes_on(content, columns=None, **settings):
    with collect_notes() as notes:
        read_table(content, columns, **settings)
    return notes
