"""What one run asks of the memory, and what it leaves there."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from threeq.chains import Adaptation, EmbeddedReader
from threeq.core import POLARITIES, Analysis, Floats, Query
from threeq.memory import Case, CaseStore, Vectors

# One pass of the encoder serves both vectors and probabilities while a chunk fits its cache.
_CHUNK = 256
# Each text is compared with all of these, and each takes 6 kB of memory.
_MOST_CASES_AS_EVIDENCE = 20_000
_LISTED_CASES = 3


class Recall:
    """The memory as it was at `snapshot`, by default now. What is stored later changes no answer."""

    def __init__(
        self, folder: str | Path, reader: EmbeddedReader, snapshot: int | None = None, read_only: bool = False
    ) -> None:
        self.store = CaseStore(folder, reader.embeddings, read_only)
        self.snapshot = self.store.record.snapshot() if snapshot is None else snapshot
        self._reader = reader
        self._read_only = read_only
        self._lock = threading.Lock()

    def corrections(self, queries: Sequence[Query]) -> list[Case | None]:
        """A person's label for each very text, where there is one."""
        return self.store.record.corrections(queries, self.snapshot)

    def similar(self, queries: Sequence[Query], k: int = 3) -> list[list[tuple[Case, float]]]:
        """The nearest cases for each text, nearest first, with their cosines."""
        return self.store.search([query.text for query in queries], k, self.snapshot)

    def adapt(self, analyses: list[Analysis]) -> list[Analysis]:
        """The reader's answers, moved by people's cases. A moved answer lists the cases that pulled most."""
        with self._lock:
            evidence = self._evidence
        texts = {row: each.text for row, each in enumerate(analyses) if each.text and each.polarity}
        if evidence is None or not texts:
            return analyses
        changes = dict(zip(texts, evidence.changes(list(texts.values())), strict=True))
        return [each.model_copy(update=changes.get(row)) for row, each in enumerate(analyses)]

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

    @cached_property
    def _evidence(self) -> "_Evidence | None":
        # Only people's cases: a model's own answers would just confirm its mistakes.
        cases = self.store.record.by_people(self.snapshot, latest=_MOST_CASES_AS_EVIDENCE)
        return _Evidence(cases, self.store, self._reader) if cases else None


class _Evidence:
    """People's cases, with their vectors and what the reader makes of each."""

    def __init__(self, cases: dict[int, Case], store: CaseStore, reader: EmbeddedReader) -> None:
        scores = Vectors(store.record.database, f"{reader.embeddings.name} polarity", reader.probabilities)
        scores.announce(list(cases))
        vectors, probabilities = {}, {}
        for start in range(0, len(cases), _CHUNK):
            chunk = list(cases)[start : start + _CHUNK]
            vectors |= store.vectors.of(chunk)
            probabilities |= scores.of(chunk)
        serials = list(probabilities)  # all but any that were forgotten just now
        self._reader = reader
        self._cases = [cases[serial] for serial in serials]
        self._vectors = np.array([vectors[serial] for serial in serials])
        labels = [case.polarity for case in self._cases]
        self._adaptation = Adaptation(reader.embeddings, self._vectors, list(probabilities.values()), labels)

    def changes(self, texts: list[str]) -> list[dict[str, object] | None]:
        """For each text the fields of its analysis that change, if any do."""
        vectors = np.asarray(self._reader.embeddings.embed_documents(texts), np.float32)
        moved, pulls = self._adaptation.adjust(vectors, self._reader.probabilities(texts))
        return [self._change(*each) for each in zip(vectors, moved, pulls, strict=True)]

    def _change(self, vector: Floats, probabilities: Floats, pull: Floats) -> dict[str, object] | None:
        strongest = [i for i in np.argsort(-pull)[:_LISTED_CASES] if pull[i] > 0]
        if not strongest:
            return None
        return {
            "polarity": POLARITIES[probabilities.argmax()],
            "confidence": round(float(probabilities.max()), 4),
            "cases": [self._cases[i].recalled(float(vector @ self._vectors[i])) for i in strongest],
        }
