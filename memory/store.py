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

from threeq.core import ThreeqError

from .case import Case
from .exact_index import ExactIndex
from .record import CaseRecord
from .vectors import Hits, Matrix, Vectors

if TYPE_CHECKING:
    from .chroma_index import ChromaIndex

# The index orders roughly, so this many cases beyond `k` are compared by their cosines.
_RIVALS = 60
# Asked of it beyond those, since some of its hits are replaced cases or later ones.
_SPARE = 20
_QUERIES_AT_ONCE = 64  # each holds the vectors and cases of all its hits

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
        for _ in self.vectors.in_batches(after=before, up_to=self.record.snapshot()):
            pass  # making them stores them
        return count

    def search(self, texts: Sequence[str], k: int, snapshot: int | None = None) -> list[Matches]:
        """For each text the `k` most similar cases, nearest first, with their cosines."""
        snapshot = self.record.snapshot() if snapshot is None else snapshot
        if not texts or not snapshot or k < 1:
            return [[] for _ in texts]
        # Texts are compared with texts, so both sides are embedded as documents.
        queries = self._embed(list(texts))
        batches = np.split(queries, range(_QUERIES_AT_ONCE, len(queries), _QUERIES_AT_ONCE))
        count = k + _RIVALS + _SPARE
        return [matches for batch in batches for matches in self._nearest(batch, k, snapshot, count)]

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
        try:
            from .chroma_index import ChromaIndex  # slow to import, and corrections don't need it
        except ValueError as error:
            raise ThreeqError(
                "Chroma cannot read its settings from the environment or from the file .env here: "
                + " ".join(str(error).split())
            ) from error
        return ChromaIndex.of(self.record.database.folder)

    def _embed(self, texts: list[str]) -> Matrix:
        return _unit(self.embeddings.embed_documents(texts))

    def _nearest(self, queries: Matrix, k: int, snapshot: int, count: int) -> list[Matches]:
        found = self._index.nearest(self.vectors, snapshot, queries, count)
        cases = self.record.at({serial for hits in found for serial in hits}, snapshot)
        # Always as many, so that later cases cannot change an answer by crowding out others.
        rivals = [[serial for serial in hits if serial in cases][: k + _RIVALS] for hits in found]
        matches = [_ranked(serials, hits, cases)[:k] for serials, hits in zip(rivals, found, strict=True)]
        crowded = (row for row, serials in enumerate(rivals) if len(serials) < k + _RIVALS)
        if short := [row for row in crowded if len(found[row]) == count]:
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


def _ranked(serials: list[int], cosines: Hits, cases: dict[int, Case]) -> Matches:
    """Of equally near cases a person's comes first, then the later one."""
    ranked = sorted(((min(round(cosines[s], 4), 1.0), cases[s].by_person, s) for s in serials), reverse=True)
    return [(cases[serial], cosine) for cosine, _, serial in ranked]
