"""`sayflow knowledge`."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from os.path import commonpath
from pathlib import Path
from typing import TYPE_CHECKING

import click

from builder.cli.commands.resources import confirm_removal, force_removal_option
from builder.cli.context import FILE, open_app
from builder.cli.group import sayflow
from builder.cli.results import CommandResult, text_result, wants_json
from builder.cli.terminal import is_interactive, show
from contract import limits
from contract.errors import BadInput
from contract.wording import count

if TYPE_CHECKING:
    from builder.resources.knowledge.bases import NameTaken
    from contract.knowledge import AddedDocument, IfTaken, IndexingProgress


@sayflow.group()
def knowledge() -> None:
    """Keep documents for workflows to search."""


@knowledge.command()
@click.argument("base")
@click.argument("paths", nargs=-1, required=True, type=FILE)
@click.option("--replace", is_flag=True, help="Replace a different document of the same name, unasked.")
@click.option("--keep-both", is_flag=True, help="Keep that one, and number the new one.")
def add(base: str, paths: tuple[Path, ...], replace: bool, keep_both: bool) -> CommandResult:
    """Add files, or the documents in folders, to BASE, which is made if it is new."""
    from builder.files.text import read_bytes
    from builder.resources.knowledge.bases import NameTaken

    if replace and keep_both:
        raise click.UsageError("Pass --replace or --keep-both, not both.")
    if not (files := _document_names(paths)):
        raise BadInput(f"There are no documents in {paths[0]}. Sayflow reads {', '.join(limits.DOCUMENT_SUFFIXES)}.")
    store, added, refused = open_app().knowledge, list["AddedDocument"](), []
    chosen: IfTaken = "keep_both" if keep_both else "replace" if replace or not is_interactive() else "refuse"
    for path, name in files.items():
        if_taken = "keep_both" if any(one.document.name == name for one in added) else chosen
        try:
            try:
                added.append(store.add(base, name, read_bytes(path), _show_progress, if_taken))
            except NameTaken as error:
                added.append(store.add(base, name, read_bytes(path), _show_progress, _ask_if_taken(error)))
        except BadInput as error:
            refused.append(str(error))
    return _result(base, added, list(dict.fromkeys(refused)))


@knowledge.command()
def sample() -> CommandResult:
    """Add Sayflow's own manual, as the base sayflow-manual."""
    from builder.resources.knowledge.bases import SAMPLE

    return _result(SAMPLE, open_app().knowledge.add_sample(_show_progress), [])


@knowledge.command("list")
def listing() -> CommandResult:
    """Name the bases and their documents."""
    found = open_app().knowledge.listing()
    lines = []
    for base in found.bases:
        lines.append(base.name + (" (audited)" if base.audited else ""))
        lines += [f"  {one.name}  {count(one.passages, 'passage')}" for one in base.documents]
    empty = "There are no knowledge bases. Add files, or try `sayflow knowledge sample`."
    return text_result(found.model_dump(mode="json"), *lines or [empty])


@knowledge.command()
@click.argument("base")
@click.argument("query")
@click.option("--limit", default=5, type=click.IntRange(1, limits.PASSAGES), help="How many passages.")
def search(base: str, query: str, limit: int) -> CommandResult:
    """Show the passages of BASE that best match QUERY."""
    found = open_app().knowledge.search(base, query, limit)
    lines = [f"[{number}] {one.source()}\n{one.text}\n" for number, one in enumerate(found.passages, 1)]
    lines = [*(lines or ["No passage was found."]), *filter(None, [found.note])]
    return text_result(found.model_dump(mode="json"), *lines)


@knowledge.command()
@click.argument("base")
@click.argument("document", required=False)
@force_removal_option
def remove(base: str, document: str | None, yes: bool) -> CommandResult:
    """Delete one DOCUMENT of BASE, or the whole base."""
    store = (app := open_app()).knowledge
    names = [one.name for each in store.listing().bases if each.name == base for one in each.documents]
    if names and (document is None or names == [document]):
        confirm_removal(app, "knowledge", base, yes)
    if document is None:
        store.remove(base)
    else:
        store.remove_document(base, document)
    return text_result({"base": base, "document": document}, f"Removed {document or base}.")


def _document_names(paths: tuple[Path, ...]) -> dict[Path, str]:
    """Names each file. Files that would share a name get their folders as a prefix."""
    files: dict[Path, str] = {}
    sharing = defaultdict(list)
    for name, path in (found for given in paths for found in _files(given)):
        if (absolute := path.parent.resolve() / path.name) not in files:
            files[absolute] = name
            sharing[name].append(absolute)
    for same_name in (same_name for same_name in sharing.values() if len(same_name) > 1):
        with suppress(ValueError):  # on different drives, they are numbered instead
            files |= {path: path.relative_to(commonpath(same_name)).as_posix() for path in same_name}
    return files


def _ask_if_taken(taken: "NameTaken") -> "IfTaken":
    answer = click.prompt(f"{taken} Replace it, or keep both?", type=click.Choice(["replace", "both"]), err=True)
    return "replace" if answer == "replace" else "keep_both"


def _files(path: Path) -> Iterator[tuple[str, Path]]:
    """Yields each file with its name in the base. Hidden files and Office's lock files in a folder are skipped."""
    if not path.is_dir():
        yield path.name, path
        return
    for found in sorted(path.rglob("*")):
        inner = found.relative_to(path)
        hidden = any(part.startswith((".", "~$")) for part in inner.parts)
        if found.suffix.lower() in limits.DOCUMENT_SUFFIXES and found.is_file() and not hidden:
            yield inner.as_posix(), found


def _show_progress(progress: "IndexingProgress") -> None:
    if progress.done and not wants_json():
        show(f"{progress.document}: {progress.done:,} of {progress.total:,} passages...", stderr=True)


def _result(base: str, added: list["AddedDocument"], refused: list[str]) -> CommandResult:
    lines = [
        f"{'Replaced' if one.replaced else 'Already had' if one.unchanged else 'Added'} {one.document.name} in {base}: "
        f"{count(one.document.passages, 'passage')}. {one.note or ''}".strip()
        for one in added
    ]
    data = {"base": base, "added": [one.model_dump(mode="json") for one in added]}
    return text_result(data, *lines, *(f"Not added: {why}" for why in refused), error=" ".join(refused) or None)
