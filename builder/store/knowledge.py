"""Stores knowledge bases, their documents and their passages. A document's original file is not kept."""

import json
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, Integer, bindparam, func, select

from builder.store.base import new_id
from builder.store.tables import documents, knowledge_bases, passages
from contract.knowledge import Document, Passage
from contract.shape import from_fields

_IDS = bindparam("ids", expanding=True, literal_execute=True, type_=Integer)  # Inlined, to avoid the parameter limit.


def base_ids(connection: Connection) -> dict[str, int]:
    return {row.name: row.id for row in knowledge_bases.every(connection, "name")}


def add_base(connection: Connection, name: str) -> int:
    return int(
        connection.execute(knowledge_bases.insert().returning(knowledge_bases.c.id), {"name": name}).scalar_one()
    )


def remove_base(connection: Connection, base: int) -> None:
    knowledge_bases.remove(connection, id=base)


def documents_in(connection: Connection, base: int) -> list[Document]:
    return [from_fields(Document, row._mapping) for row in documents.every(connection, "name", base_id=base)]


def is_empty(connection: Connection, base: int) -> bool:
    return not documents.has(connection, base_id=base)


def add_document(
    connection: Connection, base: int, document: Document, parts: Sequence[Passage], vectors: Sequence[bytes]
) -> range:
    """Return the ids of the new passages."""
    id, first = new_id("doc"), (connection.scalar(select(func.max(passages.c.id))) or 0) + 1
    documents.add(connection, id=id, base_id=base, **dict(document))
    rows = [
        {"id": first + at, "document_id": id, "headings": json.dumps(part.headings), "page": part.page}
        | {"text": part.text, "vector": vectors[at] if vectors else None}
        for at, part in enumerate(parts)
    ]
    connection.execute(passages.insert(), rows)
    return range(first, first + len(parts))


def remove_document(connection: Connection, base: int, name: str) -> list[int]:
    """Return the ids of the removed passages, which is empty if there was no such document."""
    ids = passage_ids(connection, base, name)
    documents.remove(connection, base_id=base, name=name)
    return ids


def passage_ids(connection: Connection, base: int, document: str | None = None) -> list[int]:
    query = select(passages.c.id).join(documents).where(documents.c.base_id == base)
    return sorted(connection.scalars(query if document is None else query.where(documents.c.name == document)))


def read(connection: Connection, ids: Sequence[int]) -> list[Passage]:
    """Return the passages in the order of `ids`."""
    query = select(*passages.c["id", "text", "headings", "page"], documents.c.name).join(documents)
    found = {
        row.id: Passage(text=row.text, document=row.name, headings=json.loads(row.headings), page=row.page)
        for row in connection.execute(query.where(passages.c.id.in_(_IDS)), {"ids": list(ids)})
    }
    return [found[id] for id in ids]


def embedded(connection: Connection, base: int, embedder: str) -> list[str]:
    """List the documents that this model embedded. Ids are never reused, so the list can key a cache of vectors."""
    return sorted(documents.values(connection, "id", base_id=base, embedder=embedder))


def not_embedded(connection: Connection, base: int, embedder: str) -> dict[str, str]:
    """Returns the names, by id, of the documents that this model has not embedded. The shortest come first."""
    query = select(documents).where(documents.c.base_id == base, documents.c.embedder.is_distinct_from(embedder))
    return {row.id: row.name for row in connection.execute(query.order_by(documents.c.passages))}


def set_vectors(connection: Connection, document_id: str, embedder: str, vectors: Mapping[int, bytes]) -> None:
    """Does nothing if the document has been removed or replaced, since other passages may have its ids."""
    if documents.change(connection, {"id": document_id}, embedder=embedder):
        rows = [{"passage": id, "vector": vector} for id, vector in vectors.items()]
        connection.execute(passages.update().where(passages.c.id == bindparam("passage")), rows)


def vectors_in(connection: Connection, base: int, embedder: str) -> dict[int, bytes]:
    query = select(passages.c.id, passages.c.vector).join(documents)
    rows = connection.execute(query.where(documents.c.base_id == base, documents.c.embedder == embedder))
    return {row.id: row.vector for row in rows}
