"""Manages a workflow's API keys and the files that their holders upload."""

from secrets import token_urlsafe

from builder.publishing.live import audit_change
from builder.store import api_keys
from builder.store.database import Database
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
            api_keys.add(connection, workflow_id, key)
        return key

    def listing(self, workflow_id: str) -> list[KeyInfo]:
        with self._db.read() as connection:
            return api_keys.every(connection, workflow_id)

    def revoke(self, workflow_id: str, key_id: str) -> None:
        with self._db.write() as connection:
            if (ends_with := api_keys.remove(connection, workflow_id, key_id)) is None:
                raise NotFound(f"This workflow has no key {key_id[:80]!r}.")
            audit_change(connection, workflow_id, f"Revoked the key that ends with {ends_with}")

    def find(self, key: str) -> tuple[str, str] | None:
        """Returns the ids of the key and of its workflow."""
        with self._db.read() as connection:
            return api_keys.find(connection, key)

    def upload(self, workflow_id: str, name: str, content: bytes) -> str:
        with self._db.write() as connection:
            return api_keys.add_upload(connection, workflow_id, name, content)

    def resolve_uploads(self, workflow_id: str, inputs: JsonObject) -> JsonObject:
        """Replaces each reference to an uploaded file with the file."""

        def resolve(value: Json) -> Json:
            if not (isinstance(value, dict) and value.get("transfer_method") in ("local_file", "remote_url")):
                return value
            if value["transfer_method"] == "remote_url":
                raise BadInput("Sayflow does not fetch a `remote_url`. Upload the file, and send its `upload_file_id`.")
            upload_id = ascii(value.get("upload_file_id")).strip("'")[:80]
            with self._db.read() as connection:
                found = api_keys.upload(connection, workflow_id, upload_id)
            if found is None:
                raise BadInput(f"There is no upload {upload_id}. Uploads are kept {limits.UPLOAD_KEPT_HOURS} hours.")
            return file_value(*found)

        return {
            name: list(map(resolve, value)) if isinstance(value, list) else resolve(value)
            for name, value in inputs.items()
        }
