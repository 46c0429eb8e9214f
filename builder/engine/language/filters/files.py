"""Defines the filters on files."""

from mimetypes import guess_type
from pathlib import PurePosixPath

from builder.engine.language.filters.registry import FILTERS
from builder.engine.language.values import wrong_type
from contract.files import NAME, file_size, is_file
from contract.shape import Json, JsonObject


@FILTERS.add("file_info", keeps_null=True)
def do_file_info(file: Json) -> JsonObject:
    """A file's name, extension, size, mime_type and type (image, audio, video or document)."""
    if not is_file(file):
        raise wrong_type("a file", file)
    mime_type = guess_type(file[NAME])[0] or "application/octet-stream"
    family = mime_type.partition("/")[0]
    return {
        "name": file[NAME],
        "filename": file[NAME],  # as imported code reads it
        "extension": PurePosixPath(file[NAME]).suffix.lower(),
        "size": file_size(file),
        "mime_type": mime_type,
        "type": family if family in ("image", "audio", "video") else "document",
    }
