"""The models and the memory that some settings name, each opened on first use."""

import hashlib
import threading
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from threeq.chains import folder_stamp

from ..settings import Settings
from .checks import names_llm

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
        self._llm: LLMReader | None = None
        self._recall: Recall | None = None
        self._lock = threading.Lock()

    def reader(self) -> "EmbeddedReader":
        from ..local_models import load_reader

        return load_reader(self._reader_folder())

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
            known = self._recall
            if known and (self.journal is not None or known.snapshot == known.store.record.snapshot()):
                return known
            kept = None if self.journal is None else self.journal.get(_SNAPSHOT)
            snapshot = None if kept is None else int(kept)
            self._recall = Recall(self.settings.memory, self.reader(), snapshot, self._read_only)
            if self.journal is not None:
                self.journal[_SNAPSHOT] = str(self._recall.snapshot)
            return self._recall

    def fingerprint(self) -> str:
        settings, model = self.settings, self.settings.model
        options = {
            name: value for name, value in vars(settings).items() if name not in ("concurrency", "timeout")
        }
        options["memory"] = settings.memory and Path(settings.memory).resolve()
        if not isinstance(model, str | Path):
            options["model"] = self.llm().llm.endpoint.identity
        folders = [self._reader_folder(), settings.extractor, str(model).removeprefix("hf:")]
        stamps = [folder_stamp(Path(folder)) for folder in folders if folder and Path(folder).is_dir()]
        return hashlib.sha256(repr((version("threeq"), options, stamps)).encode()).hexdigest()

    def _reader_folder(self) -> Path | None:
        return None if self.has_llm or self.settings.model == "embedded" else Path(str(self.settings.model))
