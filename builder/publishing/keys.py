"""Manages a workflow's API keys and the files that their holders upload."""

from secrets import token_urlsafe

from builder.publishing.live import audit_change
from builder.store.base import digest, new_id
from builder.store.database import Database
from builder.store.retention import oldest_upload_kept
from builder.store.tables import api_keys, uploads
from contract import limits
from contract.errors import BadInput, NotFound
from contract.files import file_value
from contract.publishing import KeyInfo
from contract.shape import Json, JsonObject


class ApiKeys:
    def __init__(self, db: Database) -> None:
        self._db = db

    def create(self, workflow_id: str) -> str:
        """Returns the new key. Only its hash is stored, so it cannot be shown again."""
        key = f"sf_{token_urlsafe(32)}"
        with self._db.write() as connection:
            audit_change(connection, workflow_id, f"Made the key that ends with {key[-4:]}")
            api_keys.add(connection, id=new_id("key"), digest=digest(key), workflow_id=workflow_id, ends_with=key[-4:])
        return key

    def listing(self, workflow_id: str) -> list[KeyInfo]:
        rows = self._db.query(api_keys.every, "at", workflow_id=workflow_id)
        return [KeyInfo(id=row.id, ends_with=row.ends_with, made_at=row.at) for row in rows]

    def revoke(self, workflow_id: str, key_id: str) -> None:
        with self._db.write() as connection:
            if (ends_with := api_keys.value(connection, "ends_with", id=key_id, workflow_id=workflow_id)) is None:
                raise NotFound(f"This workflow has no key {key_id[:80]!r}.")
            api_keys.remove(connection, id=key_id)
            audit_change(connection, workflow_id, f"Revoked the key that ends with {ends_with}")

    def find(self, key: str) -> tuple[str, str] | None:
        """Returns the ids of the key and of its workflow."""
        row = self._db.query(api_keys.find, digest=digest(key))
        return (row.id, row.workflow_id) if row else None

    def upload(self, workflow_id: str, name: str, content: bytes) -> str:
        upload_id = new_id("file")
        with self._db.write() as connection:
            connection.execute(uploads.delete().where(uploads.c.at < oldest_upload_kept()))
            uploads.add(connection, id=upload_id, workflow_id=workflow_id, name=name, content=content)
        return upload_id

    def resolve_uploads(self, workflow_id: str, inputs: JsonObject) -> JsonObject:
        """Replaces each reference to an uploaded file with the file."""

        def resolve(value: Json) -> Json:
            if not (isinstance(value, dict) and value.get("transfer_method") in ("local_file", "remote_url")):
                return value
            if value["transfer_method"] == "remote_url":
                raise BadInput("Sayflow does not fetch a `remote_url`. Upload the file, and send its `upload_file_id`.")
            upload_id = ascii(value.get("upload_file_id")).strip("'")[:80]
            found = self._db.query(uploads.find, id=upload_id, workflow_id=workflow_id)
            if found is None or found.at < oldest_upload_kept():
                raise BadInput(f"There is no upload {upload_id}. Uploads are kept {limits.UPLOAD_KEPT_HOURS} hours.")
            return file_value(found.name, found.content)

        return {
            name: list(map(resolve, value)) if isinstance(value, list) else resolve(value)
            for name, value in inputs.items()
        }
