"""Stores documents in knowledge bases and searches them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from os.path import splitext
from pathlib import Path
from threading import Lock
from time import monotonic

from sqlalchemy import Connection

from builder.files.notes import collect_notes
from builder.resources.knowledge.embeddings import Embedder, VectorIndex, fuse_rankings
from builder.resources.knowledge.text import query_words, split_passages, split_words
from builder.store import audited_resources, fulltext, knowledge
from builder.store.base import now
from builder.store.database import Database
from contract import limits
from contract.errors import BadInput, NotFound, Unavailable
from contract.knowledge import (
    AddedDocument,
    Document,
    IfTaken,
    IndexingProgress,
    KnowledgeBase,
    KnowledgeList,
    Passage,
    SearchResults,
)
from contract.wording import count, hint
from contract.workflow.connector_steps import BASE_NAME
from contract.workflow.definition import Workflow
from contract.workflow.problems import Need
from contract.workflow.steps import walk

SAMPLE = "sayflow-manual"
BATCH = 32
INDEX_BATCH = 500
FUSION_DEPTH = 50  # This many results of each ranking are fused.
MAX_NAME_LENGTH = 255
WORDS_ALONE = "Searched by words alone."
QUERY_CHARACTERS = 500_000
QUERY_PIECE = 1_000  # A model reads only the start of a long text, so a query is embedded in pieces.
BACKFILL_SECONDS = 5


class NameTaken(BadInput):
    """Another document has that name. The upload can be repeated with `if_taken`."""

    code = "name_taken"


class Knowledge:
    """The workspace's knowledge bases. Threads may share it."""

    def __init__(self, db: Database, embedder: Embedder | None = None) -> None:
        self._db, self.embedder = db, embedder
        self._vector_indexes: dict[int, tuple[object, VectorIndex]] = {}
        self._indexing: dict[object, IndexingProgress] = {}
        self._backfilling = Lock()

    def listing(self) -> KnowledgeList:
        with self._db.read() as connection:
            audited = audited_resources.marked(connection, "knowledge")
            bases = [
                KnowledgeBase(name=name, documents=knowledge.documents_in(connection, id), audited=name in audited)
                for name, id in knowledge.base_ids(connection).items()
            ]
        embedder = self.embedder.name if self.embedder else None
        return KnowledgeList(bases=bases, embedder=embedder, indexing=list(self._indexing.values()))

    def remove(self, base: str) -> None:
        with self._db.write() as connection:
            id = _base_id(connection, base)
            fulltext.index(connection, id).drop()
            knowledge.remove_base(connection, id)
            audited_resources.forget(connection, "knowledge", base)
        self._vector_indexes.pop(id, None)

    def add(
        self,
        base: str,
        name: str,
        data: bytes,
        on_progress: Callable[[IndexingProgress], None] = lambda progress: None,
        if_taken: IfTaken = "refuse",
    ) -> AddedDocument:
        """Adds a document atomically, creating the base if needed."""
        from builder.files.documents.scans import read_with_ocr

        _check_names(base, name)
        if len(data) > limits.KNOWLEDGE_BYTES:
            raise BadInput(f"{name} is larger than the limit of {limits.KNOWLEDGE_BYTES // limits.MB} MB. Split it.")
        with collect_notes() as notes:
            sections = read_with_ocr(data, name)
        passages = split_passages((section for section in sections if not section.unread), name)
        if not passages:
            raise BadInput(f"{name} has no text.")
        with self._db.read() as connection:  # Check the name before the slow embedding.
            _name_for(connection, base, name, passages, if_taken)
        try:
            vectors = self._embed_passages(base, passages, on_progress)
        except Unavailable as error:
            vectors = []
            notes.append(f"{name} will be found by its words alone. {error}")
        words = [_words(passage) for passage in passages]
        with self._db.write() as connection:
            name, unchanged = _name_for(connection, base, name, passages, if_taken)
            document = Document(
                name=name,
                passages=len(passages),
                pages=len({passage.page for passage in passages if passage.page}) or None,
                embedder=self.embedder.name if self.embedder and vectors else None,
                added_at=now(),
            )
            if (id := knowledge.base_ids(connection).get(base)) is None:
                id = knowledge.add_base(connection, base)
                fulltext.index(connection, id).create()
            replaced = _delete_document(connection, id, name)
            ids = knowledge.add_document(connection, id, document, passages, vectors)
            fulltext.index(connection, id).add((one, *its) for one, its in zip(ids, words, strict=True))
            if not unchanged:
                audited_resources.forget(connection, "knowledge", base)
        note = " ".join(notes) or None
        return AddedDocument(document=document, replaced=replaced and not unchanged, unchanged=unchanged, note=note)

    def add_sample(
        self, on_progress: Callable[[IndexingProgress], None] = lambda progress: None
    ) -> list[AddedDocument]:
        """Adds Sayflow's manual, which is beside this file in a wheel and in docs/ in a checkout."""
        here = Path(__file__).parent
        pages = sorted(here.glob("manual/*.md")) or sorted(here.parents[2].glob("docs/*.md"))
        if not pages:
            raise Unavailable("This installation of Sayflow came without its manual.")
        return [self.add(SAMPLE, page.name, page.read_bytes(), on_progress, "replace") for page in pages]

    def remove_document(self, base: str, name: str) -> None:
        with self._db.write() as connection:
            id = _base_id(connection, base)
            if not _delete_document(connection, id, name):
                known = [document.name for document in knowledge.documents_in(connection, id)]
                raise NotFound(f"{base} has no document named {name}.{hint(name, known)}")
            audited_resources.forget(connection, "knowledge", base)

    def search(self, base: str, query: str, limit: int = 5, *, offline: bool = False) -> SearchResults:
        """Searches by words and embeddings, or by words alone if the embedder fails or is remote while `offline`."""
        if len(query) > QUERY_CHARACTERS:
            raise BadInput(f"A query has at most {QUERY_CHARACTERS:,} characters. Search for a part or a summary.")
        query = query.encode(errors="replace").decode()
        embedder = None if self.embedder is None or (offline and self.embedder.remote) else self.embedder
        vectors = near = note = None
        try:
            if embedder and query.strip():  # In a transaction, a slow embedder would use up the connection pool.
                vectors = _query_vectors(query, embedder)
                note = self._backfill(base, embedder)
        except Unavailable as error:
            note = f"{WORDS_ALONE} {error}"
        with self._db.read() as connection:
            id = _base_id(connection, base)
            try:
                near = self._nearest(connection, id, embedder, vectors) if embedder and vectors else None
            except Unavailable as error:
                note = f"{WORDS_ALONE} {error}"
            by_words = fulltext.search(connection, id, query_words(query), limit if near is None else FUSION_DEPTH)
            passages = knowledge.read(connection, fuse_rankings(by_words, near or [])[:limit])
        return SearchResults(passages=passages, by_meaning=near is not None, note=note)

    def problem(self, base: str) -> str | None:
        """Says why a step cannot use the base, or returns None."""
        with self._db.read() as connection:
            ids = knowledge.base_ids(connection)
            if base not in ids:
                return f"{_not_found_message(base, list(ids))} Add it under Knowledge."
            return f"The knowledge base {base} has no documents." if knowledge.is_empty(connection, ids[base]) else None

    def needs(self, workflow: Workflow) -> list[Need]:
        users = defaultdict(list)
        for step in walk(workflow.steps):
            for base in step.bases():
                users[base].append(step.id)
        return [
            Need(kind="knowledge", name=base, reason=problem, steps=steps)
            for base, steps in users.items()
            if (problem := self.problem(base))
        ]

    def _embed_passages(
        self, base: str, passages: Sequence[Passage], on_progress: Callable[[IndexingProgress], None]
    ) -> list[bytes]:
        if self.embedder is None:
            return []
        texts, key = ["\n".join([*passage.headings, passage.text]) for passage in passages], object()
        vectors: list[bytes] = []
        try:
            for done in range(0, len(texts), BATCH):
                self._indexing[key] = IndexingProgress(
                    base=base, document=passages[0].document, done=done, total=len(texts)
                )
                on_progress(self._indexing[key])
                vectors += self.embedder.vectors(texts[done : done + BATCH])
        finally:
            del self._indexing[key]
        return vectors

    def _backfill(self, base: str, embedder: Embedder) -> str | None:
        """Embeds the documents that were added without this embedder. Returns a note if some are left."""
        with self._db.read() as connection:
            id = _base_id(connection, base)
            left = knowledge.not_embedded(connection, id, embedder.name)
        deadline, cause = monotonic() + BACKFILL_SECONDS, "The next search goes on embedding."
        if left and self._backfilling.acquire(timeout=BACKFILL_SECONDS):
            try:
                for document_id, name in list(left.items()):
                    if monotonic() > deadline:
                        break
                    try:
                        self._embed_document(id, base, document_id, name, embedder)
                        del left[document_id]
                    except Unavailable as error:
                        cause = str(error)
            finally:
                self._backfilling.release()
        return f"{count(len(left), 'document')} could be found by words alone. {cause}" if left else None

    def _embed_document(self, id: int, base: str, document_id: str, name: str, embedder: Embedder) -> None:
        with self._db.read() as connection:
            is_wanted = document_id in knowledge.not_embedded(connection, id, embedder.name)
            ids = knowledge.passage_ids(connection, id, name) if is_wanted else []
            passages = knowledge.read(connection, ids)
        if passages:
            vectors = dict(zip(ids, self._embed_passages(base, passages, lambda progress: None), strict=True))
            with self._db.write() as connection:
                knowledge.set_vectors(connection, document_id, embedder.name, vectors)

    def _nearest(self, connection: Connection, base: int, embedder: Embedder, vectors: list[bytes]) -> list[int] | None:
        """Returns the nearest passages' ids, or None if the base has no vectors from this embedder."""
        if not (documents := knowledge.embedded(connection, base, embedder.name)):
            return None
        stamp, kept = (documents, size := len(vectors[0])), self._vector_indexes.get(base)
        if kept is None or kept[0] != stamp:
            kept = self._vector_indexes[base] = (
                stamp,
                VectorIndex(knowledge.vectors_in(connection, base, embedder.name), size),
            )
        return kept[1].nearest(vectors, FUSION_DEPTH)


