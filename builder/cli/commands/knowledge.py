"""`sayflow knowledge`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.endings import Ending, json_option, judged, wants_json
from builder.cli.opening import FILE, open_app
from builder.cli.terminal import show
from contract import limits
from contract.wording import count

if TYPE_CHECKING:
    from contract.knowledge import Added, Indexing

SUFFIXES = (
    *(".pdf", ".docx", ".doc", ".odt", ".rtf", ".pptx", ".ppt", ".odp", ".xlsx", ".xls", ".xlsb", ".ods"),
    *(".csv", ".tsv", ".html", ".htm", ".md", ".markdown", ".txt"),
)


@click.group()
def knowledge() -> None:
    """Keep documents for workflows to search."""


@knowledge.command()
@click.argument("base")
@click.argument("paths", nargs=-1, required=True, type=FILE)
@json_option
def add(base: str, paths: tuple[Path, ...]) -> Ending:
    """Add files, or the documents in folders, to BASE, which is made if it is new."""
    from builder.files.text import read_bytes
    from contract.errors import BadInput

    files = [found for path in paths for found in _files(path)]
    names = [name for name, _ in files]
    if not files:
        raise BadInput(f"There are no documents in {paths[0]}. Sayflow reads {', '.join(SUFFIXES)}.")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise BadInput(f"Two files are named {twice}, and one would replace the other. Add the folder above them.")
    store, added, refused = open_app().knowledge, [], []
    for name, path in files:
        try:
            added.append(store.add(base, name, read_bytes(path), _tell))
        except BadInput as error:
            refused.append(str(error))
    return _ending(base, added, list(dict.fromkeys(refused)))


@knowledge.command()
@json_option
def sample() -> Ending:
    """Add Sayflow's own manual, as the base sayflow-manual."""
    from builder.resources.knowledge.bases import SAMPLE

    return _ending(SAMPLE, open_app().knowledge.add_sample(_tell), [])


@knowledge.command("list")
@json_option
def listing() -> Ending:
    """Name the bases and their documents."""
    found = open_app().knowledge.listing()
    lines = []
    for base in found.bases:
        lines.append(base.name + (" (audited)" if base.audited else ""))
        lines += [f"  {one.name}  {count(one.passages, 'passage')}" for one in base.documents]
    empty = "There are no knowledge bases. Add files, or try `sayflow knowledge sample`."
    return Ending(found.model_dump(mode="json"), lambda: show(*lines or [empty]))


@knowledge.command()
@click.argument("base")
@click.argument("query")
@click.option("--limit", default=5, type=click.IntRange(1, limits.PASSAGES), help="How many passages.")
@json_option
def search(base: str, query: str, limit: int) -> Ending:
    """Show the passages of BASE that best match QUERY."""
    found = open_app().knowledge.search(base, query, limit)
    lines = [f"[{number}] {one.source()}\n{one.text}\n" for number, one in enumerate(found.passages, 1)]
    lines = [*(lines or ["No passage was found."]), *filter(None, [found.note])]
    return Ending(found.model_dump(mode="json"), lambda: show(*lines))


@knowledge.command()
@click.argument("base")
@click.argument("document", required=False)
@json_option
def remove(base: str, document: str | None) -> Ending:
    """Delete one DOCUMENT of BASE, or the whole base."""
    store = open_app().knowledge
    if document is None:
        store.remove(base)
    else:
        store.remove_document(base, document)
    return Ending({"base": base, "document": document}, lambda: show(f"Removed {document or base}."))


def _files(path: Path) -> Iterator[tuple[str, Path]]:
    """Each with its name in the base. Hidden files and Office's lock files in a folder are passed over."""
    if not path.is_dir():
        yield path.name, path
        return
    for found in sorted(path.rglob("*")):
        inner = found.relative_to(path)
        hidden = any(part.startswith((".", "~$")) for part in inner.parts)
        if found.suffix.lower() in SUFFIXES and found.is_file() and not hidden:
            yield inner.as_posix(), found


def _tell(told: "Indexing") -> None:
    if told.done and not wants_json():
        show(f"{told.document}: {told.done:,} of {told.total:,} passages...", aside=True)


def _ending(base: str, added: list["Added"], refused: list[str]) -> Ending:
    lines = [
        f"{'Replaced' if one.replaced else 'Added'} {one.document.name} in {base}: "
        f"{count(one.document.passages, 'passage')}. {one.note or ''}".strip()
        for one in added
    ]
    data = {"base": base, "added": [one.model_dump(mode="json") for one in added]}
    return judged(data, lambda: show(*lines, *(f"Not added: {why}" for why in refused)), " ".join(refused) or None)
