"""One run's way from inputs to results: corrections, the embedded reader, the LLM, quads."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from langchain_core.runnables import RunnableConfig
from pydantic import TypeAdapter

from threeq.chains import Control, Workers, escalates, look_ahead
from threeq.core import Analysis, Extraction, Query, width

from .checks import names_t5
from .inputs import Input, as_query
from .models import Models
from .repeats import Repeats, Work

if TYPE_CHECKING:
    from ..recall import Recall

Job = tuple[Input, RunnableConfig | None]

# A chunk ends at so many rows, or once its new texts are so wide in all. It has to fit the encoder's
# cache, so that all the local models share one pass, and an interrupted chunk is lost.
_CHUNK_ROWS, _CHUNK_WIDTH = 256, 48_000
_T5_CHUNK_WIDTH = 12_000  # T5 is far slower, but needs several batches to sort them by length
_DIALOGUES_A_WRITE = 64
_ANALYSES, _EXTRACTIONS = TypeAdapter(list[Analysis]), TypeAdapter(list[Extraction])


class Pipeline:
    def __init__(self, models: Models, control: Control, workers: Workers) -> None:
        self._models, self._settings = models, models.settings
        self._control, self._workers = control, workers
        self._chunk_width = _T5_CHUNK_WIDTH if names_t5(self._settings) else _CHUNK_WIDTH
        self._repeats = Repeats()
        self._unstored: list[Analysis] = []

    def run(self, jobs: Iterable[Job], ahead: int) -> Generator[Analysis]:
        """Up to `ahead` later rows are started while the next one waits for the LLM."""
        try:
            for work in look_ahead(self._start_all(iter(jobs)), Work.is_done, ahead):
                yield self._finish(work)
        finally:
            self._control.stop()
            self._store_dialogues()

    def _start_all(self, jobs: Iterator[Job]) -> Iterator[Work]:
        while True:
            rows, new = self._next_chunk(jobs)
            if not rows:
                return
            self._control.check()
            if new:
                self._start(new)
            yield from rows

    def _next_chunk(self, jobs: Iterator[Job]) -> tuple[list[Work], dict[Query, Work]]:
        """The work of each row, and that which no earlier row has started."""
        rows, new, room = [], {}, self._chunk_width
        for item, config in islice(jobs, _CHUNK_ROWS):
            query = as_query(item, self._settings)
            if isinstance(query, Analysis):
                rows.append(Work(answer=query))
                continue
            work, is_new = self._repeats.work_for(query, config)
            rows.append(work)
            if is_new:
                new[query] = work
                if (room := room - width(query.text)) <= 0:
                    break
        return rows, new

    def _start(self, new: dict[Query, Work]) -> None:
        self._apply_corrections(new)
        unsettled = {query: work for query, work in new.items() if work.answer is None}
        threshold = self._settings.escalate
        if unsettled and (threshold is not None or not self._models.has_llm):
            answers = self._journaled("polarity", list(unsettled), self._read_embedded, _ANALYSES)
            for work, answer in zip(unsettled.values(), answers, strict=True):
                if threshold is None or not escalates(answer, threshold):
                    work.answer = answer
        self._ask_llm({query: work for query, work in unsettled.items() if work.answer is None})
        if self._settings.quads:
            extractions = self._journaled("quads", list(new), self._extract, _EXTRACTIONS)
            for work, extraction in zip(new.values(), extractions, strict=True):
                work.extraction = extraction

    def _apply_corrections(self, new: dict[Query, Work]) -> None:
        if self._recall:
            for (query, work), case in zip(new.items(), self._recall.corrections(list(new)), strict=True):
                if case:
                    work.answer = Analysis(
                        text=query.text,
                        field=query.field,
                        polarity=case.polarity,
                        decided_by="memory",
                        cases=[case.recalled(1.0)],
                    )

    def _read_embedded(self, queries: list[Query]) -> list[Analysis]:
        answers = self._models.reader().batch(queries)
        return self._recall.adapt(answers) if self._recall else answers

    def _extract(self, queries: list[Query]) -> list[Extraction]:
        return self._models.extractor().extract(queries)

    def _ask_llm(self, open_rows: dict[Query, Work]) -> None:
        if not open_rows:
            return
        if self._settings.quads:
            self._models.extractor()  # if it cannot load, no call has been paid for
        llm = self._models.llm()
        recalled = self._recall.similar(list(open_rows)) if self._recall else [[] for _ in open_rows]
        for (query, work), similar in zip(open_rows.items(), recalled, strict=True):
            work.answer = self._workers.submit(llm.read, query, similar, self._control, work.config)

    def _finish(self, work: Work) -> Analysis:
        if repeated := work.repeated():
            return repeated
        answer = work.answer
        result = self._control.result(answer) if isinstance(answer, Future) else answer
        assert result is not None
        if result.dialogue and self._recall:
            self._unstored.append(result.model_copy(deep=True))  # the caller may change its own
            if len(self._unstored) >= _DIALOGUES_A_WRITE:
                self._store_dialogues()
        if work.extraction:
            result.quads = work.extraction.quads
            result.error = "; ".join(filter(None, (result.error, work.extraction.error))) or None
        self._repeats.finish(work, result)
        return result

    def _store_dialogues(self) -> None:
        dialogues, self._unstored = self._unstored, []
        if dialogues and self._recall:
            self._recall.remember(dialogues)

    def _journaled(
        self,
        task: str,
        queries: list[Query],
        compute: Callable[[list[Query]], list[Any]],
        kind: TypeAdapter[Any],
    ) -> list[Any]:
        """A local model's results. The same job has the same chunks, so one entry holds a whole chunk."""
        journal = self._models.journal
        if journal is None:
            return compute(queries)
        key = hashlib.sha256(repr((task, self._fingerprint, queries)).encode()).hexdigest()
        if kept := journal.get(key):
            return list(kind.validate_json(kept))
        results = compute(queries)
        journal[key] = kind.dump_json(results, exclude_defaults=True).decode()
        return results

    @cached_property
    def _recall(self) -> "Recall | None":
        return self._models.recall()

    @cached_property
    def _fingerprint(self) -> str:
        return self._models.fingerprint()
