"""Large values are stored apart. Those of earlier runs are moved there, so that lists of runs can leave them out."""

import json
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

from builder.files.sizes import Unstorable
from builder.store.values import Values
from contract.limits import SUMMARY_BYTES

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "blobs",
        sa.Column("hash", sa.String(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("hash", name="pk_blobs"),
    )
    op.create_table(
        "blob_uses",
        sa.Column("hash", sa.String(), nullable=False),
        sa.Column("owner", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["hash"], ["blobs.hash"], name="fk_blob_uses_hash", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("hash", "owner", name="pk_blob_uses"),
    )
    op.create_index("ix_blob_uses_owner", "blob_uses", ["owner"])
    op.add_column("frames", sa.Column("summarised", sa.Text()))
    _move("runs", "inputs", "run_id")
    _move("runs", "outputs", "run_id")
    _move("run_steps", "outputs", "run_id", "step", "path", "attempt")


def _move(table: str, column: str, *key: str) -> None:
    connection, as_text = op.get_bind(), f"CAST({column} AS TEXT)"
    large = sa.text(f"SELECT {', '.join(key)} FROM {table} WHERE length({as_text}) > {SUMMARY_BYTES}")
    where = " AND ".join(f"{name} = :{name}" for name in key)
    for row in list(map(dict, connection.execute(large).mappings())):
        text = connection.execute(sa.text(f"SELECT {as_text} FROM {table} WHERE {where}"), row).scalar_one()
        with suppress(Unstorable):  # it stays where it is, and is read as before
            values = Values()
            packed = values.pack(json.loads(text)).text
            values.save(connection, row["run_id"])
            stored = (
                sa.bindparam("stored", json.loads(packed), sa.JSON)
                if table == "runs"
                else sa.bindparam("stored", packed)
            )
            connection.execute(sa.text(f"UPDATE {table} SET {column} = :stored WHERE {where}").bindparams(stored), row)