def rebuild_index(connection: Connection) -> None:
    """Rebuilds the full-text index, for passages that were restored without it."""
    for base in knowledge.base_ids(connection).values():
        index, ids = fulltext.index(connection, base), knowledge.passage_ids(connection, base)
        index.create()
        for start in range(0, len(ids), INDEX_BATCH):
            some = ids[start : start + INDEX_BATCH]
            index.add((id, *_words(one)) for id, one in zip(some, knowledge.read(connection, some), strict=True))


def _query_vectors(query: str, embedder: Embedder) -> list[bytes]:
    pieces = [piece for at in range(0, len(query), QUERY_PIECE) if (piece := query[at : at + QUERY_PIECE].strip())]
    return [vector for at in range(0, len(pieces), BATCH) for vector in embedder.vectors(pieces[at : at + BATCH])]


def _words(passage: Passage) -> tuple[list[str], list[str]]:
    return split_words(" ".join(passage.headings)), split_words(passage.text)


def _check_names(base: str, document: str) -> None:
    if not re.fullmatch(BASE_NAME, base):
        raise BadInput("A knowledge base's name has up to 60 letters, digits, _ and -, such as `staff-handbook`.")
    if not document.strip() or len(document) > MAX_NAME_LENGTH or re.search(r"[\x00-\x1f\ud800-\udfff]", document):
        raise BadInput(f"A document needs a name: one line of up to {MAX_NAME_LENGTH} characters.")


