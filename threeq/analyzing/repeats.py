"""Computing a repeated text once, while every row still gets a result of its own."""

from collections import OrderedDict
from concurrent.futures import Future
from dataclasses import dataclass

from langchain_core.runnables import RunnableConfig

from threeq.core import Analysis, Extraction, Query, Usage

# In characters, roughly bytes. A text that has dropped out is computed again.
_BUDGET = 200_000_000
_RESULT_SIZE = 4_000


@dataclass
class Work:
    """All that is known so far of one distinct query."""

    config: RunnableConfig | None = None
    answer: Analysis | Future[Analysis] | None = None
    extraction: Extraction | None = None
    delivered: bool = False

    def is_done(self) -> bool:
        return not isinstance(self.answer, Future) or self.answer.done()

    def deliver(self, answer: Analysis) -> Analysis:
        """A copy that the caller may change. Only the first carries the LLM's usage."""
        quads, errors = None, [answer.error]
        if self.extraction:
            quads = None if self.extraction.quads is None else list(self.extraction.quads)
            errors.append(self.extraction.error)
        own = {
            "input": {},
            "cases": [case.model_copy() for case in answer.cases],
            "dialogue": list(answer.dialogue),
            "usage": Usage() if self.delivered else answer.usage.model_copy(),
            "quads": quads,
            "error": "; ".join(filter(None, errors)) or None,
        }
        self.answer, self.delivered = answer, True
        return answer.model_copy(update=own)


class Repeats:
    """The queries that were met most recently."""

    def __init__(self) -> None:
        self._seen: OrderedDict[Query, Work] = OrderedDict()
        self._size = 0

    def get(self, query: Query) -> Work | None:
        if work := self._seen.get(query):
            self._seen.move_to_end(query)
        return work

    def add(self, query: Query, work: Work) -> None:
        self._seen[query] = work
        self._size += _size(query)
        while self._size > _BUDGET:
            self._size -= _size(self._seen.popitem(last=False)[0])


def _size(query: Query) -> int:
    return _RESULT_SIZE + 4 * len(query.text)
