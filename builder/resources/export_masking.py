"""Masks the keys in an export or recording that were not moved to secrets, such as those inside binary files."""

import re
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

from builder.resources import inline_keys, legacy_keys
from builder.resources.redaction import Path, map_strings, replace_strings
from builder.resources.secrets import Secrets
from contract.errors import BadInput
from contract.files import BYTES, NAME, is_file
from contract.key_detection import could_be_data, keys_in
from contract.recording import Recording
from contract.shape import replace
from contract.wording import count
from contract.workflow.definition import Workflow
from contract.workflow.references import parts

T = TypeVar("T")
WORD = re.compile(r"[\w-]{8,}", re.ASCII)


def mask_example_keys(value: T, searched: Iterable[object] | None = None) -> tuple[T, list[str]]:
    """Returns the masked value, and notes for the user. A key gets one mask everywhere, so examples still pass."""
    keys = {key for part in ([value] if searched is None else searched) for key in inline_keys.in_examples(part)}
    notes, texts, names = [], {}, {}
    for file in {part[BYTES]: part for _, part in parts(value, "") if is_file(part) and BYTES in part}.values():
        from builder.files.contents import file_text, is_table, searchable_text

        with suppress(BadInput):  # An unreadable file, such as a picture, cannot be searched.
            if found := {key for key in keys_in(searchable_text(file)) if not could_be_data(key)}:
                keys, texts[file[BYTES]] = keys | found, ""
                names[file[NAME]] = file[NAME] + (".csv" if is_table(file) else ".txt")
                notes.append(f"{file[NAME]} holds a key, so only its text is written.")
                texts[file[BYTES]] = file_text(file)
    if not keys:
        return value, []

    # Masks are looked up by word, since a table may hold thousands of keys.
    random = {key: [word for word in WORD.findall(key) if not could_be_data(word)] or [key] for key in sorted(keys)}
    words = dict.fromkeys(word for each in random.values() for word in each)
    masks = {word: f"xxxx{number}".ljust(len(word), "x") for number, word in enumerate(words, 1)}
    others = {word: new for word, new in masks.items() if not WORD.fullmatch(word)}

    def change(text: str, path: Path) -> str:
        if path[-1:] == (BYTES,):
            return b64encode(change(texts[text], ()).encode()).decode() if text in texts else text
        if path[-1:] == (NAME,) and text in names:
            return names[text]
        return replace_strings(WORD.sub(lambda word: masks.get(word[0], word[0]), text), others)

    return map_strings(value, change), [f"xxxx… is written for {count(len(keys), 'key')} in the examples.", *notes]


def mask_recording(recording: Recording, secrets: Secrets) -> Recording:
    """Masks a recording's keys. Hashes are updated and question digests dropped, so that it still replays."""
    clean = legacy_keys.hide_legacy_keys(recording, secrets)
    clean = secrets.redact(inline_keys.hide_keys(clean, legacy_keys.searchable_parts(clean), secrets))
    clean = mask_example_keys(clean, legacy_keys.searchable_parts(clean))[0]
    if clean == recording:
        return recording
    old, new = (
        [part.hash() for _, part in parts(each, "") if isinstance(part, Workflow)] for each in (recording, clean)
    )
    clean = replace_strings(clean, dict(zip(old, new, strict=True)))
    turns = [replace(turn, asks=[replace(ask, question="") for ask in turn.asks]) for turn in clean.turns]
    return replace(clean, turns=turns)
