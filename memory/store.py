"""The store of past cases: the record, searchable by meaning, as a LangChain retriever."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import run_in_executor
from numpy.typing import ArrayLike

from .case import Case
from .exact_index import ExactIndex
from .record import CaseRecord
from .vectors import Matrix, Vectors

if TYPE_CHECKING:
    from .chroma_index import ChromaIndex

# Asked of the index beyond `k`, since some of its answers are replaced cases or later ones.
_SPARE = 8

Matches = list[tuple[Case, float]]


class CaseStore(BaseRetriever):
    """Cases in a folder that threads and processes can share.

    `embeddings` may be any LangChain embedder, and may change: cases are embedded again as needed.
    """

    record: CaseRecord
    embeddings: Embeddings
    k: int = 4

    def __init__(
        self, folder: str | Path, embeddings: Embeddings, read_only: bool = False, **more: Any
    ) -> None:
        fields: dict[str, Any] = {"record": CaseRecord(folder, read_only), "embeddings": embeddings}
        super().__init__(**fields, **more)

    def add(self, cases: Iterable[Case]) -> int:
        """Store the cases and their vectors, and return how many were news."""
        before = self.record.snapshot()
        count = self.record.add(cases)
        self.vectors.of(self.vectors.serials(after=before, up_to=self.record.snapshot()))
        return count

    def search(self, texts: Sequence[str], k: int, snapshot: int | None = None) -> list[Matches]:
        """For each text the `k` most similar cases, nearest first, with their cosines."""
        snapshot = self.record.snapshot() if snapshot is None else snapshot
        if not texts or not snapshot or k < 1:
            return [[] for _ in texts]
        # Texts are compared with texts, so both sides are embedded as documents.
        return self._nearest(self._embed(list(texts)), k, snapshot, k + _SPARE)

    def update_index(self) -> None:
        """Do now what the next search would have to do first."""
        self.search(["anything"], k=1)

    @cached_property
    def vectors(self) -> Vectors:
        name = str(getattr(self.embeddings, "name", type(self.embeddings).__name__))
        return Vectors(self.record.database, name, self._embed)

    @cached_property
    def _index(self) -> "ChromaIndex | ExactIndex":
        if self.record.database.read_only:
            return ExactIndex()
        from .chroma_index import ChromaIndex  # slow to import, and corrections don't need it

        return ChromaIndex.of(self.record.database.folder)

    def _embed(self, texts: list[str]) -> Matrix:
        return _unit(self.embeddings.embed_documents(texts))

    def _nearest(self, queries: Matrix, k: int, snapshot: int, count: int) -> list[Matches]:
        found = self._index.nearest(self.vectors, snapshot, queries, count)
        cases = self.record.at({serial for hits in found for serial in hits}, snapshot)
        matches = [_best(hits, cases, k) for hits in found]
        if short := [row for row, hits in enumerate(found) if len(matches[row]) < k and len(hits) == count]:
            for row, wider in zip(short, self._nearest(queries[short], k, snapshot, 4 * count), strict=True):
                matches[row] = wider
        return matches

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None
    ) -> list[Document]:
        (matches,) = self.search([query], self.k if k is None else k)
        return [
            Document(
                case.text,
                id=case.id,
                metadata={**case.model_dump(mode="json", exclude={"text"}), "similarity": cosine},
            )
            for case, cosine in matches
        ]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, k: int | None = None
    ) -> list[Document]:
        # LangChain's own fallback drops `k`.
        return await run_in_executor(
            None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), k=k
        )


def _unit(vectors: ArrayLike) -> Matrix:
    matrix = np.asarray(vectors, np.float32)
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-12), np.float32)


def _best(hits: dict[int, float], cases: dict[int, Case], k: int) -> Matches:
    """Of equally near cases a person's comes first, then the later one."""
    ranked = [(min(round(cosine, 4), 1.0), cases[s].by_person, s) for s, cosine in hits.items() if s in cases]
    return [(cases[serial], cosine) for cosine, _, serial in sorted(ranked, reverse=True)[:k]]
