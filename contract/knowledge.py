"""Knowledge bases, and the passages that a search finds in them."""

from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import Field

from contract import limits
from contract.shape import Shape

IfTaken: TypeAlias = Literal["refuse", "replace", "keep_both"]


class Passage(Shape):
    text: str
    document: str = ""
    headings: list[str] = Field(default=[], description="Those that it stands under, the outermost first.")
    page: int | None = None

    def source(self) -> str:
        """Where it is from, as a citation gives it."""
        parts = (self.document, " > ".join(self.headings), f"page {self.page}" if self.page else "")
        return ", ".join(filter(None, parts))


class Document(Shape):
    name: str
    passages: int
    pages: int | None = Field(description="How many pages of a PDF had text.")
    embedder: str | None = Field(description="The model that embedded it. None: it is found by its words alone.")
    added_at: datetime


class KnowledgeBase(Shape):
    name: str
    documents: list[Document]
    audited: bool


class IndexingProgress(Shape):
    """A document that is being embedded, and how many of its passages are done."""

    base: str
    document: str
    done: int
    total: int


class KnowledgeList(Shape):
    bases: list[KnowledgeBase]
    embedder: str | None = Field(description="The model that searches by meaning, if there is one.")
    indexing: list[IndexingProgress]


class AddDocumentRequest(Shape):
    name: str = ""
    if_taken: IfTaken = Field(default="replace", description="What to do if a different document has that name.")


class AddedDocument(Shape):
    document: Document
    replaced: bool = Field(description="A different document of that name is gone.")
    unchanged: bool = Field(default=False, description="The base had this document already.")
    note: str | None = Field(description="Why it was not embedded, although that was wanted.")


class Search(Shape):
    query: str
    limit: int = Field(default=5, ge=1, le=limits.PASSAGES)


class SearchResults(Shape):
    passages: list[Passage] = Field(description="The best first.")
    by_meaning: bool
    note: str | None = Field(default=None, description="Why meaning was not used, although that was wanted.")