def _name_for(
    connection: Connection, base: str, name: str, passages: Sequence[Passage], if_taken: IfTaken
) -> tuple[str, bool]:
    """Returns the name that the document gets, and whether the same content is already stored under it."""
    id, free, number = knowledge.base_ids(connection).get(base), name, 1
    while id is not None and (ids := knowledge.passage_ids(connection, id, free)):
        if len(ids) == len(passages) and _content(knowledge.read(connection, ids)) == _content(passages):
            return free, True
        if if_taken == "replace":
            break
        if if_taken == "refuse":
            raise NameTaken(f"{base} already has a different document named {name}.")
        stem, suffix = splitext(name)  # noqa: PTH122 (a name is no path)
        free = f"{stem} ({(number := number + 1)}){suffix}"
    return free, False


def _content(passages: Sequence[Passage]) -> list[object]:
    return [(one.headings, one.page, one.text) for one in passages]


def _base_id(connection: Connection, base: str) -> int:
    ids = knowledge.base_ids(connection)
    if base not in ids:
        raise NotFound(_not_found_message(base, list(ids)))
    return ids[base]


def _not_found_message(base: str, known: list[str]) -> str:
    return f"There is no knowledge base named {base}.{hint(base, known)}"


def _delete_document(connection: Connection, base: int, name: str) -> bool:
    if ids := knowledge.remove_document(connection, base, name):
        fulltext.index(connection, base).remove(ids)
    return bool(ids)
