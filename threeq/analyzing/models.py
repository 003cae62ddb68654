"""The models and the memory that some settings name, each opened on first use."""

import hashlib
import threading
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from threeq import asqp_model, chains
from threeq.chains import folder_stamp
from threeq.core import InputError

from ..settings import Settings
from .checks import LLM_LIMITS, names_llm

if TYPE_CHECKING:
    from threeq.chains import EmbeddedReader, Journal, LLMReader
    from threeq.core import QuadExtractor

    from ..recall import Recall

_SNAPSHOT = "memory snapshot"


class Models:
    def __init__(
        self, settings: Settings, journal: "Journal | None" = None, read_only_memory: bool = False
    ) -> None:
        self.settings, self.journal, self._read_only = settings, journal, read_only_memory
        self.has_llm = names_llm(settings)
        self._reader: EmbeddedReader | None = None
        self._llm: LLMReader | None = None
        self._recall: Recall | None = None
        self._lock = threading.Lock()

    def reader(self) -> "EmbeddedReader":
        from ..local_models import load_reader

        self._reader = self._reader or load_reader(self._reader_folder())
        return self._reader

    def extractor(self) -> "QuadExtractor":
        from ..local_models import load_extractor

        categories = self.settings.categories
        return load_extractor(self.settings.extractor, self.settings.orders, categories and tuple(categories))

    def llm(self) -> "LLMReader":
        from threeq.chains import LLMReader, open_llm

        settings = self.settings
        with self._lock:
            if self._llm is None:
                assert not isinstance(settings.model, Path)
                llm = open_llm(
                    settings.model,
                    settings.base_url,
                    temperature=settings.temperature,
                    max_tokens=settings.max_tokens,
                    seed=settings.seed,
                    timeout=settings.timeout,
                    concurrency=settings.concurrency,
                    journal=self.journal,
                )
                self._llm = LLMReader(llm, settings.method)
            return self._llm

    def recall(self) -> "Recall | None":
        """The memory as it is now, or with a journal as it was when the job first started."""
        if self.settings.memory is None:
            return None
        from ..recall import Recall

        with self._lock:
            if self._recall:
                self._recall = self._recall if self.journal is not None else self._recall.renewed()
                return self._recall
            kept = None if self.journal is None else self.journal.get(_SNAPSHOT)
            snapshot = None if kept is None else int(kept)
            self._recall = Recall(self.settings.memory, self.reader(), snapshot, self._read_only)
            if self.has_llm and not self._read_only and self._recall.store.record.database.read_only:
                self._recall = None  # refused now, before any call has been paid for
                raise InputError(
                    f"{self.settings.memory} is read-only, so the LLM's cases cannot be stored there."
                )
            if self.journal is not None:
                self.journal[_SNAPSHOT] = str(self._recall.snapshot)
            return self._recall

    def fingerprint(self) -> str:
        settings = self.settings
        options = {name: value for name, value in vars(settings).items() if name not in LLM_LIMITS}
        options["memory"] = settings.memory and Path(settings.memory).resolve()
        if not isinstance(settings.model, str | Path):
            options["model"] = self.llm().llm.endpoint.identity
        stamps = [folder_stamp(folder) for folder in self._weight_folders()]
        return hashlib.sha256(repr((version("threeq"), options, stamps)).encode()).hexdigest()

    def _weight_folders(self) -> Iterator[Path]:
        settings = self.settings
        if settings.model == "embedded" or settings.escalate is not None or settings.memory or settings.quads:
            yield chains.SHIPPED_MODEL
        if settings.extractor not in (None, "fast"):
            yield asqp_model.SHIPPED_T5 if settings.extractor == "t5" else Path(str(settings.extractor))
        if own_folder := self._reader_folder():
            yield own_folder
        if isinstance(settings.model, str) and settings.model.startswith("hf:"):
            yield Path(settings.model.removeprefix("hf:"))

    def _reader_folder(self) -> Path | None:
        return None if self.has_llm or self.settings.model == "embedded" else Path(str(self.settings.model))
