"""The public face of threeq in Python."""

from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING, Any, Self

from threeq.chains import Control, Reader, Workers
from threeq.core import Analysis

from .analyzing.checks import check_settings, settings_from
from .analyzing.inputs import Input
from .analyzing.models import Models
from .analyzing.pipeline import Job, Pipeline
from .settings import Settings

if TYPE_CHECKING:
    from threeq.chains import Journal


class Analyzer(Reader[Input]):
    """A LangChain runnable from a text, or {"text": ..., "field": ...}, to its Analysis.

    The options are those of `threeq analyze`, listed in `Settings`. They are checked at once, and models
    load on first use. A text that cannot be answered gets an `error`; a model that cannot be used raises
    ModelError. One Analyzer can serve several threads.

        Analyzer().invoke("Third charger this month.")
        Analyzer(model="llama", base_url="http://localhost:8000/v1", escalate=0.8).batch(texts)
    """

    def __init__(self, **options: Any) -> None:
        self.settings = settings_from(options)
        check_settings(self.settings)
        super().__init__(self.settings.concurrency)
        self.models = Models(self.settings)

    @classmethod
    def from_settings(
        cls, settings: Settings, journal: "Journal | None" = None, read_only_memory: bool = False
    ) -> Self:
        """With a `journal`, the same job started again repeats only what was in flight."""
        analyzer = cls(**vars(settings))
        analyzer.models = Models(settings, journal, read_only_memory)
        return analyzer

    @property
    def InputType(self) -> Any:  # noqa: N802
        return Input

    def fingerprint(self) -> str:
        """Changes with every option, and all local weights, that could change an answer."""
        return self.models.fingerprint()

    def _answer(self, jobs: Iterable[Job], control: Control, workers: Workers) -> Generator[Analysis]:
        return Pipeline(self.models, control, workers).run(jobs, self._look_ahead)
