"""One question of a method, as a runnable that carries a text's dialogue forward."""

from collections.abc import Mapping
from typing import Any, Literal

from langchain_core.runnables import Runnable, RunnableConfig

from threeq.core import Query

from .dialogue import Dialogue
from .llm.faults import RowError
from .llm.reply import ENDINGS


class Step(Runnable[Dialogue, Dialogue]):
    """Asks `prompt` and files the answer under `name`. A step that is `alone` sees no earlier pair."""

    name: str

    def __init__(self, name: Literal["what", "why", "how"], prompt: str, *, alone: bool = False) -> None:
        self.name, self.prompt, self.alone = name, prompt, alone

    def question(self, query: Query, answers: Mapping[str, str] | None = None) -> str:
        """The prompt for this text. `answers` holds the earlier steps' answers, by name."""
        field = f", the field of it is {query.field}" if query.field else ""
        return self.prompt.format(
            given=f'Given the sentence "{query.text}"{field}.',
            text=query.text,
            target=query.target or "the sentence",
            **(answers or {}),
        )

    def invoke(self, input: Dialogue, config: RunnableConfig | None = None, **kwargs: Any) -> Dialogue:
        return self._call_with_config(self._ask, input, config)  # type: ignore[arg-type]

    def _ask(self, dialogue: Dialogue, config: RunnableConfig) -> Dialogue:
        if self.alone:
            dialogue.forget()
        reply = dialogue.ask(self.question(dialogue.query, dialogue.answers), config, name=self.name)
        # The next step would build on nothing. After the last, the follow-up question may still get a label.
        if self.name != "how" and not reply.text and reply.ending in ENDINGS:
            raise RowError(ENDINGS[reply.ending])
        return dialogue
