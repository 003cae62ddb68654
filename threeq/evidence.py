"""People's cases as evidence for the embedded reader. A model's answers would just confirm its mistakes."""

import threading
from collections.abc import Iterator
from functools import cached_property

from threeq.chains import Adaptation, EmbeddedReader
from threeq.core import Analysis, Floats, width
from threeq.memory import Case, CaseStore, Vectors

# One pass of the encoder serves both vectors and probabilities while a chunk's texts fit its cache.
_CHUNK_WIDTH = 48_000
# Each text is compared with all of these, and each takes 12 kB of memory.
_MOST_CASES = 20_000


class Evidence:
    """The cases are read, and learnt from, on first use."""

    def __init__(self, store: CaseStore, reader: EmbeddedReader, snapshot: int) -> None:
        self._store, self._reader, self._snapshot = store, reader, snapshot
        self._lock = threading.Lock()

    def adapt(self, analyses: list[Analysis]) -> list[Analysis]:
        with self._lock:
            adaptation = self._adaptation
        if adaptation is None or not analyses:
            return analyses
        texts = [analysis.text or "" for analysis in analyses]
        vectors = self._reader.embeddings.embed_documents(texts)
        return adaptation.apply(analyses, vectors, self._reader.probabilities(texts))

    def prepare(self) -> None:
        for _ in self._read():
            pass  # reading them stores what is read

    @cached_property
    def _adaptation(self) -> Adaptation | None:
        if not (read := list(self._read())):
            return None
        cases, vectors, probabilities = zip(*read, strict=True)
        return Adaptation(cases, vectors, probabilities, self._reader.embeddings)

    def _read(self) -> Iterator[tuple[Case, Floats, Floats]]:
        """Each case with the reader's vector and probabilities. The store keeps both for later runs."""
        record = self._store.record
        if not (cases := record.by_people(self._snapshot, latest=_MOST_CASES)):
            return
        name = f"{self._reader.embeddings.name} probabilities"
        scores = Vectors(record.database, name, self._reader.probabilities)
        scores.announce(list(cases))
        for serials in _chunks(cases):
            vectors = self._store.vectors.of(serials)
            for serial, probabilities in scores.of(serials).items():  # but any forgotten just now
                yield cases[serial], vectors[serial], probabilities


def _chunks(cases: dict[int, Case]) -> Iterator[list[int]]:
    chunk, room = [], _CHUNK_WIDTH
    for serial, case in cases.items():
        chunk.append(serial)
        if (room := room - width(case.text)) <= 0:
            yield chunk
            chunk, room = [], _CHUNK_WIDTH
    yield chunk
