"""A chat's state: its options, and the last text with all that was said about it."""

from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rich.console import Console

from threeq.chains import Control, RowError
from threeq.core import Analysis, InputError, ModelError, Turn

from ..analyzer import Analyzer
from ..analyzing.checks import QUAD_OPTIONS
from ..settings import Settings
from .display import analysis_rows, growing, plain

if TYPE_CHECKING:
    from ..recall import Recall


class Session:
    def __init__(self, settings: Settings, console: Console) -> None:
        self.console, self.field = console, settings.field
        self.analyzer = Analyzer.from_settings(replace(settings, field=None))
        # Kept for when an LLM, or quads, are switched on again.
        self.llm_options: dict[str, Any] = {}
        self.quad_options = {name: getattr(settings, name) for name in QUAD_OPTIONS}
        self.errors: list[str] = []
        self._last: Analysis | None = None

    def say(self, message: str, style: str = "dim") -> None:
        self.console.print(plain(message, style), soft_wrap=True)

    def change(self, **options: Any) -> None:
        """If the options are refused, the old ones stay."""
        self.analyzer = Analyzer.from_settings(replace(self.analyzer.settings, **options))

    def analyse(self, text: str) -> None:
        self._last = None  # after a failure, /correct must not reach the text before
        with (
            growing(self.console) as show,
            closing(self.analyzer.stream({"text": text, "field": self.field})) as updates,
        ):
            for analysis in updates:
                show(analysis_rows(analysis))
            self._last = analysis
        if analysis.error:
            self.errors.append(analysis.error)

    def discuss(self, question: str) -> None:
        """Go on with the last text's dialogue, or begin one if no LLM has seen that text."""
        from threeq.memory import Conversation

        last = self.last()
        if not self.analyzer.models.has_llm:
            raise InputError("/ask needs an LLM. Choose one with /model.")
        if not last.dialogue:
            question = f'Given the sentence "{last.text}". {question}'
        llm = self.analyzer.models.llm().llm
        with growing(self.console) as show:
            messages = Conversation(last.dialogue).messages(question)
            try:
                reply = llm.ask(messages, Control(), watch=lambda answer: show([("Answer", plain(answer))]))
            except RowError as error:
                raise ModelError(f"{llm.name}: {error}") from error
        if reply.ending != "stop" or not reply.text:
            self.say("The answer is cut off or empty; a higher --max-tokens may help.")
        last.dialogue.append(Turn(question=question, answer=reply.text))

    def last(self) -> Analysis:
        if self._last is None:
            raise InputError("there is no answer to refer to yet. Type a text first.")
        return self._last

    def recall(self) -> "Recall":
        if (recall := self.analyzer.models.recall()) is None:
            raise InputError(
                "this needs a memory. Name a folder with /memory DIR, or start with --memory DIR."
            )
        return recall
