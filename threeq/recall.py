"""What one run asks of the memory, and what it leaves there."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from threeq.chains import Adaptation, EmbeddedReader
from threeq.core import Analysis, Floats, Query
from threeq.memory import Case, CaseStore, Vectors

# One pass of the encoder serves both vectors and probabilities while a chunk fits its cache.
_CHUNK = 256
# Each text is compared with all of these, and each takes 12 kB of memory.
_MOST_CASES_AS_EVIDENCE = 20_000


class Recall:
    """The memory as it was at `snapshot`, by default now. What is stored later changes no answer."""

    def __init__(
        self, folder: str | Path, reader: EmbeddedReader, snapshot: int | None = None, read_only: bool = False
    ) -> None:
        self.store = CaseStore(folder, reader.embeddings, read_only)
        self._state = self.store.record.state()
        self.snapshot = self._state[0] if snapshot is None else snapshot
        self._reader = reader
        self._read_only = read_only
        self._lock = threading.Lock()

    def is_current(self) -> bool:
        """Whether no case has been added or forgotten since this was opened."""
        return self.store.record.state() == self._state

    def corrections(self, queries: Sequence[Query]) -> list[Case | None]:
        """A person's label for each very text, where there is one."""
        return self.store.record.corrections(queries, self.snapshot)

    def similar(self, queries: Sequence[Query], k: int = 3) -> list[list[tuple[Case, float]]]:
        """The nearest cases for each text, nearest first, with their cosines."""
        return self.store.search([query.text for query in queries], k, self.snapshot)

    def adapt(self, analyses: list[Analysis]) -> list[Analysis]:
        """The embedded reader's answers, moved by people's cases."""
        with self._lock:
            adaptation = self._adaptation
        if adaptation is None or not analyses:
            return analyses
        texts = [analysis.text or "" for analysis in analyses]
        vectors = self._reader.embeddings.embed_documents(texts)
        return adaptation.apply(analyses, vectors, self._reader.probabilities(texts))

    def remember(self, analyses: Sequence[Analysis]) -> None:
        """Store the LLM dialogues that reached a label."""
        cases = [
            Case(
                text=a.text,
                field=a.field,
                polarity=a.polarity,
                decided_by=a.decided_by,
                turns=tuple(a.dialogue),
            )
            for a in analyses
            if a.dialogue and a.text and a.polarity and a.decided_by
        ]
        if cases and not self._read_only:
            self.store.add(cases)

    def prepare(self) -> None:
        """Read and index new cases now, so that the next run starts at once."""
        self._read(self._evidence())
        self.store.update_index()

    @cached_property
    def _adaptation(self) -> Adaptation | None:
        cases = self._evidence()
        vectors, probabilities = self._read(cases)
        serials = list(probabilities)  # all but any that were forgotten just now
        if not serials:
            return None
        return Adaptation(
            [cases[serial] for serial in serials],
            [vectors[serial] for serial in serials],
            [probabilities[serial] for serial in serials],
            self._reader.embeddings,
        )

    def _evidence(self) -> dict[int, Case]:
        """Only people's cases: a model's own answers would just confirm its mistakes."""
        return self.store.record.by_people(self.snapshot, latest=_MOST_CASES_AS_EVIDENCE)

    def _read(self, cases: dict[int, Case]) -> tuple[dict[int, Floats], dict[int, Floats]]:
        """The reader's vectors and probabilities for the cases. The store keeps both for later runs."""
        if not cases:
            return {}, {}
        name = f"{self._reader.embeddings.name} probabilities"
        scores = Vectors(self.store.record.database, name, self._reader.probabilities)
        vectors: dict[int, Floats] = {}
        probabilities: dict[int, Floats] = {}
        serials = list(cases)
        scores.announce(serials)
        for start in range(0, len(serials), _CHUNK):
            vectors |= self.store.vectors.of(serials[start : start + _CHUNK])
            probabilities |= scores.of(serials[start : start + _CHUNK])
        return vectors, probabilities
