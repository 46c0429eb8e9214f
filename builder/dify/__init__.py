"""Imports and exports Dify's files, and implements its service API."""

from typing import TypeGuard

from builder.files.workflows import MARKER
from contract.shape import Json, JsonObject


def is_dify(document: Json) -> TypeGuard[JsonObject]:
    keys = set(document) if isinstance(document, dict) else set()
    return keys.isdisjoint((MARKER, "steps")) and not keys.isdisjoint(("app", "workflow", "rag_pipeline"))
