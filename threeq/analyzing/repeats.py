"""Computing a repeated text once, while every row still gets a result of its own."""

import zlib
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b

from cachetools import LRUCache
from langchain_core.runnables import RunnableConfig
from pydantic import TypeAdapter

from threeq.core import Analysis, Extraction, Query, Turn

# Room for some 30,000 short results. A text that has dropped out is computed again.
_BUDGET_BYTES = 16 << 20
_ENTRY_BYTES = 400  # what the cache itself spends on each
_RESULT = TypeAdapter(tuple[Analysis, list[Turn]])


@dataclass
class Work:
    """All that is known so far of one distinct query."""

    key: bytes = b""
    config: RunnableConfig | None = None
    answer: Analysis | Future[Analysis] | None = None
    extraction: Extraction | None = None
    packed: bytes | None = None  # the result, once a row has had it

    def is_done(self) -> bool:
        return not isinstance(self.answer, Future) or self.answer.done()

    def repeated(self) -> Analysis | None:
        """A copy of the result that an earlier row had, without the LLM's usage."""
        if self.packed is None:
            return None
        result, dialogue = _RESULT.validate_json(zlib.decompress(self.packed))
        result.dialogue = dialogue
        return result


class Repeats:
    """The work in hand, and the latest results in a fixed amount of memory."""

    def __init__(self) -> None:
        self._open: dict[bytes, Work] = {}
        self._packed: LRUCache[bytes, bytes] = LRUCache(_BUDGET_BYTES, lambda r: len(r) + _ENTRY_BYTES)

    def work_for(self, query: Query, config: RunnableConfig | None) -> tuple[Work, bool]:
        """The query's work, and whether it is new."""
        key = blake2b(repr(query).encode(), digest_size=16).digest()
        if packed := self._packed.get(key):
            return Work(packed=packed), False
        is_new = key not in self._open
        return self._open.setdefault(key, Work(key, config)), is_new

    def finish(self, work: Work, result: Analysis) -> None:
        if self._open.pop(work.key, None):
            work.packed = zlib.compress(
                _RESULT.dump_json((result, result.dialogue), exclude_defaults=True), 1
            )
            with suppress(ValueError):  # larger than the whole cache
                self._packed[work.key] = work.packed
