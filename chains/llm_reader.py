"""An LLM and a method, as a runnable from a query to its analysis."""

import logging
from collections.abc import Generator, Iterable
from concurrent.futures import Future

from langchain_core.runnables import Runnable, RunnableConfig

from threeq.core import POLARITIES, Analysis, InputError, Polarity, Query, letters_only, width

from .baselines import direct, thor, zero_cot
from .control import Control
from .dialogue import Dialogue
from .labels import read_label
from .llm.client import LLM
from .llm.endpoint import AnswerForm, estimate_tokens
from .llm.faults import RowError, TooLongError
from .llm.reply import ENDINGS, Reply
from .past_cases import Similar, as_turns
from .pieces import SHORTEST_PIECE, read_in_pieces
from .reader import Reader
from .three_q import three_q, three_q_without_memory
from .workers import Workers, look_ahead

METHODS: dict[str, Runnable[Dialogue, Dialogue]] = {
    "3q": three_q,
    "direct": direct,
    "zerocot": zero_cot,
    "thor": thor,
}
FOLLOW_UP = "So what is the sentiment polarity? Answer with one word only: positive, neutral or negative."


class LLMReader(Reader[Query]):
    """`dialogue_memory` can be switched off for an ablation of 3Q."""

    def __init__(self, llm: LLM, method: str = "3q", *, dialogue_memory: bool = True) -> None:
        if method not in METHODS:
            raise InputError(f"there is no method {method!r}; choose one of {', '.join(METHODS)}.")
        if method != "3q" and not dialogue_memory:
            raise InputError(f"{method} has no dialogue memory to switch off; only 3q has.")
        super().__init__(llm.concurrency)
        self.llm, self.method, self.name = llm, method, method
        self._chain = METHODS[method] if dialogue_memory else three_q_without_memory
        self._warned: set[str] = set()

    @property
    def InputType(self) -> type[Query]:  # noqa: N802
        return Query

    def read(
        self, query: Query, similar: Similar, control: Control, config: RunnableConfig | None = None
    ) -> Analysis:
        """Ask about one text, after the `similar` past cases. A fault of this text alone is its `error`."""
        control.check()
        if self.method == "thor" and not query.target:
            self._warn_once("THOR has no target for a text, so it asks about the sentence.")
        room = self.llm.endpoint.room_for_prompt() - estimate_tokens(query.text)
        cases, past = as_turns(similar, room, with_reasoning=self.method == "3q")
        dialogue = Dialogue(query, self.llm, control, cases, past)
        try:
            self._chain.invoke(dialogue, config)
            verdict = {"polarity": self._polarity(dialogue, config), "decided_by": self.llm.name}
            return dialogue.analysis().model_copy(update=verdict)
        except RowError as error:
            if dialogue.last_reply.ending == "length" and not dialogue.last_reply.text:
                self._warn_once(f"{self.llm.name} ran out of tokens while thinking. Raise --max-tokens.")
            if not isinstance(error, TooLongError) or not (cases or width(query.text) > SHORTEST_PIECE):
                return dialogue.analysis().model_copy(update={"error": f"{self.llm.name}: {error}"})

        def read_alone(part: Query) -> Analysis:
            return self.read(part, (), control, config)

        result = read_alone(query) if cases else read_in_pieces(query, read_alone)
        result.usage += dialogue.usage
        return result

    def _answer(
        self, jobs: Iterable[tuple[Query, RunnableConfig | None]], control: Control, workers: Workers
    ) -> Generator[Analysis]:
        started = (workers.submit(self.read, query, (), control, config) for query, config in jobs)
        for future in look_ahead(started, Future.done, self._look_ahead):
            yield control.result(future)

    def _polarity(self, dialogue: Dialogue, config: RunnableConfig | None) -> Polarity:
        reply = dialogue.last_reply
        if not (label := _label(reply)):
            reply = dialogue.ask(FOLLOW_UP, config, form=AnswerForm(POLARITIES))
            label = _label(reply)
        if not label:
            raise RowError(ENDINGS.get(reply.ending) or f"no polarity in its answer {reply.text[:200]!r}")
        return label

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            logging.getLogger("threeq").warning(warning)


def _label(reply: Reply) -> Polarity | None:
    """An answer that was cut off might have gone on with "but", unless it is the label alone."""
    is_bare = letters_only(reply.text).removeprefix("answer") in POLARITIES  # or {"answer": "negative"
    return read_label(reply.text) if is_bare or reply.ending not in ENDINGS else None
