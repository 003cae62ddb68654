"""What one run asks of the memory, and what it leaves there."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Self

from threeq.chains import EmbeddedReader
from threeq.core import Analysis, Query
from threeq.memory import Case, CaseStore

from .evidence import Evidence


class Recall:
    """The memory as it was at `snapshot`, by default now. What is stored later changes no answer."""

    def __init__(
        self, folder: str | Path, reader: EmbeddedReader, snapshot: int | None = None, read_only: bool = False
    ) -> None:
        self.store = CaseStore(folder, reader.embeddings, read_only)
        self._state = self.store.record.state()
        self.snapshot = self._state.snapshot if snapshot is None else snapshot
        self._evidence = Evidence(self.store, reader, self.snapshot)
        self._reader = reader
        self._read_only = read_only

    def is_current(self) -> bool:
        """Whether no case has been added or forgotten since this was opened."""
        return self.store.record.state() == self._state

    def renewed(self) -> Self:
        """The memory as it is now. The index stays open, and the head is kept while people's cases are."""
        if self.is_current():
            return self
        renewed = copy(self)
        renewed._state = self.store.record.state()
        renewed.snapshot = renewed._state.snapshot
        if renewed._state.of_people != self._state.of_people:
            renewed._evidence = Evidence(self.store, self._reader, renewed.snapshot)
        return renewed

    def corrections(self, queries: Sequence[Query]) -> list[Case | None]:
        """A person's label for each very text, where there is one."""
        return self.store.record.corrections(queries, self.snapshot)

    def similar(self, queries: Sequence[Query], k: int = 3) -> list[list[tuple[Case, float]]]:
        """The nearest cases for each text, nearest first, with their cosines."""
        return self.store.search([query.text for query in queries], k, self.snapshot)

    def adapt(self, analyses: list[Analysis]) -> list[Analysis]:
        """The embedded reader's answers, moved by people's cases."""
        return self._evidence.adapt(analyses)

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
        self._evidence.prepare()
        self.store.update_index()
